"""Every URL of the site: its pages, the lists that Docusaurus makes of them, and its redirects."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.generators.docusaurus.pages import pages_of, read_page, translation_of
from unrot.sites.generators.docusaurus.settings import Section, locales, redirect_options, sections
from unrot.sites.generators.docusaurus.sidebars import generated_indexes, sidebars_of
from unrot.sites.redirect import Form, Redirect, as_link
from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.javascript import Function
from unrot.sites.settings.value import Setting
from unrot.sites.spec import per_site
from unrot.urls import paths

# The words that lodash's kebabCase finds, which makes a tag's URL.
_WORD = lazy.pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d*(?:1st|2nd|3rd|\dth)\b|\d+|[^\W\x00-\x7f]+")
_USUAL_POSTS_PER_PAGE = 10


class ClientRedirect(NamedTuple):
    sources: Setting  # a text or a list of them
    target: Setting
    is_listed: bool = False  # Otherwise an option or a function makes it for each page.


def publish(site: Generator) -> Iterator[tuple[str, str] | Redirect]:
    yield from _routes(site).items()
    for locale in locales(site):
        for section in sections(site):
            for original in pages_of(site, section):
                path = translation_of(site, original.path, section, locale)
                page = original if path == original.path else read_page(site, section, path, original.path)
                if page.url is not None:
                    yield f"/{locale}{section.route}{page.url}", path
    without_source = [url for url, source in _routes(site).items() if not source]
    for start in ("", *(f"/{locale}" for locale in locales(site))):
        yield from ((start + url, "") for url in without_source)
        for rule in client_redirects(site):
            new = rule.target.known_text()
            new = start + new if new.startswith("/") else new
            is_implied = bool(start) or not rule.is_listed
            for old in rule.sources.texts():
                yield Redirect(start + old, new, Form.DOCUSAURUS, rule.target, is_implied=is_implied)


@per_site
def _routes(site: Generator) -> dict[str, str]:
    """The source of each URL in the default language, less redirects."""
    routes: dict[str, str] = {}
    for section in sections(site):
        for page in pages_of(site, section):
            if page.url is not None:
                routes.setdefault(section.route + page.url, page.path)
    for section in sections(site):
        for url in _lists(site, section):
            routes.setdefault(section.route + url, "")
    return routes


def _lists(site: Generator, section: Section) -> Iterator[str]:
    pages = [page for page in pages_of(site, section) if page.url is not None]
    if section.kind == "blog" and not pages:
        yield "/"
    if section.kind == "pages" or not pages:
        return
    options = section.options
    declared = read_data_or_nothing(site.tree, paths.join(section.folder, options.get("tags").text("tags.yml")))
    tags = Counter(_tag_url(tag, declared) for page in pages for tag in page.front.get("tags").items())
    tags_route = paths.join("/", options.get("tagsBasePath").text("tags"))
    if tags:
        yield tags_route
    if section.kind == "docs":
        yield from (tags_route + tag for tag in tags)
        yield from generated_indexes(sidebars_of(site, section))
        return
    yield from _paginated("", len(pages), options)
    for tag, count in tags.items():
        yield from _paginated(tags_route + tag, count, options)
    yield paths.join("/", options.get("archiveBasePath").text("archive"))
    authors_route = paths.join("/", options.get("authorsBasePath").text("authors"))
    authors_file = paths.join(section.folder, options.get("authorsMapPath").text("authors.yml"))
    authors = read_data_or_nothing(site.tree, authors_file).table()
    if authors:
        yield authors_route
    for key, author in authors.items():
        if author.get("page").is_on() or author.get("page", "permalink").is_set:
            name = author.get("page", "permalink").text() or _kebab_case(key)
            yield from _paginated(paths.join(authors_route, name), len(pages), options)


def _tag_url(tag: Setting, declared: Setting) -> str:
    permalink = tag.get("permalink").text() or declared.child(tag.text()).get("permalink").text()
    return paths.join("/", permalink or _kebab_case(tag.text()))


def _kebab_case(text: str) -> str:
    if not text.isascii():
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", unaccented)
    return "-".join(_WORD.findall(re.sub("['’]", "", text))).lower()


def _paginated(first: str, posts: int, options: Setting) -> Iterator[str]:
    yield first or "/"
    setting = options.get("postsPerPage")
    written = setting.text(str(_USUAL_POSTS_PER_PAGE)) if setting.is_known else "1"
    size = int(written) if written.isdecimal() else posts  # or "ALL"
    for number in range(2, math.ceil(posts / max(size, 1)) + 1):
        yield paths.join(first, f"{options.get('pageBasePath').text('page')}/{number}")


@per_site
def client_redirects(site: Generator) -> list[ClientRedirect]:
    """What the client-redirects plugin answers."""
    rules: list[ClientRedirect] = []
    for options in redirect_options(site):
        for rule in options.as_written("redirects").items():
            rules.append(ClientRedirect(rule.as_written("from"), rule.as_written("to"), is_listed=True))
        for suffix in options.get("fromExtensions").texts():
            rules += (_to_page(Setting(f"{url.rstrip('/')}.{suffix}"), url) for url in _routes(site) if url != "/")
        for suffix in options.get("toExtensions").texts():
            rules += (_to_page(Setting(url.removesuffix(f".{suffix}")), url) for url in _routes(site))
        create = options.as_written("createRedirects")
        if isinstance(create, Function):
            slash = site.settings.get("trailingSlash")
            for url in _routes(site):
                route = url.rstrip("/") + ("/" if slash.is_on() else "") if slash.value is not None else url
                rules.append(_to_page(create.applied_to(route or "/"), url))
        elif create.is_set:
            rules.append(ClientRedirect(create, create))
    return rules


def _to_page(sources: Setting, url: str) -> ClientRedirect:
    return ClientRedirect(sources, Setting(as_link(url)))
