"""Hands out a document's lines, with its conditions decided and its includes pasted in.

It reads at most two lines ahead of the parser, because each directive depends on the attribute entries above it.
"""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from unrot import lazy
from unrot.extract.asciidoc.attributes import REFERENCE, Attributes, parse_list
from unrot.extract.asciidoc.document import Document, Line, Macro, Reference

# Limits for one document. Past them, an include counts as unread.
_DEEPEST = 64
_MOST_INCLUDES = 20_000
_MOST_CHARACTERS = 2**25

_DIRECTIVES = ("if", "endif::", "include::")
_CONDITION = lazy.pattern(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*+)\[(.*)\]")
_INCLUDE = lazy.pattern(r"include::([^\s\[][^\[]*+)\[(.*)\]")
_COMPARISON = lazy.pattern(r"(.+?)([=!><]=|[><])(.+)")
_OPERATORS: Mapping[str, Callable[..., bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TAG = lazy.pattern(r"\b(tag|end)::(\S{1,200}?)\[\](?=$|[ \r])", re.MULTILINE)


class Source(NamedTuple):
    file: str
    text: str


Loader: TypeAlias = Callable[[str, str], Source | None]  # takes the including file, and the include's target


def lines_of(source: Source) -> Iterator[Line]:
    offset = 0
    for text in source.text.split("\n"):
        yield Line(text.rstrip(" \t\r"), source.file, offset)
        offset += len(text) + 1


class Lines:
    """Lines that need no more preprocessing, such as those of a table's cell."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self.is_in_code = False
        self.is_in_comment = False
        self._lines = lines
        self._ahead: list[Line] = []

    def take(self) -> Line | None:
        return self._ahead.pop() if self._ahead else self._read()

    def put_back(self, line: Line) -> None:
        self._ahead.append(line)

    def peek(self) -> Line | None:
        line = self.take()
        if line:
            self.put_back(line)
        return line

    def _read(self) -> Line | None:
        return next(self._lines, None)


class Preprocessor(Lines):
    def __init__(
        self, source: Source, document: Document, attributes: Attributes, load: Loader, open_undecided: bool
    ) -> None:
        """With `open_undecided`, a condition holds if it tests an attribute that only the build could set."""
        super().__init__(lines_of(source))
        self._document, self._attributes, self._load = document, attributes, load
        self._open_undecided = open_undecided
        self._files = [self._lines]  # those that are being read, the innermost last
        self._conditions: list[bool] = []  # for each open one, whether it and all around it hold
        self._includes = self._characters = 0

    def _read(self) -> Line | None:
        while self._files:
            line = next(self._files[-1], None)
            if line is None:
                self._files.pop()
            elif line.text.startswith(_DIRECTIVES) and line.text.endswith("]") and not self.is_in_comment:
                if left := self._follow(line):
                    return left
            elif self._is_active():
                return line
        return None

    def _is_active(self) -> bool:
        return not self._conditions or self._conditions[-1]

    def _follow(self, line: Line) -> Line | None:
        """Returns what is left of the line."""
        if condition := _CONDITION.fullmatch(line.text):
            keyword, names, text = condition.groups()
            if keyword == "endif":
                del self._conditions[-1:]
                return None
            holds = self._is_active() and self._holds(keyword, names, text)
            if keyword == "ifeval" or not text:
                self._conditions.append(holds)
                return None
            if not holds:
                return None
            line = Line(text.rstrip(), line.file, line.offset + condition.start(3))
        if not self._is_active():
            return None
        if include := _INCLUDE.fullmatch(line.text):
            self._include(line, include)
            return None
        return line

    def _holds(self, keyword: str, target: str, text: str) -> bool:
        attributes = self._attributes
        if keyword == "ifeval":
            names = [reference[2].lower() for reference in REFERENCE.finditer(text)]
            holds = _evaluate(REFERENCE.sub("", attributes.expand(text)))
        else:
            names = re.split("[,+]", target.lower())
            are_set = (all if "+" in target else any)(name in attributes.values for name in names)
            holds = are_set == (keyword == "ifdef")
        undecided = {name for name in names if not attributes.is_decided(name)}
        if not holds:
            self._document.undecided |= undecided
        return holds or (self._open_undecided and bool(undecided))

    def _include(self, line: Line, include: re.Match[str]) -> None:
        target = self._attributes.expand(include[1])
        options = parse_list(self._attributes.expand(include[2]))
        tags = _tags_in(options)
        is_within_limits = (
            len(self._files) <= _DEEPEST and self._includes < _MOST_INCLUDES and self._characters < _MOST_CHARACTERS
        )
        source = self._load(line.file, target) if is_within_limits and (tags or not self.is_in_code) else None
        reference = Reference(Macro.INCLUDE, target, line.offset, include[1], line.offset + include.start(1))
        if source:
            self._includes += 1
            self._characters += len(source.text)
            reference = reference._replace(missing_tag=_missing_tag(tags, source.text))
        if "optional-option" not in options:
            self._document.add(line.file, reference)
        if self.is_in_code:
            return
        if source:
            self._document.included.add(source.file)
            lines = lines_of(source._replace(text=source.text.removesuffix("\n")))
            if "lines" in options:
                lines = _by_number(lines, options["lines"])
            self._files.append(_by_tag(lines, tags) if tags else lines)
        else:
            self._document.unread.append(f"include::{target}[]")


def _evaluate(expression: str) -> bool:
    comparison = _COMPARISON.fullmatch(expression)
    if not comparison:
        return False
    try:
        return _OPERATORS[comparison[2]](_operand(comparison[1].strip()), _operand(comparison[3].strip()))
    except TypeError:
        return False


def _operand(text: str) -> str | float | bool | None:
    if text[:1] in ("'", '"') and text.endswith(text[0]):
        return text[1:-1]
    if text in ("", "true", "false"):
        return {"true": True, "false": False}.get(text)
    number = re.match(r"-?[0-9]+(?:\.[0-9]+)?", text)
    return float(number[0]) if number else 0  # Ruby reads any other word as zero.


def _tags_in(options: Mapping[str, str]) -> dict[str, bool]:
    """Each tag that an include names, and whether it is wanted. Line numbers win over tags."""
    written = "" if "lines" in options else options.get("tag") or options.get("tags", "")
    return {name.removeprefix("!"): not name.startswith("!") for name in re.split("[,;]", written) if name}


def _missing_tag(tags: Mapping[str, bool], text: str) -> str:
    wanted = [name for name, is_wanted in tags.items() if is_wanted and not re.search("[*{]", name)]
    return next((name for name in wanted if f"tag::{name}[]" not in text), "")


def _by_number(lines: Iterator[Line], ranges: str) -> Iterator[Line]:
    spans = []
    for first, dots, last in re.findall(r"([0-9]{1,9})(\.\.)?(?:-1|([0-9]{1,9}))?", ranges):
        spans.append((int(first), float(last or "inf") if dots else int(first)))
    return (line for number, line in enumerate(lines, 1) if any(first <= number <= last for first, last in spans))


def _by_tag(lines: Iterator[Line], tags: Mapping[str, bool]) -> Iterator[Line]:
    """`*` stands for every tagged region, and `**` for every line."""
    outside = tags.get("**", not any(tags.values()))
    regions = [("", outside)]
    for line in lines:
        marker = _TAG.search(line.text) if "::" in line.text else None
        name, is_wanted = regions[-1]
        if not marker:
            if is_wanted:
                yield line
        elif marker[1] == "end":
            if marker[2] == name:
                regions.pop()
        elif marker[2] in tags:
            regions.append((marker[2], tags[marker[2]]))
        elif "*" in tags:
            regions.append((marker[2], tags["*"] and (is_wanted or not name)))
