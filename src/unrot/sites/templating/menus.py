"""Navigation in data files, settings and templates, whose form is up to the site's templates.

Nothing says which values are links, or what a template puts in front of them. So the values under one key are taken
together: they are links if most of them lead to pages from one folder, or if their names plainly say so.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from unrot.extract.content import Cursor, blank_out
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.value import Position, Setting
from unrot.sites.spec import NavigationLink, per_site
from unrot.sites.templating.template import COMMENT
from unrot.sites.tree import files_under
from unrot.urls import paths

_NAVIGATION = re.compile(r"(?i)nav|menu|side_?bar|(?<![a-z])toc|header|footer|links")
_LINK_KEY = re.compile(r"(?i)(?:\w+[_-])?(?:url|link|href|permalink)|path|to|page|file|slug|ref")
_URL_KEY = re.compile(r"(?i)url|link|href|permalink")
_NO_PAGE = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//|#|$|.*[\s{$*]", re.DOTALL)
_OWN_ADDRESS = re.compile(r"\$BASE_URL|\{\{\s*site\.baseurl\s*\}\}")
_ROOT_LINK = re.compile(
    r"""<a\s[^<>]{0,200}?href=["'](?:\{\{\s*site\.baseurl\s*\}\}|\{\{\s*["'])?(/\w[\w./#-]*+)"""
    r"""(?:["'](?!\s*\|)|["']\s*\|\s*(?:relative_url|url|relURL|relLangURL)\s*\}\}["'])"""
)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LARGEST_OTHER_FILE = 50_000  # YAML is slow to parse, and a large data file is seldom a menu unless it is named so.


def in_data_files(site: Generator, folder: str) -> Iterator[NavigationLink]:
    for file in files_under(site.tree, folder):
        if paths.suffix_of(file) in ("yml", "yaml", "json", "toml"):
            name = paths.inside(file, folder) or ""
            if _NAVIGATION.search(name) or len(site.tree.text(file)) <= _LARGEST_OTHER_FILE:
                yield from in_settings(site, read_data_or_nothing(site.tree, file), name)


def in_templates(site: Generator) -> Iterator[NavigationLink]:
    """A menu may be written out in a template. If many of its links lead nowhere, that template is likely unused."""
    folders = (folder for folder in site.layout.templates if "themes" not in (paths.inside(folder, site.root) or ""))
    for file in (file for folder in folders for file in files_under(site.tree, folder)):
        if paths.suffix_of(file) in ("html", "njk", "liquid") and _NAVIGATION.search(paths.name_of(file)):
            text = blank_out(COMMENT, blank_out(_HTML_COMMENT, site.tree.text(file)))
            cursor = Cursor(text)
            links = [Setting(one[1], Position(file, *cursor.at(one.start(1)))) for one in _ROOT_LINK.finditer(text)]
            if sum("" in _folders_of(site, link.text()) for link in links) * 3 >= len(links) * 2:
                yield from (NavigationLink(link, Kind.UNROOTED) for link in links)


def in_settings(site: Generator, settings: Setting, name: str = "") -> Iterator[NavigationLink]:
    """`name` is that of the data file. Without one, only what lies under a key such as `menu` counts."""
    groups: dict[tuple[str, bool], list[Setting]] = defaultdict(list)
    for keys, setting in _entries(settings):
        is_named = bool(_NAVIGATION.search("/".join([name, *keys])))
        key = keys[-1] if keys else ""
        if is_named and _LINK_KEY.fullmatch(key) and setting.text().startswith(("http://", "https://")):
            yield NavigationLink(setting, Kind.HTML)
        elif (name or is_named) and not _NO_PAGE.match(_path_of(setting)):
            is_text = re.fullmatch(r"(?i)title|name|text|label|id|identifier|key|icon|type|tags?|category|group", key)
            if not is_text:
                groups[key, is_named].append(setting)
    # Some menus map each title to its URL, so that no key is used often enough to tell.
    for key, is_named in list(groups):
        if is_named and not _LINK_KEY.fullmatch(key) and (key[:1].isupper() or " " in key):
            groups["", is_named] += groups.pop((key, is_named))
    for (key, is_named), group in groups.items():
        yield from _links_among(site, group, key, is_named=is_named)


def _entries(settings: Setting) -> Iterator[tuple[tuple[str, ...], Setting]]:
    """Each text, with the keys that lead to it. What a YAML alias repeats is entered once."""
    pending: list[tuple[tuple[str, ...], Setting]] = [((), settings)]
    entered = set()
    while pending:
        keys, setting = pending.pop()
        if isinstance(setting.value, str):
            yield keys, setting
        elif id(setting.value) not in entered:
            entered.add(id(setting.value))
            if isinstance(setting.value, list):
                pending += ((keys, item) for item in reversed(setting.value))
            else:
                pending += (((*keys, key), item) for key, item in reversed(setting.table().items()))


def _path_of(setting: Setting) -> str:
    return _OWN_ADDRESS.sub("", setting.text())


def _links_among(site: Generator, group: list[Setting], key: str, *, is_named: bool) -> Iterator[NavigationLink]:
    folders_of = {path: _folders_of(site, path) for path in map(_path_of, group)}
    counts = Counter(folder for folders in folders_of.values() for folder in folders)
    best = min(counts, key=lambda folder: (-counts[folder], len(folder), folder), default="")
    found, total = sum(map(bool, folders_of.values())), len(folders_of)
    if is_named and _URL_KEY.fullmatch(key):
        is_short = total <= (10 if found else 3)
        are_links = found * 3 >= total or (is_short and all(path.startswith("/") for path in folders_of))
    elif _LINK_KEY.fullmatch(key):
        are_links = counts[best] * 2 >= total if is_named else counts[best] * 3 >= total * 2
    else:
        are_links = counts[best] >= 4 and counts[best] * 5 >= total * 4
    if not are_links:
        return
    # Sections may each have a folder of their own. One that explains a single value is likely chance.
    unexplained = Counter(folder for folders in folders_of.values() if best not in folders for folder in folders)
    for setting in group:
        path = _path_of(setting)
        others = sorted(folder for folder in folders_of[path] if unexplained[folder] > 1 or not folder)
        folder = others[0] if others and best not in folders_of[path] else best
        yield NavigationLink(setting, Kind.UNROOTED, f"{folder}/{path.lstrip('/')}")


def _folders_of(site: Generator, link: str) -> set[str]:
    """The starts of URLs that make the link lead to something."""
    path = paths.join("/", re.split("[#?]", link)[0])
    folders = set(_folders_by_ending(site).get(_ending(path), ()))
    is_source = paths.join(site.contents[0], path) in site.urls
    if is_source or site.served(path) or site.served(path.removeprefix(site.base) or "/"):
        folders.add("")
    return folders


def _ending(url: str) -> str:
    return re.sub(r"(?:/index)?\.html$|/$", "", url)


@per_site
def _folders_by_ending(site: Generator) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for url in map(_ending, site.urls.values()):
        for slash in re.finditer("/", url):
            found[url[slash.start() :]].append(url[: slash.start()])
    return found
