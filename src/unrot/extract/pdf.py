"""Links in a PDF: its link annotations, and URLs in its text. A link's line is its page."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.bare import find_bare
from unrot.extract.content import PLAIN, Content, Syntax, from_links
from unrot.model import Kind, Link

_FULL_LINE = 60  # characters. A URL that ends a line this long may go on in the next.
_LEAST_FILL = 0.8  # Letters differ in width, so full lines differ in length.
_NO_LAST_CHARACTER = ("-", "_", "&", "%", "~", "+", "\xad")
_STARTS_AN_ITEM = lazy.pattern(r"https?://|[•◦▪–*\ue000-\uf8ff]|-$|\[\d+\]|\d+[.)]$")
_CAPITALIZED = lazy.pattern(r"[A-Z][a-z]*[,:]?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "˜": "~", "∼": "~"})


def read_pdf(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        links: list[Link] = []
        for number, page in enumerate(pages, 1):
            urls = _urls(page, is_last=number == len(pages))
            links += (Link(url, Kind.BARE, url, number, 1, page=number) for url in urls)
        return from_links(links)
    except pypdf.errors.FileNotDecryptedError:
        raise InputError("the PDF needs a password") from None
    except Exception as error:  # a damaged file can make the library raise nearly anything
        raise InputError(f"not a readable PDF ({type(error).__name__})") from None


def _urls(page: Any, is_last: bool) -> Iterator[str]:
    annotations = [entry.get_object() for entry in page.annotations or ()]
    addresses = [entry["/A"]["/URI"] for entry in annotations if entry and "/A" in entry and "/URI" in entry["/A"]]
    linked = [address.decode(errors="replace") if isinstance(address, bytes) else str(address) for address in addresses]
    yield from linked
    lines = [line.strip() for line in page.extract_text().strip().translate(_LIGATURES).split("\n")]
    for index, line in enumerate(lines):
        for at, url, _, written in find_bare(line):
            ends_the_line = not line[at + len(written) :].strip(".?:")
            if ends_the_line and _may_go_on(lines, index, is_last):
                continue
            if not any(address.startswith(url) for address in linked):
                yield url


def _may_go_on(lines: list[str], index: int, is_last_page: bool) -> bool:
    """Whether the URL that ends this line may be the first half of one. A PDF does not say why a line ends."""
    line = lines[index]
    if line.endswith(_NO_LAST_CHARACTER):
        return True
    next_word = lines[index + 1].partition(" ")[0] if index + 1 < len(lines) else ""
    goes_on_overleaf = 0 < index == len(lines) - 1 and not is_last_page
    if not (next_word or goes_on_overleaf) or _STARTS_AN_ITEM.match(next_word):
        return False
    if len(line) > _FULL_LINE:
        return True
    column_width = max(map(len, lines[max(0, index - 2) : index + 3]))
    would_have_fitted = len(line) + len(next_word) < _LEAST_FILL * column_width
    return not would_have_fitted and not _CAPITALIZED.fullmatch(next_word)
