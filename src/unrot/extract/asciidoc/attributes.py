"""Document attributes, and the lists of attributes in square brackets."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import LONGEST_LINK

REFERENCE = lazy.pattern(r"(\\)?\{(\w[\w-]*+|(?:set|counter2?):[^{}\n]{1,200})(\\)?\}")
_PASS = lazy.pattern(r"pass:([a-z,-]*)\[(.*)\]", re.DOTALL)
_ITEM = lazy.pattern(
    r"""\s*+(?:(?P<name>\w[\w.-]*+)\s*+=\s*+)?"""
    r"""(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>(?:[^'\\]|\\.)*+)'|(?P<plain>[^,]*+))\s*+,?""",
    re.DOTALL,
)
_BUILT_IN = {
    "empty": "",
    "blank": "",
    "sp": " ",
    "nbsp": "\xa0",
    "zwsp": "\u200b",
    "wj": "\u2060",
    "deg": "°",
    "apos": "'",
    "quot": '"',
    "lsquo": "\u2018",
    "rsquo": "\u2019",
    "ldquo": "“",
    "rdquo": "”",
    "brvbar": "¦",
    "plus": "&#43;",
    "pp": "&#43;&#43;",
    "cpp": "C&#43;&#43;",
    "cxx": "C&#43;&#43;",
    "amp": "&",
    "lt": "&lt;",
    "gt": "&gt;",
    "vbar": "|",
    "startsb": "[",
    "endsb": "]",
    "caret": "^",
    "asterisk": "*",
    "tilde": "~",
    "backslash": "\\",
    "backtick": "`",
    "two-colons": "::",
    "two-semicolons": ";;",
    "backend": "html5",
    "backend-html5": "",
    "basebackend": "html",
    "basebackend-html": "",
    "sectids": "",
    "filetype": "html",
    "filetype-html": "",
    "outfilesuffix": ".html",
    "asciidoctor": "",
    "doctype": "article",
}


class Attributes:
    """The values in force at one line. The build's own values are locked, unless they end in `@`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.values = _BUILT_IN | {name: value.removesuffix("@") for name, value in given.items()}
        self._locked = {name for name, value in given.items() if not value.endswith("@")}
        self._unset: set[str] = set()

    def is_decided(self, name: str) -> bool:
        return name in self.values or name in self._unset

    def enter(self, name: str, value: str) -> None:
        """Applies `:name: value`. A name with `!` at either end is unset."""
        key = re.sub(r"[^\w-]", "", name).lower()
        if key in self._locked:
            return
        if "!" in name:
            self.values.pop(key, None)
            self._unset.add(key)
        elif passed := _PASS.fullmatch(value):
            has_attributes = not {"a", "attributes", "n", "normal"}.isdisjoint(passed[1].split(","))
            self.values[key] = self.expand(passed[2]) if has_attributes else passed[2]
        else:
            self.values[key] = self.expand(value)

    def expand(self, text: str) -> str:
        """The result is cut short, since a few entries that each double the last could fill the memory."""
        if "{" not in text:
            return text
        pieces: list[str] = []
        position = size = 0
        for reference in REFERENCE.finditer(text):
            value = self.value_of(reference)
            pieces += (text[position : reference.start()], value)
            position, size = reference.end(), size + len(value)
            if size > LONGEST_LINK:
                break
        return "".join([*pieces, text[position:]])[: LONGEST_LINK + 1]

    def value_of(self, reference: re.Match[str]) -> str:
        """An unknown attribute stays as it is written."""
        if reference[1] or reference[3]:
            return f"{{{reference[2]}}}"
        command, _, rest = reference[2].partition(":")
        if not rest:
            return self.values.get(command.lower(), reference[0])
        name, _, value = rest.partition(":")
        if command == "set":
            self.enter(name, value)
            return ""
        self.values[name] = _next_count(self.values[name]) if name in self.values else value or "1"
        return self.values[name] if command == "counter" else ""


def _next_count(count: str) -> str:
    if re.fullmatch(r"[0-9]{1,18}", count):
        return str(int(count) + 1)
    return chr(ord(count) + 1) if re.fullmatch("[a-zA-Z]", count) else count


class Item(NamedTuple):
    name: str  # or its position, from "1"
    value: str
    start: int  # of the value
    end: int


def items_in(attribute_list: str) -> Iterator[Item]:
    for position, match in enumerate(_ITEM.finditer(attribute_list), 1):
        group = next(name for name in ("double", "single", "plain") if match[name] is not None)
        if value := match[group].rstrip():
            yield Item(match["name"] or str(position), value, match.start(group), match.start(group) + len(value))


def parse_list(attribute_list: str) -> dict[str, str]:
    """The first item may be shorthand for a style, an id and options: `source#id.role%option`."""
    named = {item.name: item.value for item in items_in(attribute_list)}
    options = named.get("options", named.get("opts", "")).replace(" ", "").split(",")
    if (first := named.get("1")) and " " not in first:
        for sign, name in re.findall(r"([#.%]?)([^#.%]+)", first):
            if sign == "%":
                options.append(name)
            elif sign != ".":
                named["id" if sign else "style"] = name
    return named | {f"{option}-option": "" for option in options if option}
