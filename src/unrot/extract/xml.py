"""The URLs in XML, such as a sitemap or a feed."""

import re

from unrot import lazy
from unrot.extract.bare import find_bare
from unrot.extract.content import PLAIN, Content, Syntax, blank_out, decode, from_marks
from unrot.extract.encoding import xml_encoding
from unrot.extract.entities import unescape

# Namespaces, schema locations and a feed's ids are names, not links. An escaped quote or bracket ends a URL.
_XML_NAMES = lazy.pattern(
    r"""<!--.*?(?:-->|\Z)|<!DOCTYPE[^>]*|(?:xmlns(?::[\w.-]+)?|chemaLocation)\s*=\s*["'][^"']*"""
    r'|<guid [^>]*"false">[^<]*'
    r"|<id>[^<]*|&(?:quot|lt|gt);",
    re.DOTALL,
)


def read_xml(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    text = blank_out(_XML_NAMES, decode(data, encoding_of(data, charset)))
    marks = ((at, unescape(to), kind, written) for at, to, kind, written in find_bare(text))
    return from_marks(text, marks, syntax)


def encoding_of(data: bytes, charset: str | None = None) -> str | None:
    return charset or xml_encoding(data)
