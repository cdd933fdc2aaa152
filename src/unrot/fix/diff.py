"""A patch that `git apply` takes, whatever the file's encoding and line ends."""

import io
import os
import re
from collections.abc import Iterator

_CONTEXT = 3


def diff(name: str, before: bytes, after: bytes) -> Iterator[bytes]:
    """An edit seldom adds or removes a line, so lines are paired by number, in linear time."""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    first, second = (_quoted(f"{side}/{name}") for side in "ab")
    tab = b"\t" * (b" " in first)
    yield b"diff --git %b %b\n--- %b%b\n+++ %b%b\n" % (first, second, first, tab, second, tab)
    if len(old) != len(new):
        yield b"@@ -1,%d +1,%d @@\n" % (len(old), len(new))
        yield from (*_marked(b"-", old), *_marked(b"+", new))
        return
    hunks: list[list[int]] = []
    for at in (at for at, line in enumerate(old) if line != new[at]):
        if not hunks or at - _CONTEXT > hunks[-1][1]:
            hunks.append([max(0, at - _CONTEXT), 0])
        hunks[-1][1] = min(len(old), at + _CONTEXT + 1)
    for start, end in hunks:
        yield b"@@ -%d,%d +%d,%d @@\n" % ((start + 1, end - start) * 2)
        for was, now in zip(old[start:end], new[start:end], strict=True):
            yield from _marked(b" ", [was]) if was == now else (*_marked(b"-", [was]), *_marked(b"+", [now]))


def _marked(sign: bytes, lines: list[bytes]) -> Iterator[bytes]:
    return (sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n") for line in lines)


def _quoted(name: str) -> bytes:
    plain = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda byte: b"\\%03o" % ord(byte[0]), plain)
    return plain if escaped == plain else b'"%b"' % escaped
