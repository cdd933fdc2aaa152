"""CSV and TSV. A link ends with its cell, also where no quotes say so. The file is read as a stream, as text is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from unrot import lazy
from unrot.extract.bare import find_bare
from unrot.extract.content import PLAIN, Content, Mark, Syntax
from unrot.extract.text import read_text
from unrot.model import Kind

_SEPARATORS = "\t;,|"  # Where two fit alike, the earlier one is the less likely to be part of a cell.
_SAMPLE = 2**16  # characters
_DECLARED = lazy.pattern(r'"?sep=(.)"?\n')  # Excel's first line
_QUOTED = lazy.pattern(r'"(?:[^"]++|"")*+"')
# A cell that is one URL. It may end in a full stop, and the name of a file may hold spaces.
_ONE_URL = lazy.pattern(r"https?://[^\s/]+/(?:[^\s\"<>]*[\w)]\.|[^\"<>:?#.\n]* [^\"<>:?#.\n]*\.[a-zA-Z]\w{1,3})")
_BETWEEN_URLS = lazy.pattern(r"[,;|](?=https?://)")


def read_csv(chunks: Iterable[bytes], charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    separator = ""

    def find(piece: str) -> Iterator[Mark]:
        nonlocal separator
        separator = separator or _separator_of(piece[:_SAMPLE])
        for cell in _cells(separator).finditer(piece):
            if "://" in cell[0] or "@" in cell[0]:
                for offset, destination, kind, written in _links_in(cell[0]):
                    yield cell.start() + offset, destination, kind, written

    return read_text(chunks, charset, syntax, find)


def read_whole_csv(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    return read_csv([data], charset, syntax)


@cache
def _cells(separator: str) -> re.Pattern[str]:
    """A quote that is not closed at the end of a cell is ordinary text."""
    end = re.escape(separator)
    return re.compile(rf" *+{_QUOTED.pattern} *+(?=[{end}\n]|\Z)|[^{end}\n]+")


def _separator_of(start: str) -> str:
    """The sign that gives the most rows the same number of cells. It is a line feed for a table of one column."""
    if declared := _DECLARED.match(start):
        return declared[1]
    rows = list(islice(filter(None, _QUOTED.sub("cell", start).split("\n")), 200))

    def fit(separator: str) -> tuple[int, bool]:
        widths = Counter(row.count(separator) for row in rows if separator in row)
        # With one row to go by, `;jsessionid=…` in a URL would pass for a cell.
        return max(widths.values(), default=0), not re.search(rf"{re.escape(separator)}\w+=", start)

    best = max(_SEPARATORS, key=fit)
    rows_with_it = sum(best in row for row in rows)
    if rows_with_it * 2 >= len(rows):
        return best
    has_header_of_one_cell = bool(rows) and "://" not in rows[0] and "," not in rows[0]
    return "\n" if has_header_of_one_cell else ","


def _links_in(cell: str) -> Iterator[Mark]:
    url = cell.strip(' "')
    if _ONE_URL.fullmatch(url) and not _BETWEEN_URLS.search(url):
        yield cell.index(url), url, Kind.BARE, url
    else:
        # A shop's export lists a product's images in one cell.
        yield from find_bare(_BETWEEN_URLS.sub(" ", cell))
