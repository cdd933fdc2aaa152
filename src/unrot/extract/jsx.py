"""Finds where a JSX tag or a piece of JavaScript ends, and the tags and imports in it.

No JavaScript parser fits here: in MDX an element's children are Markdown, so a tag has to be read without them.
"""

import re
from functools import cache
from typing import NamedTuple

from unrot import lazy
from unrot.extract.entities import unescape

_STRING = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
_TAG_START = lazy.pattern(r"<(?P<closes>/\s*)?(?:(?P<name>[^\W\d][\w$.-]*+(?::[\w-]++)?)(?=[\s/>{])|(?=>))")
# Vue's `@click`, `:href` and `#slot`, and HTML's values without quotes, are read too.
_ATTRIBUTE = r"""
    (?: (?P<end>/\s*>|>) | (?P<spread>\{)
      | (?P<name>[\w$@:\#][\w$.:\[\]-]*+)
        (?: \s*+=\s*+ (?: "(?P<double>[^"]*+)" | '(?P<single>[^']*+)' | (?P<code>\{) | (?P<bare>[^\s"'<>`]++) ) )? )
"""
_LITERAL = lazy.pattern(r"""\{\s*+(?:"([^"\\\n]*+)"|'([^'\\\n]*+)'|`([^`\\$\n]*+)`)\s*+\}""")
_CODE_TOKEN = lazy.pattern(
    rf"""
      (?<![\w$.]) (?: (?:require|import) \s*+\(\s*+ (?P<called>{_STRING}) (?=\s*+[,)])
                    | (?:from|import) \s*+ (?P<imported>{_STRING}) )
    | {_STRING} | //[^\n]*+ | /\*.*?\*/
    | (?P<sign> [{{}}()\[\]`</] | \n[ \t]*+(?=\n) )
    """,
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_TOKEN = lazy.pattern(r"\\.|`|\$\{", re.DOTALL)
_CHILD = lazy.pattern(r"[<{]")
_REGULAR_EXPRESSION = lazy.pattern(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/")
# After these a `<` starts a tag and a `/` a regular expression. Elsewhere they are operators.
_BEFORE_A_VALUE = lazy.pattern(r"(?:[(\[{,;:?=!&|>]|\breturn|\bdefault|\*/|\n)\s*\Z")
_DEEPEST = 100
_SHORT_REACH = 300


class Attribute(NamedTuple):
    name: str
    value: str | None  # None for an expression that is more than a literal, and for a name without a value
    written: str  # the value between its quotes, or the expression between its braces
    written_at: int
    start: int
    end: int


class Tag(NamedTuple):
    """An opening tag."""

    name: str
    attributes: dict[str, Attribute]
    start: int
    end: int

    @property
    def is_component(self) -> bool:
        return not self.name.isalnum() or self.name[0].isupper()

    def value_of(self, name: str) -> str | None:
        return self.attributes[name].value if name in self.attributes else None


class Import(NamedTuple):
    """What an `import`, an `export … from` or a `require()` names."""

    name: str
    offset: int


class _Unclosed(Exception):
    """The text is not what it started as."""


@cache
def _next_attribute(quotes: int) -> re.Pattern[str]:
    gap = rf"(?:\n(?:[ \t]*+>){{0,{quotes}}}+|\s)*+" if quotes else r"\s*+"
    return re.compile(gap + _ATTRIBUTE, re.VERBOSE)


class Scanner:
    """Each public method returns the offset after the construct, or None if it does not end before `limit`."""

    def __init__(self, text: str) -> None:
        self.tags: list[Tag] = []
        self.imports: list[Import] = []
        self._text = text
        self._limit = self._reached = 0
        self._attribute = _next_attribute(0)
        # Many openings that never close would each be followed to the end. Past this budget, the search is short.
        self._budget = 4 * len(text) + 100_000

    def tag(self, start: int, limit: int, quotes: int = 0) -> int | None:
        """`quotes` is the number of block quotes that the tag stands in."""
        self._attribute = _next_attribute(quotes)
        return self._attempt(start, limit)

    def expression(self, start: int, limit: int) -> int | None:
        return self._attempt(start, limit)

    def statements(self, start: int, limit: int) -> int | None:
        """They end at the first blank line outside of any bracket."""
        return self._attempt(start, limit)

    def _attempt(self, start: int, limit: int) -> int | None:
        self._limit = limit if self._budget > 0 else min(limit, start + _SHORT_REACH)
        self._reached = start
        tags, imports = len(self.tags), len(self.imports)
        try:
            if self._text[start] == "<":
                end, _ = self._tag(start, 0)
                return end
            if self._text[start] == "{":
                return self._code(start + 1, 0)
            return self._code(start, 0, is_braced=False)
        except _Unclosed:
            self._budget -= self._reached - start
            del self.tags[tags:], self.imports[imports:]
            return None

    def _next(self, pattern: re.Pattern[str], position: int) -> re.Match[str]:
        match = pattern.search(self._text, position, self._limit)
        self._reached = match.end() if match else self._limit
        if not match:
            raise _Unclosed
        return match

    def _tag(self, start: int, depth: int) -> tuple[int, int]:
        """The tag's end, and how it changes the number of open elements."""
        opening = _TAG_START.match(self._text, start, self._limit)
        if not opening:
            raise _Unclosed
        attributes: dict[str, Attribute] = {}
        position = opening.end()
        while part := self._attribute.match(self._text, position, self._limit):
            position = self._reached = part.end()
            if part["end"]:
                if opening["closes"]:
                    return position, -1
                if opening["name"]:
                    self.tags.append(Tag(opening["name"], attributes, start, position))
                return position, 1 if part["end"] == ">" else 0
            if part["spread"] or part["code"]:
                position = self._code(position, depth + 1)
            if part["name"]:
                attributes[part["name"]] = self._attribute_of(part, position)
        raise _Unclosed

    def _attribute_of(self, part: re.Match[str], end: int) -> Attribute:
        name, start, group = part["name"], part.start("name"), part.lastgroup or 0
        if group == "name":
            return Attribute(name, None, "", end, start, end)
        if group != "code":
            written = part[group]
            return Attribute(
                name, unescape(written) if "&" in written else written, written, part.start(group), start, end
            )
        if literal := _LITERAL.fullmatch(self._text, part.start("code"), end):
            group = literal.lastindex or 0
            return Attribute(name, literal[group], literal[group], literal.start(group), start, end)
        return Attribute(name, None, self._text[part.end() : end - 1], part.end(), start, end)

    def _code(self, position: int, depth: int, is_braced: bool = True) -> int:
        """Reads up to and including the brace that closes an expression, or else up to a blank line."""
        if depth > _DEEPEST:
            raise _Unclosed
        braces = brackets = 0
        while True:
            try:
                token = self._next(_CODE_TOKEN, position)
            except _Unclosed:
                if is_braced or braces or brackets:
                    raise
                return self._limit
            position, sign = token.end(), token["sign"]
            if sign is None:
                if group := token.lastgroup:
                    self.imports.append(Import(token[group][1:-1], token.start(group) + 1))
            elif sign == "}" and is_braced and not braces:
                return position
            elif sign in "{}":
                braces += 1 if sign == "{" else -1
            elif sign in "()[]":
                brackets += 1 if sign in "([" else -1
            elif sign == "`":
                position = self._template(position, depth)
            elif sign in "</":
                position = self._value(token.start(), depth)
            elif not (is_braced or braces > 0 or brackets > 0):
                return token.start()

    def _value(self, start: int, depth: int) -> int:
        """The end of the element or the regular expression that starts here, or else of the operator."""
        text = self._text
        if _BEFORE_A_VALUE.search(text[max(0, start - 200) : start].rstrip(" \t")[-8:]):
            if text[start] == "<" and _TAG_START.match(text, start):
                return self._element(start, depth + 1)
            if pattern := _REGULAR_EXPRESSION.match(text, start, self._limit):
                return pattern.end()
        return start + 1

    def _element(self, start: int, depth: int) -> int:
        position, open_elements = self._tag(start, depth)
        while open_elements > 0:
            child = self._next(_CHILD, position)
            if child[0] == "{":
                position = self._code(child.end(), depth + 1)
            else:
                position, change = self._tag(child.start(), depth)
                open_elements += change
        return position

    def _template(self, position: int, depth: int) -> int:
        while True:
            token = self._next(_TEMPLATE_TOKEN, position)
            if token[0] == "`":
                return token.end()
            position = self._code(token.end(), depth + 1) if token[0] == "${" else token.end()
