"""The block structure of reStructuredText, by the rules of docutils: which lines are text, code, titles or targets.

A body is a run of lines with one left margin: the document, a list item, a table cell, a directive's content. Bodies
wait in a list, so nesting costs no stack. Where docutils gives up on a block, its text is still read, as uncertain.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unrot import lazy
from unrot.extract import rst_tables
from unrot.extract.rst_directives import FIELD, Directive, Holds, split_directive, what_it_holds
from unrot.extract.rst_lines import Line, Passage, margin_of

NAME = r"[^\W_]++(?:[-._+:][^\W_]++)*+"
_DEEPEST = 50
_ENUMERATOR = r"(?:\d+|[a-zA-Z#]|[ivxlcdm]+|[IVXLCDM]+)"
_OPTION = r"(?:[-+][a-zA-Z0-9] ?|(?:--|/)[a-zA-Z0-9][\w-]*+[ =]?)(?:[a-zA-Z][\w-]*+|<[^<>]+>)?"
_RULE = lazy.pattern(r"([!-/:-@\[-`{-~])\1*+$")
_START = lazy.pattern(
    rf"""(?P<bullet>[-+*•‣⁃](?:\s+|$))
    |(?P<enumerator>(?:\({_ENUMERATOR}\)|{_ENUMERATOR}[.)])(?:\s+|$))
    |(?P<explicit>\.\.(?:\s+|$))
    |(?P<anonymous>__(?:\s+|$))
    |(?P<doctest>>>>(?:\s|$))
    |(?P<verse>\|(?:\s+|$))
    |(?P<grid>\+-[-+]+-\+$)
    |(?P<simple>=+(?:[ ]+=+)+$)""",
    re.VERBOSE,
)
_OPTIONS = lazy.pattern(rf"{_OPTION}(?:, {_OPTION})*+  +")
_FOOTNOTE = lazy.pattern(rf"\[(#?{NAME}|#|\*)\](?:\s+|$)")
_TARGET = lazy.pattern(r"_(?:_|`((?:[^`\\]|\\.)++)`|(?![ `])((?:[^\\]|\\.)+?)) ?:(?:\s+|$)", re.DOTALL)
_DIRECTIVE = lazy.pattern(rf"(?:\|(?! )[^|]+\|\s+)?({NAME}) ?::(?:\s+|$)")
_LONE_SUBSTITUTION = lazy.pattern(r"\|[^|]+\|$")


class Text(NamedTuple):
    """Lines that may hold inline markup."""

    lines: Sequence[Line]
    is_certain: bool


class Target(NamedTuple):
    name: str  # empty if it is anonymous
    address: Passage  # empty if it marks a place in the document
    is_above_a_target: bool = False


@dataclass(slots=True)
class Blocks:
    texts: list[Text] = field(default_factory=list)
    titles: list[Line] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)  # and citations, by their labels
    directives: list[Directive] = field(default_factory=list)


class _Body(NamedTuple):
    lines: Sequence[Line]
    is_certain: bool
    depth: int


def read_blocks(lines: Sequence[Line]) -> Blocks:
    blocks = Blocks()
    pending = [_Body(lines, True, 0)]
    while pending:
        body = pending.pop()
        if body.depth > _DEEPEST:
            blocks.texts.append(Text(body.lines, False))
        else:
            pending += reversed(_BodyReader(body, blocks).read())
    blocks.titles.sort(key=lambda line: line.offset)
    return blocks


class _BodyReader:
    """Each method that reads a block takes the number of its first line, and returns that of the line after it."""

    def __init__(self, body: _Body, blocks: Blocks) -> None:
        self._lines, self._is_certain, self._depth = body
        self._margin = margin_of(body.lines)
        self._blocks = blocks
        self._nested: list[_Body] = []

    def read(self) -> list[_Body]:
        """Returns the bodies within this one."""
        lines, number = self._lines, 0
        while number < len(lines):
            number = self._block(number) if lines[number].text else number + 1
        return self._nested

    def _block(self, first: int) -> int:
        line = self._lines[first]
        if line.indent > self._margin:
            return self._quote(first)
        if start := _START.match(line.text):
            return self._marked_block(first, start)
        if line.text[0] in ":-+/" and (marker := FIELD.match(line.text) or _OPTIONS.match(line.text)):
            if line.text[0] == ":":
                self._text([line._replace(text=line.text[: marker.end(1)]).after(1)])
            item, end = self._hanging(first, marker.end())
            self._nest(item)
            return end
        if _RULE.match(line.text) and (end_of_title := self._overlined_title(first)):
            return end_of_title
        return self._paragraph(first)

    def _marked_block(self, first: int, start: re.Match[str]) -> int:
        match start.lastgroup:
            case "enumerator" if not self._may_follow_an_item(first + 1):
                return self._paragraph(first)
            case "bullet" | "enumerator":
                return self._list_item(first, start.end())
            case "explicit":
                return self._explicit(first, start.end())
            case "anonymous":
                block, end = self._hanging(first, start.end(), until_blank=True)
                self._blocks.targets.append(Target("", Passage([line for line in block if line.text])))
                return end
            case "doctest":
                return self._next_blank(first)
            case "verse":
                block, end = self._hanging(first, start.end(), until_blank=True)
                self._text(block)
                return end
            case "grid":
                return self._grid_table(first)
        return self._simple_table(first)

    # Measuring.

    def _line(self, number: int) -> Line:
        return self._lines[number] if number < len(self._lines) else Line(0, "", 0)

    def _end_of_indented(self, number: int, indent: int) -> int:
        lines = self._lines
        while number < len(lines) and (lines[number].indent > indent or not lines[number].text):
            number += 1
        return number

    def _next_blank(self, number: int) -> int:
        while self._line(number).text:
            number += 1
        return number

    def _hanging(self, first: int, marker: int, *, until_blank: bool = False) -> tuple[list[Line], int]:
        """What follows a marker, lined up with the indented lines under it, and the number of the line after them."""
        if until_blank:
            end = first + 1
            while self._line(end).text and self._lines[end].indent > self._margin:
                end += 1
        else:
            end = self._end_of_indented(first + 1, self._margin)
        rest = self._lines[first + 1 : end]
        _, text, offset = self._lines[first].after(marker)
        return [Line(margin_of(rest), text, offset), *rest], end

    def _text(self, lines: Sequence[Line]) -> None:
        self._blocks.texts.append(Text(lines, self._is_certain))

    def _nest(self, lines: Sequence[Line], *, is_certain: bool = True) -> None:
        self._nested.append(_Body(lines, is_certain and self._is_certain, self._depth + 1))

    # Text.

    def _quote(self, first: int) -> int:
        end = self._end_of_indented(first, self._margin)
        self._nest(self._lines[first:end])
        return end

    def _may_follow_an_item(self, number: int) -> bool:
        """`A. Einstein was` starts a paragraph, if the next line goes on at the margin."""
        line = self._line(number)
        start = _START.match(line.text)
        return not line.text or line.indent > self._margin or (start is not None and start.lastgroup == "enumerator")

    def _list_item(self, first: int, marker: int) -> int:
        line = self._lines[first].after(marker)
        if "\t" in self._lines[first].text[:marker] or not line.text:
            item, end = self._hanging(first, marker)
        else:
            end = self._end_of_indented(first + 1, line.indent - 1)
            item = [line, *self._lines[first + 1 : end]]
        self._nest(item)
        return end

    def _overlined_title(self, first: int) -> int | None:
        overline, title, underline = self._lines[first], self._line(first + 1), self._line(first + 2)
        if title.text and underline.text == overline.text and len(overline.text) >= min(4, len(title.text)):
            self._title(title)
            return first + 3
        return first + 1 if len(overline.text) >= 4 else None

    def _title(self, line: Line) -> None:
        self._blocks.titles.append(line)
        self._text([line])

    def _paragraph(self, first: int) -> int:
        lines, margin = self._lines, self._margin
        line, second = lines[first], self._line(first + 1)
        if second.text and second.indent > margin:  # It is a term, and its definition follows.
            self._text([line])
            return first + 1
        if _RULE.match(second.text) and len(second.text) >= min(4, len(line.text)):
            self._title(line)
            return first + 2
        end = first + 1
        while end < len(lines) and lines[end].text and lines[end].indent == margin:
            end += 1
        self._text(lines[first:end])
        last = lines[end - 1].text
        return self._literal_block(end) if last.endswith("::") and not last.endswith("\\::") else end

    def _literal_block(self, first: int) -> int:
        """It is indented, or else each of its lines starts with the same punctuation."""
        end = self._end_of_indented(first, self._margin)
        if any(line.text for line in self._lines[first:end]):
            return end
        quote = self._line(end).text[:1]
        while _RULE.match(quote) and self._line(end).text.startswith(quote):
            end += 1
        return end

    # Tables.

    def _grid_table(self, first: int) -> int:
        end = first
        while self._line(end).text.startswith(("+", "|")) and self._lines[end].indent == self._margin:
            end += 1
        cells = rst_tables.grid_cells(self._lines[first:end])
        if cells is None:
            self._blocks.texts += (Text([line], False) for line in self._lines[first:end])
        for cell in cells or ():
            self._nest(cell)
        return end

    def _simple_table(self, first: int) -> int:
        borders = 0
        for number in range(first + 1, len(self._lines)):
            line = self._lines[number]
            if line.indent == self._margin and rst_tables.SIMPLE_BORDER.match(line.text):
                borders += 1
                if len(line.text) != len(self._lines[first].text):
                    break
                if borders == 2 or not self._line(number + 1).text:
                    for cell in rst_tables.simple_cells(self._lines[first : number + 1]):
                        self._nest(cell)
                    return number + 1
        return first + 1  # With no bottom border it is no table, and the lines under it are read as they come.

    # Explicit markup, which starts with two dots.

    def _explicit(self, first: int, marker: int) -> int:
        text = self._lines[first].text[marker:]
        if not text and not self._line(first + 1).text:
            return first + 1  # An empty comment takes nothing with it.
        if text.startswith("_") and (end_of_target := self._target(first, marker)):
            return end_of_target
        if footnote := _FOOTNOTE.match(text):
            block, end = self._hanging(first, marker + footnote.end())
            self._blocks.footnotes.append(footnote[1])
            self._nest(block)
            return end
        if _LONE_SUBSTITUTION.match(text) and self._line(first + 1).indent > self._margin:
            first, marker, text = first + 1, 0, self._lines[first + 1].text
        if directive := _DIRECTIVE.match(text):
            block, end = self._hanging(first, marker + directive.end())
            self._directive(split_directive(directive[1].lower(), block))
            return end
        return self._end_of_indented(first + 1, self._margin)

    def _target(self, first: int, marker: int) -> int | None:
        block, end = self._hanging(first, marker, until_blank=True)
        passage = Passage(block)
        target = _TARGET.match(passage.text)
        if target is None:
            return None
        address = passage.part(target.end(), len(passage.text))
        following = self._line(self._end_of_indented(end, self._margin)).text
        self._blocks.targets.append(Target(target[1] or target[2] or "", address, following.startswith(".. _")))
        return end

    def _directive(self, directive: Directive) -> None:
        self._blocks.directives.append(directive)
        name, argument, options, content = directive
        holds = what_it_holds(name)
        if "caption" in options and name != "toctree":
            self._text(options["caption"].lines)
        if name == "csv-table":
            self._text(argument.lines)
            for lines in (options["header"].lines if "header" in options else (), content):
                for cell in rst_tables.csv_cells([line for line in lines if line.text], directive.option("delim")):
                    self._nest(cell)
        elif name in ("parsed-literal", "line-block"):
            self._text(content)
        elif holds is Holds.UNKNOWN:
            self._nest([*argument.lines, *content], is_certain=False)
            values = (value for option, value in options.items() if option not in ("caption", "link"))
            self._blocks.texts += (Text(value.lines, False) for value in values)
        elif holds is not Holds.DATA:
            if holds is Holds.TITLE_AND_PROSE:
                self._text(argument.lines)
            self._nest(content)
