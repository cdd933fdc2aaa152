"""What every kind of site has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from unrot.extract import formats
from unrot.extract.content import Content
from unrot.extract.slugs import github_anchors
from unrot.model import FOUND, Anchors, Kind, Verdict
from unrot.reasons import Reason
from unrot.sites.tree import Tree
from unrot.urls import paths

MISSING = Verdict.broken(Reason.MISSING_FILE)


class Spot(NamedTuple):
    """Where a local link leads."""

    path: str  # the best guess, if nothing is there
    verdict: Verdict = FOUND
    page: str = ""  # the file whose anchors answer a fragment; empty if only a viewer reads fragments there


class Site(ABC):
    """One way of publishing files."""

    def __init__(self, tree: Tree, root: str) -> None:
        self.tree = tree
        self.root = root

    @abstractmethod
    def find(self, page: str, link: str, kind: Kind) -> Spot:
        """`link` is a path from a link in the file `page`: decoded, not empty, with no query or fragment."""

    def scope(self, page: str) -> str:
        """Pages with the same scope resolve every link alike."""
        return paths.parent(page)

    def read(self, page: str, format: str, data: bytes) -> Content:
        return formats.read(format, data)

    def anchors(self, page: str, format: str, content: Content) -> Anchors:
        return formats.html_anchors(content) if format == "html" else github_anchors(content)

    def at_file(self, path: str, kind: Kind = Kind.LINK) -> Spot:
        suffix = paths.suffix_of(path)
        has_anchors = suffix in formats.WITH_ANCHORS or (suffix == "svg" and kind is Kind.SYMBOL)
        return Spot(path, FOUND, path if has_anchors else "")

    def first_file(self, candidates: Iterable[str]) -> str | None:
        return next((path for path in candidates if self.tree.is_file(path)), None)

    def missing(self, path: str) -> Spot:
        if actual := self.tree.respell(path):
            common = next((folder for folder in paths.ancestors(path) if paths.inside(actual, folder) is not None), "")
            spelling = paths.inside(actual, common)
            accents = "" if actual.lower() == path.lower() else ", with its accents encoded another way"
            if actual != path:
                return Spot(path, Verdict.broken(Reason.WRONG_CASE, f"it is {spelling}{accents}"))
        return Spot(path, MISSING)
