"""Splits a table into cells, since a cell's style says how its text is read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from unrot import lazy
from unrot.extract.asciidoc.document import Line

_CELL_SPEC = lazy.pattern(
    r"(?:^|(?<=[ \t]))(?:(?P<columns>\d{0,3})(?:\.(?P<rows>\d{1,3}))?(?P<operator>[*+]))?[<^>]?(?:\.[<^>])?"
    r"(?P<style>[a-z])?\Z"
)
_LONGEST_SPEC = 16
_COLUMN_SPEC = lazy.pattern(r"\s*(?:(\d{1,3})\*)?.*?([a-z]?)\s*", re.DOTALL)
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}


@dataclass(slots=True)
class Cell:
    style: str = ""  # "a" for AsciiDoc, and "l" for literal text
    columns: int = 1
    rows: int = 1
    lines: list[Line] = field(default_factory=list)


def cells_of(lines: Sequence[Line], delimiter: str, options: Mapping[str, str]) -> Iterator[Cell]:
    separator = options.get("separator") or _SEPARATORS.get(options.get("format", ""), delimiter[0])
    if delimiter[0] in ",:" or options.get("format") in _SEPARATORS:
        return _values(lines, separator)
    return _with_column_styles(_prefixed_cells(lines, separator), options)


def _values(lines: Sequence[Line], separator: str) -> Iterator[Cell]:
    value = re.compile(rf'"([^"]*+)"|([^"\s{re.escape(separator)}][^{re.escape(separator)}]*+)')
    for line in lines:
        for match in value.finditer(line.text):
            group = 1 if match[2] is None else 2
            yield Cell(lines=[Line(match[group], line.file, line.offset + match.start(group))])


def _prefixed_cells(lines: Sequence[Line], separator: str) -> Iterator[Cell]:
    boundary = re.compile(rf"(?<!\\){re.escape(separator)}")
    cell = Cell(columns=0)  # It holds what comes before the first separator.
    for line in lines:
        start = 0
        for match in boundary.finditer(line.text):
            earliest = max(start + 1 if start else 0, match.start() - _LONGEST_SPEC)
            spec = _CELL_SPEC.search(line.text, earliest, match.start()) if earliest <= match.start() else None
            end = spec.start() if spec else match.start()
            cell.lines.append(Line(line.text[start:end].rstrip(), line.file, line.offset + start))
            yield cell
            cell = Cell(spec["style"] or "", int(spec["columns"] or 1), int(spec["rows"] or 1)) if spec else Cell()
            start = match.end()
        cell.lines.append(line.after(start))
    yield cell


def _with_column_styles(cells: Iterator[Cell], options: Mapping[str, str]) -> Iterator[Cell]:
    """Asciidoctor gives a cell the style of the column that matches its place among the cells of its row."""
    styles: list[str] = []
    for written in re.split("[,;]", options.get("cols", ""))[:1000]:
        if spec := _COLUMN_SPEC.fullmatch(written):
            styles += [spec[2]] * int(spec[1] or 1)
    row = place = filled = 0
    spanned: dict[int, int] = {}  # for each later row, how many columns the cells above it take up
    for cell in cells:
        if cell.columns:
            if row == 0 and "header-option" in options:
                cell.style = ""
            elif not cell.style and place < len(styles):
                cell.style = styles[place]
            for below in range(row + 1, row + cell.rows):
                spanned[below] = spanned.get(below, 0) + cell.columns
            place, filled = place + 1, filled + cell.columns
            if filled + spanned.get(row, 0) >= len(styles):
                row, place, filled = row + 1, 0, 0
        yield cell
