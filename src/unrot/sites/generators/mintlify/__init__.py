"""Mintlify: a page's URL is its path from docs.json without the suffix, and every other file is served as it is."""

import re
from collections.abc import Callable, Iterator

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Kind, Link
from unrot.sites.base_path import why_another_app_has
from unrot.sites.components import add_component_anchors
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.mintlify import anchors, api, settings
from unrot.sites.ignore_rules import file_matcher
from unrot.sites.imports import MARKDOWN_IMPORT, MARKDOWN_IMPORT_SIGNS
from unrot.sites.redirect import Form, OwnRedirects, Redirect, from_root
from unrot.sites.redirects import from_table
from unrot.sites.route_rules import Destination, RouteRules
from unrot.sites.site import MISSING, ResolvedPath, unsettled
from unrot.sites.spec import GeneratorSpec, Includes, Layout, per_site
from unrot.urls import paths, web

_INCLUDE = lazy.signed(
    rf"""{MARKDOWN_IMPORT}|<Snippet\s+file=["']([^"'\n]+)["']""",
    re.MULTILINE,
    signs=(*MARKDOWN_IMPORT_SIGNS, "<Snippet"),
)
_SNIPPET_FOLDERS = ("snippets", "_snippets")
_SUFFIX = lazy.pattern(r"\.mdx?$")
_EVERY_SITE_HAS = lazy.pattern(r"/(?:llms(?:-full)?\.txt|skill\.md|mcp|log(?:in|out)|(?:\.well-known|_mintlify)/.*)?")
_VARIABLE = lazy.pattern(r"\{\{([\w.-]+)\}\}")
_HEADING_WITH_A_VARIABLE = lazy.signed(r"^#{1,4} .*\{\{.*", re.MULTILINE, signs=("{{",))
_MOST_REDIRECTS = 10


@per_site
def _mintignore(site: Generator) -> Callable[[str], bool] | None:
    return file_matcher(line.strip() for line in site.tree.text(f"{site.root}/.mintignore").splitlines())


def _is_ignored(site: Generator, path: str) -> bool:
    leaves_out = _mintignore(site)
    return leaves_out is not None and leaves_out(paths.inside(path, site.root) or "")


def _publish(site: Generator) -> Iterator[tuple[str, str] | Redirect]:
    """A .md file outside the navigation is more likely a note for GitHub, so it keeps GitHub's rules too."""
    listed = {link.setting.text().strip("/") for link in settings.navigation(site)}
    for path, stem in site.markdown_under(site.root):
        is_page = stem in listed or (path.endswith(".mdx") and stem.partition("/")[0] not in _SNIPPET_FOLDERS)
        if is_page and not _is_ignored(site, path):
            yield f"/{stem}", path
    yield from _rules(site)


@per_site
def _page_at(site: Generator, url: str) -> str | None:
    path = paths.join(site.root, url)
    file = site.first_file(f"{stem}.{suffix}" for stem in (path, f"{path}/index") for suffix in ("mdx", "md"))
    return None if file is None or _is_ignored(site, file) else file


@per_site
def _folders_of_pages(site: Generator) -> set[str]:
    return paths.folders_holding(site.urls.values())


@per_site
def _rules(site: Generator) -> list[Redirect]:
    rules = (from_table(rule, Form.MINTLIFY) for rule in site.settings.get("redirects").items())
    return [rule._replace(old="/" + rule.old.lstrip("/"), new=from_root("/", rule.new)) for rule in rules]


@per_site
def _redirects(site: Generator) -> RouteRules:
    return RouteRules((rule.old, Destination(rule.new)) for rule in _rules(site))


def _served(site: Generator, url: str, kind: Kind) -> ResolvedPath | None:
    path = paths.join(site.root, url)
    if page := _page_at(site, _SUFFIX.sub("", url)):
        return site.at_file(page)
    if site.tree.is_file(path) and not _is_ignored(site, path):
        return site.at_file(path, kind)
    return ResolvedPath(path) if _EVERY_SITE_HAS.fullmatch(url) else None


def _followed(site: Generator, url: str, kind: Kind) -> ResolvedPath | None:
    """What a reader gets at the URL, after any redirects."""
    keeps_fragment = True
    for _ in range(_MOST_REDIRECTS):
        if resolved := _served(site, url, kind):
            return resolved if keeps_fragment else resolved._replace(page=None)
        destination = _redirects(site).destination_of(url)
        # A folder's URL leads to the first of its pages.
        if url in _folders_of_pages(site) or api.has_page(site, url):
            return ResolvedPath(paths.join(site.root, url))
        if destination is None:
            why = api.doubt(site, url) or why_another_app_has(site, url)
            return unsettled(paths.join(site.root, url), why) if why else None
        if destination.url.startswith(web.WEB):
            return ResolvedPath(paths.join(site.root, url))
        keeps_fragment &= "#" not in destination.url
        url = paths.join("/", web.unescape(re.split("[?#]", destination.url)[0]))
    return None


def _find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.DOCUMENT:
        return api.find_for_page(site, link)
    urls = [paths.join("/", link)]
    if not link.startswith("/"):
        beside = paths.join(paths.parent(site.url_of(page)), link)
        # A browser counts a bare path from the page, and Mintlify's own checker counts it from the root.
        urls = [beside] if link.startswith(".") else [beside, *urls]
    readings = [resolved for url in urls if (resolved := _followed(site, url, kind))]
    if readings:
        return next(filter(is_found, readings), readings[0])
    # Mintlify is often served under /docs/. Any other URL is given as a relative one, for which no base is guessed.
    url = urls[0] if urls[0].startswith("/docs/") else f".{urls[0]}"
    return _miss(site, site.at_url(f"{site.root}/index.mdx", url, kind, page_url="/"))


def _miss(site: Generator, resolved: ResolvedPath) -> ResolvedPath:
    """Names the source file that was most likely meant."""
    if resolved.verdict is not MISSING or paths.suffix_of(resolved.path).isalpha():
        return resolved
    source = site.first_file([f"{resolved.path}.md", f"{resolved.path}.mdx"])
    if source and _is_ignored(site, source):
        return ResolvedPath(source, MISSING._replace(detail="the file exists, but .mintignore leaves it out"))
    return site.missing(f"{resolved.path}.mdx")


def _find_in_navigation(site: Generator, file: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.INCLUDE:
        path = paths.join(paths.parent(file), link)
        return ResolvedPath(path) if site.tree.is_file(path) else site.missing(path)
    url = paths.join("/", link)
    if kind is not Kind.DOCUMENT:
        return _find(site, file, url, kind)
    if operation := api.find_operation(site, link):
        return operation
    if page := _page_at(site, _SUFFIX.sub("", url)):
        return site.at_file(page)
    path = paths.join(site.root, url)
    if url == "/" or api.has_page(site, url):
        return ResolvedPath(path)
    return _miss(site, site.missing(path))


def _include_candidates(site: Generator, page: str, name: str) -> list[str]:
    if name.startswith(("/", ".")):
        return [site.file_named(page, name), paths.join(f"{site.root}/snippets", name)]
    return [paths.join(f"{site.root}/{folder}", name) for folder in _SNIPPET_FOLDERS]


def _filled_in(site: Generator, text: str) -> str:
    """Mintlify replaces `{{name}}` from the `variables` of its settings before it reads a page."""
    return _VARIABLE.sub(lambda name: site.settings.get("variables").child(name[1]).text(name[0]), text)


def _rewrite(site: Generator, page: str, link: Link) -> Link:
    if "{{" not in link.destination:
        return link
    # With no span, `fix` cannot replace the variable by its value.
    return link._replace(destination=_filled_in(site, link.destination), span=None)


def _prepare(site: Generator, page: str, masked: MaskedSource) -> None:
    masked.import_prefixes = ("./", "../", "/")
    add_component_anchors(site, page, masked, anchors.COMPONENTS)
    anchors.add_component_ids(masked)
    for heading in _HEADING_WITH_A_VARIABLE.finditer(masked.prose):
        masked.included.append(_filled_in(site, masked.text[heading.start() : heading.end()]))
    api.mark_operation(site, masked)


SPEC = GeneratorSpec(
    name="Mintlify",
    read_settings=settings.read,
    layout=lambda site: Layout(contents=[site.root]),
    publish=_publish,
    is_here=settings.is_here,
    find=_find,
    mounted_file=_page_at,
    navigation=settings.navigation,
    find_in_navigation=_find_in_navigation,
    prepare=_prepare,
    rewrite=_rewrite,
    includes=Includes(_INCLUDE, _include_candidates),
    mdx_suffixes=("mdx", "md"),
    heading_ids=lambda site, content: anchors.heading_ids(content),
    adjust_anchors=lambda site, found: found._replace(slug=anchors.cleaned),
    footnote_ids=("user-content-fn-{}", "user-content-fnref-{}"),
    own_redirects=lambda site: OwnRedirects(Form.MINTLIFY, site.own_file("docs.json", "mint.json")),
    lists_page=lambda site, page: page not in site.urls,
)
