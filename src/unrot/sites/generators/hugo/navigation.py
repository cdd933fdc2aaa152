"""The links in Hugo's menus, parameters and data files."""

from collections.abc import Iterator

from unrot.model import Kind, Outcome
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.hugo.content import content_of
from unrot.sites.generators.hugo.links import find_argument, find_ref
from unrot.sites.settings.data import front_matter
from unrot.sites.settings.value import Setting
from unrot.sites.site import ResolvedPath, unsettled
from unrot.sites.spec import NavigationLink, per_site
from unrot.sites.templating import menus
from unrot.urls import paths


def navigation_links(site: Generator) -> Iterator[NavigationLink]:
    yield from (_menu_link(site, entry) for entry in _menu_entries(site))
    for settings in (site.settings, *content_of(site).languages.values()):
        yield from menus.in_settings(site, settings.get("params"))
    yield from menus.in_templates(site)
    yield from menus.in_data_files(site, paths.join(site.root, site.settings.get("dataDir").text("data")))


def menu_entries_in(settings: Setting) -> list[Setting]:
    named = (*settings.get("menu").table().values(), *settings.get("menus").table().values())
    return [entry for menu in named for entry in menu.items()]


def _menu_entries(site: Generator) -> list[Setting]:
    return [entry for one in (site.settings, *content_of(site).languages.values()) for entry in menu_entries_in(one)]


@per_site
def _urls_of_parents(site: Generator) -> set[str]:
    """Many themes show an entry that has children as a heading, and never use its URL."""
    fronts = (front_matter(site.tree, one.path, "menus?") for one in content_of(site).entries if one.is_page)
    entries = _menu_entries(site)
    parents = {entry.get("parent").text() for entry in entries}
    parents.update(entry.get("parent").text() for front in fronts for entry in menu_entries_in(front))
    return {
        paths.join("/", entry.get("url").text())
        for entry in entries
        if (entry.get("identifier").text() or entry.get("name").text()) in parents - {""}
    }


@per_site
def _urls_of_rewritten_menus(site: Generator) -> set[str]:
    """A template may put a version into each URL of a menu."""
    found: set[str] = set()
    for menu in (*site.settings.get("menu").table().values(), *site.settings.get("menus").table().values()):
        written = (entry.get("url").text().partition("#")[0] for entry in menu.items())
        urls = {paths.join("/", url) for url in written if url.startswith("/")}
        dead = {url for url in urls if not site.served(url)}
        if len(dead) >= 3 and len(dead) * 2 > len(urls):
            found |= dead
    return found


def _menu_link(site: Generator, entry: Setting) -> NavigationLink:
    """Hugo falls back on an entry's `url` if its `pageRef` names no page."""
    reference, url = entry.get("pageRef"), entry.get("url")
    home = f"{site.contents[0]}/_index.md"
    if reference.is_set and (not url.is_set or is_found(find_ref(site, home, reference.text()))):
        return NavigationLink(reference, Kind.DOCUMENT)
    return NavigationLink(url, Kind.UNROOTED)


def find_in_navigation(site: Generator, file: str, link: str, kind: Kind) -> ResolvedPath:
    """Themes put a menu's URL through `relLangURL`, which starts it at the root of the language."""
    home = f"{site.contents[0]}/_index.md"
    if kind is Kind.DOCUMENT:
        return find_ref(site, home, link)
    content, url = content_of(site), paths.join("/", link)
    translated = (site.served(content.prefix(language) + url) for language in content.languages)
    resolved = site.served(url) or next(filter(None, translated), None) or find_argument(site, home, url)
    if resolved.verdict.outcome is Outcome.BROKEN and url in _urls_of_parents(site):
        return unsettled(resolved.path, "the entry has children, so the theme may show it as a heading")
    if resolved.verdict.outcome is Outcome.BROKEN and url in _urls_of_rewritten_menus(site):
        return unsettled(resolved.path, "most of its menu leads nowhere as written, so a template may change the URLs")
    return resolved
