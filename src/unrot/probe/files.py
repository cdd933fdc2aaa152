"""Links to files that are answered with a web page. Many hosts send their home page or their app for what they lack."""

import re

from unrot.exchange import Observation

_FILE_SUFFIXES = {
    *("pdf", "epub", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "csv", "json", "xml", "txt"),
    *("ics", "zip", "gz", "tgz", "bz2", "xz", "7z", "rar", "tar", "exe", "msi", "dmg", "pkg", "deb", "rpm", "apk"),
    *("jar", "whl", "iso", "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "mp3", "mp4", "webm", "ogg"),
    *("wav", "mov", "woff", "woff2", "ttf", "css", "js", "mjs", "wasm", "webmanifest"),
}


def file_suffix(url: str) -> str:
    """Such as `.pdf`, if the URL's path ends in a suffix that no web page has."""
    _, dot, suffix = url.partition("?")[0].rpartition(".")
    # The host `https://site.zip` is followed by a slash, so it is never taken for a file.
    return f".{suffix.lower()}" if dot and suffix.lower() in _FILE_SUFFIXES else ""


def is_page_in_place_of_file(page: Observation) -> bool:
    """It may still be a viewer for the file, such as a code forge's or a wiki's."""
    if not file_suffix(page.url) or "html" not in page.media_type:
        return False
    is_markup = page.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")  # The type alone may be a mistake.
    return is_markup and not re.search(r"/(?:blob|blame|tree)/|/\w+:[^/]+$", page.url)
