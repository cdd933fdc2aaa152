"""The site's own PDFs, which wait in a temporary file until no request is under way.

A long PDF takes many seconds to parse, and requests would time out meanwhile.
"""

import asyncio
import os
import tempfile
from collections import deque
from typing import IO, NamedTuple

from unrot.errors import InputError
from unrot.exchange import Observation
from unrot.extract import formats
from unrot.extract.content import all_links
from unrot.model import Document, Marking, StoredLinks


class _Waiting(NamedTuple):
    url: str
    trusted: bool
    offset: int
    length: int


class Pdfs:
    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._waiting: deque[_Waiting] = deque()
        self._fetched: set[str] = set()
        self.unreadable: dict[str, str] = {}  # each with the cause

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, page: Observation) -> None:
        if page.url in self._fetched:
            return
        self._fetched.add(page.url)
        if not page.complete:
            self.unreadable[page.url] = "it broke off, or is past the size limit"
            return
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(page.body)
        self._waiting.append(_Waiting(page.url, page.private and page.request.trusted, offset, len(page.body)))

    def note_found(self, url: str) -> None:
        """For a link to a PDF that works. One that is past the size limit comes without its body."""
        if url not in self._fetched:
            self.unreadable[url] = "it is past the size limit, or is no PDF"

    async def read_next(self) -> Document | None:
        """None if it cannot be parsed."""
        assert self._file
        pdf = self._waiting.popleft()
        self._file.seek(pdf.offset)
        try:
            content = await asyncio.to_thread(formats.read, "pdf", self._file.read(pdf.length), None)
        except InputError as error:
            self.unreadable[pdf.url] = str(error)
            return None
        links = StoredLinks(list(all_links(content)), None, Marking())
        return Document(pdf.url, "pdf", url=pdf.url, trusted=pdf.trusted, stored=links)

    def close(self) -> None:
        if self._file:
            self._file.close()


def is_pdf(page: Observation) -> bool:
    """The header may follow up to a kilobyte of other bytes."""
    return "html" not in page.media_type and b"%PDF-" in page.body[:1024]
