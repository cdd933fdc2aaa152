"""The working tree as it stood at an earlier commit, with no checkout: today's files, less the changes since."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import cached_property

from unrot.errors import InputError, UsageError
from unrot.urls import paths
from unrot.workspace import git
from unrot.workspace.disk import DiskTree, refuse_if_too_large
from unrot.workspace.git import GitError, GitMissingError

_PAGE_SUFFIXES = ("md", "mdx", "markdown", "qmd", "rst", "adoc", "html")
_MOST_SINGLE_READS = 8


class PastTree(DiskTree):
    """Keeps the paths that were added since, which it hides, and those that changed or went, which git supplies."""

    def __init__(self, root: str, ref: str, *, may_fetch: bool = True) -> None:
        """The past is where this branch left `ref`, so that what others have done to `ref` since does not count.

        `may_fetch` lets a partial clone fetch the earlier versions that it lacks.
        """
        super().__init__()
        self._root = root
        self._may_fetch = may_fetch
        self.ref = ref
        self._reads = 0
        self._commit = ref if ref == "HEAD" else self._find_commit(ref)
        self.renamed_from: dict[str, str] = {}
        self._added_to_git: set[str] = set()
        self.changed: set[str] = set()  # the files that were edited or are gone, which are read from git
        self._restored: dict[str, dict[str, bool]] = {}  # what to add to each folder's listing
        fields = iter(self._changes())
        for status in fields:
            path = self._path(next(fields))
            if status.startswith("R"):
                new = self._path(next(fields))
                self._added_to_git.add(new)
                self.renamed_from[new] = path
            if status == "A":
                self._added_to_git.add(path)
            else:
                self._restore(path)

    @cached_property
    def added(self) -> set[str]:
        """Listing the untracked files is slow, so it waits until the tree is looked at."""
        untracked = self._fields("ls-files", "-z", "--others", "--exclude-standard")
        return self._added_to_git | set(map(self._path, untracked))

    def _changes(self) -> list[str]:
        words = ("diff", "-z", "--name-status", "--find-renames", "--ignore-submodules", self._commit, "--")
        index = os.path.join(self._root, self._output("rev-parse", "--git-path", "index").removesuffix("\n"))
        # `git diff` rewrites the index, and would take it from its owner. So it gets a copy.
        with tempfile.TemporaryDirectory(prefix="unrot-") as scratch:
            variables = git.without_filters(self._root) | {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(index, variables["GIT_INDEX_FILE"])
            return self._fields(*words, variables=variables)

    def _git(self, *words: str, variables: dict[str, str] | None = None) -> bytes:
        try:
            return git.read(self._root, *words, variables=variables)
        except GitError:
            # A partial clone has to fetch the earlier versions, which git allows only to the checkout's owner.
            is_partial = git.answer(self._root, "config", "--get-regexp", r"\.(promisor|partialclone)$")
            if not (is_partial and self._may_fetch):
                raise
            return git.run(self._root, *words, variables=variables)

    def _output(self, *words: str, variables: dict[str, str] | None = None) -> str:
        try:
            return os.fsdecode(self._git(*words, variables=variables))
        except GitMissingError:
            raise UsageError("--since needs git, which is not installed") from None
        except GitError as error:
            raise UsageError(f"--since: {error}") from None

    def _fields(self, *words: str, variables: dict[str, str] | None = None) -> list[str]:
        return self._output(*words, variables=variables).split("\0")[:-1]

    def _path(self, name: str) -> str:
        return paths.join(self._root, name)

    def _find_commit(self, ref: str) -> str:
        is_shallow = self._output("rev-parse", "--is-shallow-repository").strip() == "true"
        commit = git.answer(self._root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if not commit and is_shallow:
            fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
            hint = f"Run `{fetch}`. In GitHub Actions, check out with fetch-depth: 0."
            raise UsageError(f"--since: this shallow clone does not have {ref}", hint)
        if not commit:
            raise UsageError(
                f"--since: git knows no commit {ref}", "For a remote branch, fetch it and write origin/NAME."
            )
        return git.answer(self._root, "merge-base", commit, "HEAD") or commit

    def _restore(self, path: str) -> None:
        self.changed.add(path)
        for step in paths.ancestors(path)[: -len(paths.ancestors(self._root))]:
            self._restored.setdefault(paths.parent(step), {})[paths.name_of(step)] = step != path

    def _list(self, folder: str) -> dict[str, bool]:
        today = super()._list(folder) if os.path.isdir(folder) else {}
        kept = {name: is_folder for name, is_folder in today.items() if f"{folder}/{name}" not in self.added}
        return kept | self._restored.get(folder, {})

    def read(self, path: str) -> bytes:
        if path not in self.changed:
            return super().read(path)
        self._reads += 1
        data = self._pages.get(path) if self._reads > _MOST_SINGLE_READS else None
        try:
            if data is None:
                data = self._git("cat-file", "blob", self._name_in_git(path))
        except GitError:
            raise InputError("git cannot give its earlier version") from None
        refuse_if_too_large(len(data))
        return data

    def _name_in_git(self, path: str) -> str:
        return f"{self._commit}:{paths.inside(path, self._root)}"

    @cached_property
    def _pages(self) -> dict[str, bytes]:
        """The earlier version of each changed page that git has at hand, in one call."""
        wanted = [path for path in self.changed if paths.suffix_of(path) in _PAGE_SUFFIXES and "\n" not in path]
        names = os.fsencode("".join(f"{self._name_in_git(path)}\n" for path in wanted))
        try:
            blobs = git.split_blobs(git.read(self._root, "cat-file", "--batch", stdin=names), len(wanted))
        except GitError:
            return {}
        return {path: blob for path, blob in zip(wanted, blobs, strict=True) if blob is not None}

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter([self.read(path)]) if path in self.changed else super().chunks(path)
