"""Tells a Markdown reference that lacks its definition from prose that merely has brackets in it."""

import re
from collections.abc import Collection

from unrot import lazy
from unrot.model import Kind

_NOT_A_LABEL = lazy.pattern(r"\^?(?:\w-\w|\\\w|[^\w\s]|_)+|\^.*|-.*|\d+(?:[,.:–-] ?\d+)+|['\"].*['\"]|\W*", re.DOTALL)
_RUST_PATH = lazy.pattern(r"`?(?:\w+@)?\w+(?:::\w+)+(?:!|\(\))?`?")
_CHANGELOG_TAGS = {"BUG", "BUGFIX", "FIX", "FEATURE", "ENHANCEMENT", "CHANGE", "BREAKING", "DEPRECATED", "WIP"}
_DOTTED_NAME = lazy.pattern(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+(?:\(\w*\))?")
_FOOTNOTE = lazy.pattern(rb"(?<![\\\]])\[\^([\w-]{1,60})\](?![*+?{(\[])")


def undefined_reference(before: str, text: str, label: str, defined: Collection[str]) -> Kind | None:
    """For `[text][label]`, where `before` is the character in front of it. None means prose."""
    if before.isascii() and (before.isalnum() or before in ("_", "]", ")", "\\", ">")):
        return None  # grid[i][j]
    if before in ":/=" and text.isidentifier():
        return None  # tcp://[host]:[port][path]
    if _NOT_A_LABEL.fullmatch(label) or (_NOT_A_LABEL.fullmatch(text) and not text.startswith(("`", "*", "!"))):
        return None  # [a-z][0-9], [-v][-q]
    if (text.isdecimal() and label.isdecimal()) or (len(text) == 1 and len(label) <= 2):
        return None  # citations [1][2], indexes [i][j]
    if _RUST_PATH.fullmatch(label):
        return None  # rustdoc looks up [text][crate::Item] in the code.
    if "`" in text and _DOTTED_NAME.fullmatch(label):
        return Kind.DOUBTFUL  # A tool for API pages may look up [`run`][package.run].
    if text in _CHANGELOG_TAGS:
        return Kind.DOUBTFUL  # [BUGFIX][ui]
    if before == "*" and " " not in text and "`" not in text:
        return Kind.DOUBTFUL  # Emphasis may mark a form, as in *[row][height]*.
    if " " in text or "`" in text or text == label or not re.search(r"[A-Z]", label):
        return Kind.UNDEFINED
    from difflib import get_close_matches

    # [BUG][Parser] is how changelogs tag an entry.
    return (
        Kind.UNDEFINED if len(defined) < 500 and get_close_matches(label.casefold(), defined, 1, 0.8) else Kind.DOUBTFUL
    )


def undefined_footnotes(source: bytes, start: int, end: int, has_footnotes: bool) -> list[tuple[int, str]]:
    """The offset and label of each `[^label]` that the parser left as text, unless it may be a character class."""
    return [
        (match.start(), match[1].decode())
        for match in _FOOTNOTE.finditer(source, start, end)
        if not re.fullmatch(rb"(?:\w-\w)+", match[1]) and (has_footnotes or match[1].isdigit())
    ]
