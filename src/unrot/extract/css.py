"""The URLs in a stylesheet. The pattern follows CSS Syntax 3, section 4, for just the tokens that matter here."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.content import PLAIN, Content, Mark, Syntax, from_marks, unix_newlines
from unrot.model import Kind

_STRING = r""" "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? """
_TOKEN = lazy.pattern(
    rf"""
      /\*.*?(?:\*/|\Z)
    | @(?:namespace|supports|(?:-moz-)?document)\b (?:{_STRING}|[^;{{"']++)*+   # their URLs are never fetched
    | (?<![\w-]) url\( \s*+ (?: (?P<quoted>{_STRING}) | (?P<bare>(?:[^\s"'()\\]++|\\[0-9a-f]{{1,6}}\s?|\\.)*+) \s*+\) )
    | @import (?:\s|/\*[^*]*+\*/)*+ (?P<imported>{_STRING})
    | (?P<set>image-set\() | (?:type|format)\([^()]*+\) | (?P<end>[;}}])
    | (?P<string>{_STRING})
    | \\.
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ESCAPE = lazy.pattern(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))")


def read_css(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    from tinycss2.bytes import decode_stylesheet_bytes

    decoded, _ = decode_stylesheet_bytes(data, charset)
    text = unix_newlines(decoded)
    return from_marks(text, find_urls(text), syntax)


def encoding_of(data: bytes, charset: str | None = None) -> str:
    """By the mark, the charset or an `@charset` rule, which must stand in the first 1,024 bytes."""
    from tinycss2.bytes import decode_stylesheet_bytes

    _, encoding = decode_stylesheet_bytes(data[:1024], charset)
    return str(encoding.name)


def find_urls(css: str) -> Iterator[Mark]:
    in_image_set = False
    for token in _TOKEN.finditer(css):
        group = token.lastgroup
        if group in ("set", "end"):
            in_image_set = group == "set"
        elif group and (group != "string" or in_image_set):
            start, written = token.start(group), token[group]
            if group != "bare":
                quote = written[0]
                start += 1
                written = written[1:].removesuffix(quote)
            destination = _ESCAPE.sub(_unescape, written)
            # A lone fragment names something in the page that uses the sheet, not in the sheet.
            if destination.strip() and not destination.startswith("#"):
                yield start, destination, Kind.HTML, written


def _unescape(match: re.Match[str]) -> str:
    if not match[1]:
        return match[2] or ""
    code = int(match[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
