"""The working tree as it stood at an earlier commit, with no checkout: today's files, less the changes since."""

import os
import subprocess
from collections.abc import Iterator

from unrot.errors import InputError, UsageError
from unrot.fetch.files import DiskTree, refuse_if_too_large
from unrot.urls import paths


class PastTree(DiskTree):
    def __init__(self, root: str, ref: str) -> None:
        """The past is where this branch left `ref`, so that what others have done to `ref` since does not count."""
        super().__init__()
        self._root = root
        self._commit = self._find_commit(ref)
        self.renamed_from: dict[str, str] = {}
        self._added = set(map(self._path, self._fields("ls-files", "-z", "--others", "--exclude-standard")))
        self._stored: set[str] = set()  # to be read from git
        self._restored: dict[str, dict[str, bool]] = {}
        fields = iter(
            self._fields("diff", "-z", "--name-status", "--find-renames", "--ignore-submodules", self._commit, "--")
        )
        for status in fields:
            path = self._path(next(fields))
            if status.startswith("R"):
                self._added.add(new := self._path(next(fields)))
                self.renamed_from[new] = path
            if status == "A":
                self._added.add(path)
            else:
                self._restore(path)

    def _git(self, *words: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", "-C", self._root, *words], capture_output=True, stdin=subprocess.DEVNULL)
        except OSError:
            raise UsageError("--since needs git, which is not installed") from None

    def _output(self, *words: str) -> str:
        done = self._git(*words)
        if done.returncode:
            raise UsageError(f"--since: git says: {' '.join(os.fsdecode(done.stderr).split())}")
        return os.fsdecode(done.stdout)

    def _fields(self, *words: str) -> list[str]:
        return self._output(*words).split("\0")[:-1]

    def _path(self, name: str) -> str:
        return paths.join(self._root, name)

    def _find_commit(self, ref: str) -> str:
        is_shallow = self._output("rev-parse", "--is-shallow-repository").strip() == "true"
        commit = (
            self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
            .stdout.decode()
            .strip()
        )
        if not commit and is_shallow:
            fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
            hint = f"Run `{fetch}`. In GitHub Actions, check out with fetch-depth: 0."
            raise UsageError(f"--since: this shallow clone does not have {ref}", hint)
        if not commit:
            raise UsageError(
                f"--since: git knows no commit {ref}", "For a remote branch, fetch it and write origin/NAME."
            )
        return self._git("merge-base", commit, "HEAD").stdout.decode().strip() or commit

    def _restore(self, path: str) -> None:
        self._stored.add(path)
        for step in paths.ancestors(path)[: -len(paths.ancestors(self._root))]:
            self._restored.setdefault(paths.parent(step), {})[paths.name_of(step)] = step != path

    def _list(self, folder: str) -> dict[str, bool]:
        today = super()._list(folder) if os.path.isdir(folder) else {}
        kept = {name: is_folder for name, is_folder in today.items() if f"{folder}/{name}" not in self._added}
        return kept | self._restored.get(folder, {})

    def read(self, path: str) -> bytes:
        if path not in self._stored:
            return super().read(path)
        done = self._git("cat-file", "blob", f"{self._commit}:{paths.inside(path, self._root)}")
        if done.returncode:
            raise InputError("git cannot give its earlier version")
        refuse_if_too_large(len(done.stdout))
        return done.stdout

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter([self.read(path)]) if path in self._stored else super().chunks(path)
