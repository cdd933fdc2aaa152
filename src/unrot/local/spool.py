"""Fetched pages, kept until it is known whether any of their links is to be listed.

A file can be read again, but a page would have to be fetched again. Finding a link's line, text and region costs more
than all else that is done for it, so that is left until the verdicts are in. The newest pages wait in memory. An older
one is dropped if none of its links is pending or listed any more, and otherwise goes to a temporary file.
"""

import errno
import os
import pickle
import tempfile
import zlib
from collections.abc import Callable
from typing import IO, NamedTuple, TypeAlias

from unrot.extract.content import Ref
from unrot.model import Document, RemoteTarget

_BYTES_IN_MEMORY = 32 * 2**20
_BYTES_PER_LINK = 300
# Pages are compressed together. A page of 5 KB then takes 8 µs, where alone it takes 33 µs and three times the room.
_BYTES_PER_BLOCK = 2**17

# By number, each page with the links whose places may be wanted. Their targets are left out, since pickling those
# adds 0.14 s to a crawl of 30,000 pages, and only the few pages that are read again need them.
_Block: TypeAlias = dict[int, tuple[Document, list[Ref]]]


class Kept(NamedTuple):
    page: Document
    pending: dict[Ref, RemoteTarget]  # the links whose places may be wanted

    @property
    def size(self) -> int:
        stored = len(self.page.stored.links) if self.page.stored else 0
        return len(self.page.data or b"") + _BYTES_PER_LINK * (stored + len(self.pending))


class _Extent(NamedTuple):
    """Where a block is in the file."""

    offset: int
    length: int


class Spool:
    def __init__(self, is_needed: Callable[[RemoteTarget], bool]) -> None:
        self._is_needed = is_needed
        self._in_memory: dict[int, Kept] = {}  # oldest first
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._on_disk: dict[int, _Extent] = {}
        self._last_read: _Block = {}  # Pages are asked for in order, so each block is read once.

    def put(self, number: int, kept: Kept) -> None:
        self._in_memory[number] = kept
        self._bytes += kept.size
        while self._bytes > _BYTES_IN_MEMORY:
            self._make_room()

    def get(self, number: int) -> tuple[Document, list[Ref]]:
        """The page, and the links whose places may be wanted."""
        if kept := self._in_memory.get(number):
            return kept.page, list(kept.pending)
        if number not in self._last_read:
            self._last_read = self._read(self._on_disk[number])
        return self._last_read[number]

    def close(self) -> None:
        self._in_memory.clear()
        self._last_read = {}
        if self._file:
            self._file.close()

    def _make_room(self) -> None:
        """The oldest pages stay in memory until they are safely written, so that a full disk loses no place."""
        leaving, size = [], 0
        block: _Block = {}
        for number, kept in self._in_memory.items():
            if size >= _BYTES_PER_BLOCK:
                break
            leaving.append(number)
            size += kept.size
            if any(map(self._is_needed, kept.pending.values())):
                block[number] = (kept.page, list(kept.pending))
        if block:
            self._on_disk.update(dict.fromkeys(block, self._write(block)))
        for number in leaving:
            del self._in_memory[number]
        self._bytes -= size

    def _write(self, block: _Block) -> _Extent:
        self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        offset = self._file.seek(0, os.SEEK_END)
        packed = zlib.compress(pickle.dumps(block), 1)
        if self._file.write(packed) != len(packed):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return _Extent(offset, len(packed))

    def _read(self, extent: _Extent) -> _Block:
        assert self._file
        self._file.seek(extent.offset)
        block: _Block = pickle.loads(zlib.decompress(self._file.read(extent.length)))
        return block
