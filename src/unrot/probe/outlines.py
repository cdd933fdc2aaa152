"""What a fetched page says about itself. The parser is imported on first use, since most pages are never parsed."""

from functools import lru_cache
from typing import TYPE_CHECKING

from unrot.exchange import Observation

if TYPE_CHECKING:
    from unrot.extract.html import Outline

_SHORT = 600  # characters of main text. An error page, a challenge or a gate has a sentence or two.
_LARGEST = 2**18  # bytes that are parsed


def outline_of(page: Observation) -> "Outline":
    return _outline(page.body[:_LARGEST], page.charset)


@lru_cache(maxsize=2)  # Several rules ask about the same page in turn, and some compare it with another.
def _outline(body: bytes, charset: str | None) -> "Outline":
    from unrot.extract.html import read_outline

    return read_outline(body, charset)


def is_short(outline: "Outline") -> bool:
    return len(outline.text) < _SHORT


def is_html(page: Observation) -> bool:
    """A page with no declared type may be HTML too."""
    return not page.media_type or "html" in page.media_type
