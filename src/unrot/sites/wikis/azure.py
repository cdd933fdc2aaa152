"""An Azure DevOps wiki. A page's file is its title, with a hyphen for each space and %2D for each hyphen."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.content import Content, Syntax, decode
from unrot.extract.masked_source import MaskedSource
from unrot.extract.slugs import github_slug
from unrot.model import FOUND, Anchors, Kind, Link, Verdict
from unrot.reasons import Reason
from unrot.sites.github import GitHub
from unrot.sites.site import MISSING, ResolvedPath, Serving
from unrot.sites.tree import Tree
from unrot.urls import paths, web

_IMAGE_SIZE = lazy.pattern(r"(?<=\S) =\d*%?x\d*%?(?=\))")
_MACRO = lazy.pattern(r"\[\[_TO(?:C|SP)_\]\]")
_DIAGRAM = lazy.pattern(r"^::: *mermaid\b.*?(?:^:::|\Z)", re.MULTILINE | re.DOTALL)
_SERVICE_PAGE = lazy.pattern(
    r"(?:^|/)_(?:git|wiki|workitems|boards|build|release|queries|apis|dashboards|settings)\b|^\$/"
)
_ON_AZURE = Verdict.skipped(Reason.REPOSITORY_PAGE)


class AzureWiki(GitHub):
    """A wiki that is published from a folder of code may also link to that repository's files, as GitHub does."""

    name = "Azure DevOps wiki"
    on_github = False

    def __init__(self, tree: Tree, top: str, serving: Serving, wiki: str) -> None:
        super().__init__(tree, top, serving)
        self._wiki = wiki
        self._titles: dict[str, dict[str, str]] = {}

    def read(self, page: str, format: str, data: bytes, syntax: Syntax) -> Content:
        if format != "markdown":
            return super().read(page, format, data, syntax)
        masked = MaskedSource(decode(data), syntax)
        for pattern in (_IMAGE_SIZE, _MACRO, _DIAGRAM):
            masked.edit(pattern)
        masked.ids.update(map(github_slug, masked.loose_headings()))  # `#Title` needs no space here.
        return masked.read(_with_hyphens_kept)

    def anchors(self, page: str, format: str, content: Content) -> Anchors:
        """The manual drops punctuation from an id, and the editor writes it out. Both come to GitHub's slug."""
        anchors = super().anchors(page, format, content)
        return anchors if format == "html" else anchors._replace(slug=github_slug)

    def find(self, page: str, link: str, kind: Kind) -> ResolvedPath:
        folder = self._wiki if link.startswith("/") else paths.parent(page)
        if found := self._under(folder, link, kind):
            return found
        plain = link.replace("%2D", "-")
        as_file = super().find(page, plain, kind)
        if as_file.verdict is FOUND:
            return as_file
        path = paths.join(folder, link)
        if _SERVICE_PAGE.search(link):
            return ResolvedPath(path, _ON_AZURE)
        if kind is Kind.IMAGE or re.search(r"\.[a-zA-Z]\w{1,3}$", link):
            return self.missing(path)
        resolved = self.missing(f"{path.replace(' ', '-')}.md")
        if resolved.verdict is MISSING:
            return resolved._replace(verdict=MISSING._replace(detail="the wiki has no such page"))
        return resolved

    def _under(self, folder: str, link: str, kind: Kind) -> ResolvedPath | None:
        *parents, last = link.rstrip("/").split("/")
        for step in parents:
            folder = next((one for one in self._spellings(folder, step) if self.tree.is_folder(one)), "")
            if not folder:
                return None
        if file := self.first_file([*self._spellings(folder, f"{last}.md"), *self._spellings(folder, last)]):
            return self.at_file(file, kind)
        # A folder with no file of its name is shown as a page that lists what it holds.
        return next((ResolvedPath(one) for one in self._spellings(folder, last) if self.tree.is_folder(one)), None)

    def _spellings(self, folder: str, step: str) -> Iterator[str]:
        yield paths.join(folder, step)
        if folder not in self._titles:
            self._titles[folder] = {_title(name): name for name in self.tree.entries(folder)}
        # A step with a space in it is the title itself, whose hyphens are hyphens.
        for title in (_title(step), web.unescape(step) if " " in step else ""):
            if name := self._titles[folder].get(title):
                yield paths.join(folder, name)


def _title(name: str) -> str:
    return web.unescape(name.replace("-", " "))


def _with_hyphens_kept(link: Link) -> Link:
    """Decoding would make `%2D` a hyphen, which stands for a space."""
    path, hash_sign, fragment = link.destination.partition("#")
    if "%2" not in path or re.match(r"[a-zA-Z][\w+.-]*:|//", path):
        return link
    return link._replace(destination=re.sub("%2[Dd]", "%252D", path) + hash_sign + fragment)
