"""How a section's title becomes its id."""

import re
from collections.abc import Container

from unrot import lazy
from unrot.extract.asciidoc.text import Text

# What is left of each construct once Asciidoctor has converted the title and removed the tags, in its order.
_REDUCTIONS = (
    (r"\[[^\[\]]*\](?=([#*_`])\S.*\1)", ""),
    (r"(?<!\\)__(.+?)__", r"\1"),
    (r"(?<![^\W_])(?<![;:}\\_])_(\S|\S.*?\S)_(?!\w)", r"\1"),
    (r"(?<!\\)(?:\((?:C|R|TM)\)|(?:^| )--(?: |$)|(?<=\w)--(?=\w)|\.\.\.|->|<-)", ""),
    (r"\(\(\(.*?\)\)\)|(?:image|icon|anchor|indexterm):[^\[]*\[.*?\]|\[\[.*?\]\]", ""),
    (r"(?:link:|xref:|mailto:|(?=https?://))([^\s\[]+)\[\]", r"\1"),
    (r"(?:link:|xref:|mailto:|https?://)[^\s\[]+\[\"?(.*?)\"?(?:,\s*\w+=.*?)?\]", r"\1"),
    (r"<<[^,>]*, *(.*?)>>|(?:kbd|btn):\[(.*?)\]", r"\1\2"),
    (r"&(?:[a-z]{2,}\d{0,2}|#\d{2,6}|#x[\da-f]{2,5});", ""),
)
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REDUCTIONS]
_LONGEST_TITLE = 1000
_UNKNOWN_ATTRIBUTE = lazy.pattern(r"\{[\w-]+\}")


def shown_title(text: Text) -> str:
    # What a passthrough holds is kept from the reductions by moving it to the private-use area for a while.
    title = "".join(
        chr(0xF0000 + ord(plain)) if masked != plain and plain.isascii() else plain
        for masked, plain in zip(text.masked[:_LONGEST_TITLE], text.plain, strict=False)
    )
    for pattern, replacement in _COMPILED:
        title = pattern.sub(replacement, title)
    title = re.sub("[\U000f0000-\U000f007f]", lambda moved: chr(ord(moved[0]) - 0xF0000), title)
    return re.sub("<[^>]+>", "", title) if text.raw else title


def section_id(title: str, prefix: str, separator: str) -> str:
    """An attribute that is not known keeps its braces, so that the id can be matched as a pattern."""
    unwanted = r"[^ \w.{}-]" if _UNKNOWN_ATTRIBUTE.search(title) else r"[^ \w.-]"
    name = prefix + re.sub(unwanted, "", title.lower())
    if not separator:
        return name.replace(" ", "")
    separator = separator[0]
    name = re.sub(f"[ .{re.escape(separator)}-]+", lambda _: separator, name).removesuffix(separator)
    return name if prefix else name.removeprefix(separator)


class Numbering:
    """Asciidoctor numbers the repeats of an id from 2."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def unique(self, name: str, separator: str, taken: Container[str]) -> str:
        unique = name
        while unique in taken:
            self._counts[name] = self._counts.get(name, 1) + 1
            unique = f"{name}{separator[:1]}{self._counts[name]}"
        return unique
