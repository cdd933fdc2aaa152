"""Local paths. Inside unrot they are absolute and use forward slashes on every system (`/a/b`, `C:/a/b`)."""

import os
import posixpath
import re
from collections.abc import Iterable

from unrot.urls.web import parsed, percent_encoded, unescape

_NEEDS_ESCAPE = re.compile(r"[^!$&-;=@-\[\]_a-z|~]")
_DRIVE = re.compile(r"/[A-Za-z]:/")


def absolute(path: str) -> str:
    return os.path.abspath(path).replace(os.sep, "/")


def join(folder: str, relative: str) -> str:
    """`relative` counts from `folder` even if it starts with a slash."""
    path = f"{folder}/{relative}"
    if "/." not in path and "//" not in path and path[0] == "/" and path[-1] != "/":
        return path  # Most paths are normal already, and this look takes a third of the time.
    path = posixpath.normpath(path)
    return path[1:] if path.startswith("//") and folder == "/" else path


def join_within(root: str, relative: str) -> str:
    """As on a web server, `..` stops at the root."""
    return join(root, join("/", relative))


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    """In lower case, without the dot."""
    _, dot, suffix = path.rpartition(".")
    return suffix.lower() if dot and "/" not in suffix else ""


def inside(path: str, folder: str) -> str | None:
    """The path relative to the folder (empty for the folder itself), or None if it lies elsewhere."""
    if path == folder:
        return ""
    prefix = folder.rstrip("/") + "/"
    return path[len(prefix) :] if path.startswith(prefix) else None


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    found = [folder]
    while folder != "/" and (folder.startswith("/") or "/" in folder.rstrip("/")):
        folder = folder.rpartition("/")[0] or "/"
        found.append(folder)
    return found


def folders_holding(files: Iterable[str]) -> set[str]:
    """Every folder that one of these lies in, at any depth."""
    return {folder for nearest in set(map(parent, files)) for folder in ancestors(nearest)}


def file_url(path: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(percent_encoded, path)
    return f"file://{escaped}" if escaped.startswith("/") else f"file:///{escaped}"


def path_of(url: str) -> str:
    path = unescape(parsed(url).pathname)
    return path[1:] if _DRIVE.match(path) else path
