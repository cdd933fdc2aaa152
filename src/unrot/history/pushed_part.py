"""Which part of which repository a command's inputs name."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from unrot.history.subject import Subject, from_root
from unrot.urls import paths
from unrot.workspace.disk import DiskTree


class Part(NamedTuple):
    subject: Subject
    scope: tuple[str, ...]  # its files and folders, from the repository's root


def part_named_by(inputs: Sequence[str], tree: DiskTree) -> Part:
    """With no local input, it is the working directory."""
    starts = [_start_of(name) for name in inputs if "://" not in name] or [_start_of(os.curdir)]
    folder = starts[0] if os.path.isdir(starts[0]) else paths.parent(starts[0])
    here = _start_of(os.curdir)
    root = tree.repository_root(folder) or (here if paths.inside(folder, here) is not None else folder)
    return Part(Subject("", "", folder=folder, root=root), tuple(from_root(start, root) for start in starts))


def _start_of(name: str) -> str:
    """A glob covers the folder that it starts in."""
    if not os.path.exists(name):
        name = re.sub(r"[^/\\]*[*?\[].*", "", name)
    return paths.absolute(os.path.realpath(name or os.curdir))
