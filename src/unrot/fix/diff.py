"""A patch that `git apply` takes, whatever the file's encoding and line ends, and that shows no secret.

`git apply` needs no line before a change. It needs one after it, or it takes the change for the end of the file. So a
change cannot be shown if its own line or the next one holds a secret.
"""

import io
import os
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple


class Context(NamedTuple):
    """How many unchanged lines to show around a change."""

    before: int
    after: int


FOR_READING = Context(3, 3)
LEAST = Context(0, 1)


class Diff(NamedTuple):
    data: bytes
    left_out: list[int]  # the numbers of the lines whose changes are not shown


class _Block(NamedTuple):
    """The old lines from `start` up to `end`, and what replaces them."""

    start: int
    end: int
    lines: list[bytes]


def diff(
    name: str,
    before: bytes | None,
    after: bytes,
    context: Context,
    holds_secret: Callable[[str], bool],
    *,
    renamed_from: str | None = None,
) -> Diff:
    """`before` is None for a new file."""
    old, new = io.BytesIO(before or b"").readlines(), io.BytesIO(after).readlines()

    def can_show(line: bytes) -> bool:
        # Without its zero bytes, a URL in UTF-16 reads as it does in UTF-8.
        return not holds_secret(line.replace(b"\0", b"").decode(errors="replace"))

    shown = []
    left_out = []
    for block in _blocks(old, new):
        if all(map(can_show, [*old[block.start : block.end + 1], *block.lines])):
            shown.append(block)
        else:
            left_out.append(block.start + 1)
    if not shown and not renamed_from:
        return Diff(b"", left_out)
    first, second = _quoted(f"a/{renamed_from or name}"), _quoted(f"b/{name}")
    header = b"diff --git %b %b\n" % (first, second)
    if renamed_from:
        header += b"rename from %b\nrename to %b\n" % (_quoted(renamed_from), _quoted(name))
    elif before is None:
        header += b"new file mode 100644\n"
        first = b"/dev/null"
    if shown:
        header += b"--- %b\n+++ %b\n" % (_ended(first), _ended(second))
    return Diff(header + b"".join(_hunks(old, shown, context, can_show)), left_out)


def _ended(name: bytes) -> bytes:
    """Git marks the end of a name that holds a space."""
    return name + b"\t" if b" " in name else name


def _blocks(old: list[bytes], new: list[bytes]) -> list[_Block]:
    """An edit seldom adds or removes a line, so lines can mostly be paired by number, in linear time."""
    if len(old) == len(new):
        return [_Block(number, number + 1, [line]) for number, line in enumerate(new) if line != old[number]]
    return [
        _Block(start, end, new[new_start:new_end])
        for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if change != "equal"
    ]


def _hunks(
    old: list[bytes], blocks: list[_Block], context: Context, can_show: Callable[[bytes], bool]
) -> Iterator[bytes]:
    groups: list[list[_Block]] = []
    for block in blocks:
        gap = range(groups[-1][-1].end, block.start) if groups else None
        if gap is not None and len(gap) <= sum(context) and all(can_show(old[number]) for number in gap):
            groups[-1].append(block)
        else:
            groups.append([block])
    growth = 0
    for group in groups:
        start, end = group[0].start, group[-1].end
        while start > max(0, group[0].start - context.before) and can_show(old[start - 1]):
            start -= 1
        while end < min(len(old), group[-1].end + context.after) and can_show(old[end]):
            end += 1
        added = sum(len(block.lines) - (block.end - block.start) for block in group)
        first_line = start + 1 if old else 0
        yield b"@@ -%d,%d +%d,%d @@\n" % (first_line, end - start, start + 1 + growth, end - start + added)
        growth += added
        position = start
        for block in group:
            yield from _marked(b" ", old[position : block.start])
            yield from _marked(b"-", old[block.start : block.end])
            yield from _marked(b"+", block.lines)
            position = block.end
        yield from _marked(b" ", old[position:end])


def _marked(sign: bytes, lines: list[bytes]) -> Iterator[bytes]:
    return (sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n") for line in lines)


def _quoted(name: str) -> bytes:
    plain = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda byte: b"\\%03o" % ord(byte[0]), plain)
    return plain if escaped == plain else b'"%b"' % escaped
