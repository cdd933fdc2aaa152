"""The links in mkdocs.yml, and in the navigation files of awesome-pages and awesome-nav."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.mkdocs.lookup import find, source_file
from unrot.sites.generators.mkdocs.settings import languages, plugin, plugins
from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.value import Position, Setting
from unrot.sites.site import ResolvedPath
from unrot.sites.spec import NavigationLink, per_site
from unrot.sites.tree import files_under
from unrot.urls import paths

_NAVIGATION_FILES = {"awesome-pages": ".pages", "awesome-nav": ".nav.yml"}
# Plugins give a meaning to globs, to `...`, and to directives such as `!import`.
_NOT_A_PATH = lazy.pattern(r"^\.\.\.|^[!@]|\*|\{|^(?:null|~)$")


def navigation(site: Generator) -> Iterator[NavigationLink]:
    settings = site.settings
    menus = [settings.get("nav"), *(language.get("nav") for language in plugin(site, "i18n", "languages").items())]
    for file in _navigation_files(site):
        own = read_data_or_nothing(site.tree, file)
        menus += (own.get("nav"), own.get("arrange"))
    for menu in menus:
        yield from _entries(menu)
    yield from map(NavigationLink, plugin(site, "redirects", "redirect_maps").table().values())
    assets = [settings.get("theme", "logo"), settings.get("theme", "favicon"), *settings.get("extra_css").items()]
    for script in settings.get("extra_javascript").items():
        assets.append(script.get("path") if script.table() else script)
    yield from (NavigationLink(asset, Kind.IMAGE) for asset in assets if asset.text() not in ("null", "~", "false"))
    for script in (*settings.get("hooks").items(), *plugin(site, "gen-files", "scripts").items()):
        yield NavigationLink(script, Kind.INCLUDE)


@per_site
def _navigation_files(site: Generator) -> list[str]:
    names = [
        plugin(site, name, "filename").text(file) for name, file in _NAVIGATION_FILES.items() if name in plugins(site)
    ]
    if not names:
        return []
    docs = site.contents[0]
    with_files = paths.folders_holding(files_under(site.tree, docs))
    folders = [folder for folder in with_files if paths.inside(folder, docs) is not None]
    files = (f"{folder}/{name}" for folder in folders for name in names)
    return sorted(filter(site.tree.is_file, files))


def _entries(menu: Setting) -> Iterator[NavigationLink]:
    if not menu.is_known:
        return
    # A glob of awesome-nav may come with options, and a section of Zensical with an icon. Neither is a path.
    options = {id(value) for entry in menu.walk() if "glob" in entry.table() for value in entry.walk()}
    icons = {entry.child("icon").position for entry in menu.walk() if len(entry.table()) > 1}
    for entry in menu.walk():
        if not isinstance(entry.value, str) or id(entry) in options or entry.position in icons:
            continue
        if entry.position and entry.value.startswith("!include "):  # The monorepo plugin's, which is always quoted.
            file, line, column = entry.position
            name = entry.value.removeprefix("!include ")
            yield NavigationLink(Setting(name, Position(file, line, column + len("'!include "))), Kind.INCLUDE)
        elif not _NOT_A_PATH.search(entry.value):
            # Themes do not escape the URL, so `api/" target="_blank` is a known way to add an attribute.
            yield NavigationLink(entry, destination=entry.value.partition('"')[0] if '" ' in entry.value else "")


def find_in_navigation(site: Generator, file: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.INCLUDE:
        path = paths.join(site.root, link)
        return ResolvedPath(path) if site.tree.is_file(path) else site.missing(path)
    docs = site.contents[0]
    is_in_folder = file in _navigation_files(site)
    page = file if is_in_folder else f"{docs}/index.md"
    path = site.file_named(page, link)
    is_out_of_reach = is_in_folder and link.startswith("../")  # Such a file lists only what lies below it.
    if not is_out_of_reach and (found := source_file(site, page, path)):
        return site.at_file(found, kind)
    # awesome-nav hands an entry with a title on to MkDocs, which counts from the docs folder.
    from_docs = source_file(site, page, paths.join(docs, link)) if "awesome-nav" in plugins(site) else None
    if from_docs and re.search(rf""": +["']?{re.escape(link)}""", site.tree.text(file)):
        return site.at_file(from_docs, kind)
    # A plugin turns a folder into a section.
    folders = [path, *(paths.join(docs, f"{language}/{link}") for language in languages(site))]
    takes_folders = is_in_folder or any(re.search("nav|pages|dir", name) for name in plugins(site))
    if takes_folders and any(map(site.tree.is_folder, folders)):
        return ResolvedPath(path)
    # What names no file is a URL from the site's root.
    as_url = site.at_url(page, link, kind, "/")
    if is_found(as_url) and not link.endswith(".md"):
        return as_url
    if is_in_folder and not link.startswith("/"):
        return site.missing(path)
    return as_url if kind is Kind.IMAGE else find(site, page, link, kind)
