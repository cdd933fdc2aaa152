"""Cuts reStructuredText's tables into cells, each of which is read as a small document."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from unrot import lazy
from unrot.extract.rst_lines import Line, Passage, line_at

Cell: TypeAlias = list[Line]
SIMPLE_BORDER = lazy.pattern(r"=+(?: +=+)*$")
_COLUMN_SPANS = lazy.pattern(r"-[ -]*$|=[ =]*$")


class _Row:
    """A line by the columns that it takes on a screen, where a Chinese character takes two and an accent none."""

    def __init__(self, line: Line, margin: int) -> None:
        self._line = line
        self._indent = line.indent - margin
        self._indexes: list[int] | None = None
        shown = line.text
        if not shown.isascii() or "\t" in shown:
            self._indexes = []
            for index, character in enumerate(shown):
                self._indexes += [index] * _width(character, line.indent + len(self._indexes))
            shown = "".join(shown[index] for index in self._indexes)
        self.shown = " " * self._indent + shown

    def cut(self, left: int, right: int | None) -> Line:
        start = self._index(left)
        end = None if right is None else self._index(right)
        return line_at(self._line.text[start:end], self._line.offset + start, max(left, self._indent))

    def _index(self, column: int) -> int:
        column = max(column - self._indent, 0)
        if self._indexes is None:
            return column
        return self._indexes[column] if column < len(self._indexes) else len(self._line.text)


def _width(character: str, column: int) -> int:
    if character == "\t":
        return 8 - column % 8
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def grid_cells(lines: Sequence[Line]) -> list[Cell] | None:
    """None if the borders do not line up."""
    rows = [_Row(line, lines[0].indent) for line in lines]
    grid = [row.shown for row in rows]
    height, width = len(grid), len(grid[0])
    if height < 3 or any(len(shown) != width for shown in grid):
        return None
    cells = []
    corners, seen = [(0, 0)], set()
    while corners:
        top, left = corner = corners.pop()
        if corner in seen or top == height - 1 or left == width - 1:
            continue
        seen.add(corner)
        if grid[top][left + 1] not in "-=" or grid[top + 1][left] not in "|+":
            continue
        rights = (x for x in range(left + 1, width) if grid[top][x] == "+" and grid[top + 1][x] in "|+")
        bottoms = (y for y in range(top + 1, height) if grid[y].startswith(("+-", "+="), left))
        right, bottom = next(rights, None), next(bottoms, None)
        if right is None or bottom is None or grid[bottom][right] != "+":
            return None
        cells.append([row.cut(left + 1, right) for row in rows[top + 1 : bottom]])
        corners += ((top, right), (bottom, left))
    return cells


def simple_cells(lines: Sequence[Line]) -> Iterator[Cell]:
    """A row starts at text in the first column. A line of dashes under it says which columns it joins."""
    margin = lines[0].indent
    columns = _column_starts(lines[0].text)
    rows: list[_Row] = []
    for line in lines[1:]:
        if line.indent == margin and _COLUMN_SPANS.match(line.text):
            yield from _cut(rows, _column_starts(line.text))
            rows = []
            continue
        if line.text and line.indent - margin < columns[1]:
            yield from _cut(rows, columns)
            rows = []
        rows.append(_Row(line, margin))
    yield from _cut(rows, columns)


def _column_starts(border: str) -> list[int]:
    return [column.start() for column in re.finditer(r"[-=]+", border)]


def _cut(rows: list[_Row], starts: list[int]) -> Iterator[Cell]:
    longest = max((len(row.shown) for row in rows), default=0)
    for left, right in zip(starts, [*starts[1:], None], strict=True):
        if left >= longest:
            break
        yield [row.cut(left, right) for row in rows]


def csv_cells(lines: Sequence[Line], delimiter: str) -> Iterator[Cell]:
    sign = re.escape({"tab": "\t", "space": " "}.get(delimiter, delimiter[:1] or ","))
    passage = Passage(lines)
    indents = {line.offset: line.indent for line in lines}
    for value in re.finditer(rf' *"((?:[^"]|"")*+)"|([^{sign}\n]+)', passage.text):
        first, *rest = passage.part(*value.span(1 if value[2] is None else 2)).lines
        rest = [line._replace(indent=indents.get(line.offset, 0)) for line in rest]
        yield [first._replace(indent=lines[0].indent), *rest]
