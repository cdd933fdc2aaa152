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
from typing import IO, NamedTuple

from unrot.extract.content import Ref
from unrot.model import Document, RemoteTarget

_BYTES_IN_MEMORY = 32 * 2**20
_BYTES_PER_LINK = 300


class Kept(NamedTuple):
    page: Document
    pending: dict[Ref, RemoteTarget]  # the links whose places may be wanted

    @property
    def size(self) -> int:
        stored = len(self.page.stored.links) if self.page.stored else 0
        return len(self.page.data or b"") + _BYTES_PER_LINK * (stored + len(self.pending))


class Spool:
    def __init__(self, is_needed: Callable[[RemoteTarget], bool]) -> None:
        self._is_needed = is_needed
        self._in_memory: dict[int, Kept] = {}  # oldest first
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._on_disk: dict[int, tuple[int, int]] = {}  # each one's offset and length

    def put(self, number: int, kept: Kept) -> None:
        self._in_memory[number] = kept
        self._bytes += kept.size
        while self._bytes > _BYTES_IN_MEMORY:
            self._make_room()

    def get(self, number: int) -> Kept:
        if number in self._in_memory:
            return self._in_memory[number]
        assert self._file
        offset, length = self._on_disk[number]
        self._file.seek(offset)
        stored: Kept = pickle.loads(zlib.decompress(self._file.read(length)))
        return stored

    def close(self) -> None:
        self._in_memory.clear()
        if self._file:
            self._file.close()

    def _make_room(self) -> None:
        """The page stays in memory until it is safely written, so that a full disk loses none of its places."""
        number, kept = next(iter(self._in_memory.items()))
        if needed := {ref: target for ref, target in kept.pending.items() if self._is_needed(target)}:
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            offset = self._file.seek(0, os.SEEK_END)
            packed = zlib.compress(pickle.dumps(Kept(kept.page, needed)), 1)
            if self._file.write(packed) != len(packed):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self._on_disk[number] = (offset, len(packed))
        del self._in_memory[number]
        self._bytes -= kept.size
