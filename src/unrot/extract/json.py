"""JSON files. Places are those in the file, so each string's escapes are counted back in."""

import json
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.bare import find_bare
from unrot.extract.content import (
    PLAIN,
    Content,
    Cursor,
    Mark,
    Syntax,
    decode,
    from_marks,
)
from unrot.model import Span

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
TOKEN = lazy.pattern(rf"({_STRING})(\s*:)?|[{{}}\[\]]")
_ESCAPE = lazy.pattern(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class Strings:
    """Some JSON strings, joined, with the way back from an offset in their text to one in the file."""

    def __init__(self, tokens: list[re.Match[str]]) -> None:
        pieces = []
        self._starts: list[int] = []
        self._places: list[int] = []
        length = 0
        for token in tokens:
            self._note(length, token.start() + 1)
            extra = 0
            for escape in _ESCAPE.finditer(token[1]):
                extra += len(escape[0]) - 1
                self._note(length + escape.end() - 1 - extra, token.start() + escape.end())
            # Half a surrogate pair cannot be encoded, and a lone CR would move lines.
            pieces.append(re.sub("[\ud800-\udfff\r]", " ", json.loads(token[1], strict=False)))
            length += len(pieces[-1])
        self.text = "".join(pieces)

    def _note(self, offset: int, place: int) -> None:
        self._starts.append(offset)
        self._places.append(place)

    def place(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return self._places[index] + offset - self._starts[index]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def offset_at(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column - 1

    def extent(self, span: Span, file: str) -> range | None:
        """What a span of this text covers in the file, escapes included. None unless that lies in one string."""
        first, end = self.offset_at(span.line, span.column), self.offset_at(span.end_line, span.end_column)
        start = stop = self.place(first)
        if end > first:
            # The offset after the last character may already belong to the next string.
            last = self.place(end - 1)
            escape = _ESCAPE.match(file, last)
            stop = escape.end() if escape else last + 1
        return range(start, stop) if re.fullmatch(_STRING, f'"{file[start:stop]}"') else None


def read_json(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    text = decode(data, charset)
    marks: list[Mark] = []
    for token in TOKEN.finditer(text):
        if token[1] and ("http" in token[1] or "@" in token[1]):
            try:
                strings = Strings([token])
            except ValueError:
                line, _ = Cursor(text).at(token.start())
                raise InputError(f"not valid JSON: a bad escape on line {line}") from None
            for at, destination, kind, written in find_bare(strings.text):
                start, end = strings.place(at), strings.place(at + len(written))
                marks.append((start, destination, kind, text[start:end]))
    return from_marks(text, marks, syntax)
