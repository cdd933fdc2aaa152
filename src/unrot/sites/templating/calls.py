"""Calls of shortcodes and includes in a page, with their arguments."""

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from unrot import lazy

_ARGUMENT = lazy.pattern(
    r"""(?:(?P<name>[\w-]++)\s*+=\s*+)?"""
    r"""(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)'|`(?P<raw>[^`]*+)`|(?P<bare>[^\s,"'`]++))"""
)
TERA_ARGUMENTS = r"""(?P<arguments>(?:"[^"]*+"|'[^']*+'|`[^`]*+`|[^"'`(){}]){0,2000}+)"""
_NOT_PROSE = lazy.pattern(r"\{[{%].*?(?:[%}]\}|$)|^[^{]*?[%}]\}|<[^<>]*>|^\s*\d+\.")


class Argument(NamedTuple):
    name: str  # Arguments without a name are numbered from "0".
    value: str
    offset: int  # of the value
    is_quoted: bool


class Call(NamedTuple):
    name: str
    arguments: list[Argument]
    start: int
    end: int

    def value_of(self, name: str) -> str:
        return next((argument.value for argument in self.arguments if argument.name == name), "")

    def with_quoted_arguments(self) -> "Call":
        """For a language in which a bare word is a variable."""
        return self._replace(arguments=[argument for argument in self.arguments if argument.is_quoted])


def calls_in(text: str, pattern: re.Pattern[str], is_wanted: Callable[[str], bool] | None = None) -> Iterator[Call]:
    """The pattern has the groups `name` and `arguments`. `is_wanted` is asked about each name."""
    for call in pattern.finditer(text):
        if is_wanted and not is_wanted(call["name"]):
            continue
        numbers = count()
        arguments = []
        for match in _ARGUMENT.finditer(text, *call.span("arguments")):
            form = match.lastgroup or 0
            name = match["name"] or str(next(numbers))
            arguments.append(Argument(name, match[form], match.start(form), form != "bare"))
        yield Call(call["name"], arguments, *call.span())


def stands_alone(call: Call, text: str) -> bool:
    """Whether the call has its lines to itself. One in the middle of a sentence makes no heading."""
    before = text[max(call.start - 80, 0) : call.start].rpartition("\n")[2]
    after = text[call.end : call.end + 80].partition("\n")[0]
    return not re.search(r"[\w#]", _NOT_PROSE.sub("", before) + _NOT_PROSE.sub("", after))


def starts_a_destination(call: Call, text: str) -> bool:
    """Whether the call is where a link's destination stands, so that the parser reads it as one."""
    before = text[max(call.start - 200, 0) : call.start]
    if before.endswith("]("):  # This is the usual case, and the search took 13 ms on Dapr's docs.
        return True
    return bool(re.search(r"""(?:\]\(\s*<?|\]:\s*|(?:href|src)=["']?)(?:[^\s{)"']|\{\{[^{}]*\}\})*\Z""", before))
