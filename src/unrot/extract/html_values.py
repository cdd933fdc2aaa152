"""Where a URL stands inside an HTML attribute. The parser gives only the place of the whole attribute."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.css import find_urls

_NAME_AND_QUOTE = lazy.pattern(r"""[^=]*=[\t\n\f ]*(["']?)""")
_REFERENCE = lazy.pattern(r"&(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|([a-zA-Z0-9]++(?:;|(?!=))))")
# An image candidate is a URL, which may hold commas but not end in one, and then descriptors up to the next comma.
_CANDIDATE = lazy.pattern(r"([^\t\n\f ,](?:[^\t\n\f ]*[^\t\n\f ,])?)(?:[^,(]|\([^)]*\)?)*")


class AttributeValue:
    """The value of the attribute that stands in `source` from `start` to `end`."""

    def __init__(self, source: str, start: int, end: int) -> None:
        opening = _NAME_AND_QUOTE.match(source, start, end)
        self.start = opening.end() if opening else end
        self.written = source[self.start : end].removesuffix(opening[1] if opening else "")
        self._urls: dict[str, deque[tuple[int, str]]] | None = None

    def take(self, attribute: str, destination: str) -> tuple[int, str] | None:
        """The offset and the written text of the next use of this destination in the value."""
        if self._urls is None:
            self._urls = {}
            decoded = _Decoded(self.written)
            for start, end, url in _urls_in(attribute, decoded.text, destination):
                first, last = decoded.place(start), decoded.place(end)
                self._urls.setdefault(url, deque()).append((self.start + first, self.written[first:last]))
        uses = self._urls.get(destination)
        return uses.popleft() if uses else None


def candidates_in(srcset: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the text of each URL."""
    for candidate in _CANDIDATE.finditer(srcset):
        yield candidate.start(1), candidate.end(1), candidate[1]


def _urls_in(attribute: str, value: str, destination: str) -> Iterator[tuple[int, int, str]]:
    if attribute == "style" or (attribute.startswith("data-") and "url(" in value):
        for start, url, _, written in find_urls(value):
            yield start, start + len(written), url
    elif attribute.endswith("set"):
        yield from candidates_in(value)
    elif destination in value:  # There is one URL, with spaces around it or a refresh's delay in front.
        start = value.rfind(destination)
        yield start, start + len(destination), destination


class _Decoded:
    """A value with its character references undone, and the way back from an offset in it to one in the source."""

    def __init__(self, written: str) -> None:
        self._offsets, self._places = [0], [0]
        pieces = []
        for reference in _REFERENCE.finditer(written):
            pieces.append(written[self._places[-1] : reference.start()] + _meaning(reference))
            self._offsets.append(self._offsets[-1] + len(pieces[-1]))
            self._places.append(reference.end())
        self.text = "".join(pieces) + written[self._places[-1] :]

    def place(self, offset: int) -> int:
        index = bisect_right(self._offsets, offset) - 1
        return self._places[index] + offset - self._offsets[index]


def _meaning(reference: re.Match[str]) -> str:
    """In an attribute, a name counts only as a whole (HTML Standard, 13.2.5.73)."""
    from html.entities import html5

    from unrot.extract.entities import unescape

    if reference[1]:
        return html5.get(reference[1], reference[0])
    return unescape(reference[0].removesuffix(";") + ";")
