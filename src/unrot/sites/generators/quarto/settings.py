"""A Quarto project's settings, and the settings in it and in front matter that name a file or a URL."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.settings.data import read_data, read_data_or_nothing
from unrot.sites.settings.value import Setting, merged
from unrot.sites.spec import NavigationLink, per_site
from unrot.sites.tree import Tree, files_under
from unrot.urls import paths

SOURCES = ("qmd", "md", "ipynb", "rmd")
FILE_KEYS = (
    "bibliography",
    "csl",
    "css",
    "theme",
    "filters",
    "reference-doc",
    "metadata-files",
    "template-partials",
    "include-in-header",
    "include-before-body",
    "include-after-body",
)
_IMAGE_KEYS = ("logo", "favicon", "cover-image", "image")
_MENU_KEYS = (
    "chapters",
    "appendices",
    "part",
    "contents",
    "section",
    "left",
    "right",
    "center",
    "menu",
    "tools",
    "navbar",
    "sidebar",
    "page-footer",
    "other-links",
    "code-links",
)
_FILE_NAME = lazy.pattern(r"[^*{}$<\n]+\.[A-Za-z]\w{0,7}")
_PAGE_NAME = lazy.pattern(r"(?i)[^*{}\[\n]+\.(?:qmd|md|ipynb|rmd|html)(?:#\S*)?")


def read_settings(tree: Tree, root: str) -> Setting:
    settings = read_data(tree, f"{root}/_quarto.yml", f"{root}/_quarto.yaml")
    for name in settings.get("metadata-files").texts():
        settings = merged(read_data_or_nothing(tree, paths.join(root, name)), settings)
    return settings


@per_site
def all_settings(site: Generator) -> list[Setting]:
    """The project's own, those that it includes, and each profile's, since any profile may be the one rendered."""
    profiles = [name for name in sorted(site.tree.entries(site.root)) if re.fullmatch(r"_quarto-.+\.ya?ml", name)]
    names = [*site.settings.get("metadata-files").texts(), *profiles]
    return [site.settings, *(read_data_or_nothing(site.tree, paths.join(site.root, name)) for name in names)]


@per_site
def chapters(site: Generator) -> list[str]:
    """Empty unless the project is a book."""
    lists = (one.get("book", key) for one in all_settings(site) for key in ("chapters", "appendices", "references"))
    names = sorted({name for listed in lists for name in listed.all_texts()})
    return [file for name in names if site.tree.is_file(file := paths.join(site.root, name))]


@per_site
def folder_settings(site: Generator) -> dict[str, Setting]:
    """What each `_metadata.yml` sets for the pages below it."""
    files = (file for file in files_under(site.tree, site.root) if file.endswith("/_metadata.yml"))
    return {paths.parent(file): read_data_or_nothing(site.tree, file) for file in files} if site.settings.is_set else {}


def navigation(site: Generator) -> Iterator[NavigationLink]:
    for settings in all_settings(site):
        yield from _menu_links([settings.get("website"), settings.get("book")])
        yield from file_links(settings)
        for entry in settings.get("project", "render").items():
            if _PAGE_NAME.fullmatch(entry.text()) and not entry.text().startswith("!"):
                yield NavigationLink(entry, Kind.DOCUMENT)
    for options in folder_settings(site).values():
        yield from file_links(options)


def _menu_links(pending: list[Setting]) -> Iterator[NavigationLink]:
    entered = set()  # YAML's aliases can repeat a table.
    while pending:
        entry = pending.pop()
        if isinstance(entry.value, str):
            # Bare text is also a title, a separator, a folder, or the id of a sidebar.
            if _PAGE_NAME.fullmatch(entry.value):
                yield NavigationLink(entry)
        elif id(entry.value) not in entered:
            entered.add(id(entry.value))
            if isinstance(entry.value, list):
                pending += entry.items()
            for key, value in entry.table().items():
                if key in _MENU_KEYS:
                    pending.append(value)
                elif key in ("href", "file", "logo-href", "url"):
                    yield NavigationLink(value)
                elif key in _IMAGE_KEYS and _FILE_NAME.fullmatch(value.text()):
                    yield NavigationLink(value, Kind.IMAGE)


def file_links(settings: Setting) -> Iterator[NavigationLink]:
    """The options that name a file. Each may stand at the top or under a format."""
    for options in (settings, *settings.get("format").table().values()):
        for key in FILE_KEYS:
            # Text that is given in place of a file is no name, even if it looks like one.
            inline = {one.get("text").text() for one in options.get(key).walk()}
            for value in options.get(key).walk():
                if _FILE_NAME.fullmatch(value.text()) and value.text() not in inline:
                    yield NavigationLink(value, Kind.INCLUDE)


def front_matter_links(front: Setting) -> Iterator[NavigationLink]:
    yield from file_links(front)
    for image in (front.get("image"), front.get("about", "image")):
        if _FILE_NAME.fullmatch(image.text()):
            yield NavigationLink(image, Kind.IMAGE)
    for link in front.get("about", "links").items():
        yield NavigationLink(link.get("href"))
    for listing in front.get("listing").items():
        if _FILE_NAME.fullmatch(listing.get("template").text()):
            yield NavigationLink(listing.get("template"), Kind.INCLUDE)
        for entry in listing.get("contents").items():
            if entry.table():
                yield NavigationLink(entry.get("path"))
            elif not re.search(r"[*?!{\[]", entry.text()):
                yield NavigationLink(entry, Kind.DOCUMENT)
