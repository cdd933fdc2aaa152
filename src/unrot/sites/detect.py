"""Which site a file belongs to."""

from unrot.sites.github import GitHub
from unrot.sites.site import Site
from unrot.sites.static import Static
from unrot.sites.tree import Tree
from unrot.urls import paths


class Sites:
    def __init__(self, tree: Tree, root: str | None) -> None:
        self._tree, self._root = tree, root
        self._known: dict[tuple[str, bool, str], Site] = {}

    def of(self, path: str, format: str, home: str) -> Site:
        """`home` is the input folder that the file was found in."""
        key = (paths.parent(path), format in ("html", "css"), home)
        if key not in self._known:
            self._known[key] = self._detect(*key)
        return self._known[key]

    def _detect(self, folder: str, served: bool, home: str) -> Site:
        tree = self._tree
        if self._root:
            return (Static if served else GitHub)(tree, self._root)
        top = tree.repository_root(folder) or home
        if not served:
            return GitHub(tree, top)
        # A folder of built HTML is its own site: the input folder, or the outermost one with a home page.
        above = [one for one in paths.ancestors(folder) if paths.inside(one, top) is not None]
        fronts = [one for one in above if tree.is_file(paths.join(one, "index.html"))]
        roots = [*([home] if home in fronts else []), *fronts[-1:]] or [home, top]
        return Static(tree, *dict.fromkeys(roots))
