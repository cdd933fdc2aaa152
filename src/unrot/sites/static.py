"""Files as a web server gives them out: a folder needs an index, and `..` stops at the root."""

from unrot.model import FOUND, Kind, Verdict
from unrot.reasons import Reason
from unrot.sites.site import Site, Spot
from unrot.sites.tree import Tree
from unrot.urls import paths

INDEX_FILES = ("index.html", "index.htm", "index.xhtml", "index.php", "index.shtml", "index.md", "README.md")


class Static(Site):
    def __init__(self, tree: Tree, root: str, *other_roots: str) -> None:
        """Where the layout leaves the root in doubt, a link that works from any of them passes."""
        super().__init__(tree, root)
        self._roots = (root, *other_roots)

    def find(self, page: str, link: str, kind: Kind) -> Spot:
        link = link.replace("\\", "/")
        as_folder = link.endswith("/")
        if link.startswith("/"):
            spots = [self.at(paths.join_within(root, link), as_folder, kind) for root in self._roots]
            return next((spot for spot in spots if spot.verdict is FOUND), spots[0])
        return self.at(paths.join(paths.parent(page), link), as_folder, kind)

    def at(self, path: str, as_folder: bool, kind: Kind) -> Spot:
        tree = self.tree
        if tree.is_file(path):
            if as_folder:
                return Spot(path, Verdict.broken(Reason.MISSING_FILE, "it is a file, so drop the final slash"))
            return self.at_file(path, kind)
        # GitHub Pages, Netlify and Cloudflare Pages all serve /a from a.html.
        candidates = [*(paths.join(path, name) for name in INDEX_FILES), *([] if as_folder else [f"{path}.html"])]
        if served := self.first_file(candidates):
            return self.at_file(served, kind)._replace(path=path)
        if tree.is_folder(path):
            return Spot(path, Verdict.broken(Reason.MISSING_FILE, "the folder has no index.html"))
        return self.missing(path)
