"""Another tree as it would be with some files moved and some rewritten."""

from collections.abc import Iterator, Mapping

from unrot.errors import InputError
from unrot.urls import paths
from unrot.workspace.disk import DiskTree


class MovedTree(DiskTree):
    """Everything else comes from the base tree. A folder that the moves leave empty is gone, as it would be in git."""

    def __init__(
        self, base: DiskTree, origins: Mapping[str, str], texts: Mapping[str, bytes], *, copies: bool = False
    ) -> None:
        """`origins` gives the old path of each new one, and `texts` the new contents by the new path.

        With `copies`, each file is also still at its old path.
        """
        super().__init__()
        self._base = base
        self._origins = origins
        self._texts = texts
        self._gone = set() if copies else set(origins.values())
        self._thinned = paths.folders_holding(self._gone)
        self._added: dict[str, dict[str, bool]] = {}  # for each folder, its new names and whether they are folders
        for path in (*origins, *texts):
            for step in paths.ancestors(path):
                if name := paths.name_of(step):
                    is_folder = step != path or base.is_folder(origins.get(path, path))
                    self._added.setdefault(paths.parent(step), {})[name] = is_folder

    def _list(self, folder: str) -> dict[str, bool]:
        source = self._origin(folder)
        listing = self._base.entries(source)
        if source in self._base.unlistable:
            self.unlistable[folder] = self._base.unlistable[source]
        if folder in self._thinned:
            listing = {name: kind for name, kind in listing.items() if self._stays(paths.join(folder, name))}
        listing = {**listing, **self._added.get(folder, {})}
        if self._base.links:
            inner = (paths.join(folder, name) for name in listing)
            self.links.update(path for path in inner if self._origin(path) in self._base.links)
        return listing

    def _stays(self, path: str) -> bool:
        if path in self._thinned:
            return any(self._stays(paths.join(path, name)) for name in self._base.entries(path))
        return path not in self._gone

    def _origin(self, path: str) -> str:
        return self._origins.get(path, path)

    def read(self, path: str) -> bytes:
        for name in (path, self.real(path)):
            if name in self._texts:
                return self._texts[name]
        if path in self._gone and path not in self._origins:
            raise InputError("cannot be read (it has been moved)")
        return self._base.read(self._origin(path))

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter([self.read(path)]) if path in self._texts else self._base.chunks(self._origin(path))

    def real(self, path: str) -> str:
        if path not in self.links:
            return path
        target = self._base.real(self._origin(path))
        return next((new for new, old in self._origins.items() if old == target and old in self._gone), target)

    def link_out_of_checkout(self, path: str) -> str | None:
        return self._base.link_out_of_checkout(self._origin(path))

    def is_ignored(self, path: str) -> bool:
        """Git goes on tracking a file that it moves, whatever the patterns say of the new path."""
        if path in self._origins:
            return self._base.is_ignored(self._origins[path])
        return path not in self._added and super().is_ignored(path)
