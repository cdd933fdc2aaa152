"""A GitHub wiki. Every page is at /OWNER/REPO/wiki/NAME, in whichever folder its file lies.

GitHub's wikis grew out of gollum, whose lib/gollum-lib/filter/tags.rb has the rules for double brackets.
"""

import re
from functools import cached_property

from unrot import lazy
from unrot.extract.content import Content, Cursor, Syntax, all_links, decode, with_links
from unrot.extract.slugs import github_slug
from unrot.model import FOUND, Kind, Link, Span, Verdict
from unrot.reasons import Reason
from unrot.sites.github import GitHub
from unrot.sites.site import MARKDOWN, MISSING, ResolvedPath, Serving
from unrot.sites.tree import Tree, files_under
from unrot.urls import paths, web

_PAGE_SUFFIXES = (
    *MARKDOWN,
    "rst",
    "rest",
    "adoc",
    "asciidoc",
    "mediawiki",
    "wiki",
    "textile",
    "creole",
    "org",
    "rdoc",
    "pod",
)
_IMAGE_SUFFIXES = ("png", "jpg", "jpeg", "gif", "svg", "webp", "bmp")
_TAG = lazy.pattern(r"\[\[([^\[\]\n]+)\]\]")
_NO_PAGE = lazy.pattern(r"_TOC_.*|_|[\d\s,.]*")  # a table of contents, a line break, and a citation or a matrix
_WIKIS_OWN = lazy.pattern(r"_(?:pages|new|history|compare)(?:/.*)?")
_ACTION = lazy.pattern(r"/(?:_edit|_history|_compare/.*|[0-9a-f]{7,40})$")
_ON_GITHUB = Verdict.skipped(Reason.REPOSITORY_PAGE)


class GitHubWiki(GitHub):
    name = "GitHub wiki"

    def __init__(self, tree: Tree, top: str, serving: Serving, wiki: str, repository: str) -> None:
        """`wiki` is its folder, and `repository` its owner/name if that is known."""
        super().__init__(tree, top, serving)
        self._wiki, self._repository = wiki, repository.lower()

    @cached_property
    def _pages(self) -> dict[str, str]:
        files = sorted(files_under(self.tree, self._wiki), key=lambda path: -path.count("/"))
        return {
            _key(paths.name_of(path).rpartition(".")[0]): path
            for path in files
            if paths.suffix_of(path) in _PAGE_SUFFIXES
        }

    def read(self, page: str, format: str, data: bytes, syntax: Syntax) -> Content:
        if format != "markdown":
            return super().read(page, format, data, syntax)
        text = decode(data)
        # The parser says which brackets are outside code. It must not take a bar for the end of a table's cell.
        masked = _TAG.sub(lambda tag: _masked(tag, text), text)
        content = super().read(page, format, masked.encode(), syntax._replace(wikilinks=True))
        cursor = Cursor(text)
        tags = {cursor.at(tag.start()): tag[1] for tag in _TAG.finditer(text)}
        links = (_from_tag(link, tags) if link.kind is Kind.WIKI else link for link in all_links(content))
        return with_links(content, (link and self._within_wiki(link) for link in links))

    def _within_wiki(self, link: Link) -> Link:
        """A full URL of one of this wiki's pages is answered here, as a path is."""
        start = f"https://github.com/{self._repository}/wiki/"
        if self._repository and link.destination.lower().startswith(start):
            return link._replace(destination=link.destination[len("https://github.com") :])
        return link

    def find_note(self, page: str, name: str, vault: str | None = None) -> ResolvedPath | None:
        found = self._page(name) or self._page(re.sub(r"[/+<>]", "-", name)) or self._file(page, name, Kind.LINK)
        return found or self._missing_page(name)

    def find(self, page: str, link: str, kind: Kind) -> ResolvedPath:
        if found := (kind is not Kind.IMAGE and self._page(link)) or self._file(page, link, kind):
            return found
        steps = paths.join("/\0owner/\0name/wiki" if not link.startswith("/") else "/", link).split("/")[1:]
        if link.startswith("/") and len(steps) < 3 and (len(steps) == 1 or paths.suffix_of(link)):
            return self.missing(paths.join_within(self._wiki, link))
        repository = "/".join(steps[:2]).lower()
        if steps[2:3] != ["wiki"] or repository not in ("\0owner/\0name", self._repository):
            return self._elsewhere(page, link, kind)
        name = "/".join(steps[3:])
        if _key(paths.name_of(page)).startswith(("home.", "_")):
            name = name.removeprefix("wiki/")  # The home page is shown at /wiki too, one step further up.
        if found := self._page(_ACTION.sub("", name) or "Home") or self._file(page, f"/{name}", kind):
            return found
        if _WIKIS_OWN.fullmatch(name):
            return ResolvedPath(paths.join(self._wiki, name), _ON_GITHUB)
        if kind is Kind.IMAGE or re.search(r"\.[a-zA-Z]\w{1,3}$", name):
            return self.missing(paths.join(self._wiki if link.startswith("/") else paths.parent(page), link))
        return self._missing_page(name)

    def _elsewhere(self, page: str, link: str, kind: Kind) -> ResolvedPath:
        """For a link that leaves the wiki, such as `../issues`. A wiki inside a repository may mean a file of it."""
        path = paths.join(self.root if link.startswith("/") else paths.parent(page), link)
        is_meant_as_file = kind is Kind.IMAGE or paths.suffix_of(link) in MARKDOWN
        if is_meant_as_file and not re.search(r"(?:^|/)(?:blob|raw|tree|wiki|assets)/", link):
            return self.missing(path)
        return ResolvedPath(path, _ON_GITHUB)

    def _page(self, name: str) -> ResolvedPath | None:
        name = name.removeprefix("./").strip("/")
        path = self._pages.get(_key(paths.name_of(name)))
        if path and (("/" not in name) or _key(path.rpartition(".")[0]).endswith(_key(f"/{name}"))):
            return self.at_file(path)
        return None

    def _file(self, page: str, link: str, kind: Kind) -> ResolvedPath | None:
        """GitHub gives a file of the wiki as it is. It is looked for beside the page, and from the wiki's root."""
        folders = (self._wiki, self.root) if link.startswith("/") else (paths.parent(page), self._wiki)
        for path in (paths.join(folder, link) for folder in folders):
            if self.tree.is_file(path) and paths.inside(path, self.root) is not None:
                return self.at_file(path, kind)
            if self.tree.is_folder(path) and paths.inside(path, self.root) and paths.inside(path, self._wiki) is None:
                return ResolvedPath(path, FOUND)
        return None

    def _missing_page(self, name: str) -> ResolvedPath:
        path = paths.join_within(self._wiki, f"{name.replace(' ', '-')}.md")
        return ResolvedPath(path, MISSING._replace(detail="the wiki has no such page"))


def _key(name: str) -> str:
    """A page's name matches in any letter case, and a space is the same as a hyphen."""
    return name.lower().replace(" ", "-")


def _masked(tag: re.Match[str], text: str) -> str:
    """As long as the tag. One that is no wiki link loses a pair of brackets."""
    is_quoted = text[tag.start() - 1 : tag.start()] == "'" and text[tag.end() : tag.end() + 1] != "'"
    is_link_text = text[tag.end() : tag.end() + 1] in ("(", "[")
    if is_link_text and not text.startswith("[[", tag.end()):
        return f"[ {tag[1]} ]"
    if is_quoted or _NO_PAGE.fullmatch(tag[1]):
        return f"  {tag[1]}  "
    return tag[0].replace("|", " ")


def _from_tag(link: Link, tags: dict[tuple[int, int], str]) -> Link | None:
    """The text comes first, `[[text|Page]]`, but an image comes before its options, `[[a.png|alt=text]]`."""
    column = link.column if (link.line, link.column) in tags else link.column + len("!")
    inner = tags.get((link.line, column))
    if inner is None:
        return None
    first, bar, rest = inner.partition("|")
    first = first.removesuffix("\\")
    is_image = paths.suffix_of(first.strip().partition("?")[0]) in _IMAGE_SUFFIXES
    is_first = is_image or not bar
    written = (first if is_first else rest.partition("|")[0]).strip()
    start = column + len("[[") + inner.index(written, 0 if is_first else inner.index("|"))
    span = Span(link.line, start, link.line, start + len(written)) if link.span else None
    if not written:
        return None
    if is_image or re.match(r"https?://|mailto:", written):
        return link._replace(
            destination=written, kind=Kind.IMAGE if is_image else Kind.LINK, written=written, span=span
        )
    name, _, heading = web.unescape(written).partition("#")
    destination = web.escape("[%?:]", name.strip()) + (f"#{github_slug(heading)}" if heading else "")
    return link._replace(destination=destination or "#", written=written, span=span)
