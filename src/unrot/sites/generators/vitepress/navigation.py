"""The links in VitePress's settings: each locale's nav and sidebar, logos and icons."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.vitepress.links import at_page
from unrot.sites.generators.vitepress.pages import unknown_rewrites
from unrot.sites.menus import links_in_html, local_files_in_head, nested
from unrot.sites.settings.javascript import read_javascript
from unrot.sites.settings.value import ABSENT, Setting, Table
from unrot.sites.site import ResolvedPath, unsettled
from unrot.sites.spec import NavigationLink
from unrot.sites.tree import files_under
from unrot.urls import paths

_EXTERNAL = lazy.pattern(r"(?i)[a-z]+:|//")


def navigation(site: Generator) -> Iterator[NavigationLink]:
    locales = [locale.as_written() for locale in site.settings.as_written("locales").table().values()]
    for settings in (site.settings, *locales, *_additional_settings(site)):
        theme = settings.as_written("themeConfig")
        for key in ("nav", "socialLinks"):
            yield from (NavigationLink(item.get("link")) for item in nested(theme.as_written(key), "items"))
        yield from _in_sidebars(theme.as_written("sidebar"))
        logo = theme.as_written("logo")
        yield from (NavigationLink(one, Kind.IMAGE) for one in (logo, *map(logo.get, ("src", "light", "dark"))))
        for key in ("message", "copyright"):
            yield from links_in_html(site, theme.as_written("footer", key))
        for tag in settings.as_written("head").items():
            for part in tag.as_written().items():
                yield from local_files_in_head(part)
    yield from (NavigationLink(locale.get("link")) for locale in locales)


def _additional_settings(site: Generator) -> Iterator[Setting]:
    """From version 2, a config file in any folder of pages adds to the settings for that folder."""
    for path in files_under(site.tree, site.contents[0]):
        if re.fullmatch(r"config\.m?[jt]s", paths.name_of(path)) and "defineAdditionalConfig" in site.tree.text(path):
            yield read_javascript(site.tree, path, site.root)


def _in_sidebars(sidebars: Setting) -> Iterator[NavigationLink]:
    """There is one sidebar, or a table of them by the path that each is shown under."""
    by_path = sidebars.value if isinstance(sidebars.value, Table) else {"/": sidebars}
    for path, sidebar in by_path.items():
        pending, entered = [(sidebar, ABSENT)], set()
        while pending:
            item, base = pending.pop()
            if not isinstance(item.value, list | Table) or (id(item.value), base.text()) in entered:
                continue
            entered.add((id(item.value), base.text()))
            if isinstance(item.value, list):
                pending += ((inner, base) for inner in item.value)
                continue
            base = item.value.get("base", base)
            pending.append((item.as_written("items"), base))
            link = item.as_written("link")
            if _EXTERNAL.match(link.text()):
                yield NavigationLink(link)
            elif link.text() and base.is_known:
                url = re.sub("/+", "/", base.text() + link.text())
                # The browser resolves this against each page that shows the sidebar.
                yield NavigationLink(link, destination=f"{path.rstrip('/')}/{url}" if url.startswith(".") else url)


def find_in_navigation(site: Generator, file: str, link: str, kind: Kind) -> ResolvedPath:
    url = link if link.startswith("/") else f"/{link}"
    resolved = site.at_url(file, url, kind) if kind is Kind.HTML else at_page(site, file, url, kind)
    rewrites = unknown_rewrites(site)
    if rewrites and kind is Kind.LINK and not is_found(resolved):
        return unsettled(resolved.path, rewrites.why_unknown())
    return resolved
