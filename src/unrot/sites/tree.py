"""The read-only view of the disk that sites are given."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from unrot.urls import paths


class Tree(Protocol):
    """Names match exactly, whatever the file system would allow."""

    def entries(self, folder: str) -> Mapping[str, bool]:
        """Each name in the folder, and whether it is a folder. Empty if there is no such folder."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def respell(self, path: str) -> str | None:
        """The path of what exists there if letter case and Unicode form are ignored."""

    def text(self, path: str) -> str:
        """Empty if the file cannot be read."""

    def real(self, path: str) -> str:
        """With symbolic links resolved."""

    def repository_root(self, folder: str) -> str | None: ...

    def is_ignored(self, path: str) -> bool:
        """By git, whether or not the path exists."""


class Confined:
    """The tree as a generator sees it. Its settings and includes come from the checkout, and may name any path."""

    def __init__(self, tree: Tree, checkout: str) -> None:
        self._tree, self._checkout = tree, checkout
        self.entries, self.is_file, self.is_folder = tree.entries, tree.is_file, tree.is_folder
        self.respell, self.real = tree.respell, tree.real
        self.repository_root, self.is_ignored = tree.repository_root, tree.is_ignored

    def text(self, path: str) -> str:
        return self._tree.text(path) if self.holds(path) else ""

    def holds(self, path: str) -> bool:
        inner = paths.inside(paths.join(path, "."), self._checkout)
        return inner is not None and ".git" not in inner.split("/")


def confined(tree: Tree, folder: str) -> Tree:
    """A submodule is part of the repository around it. With no repository, there is no known boundary."""
    root = tree.repository_root(folder)
    if root is None:
        return tree
    while (
        (outer := tree.repository_root(paths.parent(root))) and outer != root and ".gitmodules" in tree.entries(outer)
    ):
        root = outer
    return Confined(tree, root)


def folders_above(path: str, top: str) -> list[str]:
    """From the file's own folder up to `top`."""
    return [folder for folder in paths.ancestors(paths.parent(path)) if paths.inside(folder, top) is not None]


def files_under(tree: Tree, folder: str, linked: bool = False) -> Iterator[str]:
    """In order, without hidden ones. A link to a folder is followed once, and never back up."""
    if isinstance(tree, Confined) and not tree.holds(folder):
        return
    for name, is_folder in sorted(tree.entries(folder).items()):
        path = paths.join(folder, name)
        if name.startswith(".") or name == "node_modules":
            continue
        if not is_folder:
            yield path
        elif (real := tree.real(path)) == path:
            yield from files_under(tree, path, linked)
        elif not linked and paths.inside(folder, real) is None:
            yield from files_under(tree, path, linked=True)
