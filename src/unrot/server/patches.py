"""A project's patch, file by file. A push that covers some files replaces only the diffs of those."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from unrot.model import Occurrence

_HEADER = re.compile(rb'^diff --git .*\n--- .*\n\+\+\+ (?:"b/(?P<quoted>.*)"|b/(?P<plain>.*?))\t?$', re.MULTILINE)


def by_file(patch: bytes) -> dict[str, bytes]:
    """Each file's diff, under its path from the repository's root."""
    headers = list(_HEADER.finditer(patch))
    ends = [header.start() for header in headers[1:]] + [len(patch)]
    return {_path(header): patch[header.start() : end] for header, end in zip(headers, ends, strict=False)}


def _path(header: re.Match[bytes]) -> str:
    name = header["plain"]
    if name is None:
        name = re.sub(rb"\\([0-3][0-7]{2})", lambda escape: bytes([int(escape[1], 8)]), header["quoted"])
    return name.decode(errors="replace")


def merge(old: bytes, new: bytes, stays: Callable[[str], bool]) -> bytes:
    """`stays` says whether a file's old diff still holds, if the new patch has none for that file."""
    fresh = by_file(new)
    return b"".join(diff for path, diff in by_file(old).items() if path not in fresh and stays(path)) + new


class Patch:
    """Says which suggestions a patch holds."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._changes: dict[str, tuple[set[int], str]] = {}

    @cached_property
    def _diffs(self) -> dict[str, bytes]:
        return by_file(self._data)

    def __bool__(self) -> bool:
        return bool(self._data)

    def holds(self, at: Occurrence) -> bool:
        if not at.suggestion or at.source not in self._diffs:
            return False
        if at.source not in self._changes:
            lines = self._diffs[at.source].decode(errors="replace").split("\n")
            added = "\n".join(line for line in lines[3:] if line.startswith("+"))
            self._changes[at.source] = set(_changed_lines(lines)), added
        changed, added = self._changes[at.source]
        # A notebook's lines count within its cell. A sure link may be written with its format's escapes.
        is_on_changed_line = at.cell is not None or (at.definition or at.line) in changed
        return is_on_changed_line and (at.suggestion.link in added or (at.suggestion.sure and at.cell is None))


def _changed_lines(lines: list[str]) -> Iterator[int]:
    """By their numbers in the old file."""
    number = 0
    for line in lines:
        if start := re.match(r"@@ -(\d{1,9})", line):
            number = int(start[1])
        elif number and line.startswith(("-", " ")):
            if line.startswith("-"):
                yield number
            number += 1
