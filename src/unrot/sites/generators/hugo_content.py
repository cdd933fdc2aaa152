"""Hugo's settings and content tree: which file is which page, and at which URL it is published."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unrot.extract.markdown import FRONT_MATTER
from unrot.sites import settings
from unrot.sites.generator import MARKDOWN
from unrot.sites.settings import Table, is_on, list_at, table_at, text_at, texts_at
from unrot.sites.tree import Tree, files_under
from unrot.urls import paths

SETTINGS_FILE = re.compile(r"(?:hugo|config)\.(?:toml|ya?ml|json)")
_SECTION_FILE = re.compile(r"(?:languages|module|markup|permalinks|taxonomies)(?:\.[\w-]+)?\.(?:toml|ya?ml|json)")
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


def load_settings(tree: Tree, root: str) -> Table:
    own: Table = {}
    for folder in (root, f"{root}/config/_default"):
        for name in sorted(tree.entries(folder)):
            if SETTINGS_FILE.fullmatch(name) or (folder != root and _SECTION_FILE.fullmatch(name)):
                key, *language, suffix = name.split(".")
                table = settings.parse(tree.text(f"{folder}/{name}"), suffix)
                table = {language[0]: table} if language else table
                own = settings.merged(own, table if key in ("hugo", "config") or key in table else {key: table})
    return own or {"contentDir": "content" if tree.is_folder(f"{root}/content") else "."}


class HugoContent:
    def __init__(self, tree: Tree, root: str, own: Table) -> None:
        self._tree, self._root, self._settings = tree, root, own
        self.default_language = text_at(own, "defaultContentLanguage", default="en").lower()
        self.languages = {name.lower(): table for name, table in table_at(own, "languages").items()}
        self.mounts = list(self._mounts())

    def _mounts(self) -> Iterator[Mount]:
        mounts = list_at(self._settings, "module", "mounts")
        mounts = [mount for mount in mounts if text_at(mount, "target").partition("/")[0] == "content"]
        for mount in mounts:
            folder, target = paths.join(self._root, text_at(mount, "source")), text_at(mount, "target")[7:]
            languages = texts_at(mount, "lang") or texts_at(mount, "sites", "matrix", "languages")
            yield from (Mount(folder, target, language.lower()) for language in languages or [self.default_language])
        folders = {language: text_at(table, "contentDir") for language, table in self.languages.items()}
        if not mounts and not folders.get(self.default_language):
            folders[self.default_language] = text_at(self._settings, "contentDir", default="content")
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
        keys = ["slug", "url", "aliases", "draft", *(["title", "date"] * ("permalinks" in str(self._settings).lower()))]
        bundles: dict[str, list[str]] = {}
        sourceless = ["/"]
        for page in pages:
            folders = paths.ancestors(paths.parent(page.logical))
            # Beside an index.md, other pages are only its resources.
            in_leaf = any((page.language, one) in leaves for one in folders[page.logical.endswith("/index") : -1])
            front = settings.front_matter(self._tree.text(page.path), *keys)
            if in_leaf or is_on(front, "draft"):
                continue
            prefix, url = self.prefix(page.language), self._url(page, front)
            yield url, page.path
            if _INDEX.search(page.logical):
                bundles.setdefault(folders[0], []).append(url)
            for alias in texts_at(front, "aliases"):
                starts = ("/", prefix) if alias.startswith("/") else (paths.parent(url.rstrip("/")), prefix)
                sourceless += (paths.join(start or "/", alias) for start in starts)
            sourceless += (prefix + self._spell(folder) for folder in folders[-2:])  # home, and the top section
        for file in (entry for entry in self.entries if not entry.is_page):
            holder = next((one for one in paths.ancestors(paths.parent(file.logical)) if one in bundles), "/")
            beside = [paths.join(url, paths.inside(file.logical, holder) or "") for url in bundles.get(holder, ())]
            for url in (*beside, file.logical, self.prefix(file.language) + file.logical):
                yield from ((url, file.path), (self._spell(url), file.path))
        yield from ((url, "") for url in sourceless)

    def prefix(self, language: str) -> str:
        at_root = language == self.default_language and not is_on(self._settings, "defaultContentLanguageInSubdir")
        return "" if at_root else f"/{language}"

    def _spell(self, url: str) -> str:
        kept = re.sub(r"[^\w./#+~@:-]", "", re.sub(r"\s+", "-", url.strip()))
        return kept if is_on(self._settings, "disablePathToLower") else kept.lower()

    def _url(self, page: Entry, front: Table) -> str:
        """A permalink token that is not known here stays in the URL, colon and all."""
        prefix = self.prefix(page.language)
        if own := text_at(front, "url"):
            url = own if own.startswith("/") else f"{prefix}/{own}"
            return url if paths.suffix_of(url) else url.rstrip("/") + "/"
        is_section = page.logical.endswith("/_index")
        folder, _, name = _INDEX.sub("", page.logical).rpartition("/")
        slug = "" if is_section else text_at(front, "slug").replace(":", "")
        section = page.logical.split("/")[1] if page.logical.count("/") > 1 else "/"
        patterns = table_at(self.languages.get(page.language), "permalinks") or table_at(self._settings, "permalinks")
        pattern = text_at(patterns, "section" if is_section else "page", section)
        url = f"{folder}/{slug or name}".replace(":", "")
        if pattern := pattern or ("" if is_section else text_at(patterns, section)):
            date, title = text_at(front, "date") or name, re.sub("[/:]", "", text_at(front, "title"))
            tokens = {"year": date[:4], "month": date[5:7], "day": date[8:10], "section": section, "sections": folder}
            tokens |= {"title": title, "slug": slug or title, "filename": name, "contentbasename": name}
            tokens |= {"slugorfilename": slug or name, "slugorcontentbasename": slug or name}
            url = re.sub(r":\w+(?:\[.*?\])?", lambda token: tokens.get(token[0][1:], token[0]), pattern)
        url = prefix + paths.join("/", self._spell(url)).rstrip("/")
        is_ugly = is_on(self._settings, "uglyURLs") or is_on(self._settings, "uglyURLs", section)
        return f"{url}.html" if is_ugly and name and not is_section else f"{url}/"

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
        starts = [] if link.startswith("/") else [folder, *[paths.parent(folder)] * page.logical.endswith("/index")]
        return [*(_key(paths.join(start, stem)) for start in (*starts, "/")), _key(stem).strip("/")]

    def look_up(self, keys: list[str], *languages: str) -> str | None:
        return next(
            (file for language in languages for key in keys if (file := self._by_key.get((language, key)))), None
        )


def _key(logical: str) -> str:
    return _INDEX.sub("", logical.lower().replace(" ", "-")) or "/"
