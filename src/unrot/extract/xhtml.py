"""Rewrites what XML reads in another way than HTML, so that the HTML parser reads XHTML right. Nothing moves."""

import codecs
import re

from unrot import lazy

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_IS_XML = lazy.pattern(rb"""<\?xml\s|xmlns=["']http://www\.w3\.org/(?:1999/xhtml|2000/svg)["']""")
_ROOT = lazy.pattern(rb"<[A-Za-z][^<>]*")
_ATTRIBUTES = rb"""(?:[^"'<>/]++|"[^"]*+"|'[^']*+'|/(?!>))*+"""
# In HTML, these hold plain text up to their closing tag.
TEXT_TAGS = ("script", "iframe", "style", "title", "textarea", "noframes")
# These hide or drop most of the tags in them.
HIDING_TAGS = ("template", "select")
_DIFFERENCE = (
    rb"<(?:!--.*?(?:-->|\Z)"
    rb"|(?P<empty>" + "|".join(TEXT_TAGS + HIDING_TAGS).encode() + rb")(?=[\s/])" + _ATTRIBUTES + rb"/>"
    rb"|(?P<raw>script|style)\b.*?(?:</(?P=raw)|\Z)"
    rb"|(?P<text>!\[CDATA\[.*?(?:\]\]>|\Z)))"
)


def is_xhtml(data: bytes) -> bool:
    """A page counts as XHTML if it says so, by an XML declaration or by the namespace of its root."""
    if encoding := _UTF_16.get(data[:2]):
        data = data[:8192].decode(encoding, "replace").encode()
    root = _ROOT.search(data, 0, 4096)
    return bool(root and _IS_XML.search(data, 0, root.end()))


def may_have_cdata(data: bytes) -> bool:
    return data[:2] in _UTF_16 or b"[CDATA[" in data


def as_html(data: bytes) -> bytes:
    if encoding := _UTF_16.get(data[:2]):
        return as_html(data.decode(encoding, "replace").encode()).decode().encode(encoding)
    return re.sub(_DIFFERENCE, _rewritten, data, flags=re.DOTALL)


def _rewritten(match: re.Match[bytes]) -> bytes:
    if name := match["empty"]:
        # An <embed> needs no closing tag, and its `src` and `id` count as well.
        return b"<" + b"embed".ljust(len(name)) + match[0][len(name) + 1 :]
    if match["text"]:
        return match[0].replace(b"<", b" ")
    return match[0]
