"""Navigation in data files, settings and templates, whose form is up to the site's templates.

Nothing says which values are links, or what a template puts in front of them. So the values under one key are taken
together: they are links if most of them lead to pages from one folder, or if their names plainly say so.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.content import Cursor, blank_out
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.value import Position, Setting
from unrot.sites.spec import NavigationLink, per_site
from unrot.sites.templating.template import COMMENT
from unrot.sites.tree import files_under
from unrot.urls import paths

_NAVIGATION = lazy.pattern(r"(?i)nav|menu|side_?bar|(?<![a-z])toc|header|footer|links")
_LINK_KEY = lazy.pattern(r"(?i)(?:\w+[_-])?(?:url|link|href|permalink)|path|to|page|file|slug|ref")
_URL_KEY = lazy.pattern(r"(?i)url|link|href|permalink")
_NO_PAGE = lazy.pattern(r"(?i)[a-z][a-z0-9+.-]*:|//|#|$|.*[\s{$*]", re.DOTALL)
_OWN_ADDRESS = lazy.pattern(r"\$BASE_URL|\{\{\s*site\.baseurl\s*\}\}")
_ROOT_LINK = lazy.pattern(
    r"""<a\s[^<>]{0,200}?href=["'](?:\{\{\s*site\.baseurl\s*\}\}|\{\{\s*["'])?(/\w[\w./#-]*+)"""
    r"""(?:["'](?!\s*\|)|["']\s*\|\s*(?:relative_url|url|relURL|relLangURL)\s*\}\}["'])"""
)
_HTML_COMMENT = lazy.pattern(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DATA_SUFFIXES = ("yml", "yaml", "json", "toml")
# In lower case: a path from the root or to a page, a link's key with no full URL after it, or a menu's key.
_SIGN_OF_LINKS = lazy.pattern(
    r"""[\s"'\[](?:\.{0,2}/\w|(?:[\w-]*[_-])?(?:url|link|href|permalink|path|to|page|file|slug|ref)["']?[ \t]*[:=]"""
    r"""(?!\s*["']?https?:))|(?:nav|menu|side_?bar|toc(?<![a-z]toc)|header|footer|links)[\w-]*+["']?[ \t]*[]:=]"""
)
_FEWEST_UNDER_OTHER_KEYS = 4  # values that lead to pages, where the key does not say that they are links
_MOST_OTHER_FILES = 100  # in one folder
_LARGEST_OTHER_FILE = 50_000  # YAML is slow to parse, and a large data file is seldom a menu unless it is named so.


def in_data_files(site: Generator, folder: str) -> Iterator[NavigationLink]:
    files = [file for file in files_under(site.tree, folder) if paths.suffix_of(file) in _DATA_SUFFIXES]
    sizes = Counter(map(paths.parent, files))
    for file in files:
        name = paths.inside(file, folder) or ""
        is_record = sizes[paths.parent(file)] > _MOST_OTHER_FILES
        if _NAVIGATION.search(name) or _may_hold_links(site.tree.text(file), is_record=is_record):
            yield from in_settings(site, read_data_or_nothing(site.tree, file), name)


def _may_hold_links(text: str, *, is_record: bool) -> bool:
    """A record is one of many like files. Parsing the 1,167 of opentelemetry.io took 380 ms, and found no link."""
    if len(text) > _LARGEST_OTHER_FILE:
        return False
    return not is_record or bool(_SIGN_OF_LINKS.search(f"\n{text.lower()}"))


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
    if not _LINK_KEY.fullmatch(key):
        # Outside a menu, a list of bare words such as products may well match the names of pages.
        has_paths = is_named or any("/" in setting.text() or "." in setting.text() for setting in group)
        if len(group) < _FEWEST_UNDER_OTHER_KEYS or not has_paths:
            return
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
        are_links = counts[best] >= _FEWEST_UNDER_OTHER_KEYS and counts[best] * 5 >= total * 4
    if not are_links:
        return
    # Sections may each have a folder of their own. One that explains a single value is likely chance.
    unexplained = Counter(folder for folders in folders_of.values() if best not in folders for folder in folders)
    for setting in group:
        path = _path_of(setting)
        others = sorted(folder for folder in folders_of[path] if unexplained[folder] > 1 or not folder)
        folder = others[0] if others and best not in folders_of[path] else best
        yield NavigationLink(setting, Kind.UNROOTED, f"{folder}/{path.lstrip('/')}")


@per_site
def _folders_of(site: Generator, link: str) -> set[str]:
    """The starts of URLs that make the link lead to something."""
    path = paths.join("/", re.split("[#?]", link)[0])
    ending = _ending(path)
    folders = set(_folders_by_ending(site, paths.name_of(ending)).get(ending, ()))
    is_source = paths.join(site.contents[0], path) in site.urls
    if is_source or site.served(path) or site.served(path.removeprefix(site.base) or "/"):
        folders.add("")
    return folders


def _ending(url: str) -> str:
    if url.endswith(".html"):
        return url.removesuffix(".html").removesuffix("/index")
    return url.removesuffix("/")


@per_site
def _folders_by_ending(site: Generator, name: str) -> dict[str, list[str]]:
    """Of the URLs whose last step is this name."""
    found: dict[str, list[str]] = defaultdict(list)
    for url in _urls_by_name(site).get(name, ()):
        for slash in re.finditer("/", url):
            found[url[slash.start() :]].append(url[: slash.start()])
    return found


@per_site
def _urls_by_name(site: Generator) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for url in map(_ending, site.urls.values()):
        found[paths.name_of(url)].append(url)
    return found
