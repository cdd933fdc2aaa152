"""`window.$docsify`, which stands in index.html or in a script that it loads."""

import re
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import blank
from unrot.sites.generator import Generator
from unrot.sites.settings.value import ABSENT, Setting
from unrot.sites.spec import per_site
from unrot.sites.tree import Confined, Tree
from unrot.urls import paths

_SCRIPT = lazy.pattern(r"<!--.*?(?:-->|\Z)|<script\b([^<>]*)>(.*?)(?:</script|\Z)", re.DOTALL | re.IGNORECASE)
_SOURCE = lazy.pattern(r"""\bsrc=["']?([^\s"'>?]+)""")
_IS_SET = lazy.pattern(r"\$docsify\s*=")
_LINK_INTO_FOLDER = lazy.pattern(r"\]\(/?(\w[\w-]*)/([^\s()#?]+)")
_MOST_REPEATS = 3


class _AsModule(Confined):
    """Shows one script as a module that exports the settings, with each of them still at its line and column."""

    def __init__(self, tree: Tree, file: str, script: str) -> None:
        super().__init__(tree, paths.parent(file))
        self._file = file
        self._script = re.sub(r"(?:(?:window\.|var |let |const )?)\$docsify", "module.exports ", script)

    def text(self, path: str) -> str:
        return self._script if path == self._file else super().text(path)


def is_here(tree: Tree, folder: str) -> bool:
    text = tree.text(f"{folder}/index.html")
    loads_docsify = "docsify" in text and (_IS_SET.search(text) or re.search(r"<script[^<>]*\bdocsify[@/.]", text))
    return bool(loads_docsify or _mount_point(tree, folder))


def _mount_point(tree: Tree, folder: str) -> str:
    if folder != tree.repository_root(folder) or tree.is_file(f"{folder}/index.html"):
        return ""
    links = _LINK_INTO_FOLDER.findall(tree.text(f"{folder}/_sidebar.md"))
    tops = {top for top, rest in links if top not in tree.entries(folder) and tree.is_file(f"{folder}/{rest}")}
    is_shared = len(tops) == 1 and all(top in tops for top, _ in links)
    return f"/{tops.pop()}" if is_shared else ""


@per_site
def mount_point(site: Generator) -> str:
    """The route of a repository, such as a translation, that another site shows as one of its folders. Else empty."""
    return _mount_point(site.tree, site.root)


def read_settings(tree: Tree, root: str) -> Setting:
    from unrot.sites.settings.javascript import read_javascript

    index = f"{root}/index.html"
    html = tree.text(index)
    for script in _SCRIPT.finditer(html):
        file, code = index, script[2] or ""
        if source := _SOURCE.search(script[1] or ""):
            file = paths.join(root, source[1])
            code = "" if re.search(r"\.min\.js|docsify\.js", source[1]) else tree.text(file)
        if _IS_SET.search(code):
            before = blank(html[: script.start(2)]) if file == index else ""
            return read_javascript(_AsModule(tree, file, before + code), file, root)
    return ABSENT


@per_site
def major_version(site: Generator) -> str:
    """Empty if index.html does not pin one."""
    pinned = re.search(r"<script[^<>]*/docsify[@/](\d)", site.tree.text(f"{site.root}/index.html"))
    return pinned[1] if pinned else ""


class Pattern(NamedTuple):
    regex: re.Pattern[str] | None  # None if it cannot be used
    setting: Setting


def _compiled(pattern: str) -> re.Pattern[str] | None:
    """A pattern comes from the checkout, so one that could take very long to match is not used."""
    repeats = len(re.findall(r"(?<!\\)[*+{]", pattern))
    choices = len(re.findall(r"\||(?<![*+(\\])\?", pattern))
    if repeats > _MOST_REPEATS or choices > 12 or re.search(r"\)[*+{]", pattern):
        return None
    try:
        return re.compile(pattern)
    except (re.error, RecursionError):
        return None


@per_site
def aliases(site: Generator) -> list[Pattern]:
    return [Pattern(_compiled(key), target) for key, target in site.settings.get("alias").table().items()]


@per_site
def virtual_routes(site: Generator) -> list[Pattern]:
    return [Pattern(_compiled(key), page) for key, page in site.settings.get("routes").table().items()]


@per_site
def uncompiled_links(site: Generator) -> list[Pattern]:
    return [Pattern(_compiled(item.text()), item) for item in site.settings.get("noCompileLinks").items()]


def matches(pattern: Pattern, text: str) -> re.Match[str] | None:
    return pattern.regex.fullmatch(text) if pattern.regex and len(text) < 300 else None
