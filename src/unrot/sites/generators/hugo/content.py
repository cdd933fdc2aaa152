"""Hugo's settings and content tree: which file is which page, and at which URL it is published."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from unrot import lazy
from unrot.extract.markdown import FRONT_MATTER
from unrot.sites.generator import Generator
from unrot.sites.generators.hugo.front import Front, read_front, render_option
from unrot.sites.generators.hugo.mounts import Mount, admits, content_mounts, ignored_files, matches
from unrot.sites.redirect import Form, Redirect, as_link
from unrot.sites.settings.data import read_data
from unrot.sites.settings.value import ABSENT, Setting, Table, merged
from unrot.sites.site import MARKDOWN
from unrot.sites.spec import per_site
from unrot.sites.tree import Tree, files_under
from unrot.urls import paths

SETTINGS_FILE = lazy.pattern(r"(?:hugo|config)\.(?:toml|ya?ml|json)")
_SECTION_FILE = lazy.pattern(
    r"(?:cascade|languages|module|markup|menus?|params|permalinks|taxonomies)(?:\.[\w-]+)?\.\w+"
)
_TEMPLATE_MARK = lazy.pattern(r"[-_.](?:template|tmpl|tpl|example|sample)(?=\.\w+$)")
_PAGE_SUFFIXES = (*MARKDOWN, "html", "adoc", "rst", "org", "pdc")
_NOT_RENDERED = ("never", "false")
_SPACES = lazy.pattern(r"\s+")
_NOT_IN_URLS = lazy.pattern(r"[^\w./#+~@:-]")


class Entry(NamedTuple):
    """A content file in one language."""

    path: str
    language: str  # as in `Mount`
    logical: str  # from the top of the content; for a page, without language and suffix
    is_page: bool


def read_settings(tree: Tree, root: str) -> Setting:
    """At any depth in config/_default, a file such as `markup.toml` or `languages.fr.toml` holds one section.

    A build is for production unless it is told otherwise, so the settings of that environment come on top.
    """
    settings = ABSENT
    for folder in (root, f"{root}/config/_default", f"{root}/config/production"):
        files = (
            [f"{root}/{name}" for name in sorted(tree.entries(root))] if folder == root else files_under(tree, folder)
        )
        for name, file in _with_names(tree, files):
            is_section = _SECTION_FILE.fullmatch(name) and paths.suffix_of(name) in ("toml", "yaml", "yml", "json")
            if SETTINGS_FILE.fullmatch(name) or (folder != root and is_section):
                section, *languages, _ = name.split(".")
                part = read_data(tree, file)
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


def _with_names(tree: Tree, files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name with its file. Where the build makes `module.yaml` from `module-template.yaml`, that stands in."""
    for file in files:
        made = _TEMPLATE_MARK.sub("", file)
        if made == file or (not tree.is_file(made) and tree.is_ignored(made)):
            yield paths.name_of(made), file


class HugoContent:
    def __init__(self, tree: Tree, root: str, settings: Setting) -> None:
        self._tree, self._settings = tree, settings
        self.default_language = settings.get("defaultContentLanguage").text("en").lower()
        self.languages = {name.lower(): options for name, options in settings.get("languages").table().items()}
        self.mounts = content_mounts(root, settings, self.default_language)
        self._ignored = ignored_files(settings)
        self._is_default_in_folder = settings.get("defaultContentLanguageInSubdir").is_on()
        self._keeps_case = settings.get("disablePathToLower").is_on()
        self._permalinks = settings.get("permalinks")
        self._ugly_urls = settings.get("uglyURLs")
        self._folders_above = cache(paths.ancestors)
        self._permalink_pattern = cache(self._find_permalink_pattern)
        self.canonifies_urls = settings.get("canonifyURLs").is_on()
        self._site_cascades = [one for one in settings.get("cascade").items() if render_option(one)]
        self.taxonomies = [one.text() for one in settings.get("taxonomies").table().values()] or ["tags", "categories"]

    @cached_property
    def entries(self) -> list[Entry]:
        """A file's first entry is its own. Further mounts of it fill the gaps of other languages."""
        found: list[Entry] = []
        files: set[str] = set()
        taken: set[tuple[str, str]] = set()
        listings: dict[Mount, list[Entry]] = {}
        for mount in self.mounts:
            in_any_language = mount._replace(language="")
            if in_any_language not in listings:
                listings[in_any_language] = list(self._entries_of(mount))
            for path, own_language, logical, is_page in listings[in_any_language]:
                language = re.sub("[^/]*$", own_language, mount.language, count=1) if own_language else mount.language
                if path not in files or (language, logical) not in taken:
                    found.append(Entry(path, language, logical, is_page))
                    files.add(path)
                    taken.add((language, logical))
        return found

    def _entries_of(self, mount: Mount) -> Iterator[Entry]:
        """With a language only where the file's name gives one."""
        folder = mount.folder
        others = (one.folder for one in self.mounts if not one.target and one.language != mount.language)
        translations = tuple(f"{other}/" for other in others if paths.inside(other, folder))
        for path in [folder] if self._tree.is_file(folder) else files_under(self._tree, folder):
            inner = path.removeprefix(folder)
            if path.startswith(translations) or (mount.files and not admits(mount.files, inner[1:])):
                continue
            if self._ignored and self._is_ignored(path, folder):
                continue
            logical, suffix = mount.target + inner or f"/{paths.name_of(path)}", paths.suffix_of(path)
            if suffix not in _PAGE_SUFFIXES or (suffix == "html" and not FRONT_MATTER.match(self._tree.text(path))):
                yield Entry(path, "", logical, False)
                continue
            stem = logical.rpartition(".")[0]
            name, _, own = stem.rpartition(".")
            yield Entry(path, own.lower(), name, True) if own.lower() in self.languages else Entry(path, "", stem, True)

    def _is_ignored(self, path: str, top: str) -> bool:
        """Hugo tries each pattern on the full path of a file, and of each folder on its way down."""
        steps = (step for step in self._folders_above(path) if paths.inside(step, top))
        return any(pattern.search(step) for step in steps for pattern in self._ignored)

    @cached_property
    def _by_path(self) -> dict[str, Entry]:
        return {entry.path: entry for entry in reversed(self.entries)}

    def entry_of(self, path: str) -> Entry:
        return self._by_path.get(path) or Entry(path, self.default_language, f"/{paths.name_of(path)}", True)

    @cached_property
    def _fronts(self) -> dict[str, Front]:
        """By file. A page that stands in for its translations is read once."""
        has_patterns = any(options.get("permalinks").is_set for options in (self._settings, *self.languages.values()))
        files = (path for path, entry in self._by_path.items() if entry.is_page)
        return {file: read_front(self._tree, file, self.taxonomies, has_patterns=has_patterns) for file in files}

    def _pages(self) -> Iterator[tuple[Entry, Front]]:
        """Without drafts. Beside an index.md, other pages are only its resources."""
        pages = [entry for entry in self.entries if entry.is_page]
        leaves = {(page.language, paths.parent(page.logical)) for page in pages if page.logical.endswith("/index")}
        for page in pages:
            holders = self._folders_above(paths.parent(page.logical.removesuffix("/index")))[:-1]
            front = self._fronts[page.path]
            if not front.is_draft and leaves.isdisjoint([(page.language, folder) for folder in holders]):
                yield page, front

    @cached_property
    def _cascades(self) -> dict[tuple[str, str], Sequence[Setting]]:
        """Those that set `build.render`, by language and section."""
        sections = (entry for entry in self.entries if entry.is_page and entry.logical.endswith("/_index"))
        return {(one.language, paths.parent(one.logical)): self._fronts[one.path].cascades for one in sections}

    def _is_rendered(self, page: Entry, front: Front) -> bool:
        """The nearest cascade that applies decides. One that asks for more than a path is passed over."""
        if front.render:
            return front.render not in _NOT_RENDERED
        folders = self._folders_above(paths.parent(page.logical))
        in_sections = [one for folder in folders for one in self._cascades.get((page.language, folder), ())]
        for cascade in (*in_sections, *self._site_cascades):
            target = cascade.get("target").table() or cascade.get("_target").table()
            if not target or (target.keys() == {"path"} and matches(target["path"].text(), _key(page.logical))):
                return render_option(cascade) not in _NOT_RENDERED
        return True

    def urls(self) -> Iterator[tuple[str, str] | Redirect]:
        bundles: dict[str, list[str]] = {}
        aliases: list[Redirect] = []
        listings: dict[tuple[str, str], None] = {}  # pages that need no source, by prefix and path
        for page, front in self._pages():
            folders = self._folders_above(paths.parent(page.logical))
            prefix, url = self.prefix(page.language), self._url(page, front)
            source = page.path if self._is_rendered(page, front) else ""
            if source:
                yield url, source
            if page.logical.endswith(("/index", "/_index")):
                bundles.setdefault(folders[0], []).append(url)
            for alias in front.aliases:
                starts = ("/", prefix) if alias.startswith("/") else (paths.parent(url.rstrip("/")), prefix)
                # Versions of Hugo differ on where an alias starts, so the other reading is served too.
                ending = "/" if alias.endswith("/") else ""
                likely, other = (paths.join(start or "/", alias).rstrip("/") + ending or "/" for start in starts)
                aliases.append(Redirect(likely, as_link(url), Form.HUGO_ALIASES, Setting(alias), source))
                if other != likely:
                    aliases.append(aliases[-1]._replace(old=other, is_implied=True))
            for path in (*folders[-2:], *front.terms):  # the top section, home, and the page's terms
                listings[prefix, path] = None
        for file in (entry for entry in self.entries if not entry.is_page):
            holder = next((one for one in self._folders_above(paths.parent(file.logical)) if one in bundles), "/")
            inner = file.logical.removeprefix(holder).lstrip("/")
            # Each translation of a bundle has its files, which the file's own entry publishes for them all.
            beside = bundles.get(holder, ()) if self._by_path[file.path] is file else ()
            urls = [*(f"{url.rstrip('/')}/{inner}" for url in beside), file.logical]
            for url in (*urls, self.prefix(file.language) + file.logical):
                yield url, file.path
                if (spelt := self._spell(url)) != url:
                    yield spelt, file.path
        for prefix in dict.fromkeys(prefix for prefix, _ in listings):
            listings.update(((prefix, f"/{taxonomy}/"), None) for taxonomy in self.taxonomies)
        yield "/", ""
        yield from ((prefix + self._spell(path), "") for prefix, path in listings)
        yield from aliases

    def url_of_draft(self, file: str) -> str | None:
        """Where it will be published, and so where its relative links start."""
        front = self._fronts.get(file)
        return self._url(self.entry_of(file), front) if front and front.is_draft else None

    def is_term(self, key: str) -> bool:
        return key.strip("/").partition("/")[0] in self.taxonomies

    def prefix(self, language: str) -> str:
        folders, slash, name = language.rpartition("/")
        at_root = name == self.default_language and not self._is_default_in_folder
        return slash + folders if at_root else f"/{language}"

    def options_of(self, language: str) -> Setting:
        return self.languages.get(paths.name_of(language), ABSENT)

    def _spell(self, url: str) -> str:
        kept = _NOT_IN_URLS.sub("", _SPACES.sub("-", url.strip())) if _NOT_IN_URLS.search(url) else url
        return kept if self._keeps_case else kept.lower()

    def _url(self, page: Entry, front: Front) -> str:
        """A permalink token that is not known here stays in the URL, colon and all."""
        prefix = self.prefix(page.language)
        if own := front.url:
            url = own if own.startswith("/") else f"{prefix}/{own}"
            return url if paths.suffix_of(url) else url.rstrip("/") + "/"
        is_section = page.logical.endswith("/_index")
        folder, _, name = _without_index(page.logical).rpartition("/")
        slug = "" if is_section else front.slug.replace(":", "")
        section = page.logical.split("/")[1] if page.logical.count("/") > 1 else "/"
        pattern = self._permalink_pattern(page.language, section, is_section)
        url = f"{folder}/{slug or name}".replace(":", "")
        if pattern:
            date = front.date or name
            title = re.sub("[/:]", "", front.title)
            tokens = {"year": date[:4], "month": date[5:7], "day": date[8:10], "section": section, "sections": folder}
            tokens |= {"title": title, "slug": slug or title, "filename": name, "contentbasename": name}
            tokens |= {"slugorfilename": slug or name, "slugorcontentbasename": slug or name}
            url = re.sub(r":\w+(?:\[.*?\])?", lambda token: tokens.get(token[0][1:], token[0]), pattern)
        url = prefix + paths.join("/", self._spell(url)).rstrip("/")
        is_ugly = self._ugly_urls.is_set and (self._ugly_urls.is_on() or self._ugly_urls.get(section).is_on())
        return f"{url}.html" if is_ugly and name and not is_section else f"{url}/"

    def _find_permalink_pattern(self, language: str, section: str, is_section: bool) -> str:
        patterns = self.options_of(language).get("permalinks")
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
            for name in (key, paths.name_of(key)):
                found.setdefault((entry.language, name), entry.path)
                found.setdefault(("", name), entry.path)
        return found

    def keys_for(self, page: Entry, link: str) -> list[str]:
        """Where Hugo's GetPage looks: beside the page, from the top, and by bare name."""
        stem = link.rpartition(".")[0] if link.endswith((".md", ".markdown", ".html", ".adoc")) else link
        name, _, language = stem.rpartition(".")
        stem = name if language.lower() in self.languages else stem
        folder = paths.parent(page.logical)
        starts = [] if link.startswith("/") else [folder]
        if starts and page.logical.endswith("/index"):
            starts.append(paths.parent(folder))
        return [*(_key(paths.join(start, stem)) for start in (*starts, "/")), _key(stem).strip("/")]

    def look_up(self, keys: list[str], *languages: str) -> str | None:
        for language in languages:
            for key in keys:
                if file := self._by_key.get((language, key)):
                    return file
        return None


@per_site
def content_of(site: Generator) -> HugoContent:
    return HugoContent(site.tree, site.root, site.settings)


@per_site
def goldmark(site: Generator) -> Setting:
    """The settings of Hugo's Markdown parser."""
    return site.settings.get("markup", "goldmark")


@per_site
def is_on_in_goldmark(site: Generator, *keys: str) -> bool:
    return goldmark(site).get(*keys).is_on()


def _without_index(logical: str) -> str:
    return logical.rpartition("/")[0] if logical.endswith(("/index", "/_index")) else logical


def _key(logical: str) -> str:
    return _without_index(logical.lower().replace(" ", "-")) or "/"
