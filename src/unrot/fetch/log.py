"""What git remembers of files: where they went, what they held, and when a text entered them."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from unrot.urls import paths

_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) (?:R\d*\0([^\0]+)\0([^\0]+)|([A-Z])\0([^\0]+))\0")
_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-color", "--no-relative", "--find-renames", "-l5000")
_LOG = ("log", "--no-show-signature", "--format=")
_EMPTY = ("e69de29bb2d1", "473a0f4c3be8")  # by SHA-1 and by SHA-256
_VERSIONS = 30


@dataclass(slots=True)
class Life:
    """One file, under all its names."""

    path: str | None  # None once it has been deleted
    former: list[tuple[str, str]] = field(default_factory=list)  # each name, and the last blob under it


class Log:
    """If git is absent, fails or takes too long, it remembers nothing."""

    def __init__(self, root: str, commits: int, seconds: float) -> None:
        self._root, self._commits, self._seconds = root, commits, seconds
        self.timed_out = False

    def _git(self, *words: str) -> bytes:
        # A partial clone would otherwise fetch what it lacks.
        command = ["git", "-C", self._root, "--literal-pathspecs", *words]
        offline = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
        try:
            done = subprocess.run(
                command, capture_output=True, stdin=subprocess.DEVNULL, env=offline, timeout=self._seconds
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            self.timed_out |= isinstance(error, subprocess.TimeoutExpired)
            return b""
        return b"" if done.returncode else done.stdout

    @cached_property
    def _lives(self) -> tuple[dict[str, Life], dict[str, Life]]:
        """By each path that was left, the file that last left it; and the moved files by today's paths."""
        log = (*_LOG, *_RAW, "--diff-filter=RD", "--topo-order", f"--max-count={self._commits}", "--reverse")
        # A partial clone lacks the blobs to compare, but still knows which files moved unchanged.
        past = self._git(*log) or self._git(*log, "--find-renames=100%")
        changes = os.fsdecode(past + self._git("diff", *_RAW, "--diff-filter=RD", "--cached", "--"))
        left: dict[str, Life] = {}
        present: dict[str, Life] = {}
        for blob, _, old, new, _, deleted in _CHANGE.findall(changes):
            old = paths.join(self._root, old or deleted)
            life = left[old] = present.pop(old, Life(old))
            life.former.append((old, blob))
            # To git, any two empty files are one.
            is_moved = new and (not blob.startswith(_EMPTY) or paths.name_of(old) == paths.name_of(new))
            life.path = paths.join(self._root, new) if is_moved else None
            if life.path:
                present[life.path] = life
        return left, present

    @cached_property
    def _folders(self) -> dict[str, list[tuple[str, str]]]:
        """For each folder that files have left, their old and new paths."""
        found: dict[str, list[tuple[str, str]]] = {}
        for old, life in self._lives[0].items():
            for folder in paths.ancestors(paths.parent(old)) if life.path else ():
                found.setdefault(folder, []).append((old, life.path or ""))
        return found

    def file_moved_to(self, path: str) -> str | None:
        life = self._lives[0].get(path)
        return life.path if life else None

    def folder_moved_to(self, folder: str) -> str | None:
        """Where most of its files went, each keeping its place in it."""
        moves, votes = self._folders.get(folder, ()), dict[str, int]()
        for old, new in moves:
            if new.endswith(tail := old[len(folder) :]):
                votes[new[: -len(tail)]] = votes.get(new[: -len(tail)], 0) + 1
        return next((to for to, count in votes.items() if 2 * count > len(moves)), None)

    def former_names(self, path: str) -> list[tuple[str, str]]:
        """With the last blob under each, the latest first."""
        life = self._lives[1].get(path)
        return life.former[::-1] if life else []

    def blob(self, name: str) -> bytes:
        return self._git("cat-file", "blob", name)

    def versions(self, path: str) -> Iterator[bytes]:
        """What the file held, from the last commit back."""
        names = [path, *(name for name, _ in self.former_names(path))]
        changes = os.fsdecode(self._git(*_LOG, *_RAW, f"--max-count={_VERSIONS}", "--", *names))
        blobs = (blob for before, after, *_ in _CHANGE.findall(changes) for blob in (after, before) if blob.strip("0"))
        return map(self.blob, dict.fromkeys(blobs))

    def first_held(self, path: str, text: str) -> datetime | None:
        times = self._git(
            "log", "--no-show-signature", "--no-textconv", "--follow", "--format=%at", f"-S{text}", "--", path
        )
        return datetime.fromtimestamp(int(times.split()[-1]), UTC) if times.strip() else None
