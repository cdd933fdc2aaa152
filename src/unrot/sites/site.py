"""What every kind of site has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from unrot.extract import formats
from unrot.extract.content import Content, Syntax, all_links, with_links
from unrot.extract.slugs import github_anchors
from unrot.model import FOUND, Anchors, Kind, Page, Verdict
from unrot.reasons import Reason
from unrot.sites.tree import Tree, files_under, folders_above
from unrot.urls import paths, web

MARKDOWN = ("md", "markdown", "mdown", "mkdn", "mkd", "mdx", "mdoc", "qmd")
MISSING = Verdict.broken(Reason.MISSING_FILE)


class ResolvedPath(NamedTuple):
    """Where a local link leads."""

    path: str  # the best guess, if nothing is there
    verdict: Verdict = FOUND
    page: Page | None = None  # whose anchors answer a fragment; None if only a viewer reads fragments there


class Serving(NamedTuple):
    """The user's own word on how files are served."""

    index_files: tuple[str, ...] | None = None  # "." stands for the folder itself
    fallback_suffixes: tuple[str, ...] = ()


USUAL = Serving()


def unsettled(path: str, why: str) -> ResolvedPath:
    return ResolvedPath(path, Verdict.unsure(Reason.GENERATED, why))


class Site(ABC):
    """One way of publishing files."""

    name = ""  # of a generator, for the summary
    on_github = False

    def __init__(self, tree: Tree, root: str) -> None:
        self.tree = tree
        self.root = root
        self._notes: dict[str, dict[str, list[str]]] = {}
        self._vaults: dict[str, str | None] = {}  # by a page's folder

    @abstractmethod
    def find(self, page: str, link: str, kind: Kind) -> ResolvedPath:
        """`link` is a path from a link in the file `page`: decoded, not empty, with no query or fragment."""

    def find_label(self, page: str, link: str, fragment: str, kind: Kind) -> ResolvedPath | None:
        """For a link that names something anywhere in the project. None leaves the link to `find`."""
        return None

    def find_note(self, page: str, name: str, vault: str | None = None) -> ResolvedPath | None:
        """As Obsidian finds a wiki link: in any letter case, beside the page or anywhere below the vault."""
        top = vault or self.vault_of(page) or self.root
        if top not in self._notes:
            self._notes[top] = {}
            for path in files_under(self.tree, top):
                self._notes[top].setdefault(_note_key(paths.name_of(path)), []).append(path)
        beside = _note_key(paths.join(paths.parent(page), name))
        namesakes = sorted(
            self._notes[top].get(_note_key(paths.name_of(name)), ()),
            key=lambda path: (_note_key(path) != beside, len(path)),
        )
        found = (
            path
            for path in namesakes
            if _note_key(path) == beside or _note_key(path).endswith(_note_key(paths.join("/", name)))
        )
        return next(map(self.at_file, found), None)

    def vault_of(self, page: str) -> str | None:
        """The folder of the Obsidian vault that holds the page."""
        home = paths.parent(page)
        if home not in self._vaults:
            above = folders_above(page, self.tree.repository_root(home) or "/")
            self._vaults[home] = next((folder for folder in above if ".obsidian" in self.tree.entries(folder)), None)
        return self._vaults[home]

    def scope(self, page: str) -> str:
        """Pages with the same scope resolve every link alike."""
        return page

    def read(self, page: str, format: str, data: bytes, syntax: Syntax) -> Content:
        return formats.read(format, data, None, syntax)

    def anchors(self, page: str, format: str, content: Content) -> Anchors:
        if format == "html":
            return formats.html_anchors(content)
        anchors = github_anchors(content)
        if not self.vault_of(page):
            return anchors
        headings = {_heading_key(text) for _, text in content.headings}
        return anchors._replace(names=anchors.names | headings, slug=_heading_key)

    def page_of(self, path: str) -> Page:
        return Page(path, self.on_github and "htm" not in paths.suffix_of(path))

    def at_file(self, path: str, kind: Kind = Kind.LINK) -> ResolvedPath:
        suffix = paths.suffix_of(path)
        has_anchors = suffix in formats.WITH_ANCHORS or (suffix == "svg" and kind is Kind.SYMBOL)
        return ResolvedPath(path, FOUND, self.page_of(path) if has_anchors else None)

    def first_file(self, candidates: Iterable[str]) -> str | None:
        return next((path for path in candidates if self.tree.is_file(path)), None)

    def missing(self, path: str) -> ResolvedPath:
        tree = self.tree
        if (actual := tree.respell(path)) and actual != path:
            common = next((folder for folder in paths.ancestors(path) if paths.inside(actual, folder) is not None), "")
            accents = "" if actual.lower() == path.lower() else ", with its accents encoded another way"
            return ResolvedPath(
                path, Verdict.broken(Reason.WRONG_CASE, f"it is {paths.inside(actual, common)}{accents}")
            )
        nearest = next(folder for folder in paths.ancestors(path) if tree.is_folder(folder))
        if not tree.entries(nearest) and (top := tree.repository_root(nearest)):
            submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", tree.text(paths.join(top, ".gitmodules")))
            if paths.inside(nearest, top) in submodules:
                return unsettled(path, "it lies in a submodule that is not checked out")
        return ResolvedPath(path, MISSING)


def _heading_key(text: str) -> str:
    """Obsidian matches a heading by its words, whatever stands between them."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def _note_key(path: str) -> str:
    return path.lower().removesuffix(".md").replace("-", " ")  # GitHub's wikis spell a space as a hyphen


def only_remote(content: Content) -> Content:
    """For a template, whose other links count from whichever page uses it."""
    return with_links(content, (link for link in all_links(content) if link.destination.startswith(web.WEB)))
