"""Sitemaps: XML, feeds and the text form, each plain or gzipped. No XML parser sees them, so no entity can expand."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.content import Cursor, blank_out, decode
from unrot.extract.encoding import xml_encoding
from unrot.extract.entities import unescape
from unrot.extract.formats import looks_like_html

LARGEST_SITEMAP = 50 * 2**20  # sitemaps.org, after decompression
_TEXT = r"\s*+(?:<!\[CDATA\[(?P<cdata>[^\]]*+)|(?P<text>[^<]*+))"
_LOCATION = lazy.pattern(rf"<(?:(?!image|video|news)\w+:)?loc>{_TEXT}")
_FEED_LINK = lazy.pattern(rf"""<link(?:>{_TEXT}|(?![^<>]*rel=["']self)[^<>]*?href=["'](?P<href>[^"']*+))""")
_ROOT = lazy.pattern(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed)(?![\w-])")
_LINE = lazy.pattern(r"^[ \t]*(?P<line>https?://.*)", re.MULTILINE)
_COMMENT = lazy.pattern(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Sitemap(NamedTuple):
    is_index: bool
    entries: Iterator[tuple[str, int, int]]  # each URL, with its line and column


def is_xml_sitemap(data: bytes) -> bool:
    """Some hosts send one as `text/html`."""
    return not looks_like_html(data) and bool(_ROOT.search(decode(data[:1024])))


def read_sitemap(data: bytes) -> Sitemap | None:
    """None for a web page, which is what many hosts give for any missing file."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = zlib.decompressobj(wbits=31).decompress(data, LARGEST_SITEMAP + 1)
        except zlib.error:
            raise InputError("its gzip is damaged") from None
    if len(data) > LARGEST_SITEMAP:
        raise InputError(f"past the limit of {LARGEST_SITEMAP >> 20} MB for a sitemap")
    if looks_like_html(data):
        return None
    text = decode(data, xml_encoding(data))
    root = _ROOT.search(text)
    if root is None:
        return Sitemap(False, _entries(text, _LINE))
    pattern = _FEED_LINK if root[1] in ("rss", "feed") else _LOCATION
    return Sitemap(root[1] == "sitemapindex", _entries(blank_out(_COMMENT, text), pattern))


def _entries(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, int, int]]:
    cursor = Cursor(text)
    for match in pattern.finditer(text):
        group = match.lastgroup or 0
        url = match[group].strip()
        if group in ("text", "href"):
            url = unescape(url)
        yield url, *cursor.at(match.start(group))
