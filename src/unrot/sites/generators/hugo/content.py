"""Hugo's settings and content tree: which file is which page, and at which URL it is published."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unrot.extract.markdown import FRONT_MATTER
from unrot.sites.generator import Generator
from unrot.sites.settings.data import front_matter, read_data
from unrot.sites.settings.value import ABSENT, Setting, Table, merged
from unrot.sites.site import MARKDOWN
from unrot.sites.spec import per_site
from unrot.sites.tree import Tree, files_under
from unrot.urls import paths

SETTINGS_FILE = re.compile(r"(?:hugo|config)\.(?:toml|ya?ml|json)")
_SECTION_FILE = re.compile(r"(?:languages|module|markup|menus?|params|permalinks|taxonomies)(?:\.[\w-]+)?\.\w+")
_PAGE_SUFFIXES = (*MARKDOWN, "html", "adoc", "rst", "org", "pdc")
_INDEX = re.compile(r"/_?index$")


class Mount(NamedTuple):
    folder: str
    target: str
    language: str


class Entry(NamedTuple):
    """A content file in one language."""

    path: str
    language: str
    logical: str  # from the top of the content; for a page, without language and suffix
    is_page: bool


def read_settings(tree: Tree, root: str) -> Setting:
    """In config/_default, a file such as `markup.toml` or `languages.fr.toml` holds one section of the settings."""
    settings = ABSENT
    for folder in (root, f"{root}/config/_default"):
        for name in sorted(tree.entries(folder)):
            is_section = _SECTION_FILE.fullmatch(name) and paths.suffix_of(name) in ("toml", "yaml", "yml", "json")
            if SETTINGS_FILE.fullmatch(name) or (folder != root and is_section):
                section, *languages, _ = name.split(".")
                part = read_data(tree, f"{folder}/{name}")
                if languages and section in ("menu", "menus", "params"):
                    inner = part if part.child(section).is_absent else part.child(section)
                    section, part = "languages", Setting(Table({section: inner}))
                for language in languages:
                    part = Setting(Table({language: part}))
                if section not in ("hugo", "config") and part.child(section).is_absent:
                    part = Setting(Table({section: part}))
                settings = merged(settings, part)
    if settings.is_set or tree.is_folder(f"{root}/content"):
        return settings
    return Setting(Table(contentDir=Setting(".")))


class HugoContent:
    def __init__(self, tree: Tree, root: str, settings: Setting) -> None:
        self._tree, self._root, self._settings = tree, root, settings
        self.default_language = settings.get("defaultContentLanguage").text("en").lower()
        self.languages = {name.lower(): options for name, options in settings.get("languages").table().items()}
        self.mounts = list(self._mounts())
        self._is_default_in_folder = settings.get("defaultContentLanguageInSubdir").is_on()
        self._keeps_case = settings.get("disablePathToLower").is_on()
        self._permalinks = settings.get("permalinks")
        self._ugly_urls = settings.get("uglyURLs")
        self.taxonomies = [one.text() for one in settings.get("taxonomies").table().values()] or ["tags", "categories"]

    def _mounts(self) -> Iterator[Mount]:
        mounts = self._settings.get("module", "mounts").items()
        mounts = [mount for mount in mounts if mount.get("target").text().partition("/")[0] == "content"]
        for mount in mounts:
            folder = paths.join(self._root, mount.get("source").text())
            target = mount.get("target").text().removeprefix("content")
            languages = mount.get("lang").texts() or mount.get("sites", "matrix", "languages").texts()
            yield from (Mount(folder, target, language.lower()) for language in languages or [self.default_language])
        folders = {language: options.get("contentDir").text() for language, options in self.languages.items()}
        if not mounts and not folders.get(self.default_language):
            folders[self.default_language] = self._settings.get("contentDir").text("content")
        yield from (Mount(paths.join(self._root, name), "", language) for language, name in folders.items() if name)

    @cached_property
    def entries(self) -> list[Entry]:
        found = []
        for folder, target, language in self.mounts:
            inner = [one.folder for one in self.mounts if paths.inside(one.folder, folder) and one.language != language]
            for path in [folder] if self._tree.is_file(folder) else files_under(self._tree, folder):
                if any(paths.inside(path, other) for other in inner):
                    continue
                logical, suffix = paths.join("/", f"{target}/{paths.inside(path, folder)}"), paths.suffix_of(path)
                if suffix not in _PAGE_SUFFIXES or (suffix == "html" and not FRONT_MATTER.match(self._tree.text(path))):
                    found.append(Entry(path, language, logical, False))
                    continue
                stem = logical.rpartition(".")[0]
                name, _, own = stem.rpartition(".")
                translated = own.lower() in self.languages
                found.append(Entry(path, own.lower() if translated else language, name if translated else stem, True))
        return found

    @cached_property
    def _by_path(self) -> dict[str, Entry]:
        return {entry.path: entry for entry in reversed(self.entries)}

    def entry_of(self, path: str) -> Entry:
        return self._by_path.get(path) or Entry(path, self.default_language, f"/{paths.name_of(path)}", True)

    def urls(self) -> Iterator[tuple[str, str]]:
        pages = [entry for entry in self.entries if entry.is_page]
        leaves = {(page.language, paths.parent(page.logical)) for page in pages if page.logical.endswith("/index")}
        keys = ["slug", "url", "aliases", "draft", "headless", "_?build", *map(re.escape, self.taxonomies)]
        if any(options.get("permalinks").is_set for options in (self._settings, *self.languages.values())):
            keys += ["title", "date"]
        bundles: dict[str, list[str]] = {}
        aliases: list[tuple[str, str]] = []
        sourceless = ["/"]
        for page in pages:
            folders = paths.ancestors(paths.parent(page.logical))
            # Beside an index.md, other pages are only its resources.
            holders = folders[1:] if page.logical.endswith("/index") else folders
            in_leaf = any((page.language, folder) in leaves for folder in holders if folder != "/")
            front = front_matter(self._tree, page.path, *keys)
            if in_leaf or front.get("draft").is_on():
                continue
            prefix, url = self.prefix(page.language), self._url(page, front)
            if _is_rendered(front):
                yield url, page.path
            if _INDEX.search(page.logical):
                bundles.setdefault(folders[0], []).append(url)
            for alias in front.get("aliases").texts():
                starts = ("/", prefix) if alias.startswith("/") else (paths.parent(url.rstrip("/")), prefix)
                aliases += (
                    (paths.join(start or "/", alias), page.path if _is_rendered(front) else "") for start in starts
                )
            sourceless += (prefix + self._spell(folder) for folder in folders[-2:])  # home, and the top section
            for taxonomy in self.taxonomies:
                terms = front.get(taxonomy).texts() + front.get("params", taxonomy).texts()
                sourceless += (prefix + self._spell(f"/{taxonomy}/{term}") for term in ("", *terms))
        for file in (entry for entry in self.entries if not entry.is_page):
            holder = next((one for one in paths.ancestors(paths.parent(file.logical)) if one in bundles), "/")
            beside = [paths.join(url, paths.inside(file.logical, holder) or "") for url in bundles.get(holder, ())]
            for url in (*beside, file.logical, self.prefix(file.language) + file.logical):
                yield from ((url, file.path), (self._spell(url), file.path))
        yield from ((url, "") for url in sourceless)
        yield from aliases

    def is_term(self, key: str) -> bool:
        return key.strip("/").partition("/")[0] in self.taxonomies

    def prefix(self, language: str) -> str:
        at_root = language == self.default_language and not self._is_default_in_folder
        return "" if at_root else f"/{language}"

    def _spell(self, url: str) -> str:
        kept = re.sub(r"[^\w./#+~@:-]", "", re.sub(r"\s+", "-", url.strip()))
        return kept if self._keeps_case else kept.lower()

    def _url(self, page: Entry, front: Setting) -> str:
        """A permalink token that is not known here stays in the URL, colon and all."""
        prefix = self.prefix(page.language)
        if own := front.get("url").text():
            url = own if own.startswith("/") else f"{prefix}/{own}"
            return url if paths.suffix_of(url) else url.rstrip("/") + "/"
        is_section = page.logical.endswith("/_index")
        folder, _, name = _INDEX.sub("", page.logical).rpartition("/")
        slug = "" if is_section else front.get("slug").text().replace(":", "")
        section = page.logical.split("/")[1] if page.logical.count("/") > 1 else "/"
        pattern = self._permalink_pattern(page.language, section, is_section)
        url = f"{folder}/{slug or name}".replace(":", "")
        if pattern:
            date = front.get("date").text() or name
            title = re.sub("[/:]", "", front.get("title").text())
            tokens = {"year": date[:4], "month": date[5:7], "day": date[8:10], "section": section, "sections": folder}
            tokens |= {"title": title, "slug": slug or title, "filename": name, "contentbasename": name}
            tokens |= {"slugorfilename": slug or name, "slugorcontentbasename": slug or name}
            url = re.sub(r":\w+(?:\[.*?\])?", lambda token: tokens.get(token[0][1:], token[0]), pattern)
        url = prefix + paths.join("/", self._spell(url)).rstrip("/")
        is_ugly = self._ugly_urls.is_on() or self._ugly_urls.get(section).is_on()
        return f"{url}.html" if is_ugly and name and not is_section else f"{url}/"

    def _permalink_pattern(self, language: str, section: str, is_section: bool) -> str:
        patterns = self.languages.get(language, ABSENT).get("permalinks")
        if not patterns.is_set:
            patterns = self._permalinks
        if is_section:
            return patterns.get("section", section).text()
        return patterns.get("page", section).text() or patterns.get(section).text()

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], str]:
        """By language ("" for any), and by path or bare name."""
        found: dict[tuple[str, str], str] = {}
        for entry in self.entries:
            key = _key(entry.logical)
            for language in (entry.language, ""):
                found.setdefault((language, key), entry.path)
                found.setdefault((language, paths.name_of(key)), entry.path)
        return found

    def keys_for(self, page: Entry, link: str) -> list[str]:
        """Where Hugo's GetPage looks: beside the page, from the top, and by bare name."""
        stem = re.sub(r"\.(?:md|markdown|html|adoc)$", "", link)
        name, _, language = stem.rpartition(".")
        stem = name if language.lower() in self.languages else stem
        folder = paths.parent(page.logical)
        starts = [] if link.startswith("/") else [folder]
        if starts and page.logical.endswith("/index"):
            starts.append(paths.parent(folder))
        return [*(_key(paths.join(start, stem)) for start in (*starts, "/")), _key(stem).strip("/")]

    def look_up(self, keys: list[str], *languages: str) -> str | None:
        return next(
            (file for language in languages for key in keys if (file := self._by_key.get((language, key)))), None
        )


@per_site
def content_of(site: Generator) -> HugoContent:
    return HugoContent(site.tree, site.root, site.settings)


@per_site
def goldmark(site: Generator) -> Setting:
    """The settings of Hugo's Markdown parser."""
    return site.settings.get("markup", "goldmark")


def _is_rendered(front: Setting) -> bool:
    render = front.get("build", "render").text() or front.get("_build", "render").text()
    return not front.get("headless").is_on() and render not in ("never", "false")


def _key(logical: str) -> str:
    return _INDEX.sub("", logical.lower().replace(" ", "-")) or "/"
