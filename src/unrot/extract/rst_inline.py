"""Inline markup of reStructuredText, by docutils' recognition rules. Markup does not nest, and ends with its block."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from unrot import lazy
from unrot.extract.bare import find_bare
from unrot.extract.content import Mark
from unrot.extract.rst_blocks import NAME
from unrot.model import Kind

# As in docutils, a backslash becomes a null character, so that patterns can tell what is escaped.
_ESCAPE = lazy.pattern(r"\\(.?)", re.DOTALL)
_AFTER = r"""(?=[\s\0\\.,;!?\-/:"')>\]}]|[^\w\0-\x7f]|\Z)"""
_SIGN = lazy.pattern(rf"\*\*?|``?|\||_(?:`|_?{_AFTER})")
_ENDS = {
    "**": re.compile(rf"(?<![\s\0])\*\*{_AFTER}"),
    "*": re.compile(rf"(?<![\s\0])\*{_AFTER}"),
    "``": re.compile(rf"(?<!\s)``{_AFTER}"),
    "_`": re.compile(rf"(?<![\s\0])`{_AFTER}"),
    "|": re.compile(rf"(?<![\s\0])\|(?P<underscores>_{{0,2}}){_AFTER}"),
    "`": re.compile(rf"(?:(?<![\s\0])|(?<=\0\s))`(?::(?P<role>{NAME}):)?(?P<underscores>_{{0,2}}){_AFTER}"),
}
# These two are matched backwards, from the sign that ends them.
_ROLE = lazy.pattern(rf":{NAME}:")
_WORD = lazy.pattern(rf"\](?:{NAME}#?|\*|#)\[|{NAME}")
_LONGEST_NAME = 200
_PAIRS = dict(zip("\"'(<[{‘“«", "\"')>]}’”»", strict=True))
_URL_CHARACTER = r"[-_.!~*'()\[\];/:@&=+$,%a-zA-Z0-9\0]"
_URL_PART = rf"{_URL_CHARACTER}*(?:[_~*/=+a-zA-Z0-9]|{_URL_CHARACTER}(?=>))"
_URL = lazy.pattern(rf"{_URL_PART}(?:\?{_URL_PART})?(?:#{_URL_PART})?{_AFTER}")
_LONGEST_URL = 2000


class Form(Enum):
    STYLED = auto()  # emphasis, or a literal
    PHRASE = auto()  # in single backquotes: a reference if underscores follow, and else a role's text
    WORD = auto()  # a reference with no backquotes
    FOOTNOTE = auto()  # or a citation
    SUBSTITUTION = auto()
    TARGET = auto()


_FORMS = {"`": Form.PHRASE, "|": Form.SUBSTITUTION, "_`": Form.TARGET}


class Markup(NamedTuple):
    form: Form
    start: int
    end: int
    body_start: int
    body_end: int
    role: str = ""
    underscores: str = ""


def with_nulls(text: str) -> str:
    return _ESCAPE.sub("\0\\1", text.replace("\0", " ")) if "\\" in text else text


def find_markup(text: str) -> Iterator[Markup]:
    """`text` comes from `with_nulls`."""
    position = earliest = 0
    never_closed = set()  # Each is looked for once, which keeps the time linear.
    while sign := _SIGN.search(text, position):
        position = sign.end()
        markup = None
        if sign[0] not in _ENDS:
            markup = _word(text, earliest, sign)
        elif sign[0] not in never_closed and (start := _opening(text, earliest, sign)) is not None:
            if end := _ENDS[sign[0]].search(text, position + 1):
                found = end.groupdict()
                role = text[start : sign.start()].strip(":") or found.get("role") or ""
                form = _FORMS.get(sign[0], Form.STYLED)
                markup = Markup(form, start, end.end(), position, end.start(), role, found.get("underscores", ""))
            else:
                never_closed.add(sign[0])
        if markup:
            yield markup
            position = earliest = markup.end


def _may_start(text: str, earliest: int, index: int) -> bool:
    if index == earliest:
        return True
    before = text[index - 1]
    if before.isascii():
        return before in " \n\t\"'(<[{-/:"
    return before.isspace() or unicodedata.category(before) in ("Ps", "Pi", "Pf", "Pd", "Po")


def _backwards(text: str, earliest: int, end: int) -> str:
    return text[max(earliest, end - _LONGEST_NAME) : end][::-1]


def _opening(text: str, earliest: int, sign: re.Match[str]) -> int | None:
    """Where the markup starts, with its role, if the sign opens any."""
    start, following = sign.start(), text[sign.end() : sign.end() + 1]
    if not following.strip() or sign[0] == following == "|":
        return None
    if sign[0] == "`" and text[start - 1 : start] == ":" and (role := _ROLE.match(_backwards(text, earliest, start))):
        for index in range(start - role.end(), start - 1):
            if text[index] == ":" and _may_start(text, earliest, index):
                return index
    is_quoted = start > earliest and _PAIRS.get(text[start - 1]) == following
    return start if _may_start(text, earliest, start) and not is_quoted else None


def _word(text: str, earliest: int, underscores: re.Match[str]) -> Markup | None:
    end = underscores.start()
    word = _WORD.match(_backwards(text, earliest, end))
    if word is None:
        return None
    start = end - word.end()
    if text[start] == "[":
        is_reference = underscores[0] == "_" and _may_start(text, earliest, start)
        return Markup(Form.FOOTNOTE, start, underscores.end(), start + 1, end - 1, "", "_") if is_reference else None
    for index in range(start, end):
        if _may_start(text, earliest, index):
            return Markup(Form.WORD, index, underscores.end(), index, end, "", underscores[0])
    return None


def find_addresses(text: str) -> Iterator[Mark]:
    """The bare URLs and mail addresses in text that has no markup. A URL ends where docutils ends it."""
    for start, destination, kind, written in find_bare(text.replace("\0", "_")):
        if text[start - 1 : start] in ("\0", "+", "="):  # docutils makes no link of `\https://…` or `git+https://…`.
            continue
        # docutils cuts a URL short at a sign that it does not allow, but the author means the whole of it.
        is_kept_whole = not written.isascii() or re.search(r"[{<$^|]|%[sdv(]|\?.*\?|#.*[#?]", written)
        if destination.startswith("mailto:") or is_kept_whole or len(written) > _LONGEST_URL:
            yield start, destination, kind, written
            continue
        url = _URL.match(text, start, start + 2 * _LONGEST_URL)
        found = url[0] if url and url[0].partition("://")[2] else text[start : start + len(written)]
        yield start, found.replace("\0", ""), Kind.BARE, found.replace("\0", "\\")


def shown_text(written: str) -> str:
    """A title as a reader sees it."""
    text = with_nulls(written)
    pieces: list[str] = []
    position = 0
    for markup in find_markup(text):
        body = text[markup.body_start : markup.body_end]
        if markup.form is Form.PHRASE and body.endswith(">") and (markup.role or markup.underscores):
            body = body.rpartition("<")[0].rstrip() or body.strip("<>")
        elif text.startswith("``", markup.start):
            body = body.replace("\0", "\\")
        pieces += (text[position : markup.start], body)
        position = markup.end
    return re.sub(r"\0\s?", "", "".join(pieces) + text[position:])
