"""The read-only view of the disk that sites are given."""

from collections.abc import Mapping
from typing import Protocol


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
