"""Where a link in a Zola page leads, and what Zola may publish without a source file."""

import re
from collections import Counter

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.generators.zola.content import absent_theme, in_site_and_theme, pages, publish
from unrot.sites.redirect import Redirect
from unrot.sites.site import MISSING, ResolvedPath
from unrot.sites.spec import per_site
from unrot.sites.templating import arguments
from unrot.urls import paths

_ASCII_WORD = lazy.pattern("[a-z]+|[0-9]+")
_LONGEST_WORD = 12
_MADE_BY_ZOLA = lazy.pattern(r"/(?:search_index\.[\w-]+\.js(?:on)?|elasticlunr\.min\.js|giallo[\w-]*\.css)")


def find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.DOCUMENT or (link.startswith("@/") and kind is not Kind.HTML):
        return _find_internal(site, link, kind)
    if kind is Kind.UNROOTED:
        folders = [site.root, *site.contents, *site.statics]
        return arguments.find_argument(site, page, link, folders, absent=absent_theme(site))
    unrendered = None if page in site.urls else pages(site).get(page)
    return site.at_url(page, link, kind, unrendered.url if unrendered else None)


def _find_internal(site: Generator, link: str, kind: Kind) -> ResolvedPath:
    name = link.removeprefix("@/")
    file = paths.join(site.contents[0], name)
    if not site.tree.is_file(file):
        # Zola makes up the section at the top if it has no file.
        return ResolvedPath(file) if re.fullmatch(r"_index(?:\.[\w-]+)?\.md", name) else site.missing(file)
    if file in pages(site) or file in site.urls:
        return site.at_file(file, kind)
    return ResolvedPath(file, MISSING._replace(detail="the file exists, but Zola does not publish it"))


def include_candidates(site: Generator, page: str, name: str) -> list[str]:
    """Where `load_data` looks for a file. A shortcode may also put the page's folder in front."""
    if name.startswith("@/"):
        return [paths.join(site.contents[0], name.removeprefix("@/"))]
    exact = [paths.join(folder, name) for folder in (site.root, *site.statics, *site.contents, paths.parent(page))]
    if site.first_file(exact):
        return exact
    return [*exact, *filter(None, [arguments.named_by_templates(site, arguments.files_ending_in(site, name), name)])]


@per_site
def _transliterated_urls(site: Generator) -> dict[str, list[str]]:
    """The URLs whose slugs hold letters that Zola spells out in ASCII, by the rarest of the words that it keeps."""
    if site.settings.get("slugify", "paths").text("on") != "on":
        return {}
    published = (entry.old if isinstance(entry, Redirect) else entry[0] for entry in publish(site))
    words = {url.strip("/"): _ASCII_WORD.findall(url.lower()) for url in published if not url.isascii()}
    counts = Counter(word for own in words.values() for word in own)
    by_word: dict[str, list[str]] = {}
    for url, own in words.items():
        by_word.setdefault(min(own, key=counts.__getitem__, default="")[:_LONGEST_WORD], []).append(url)
    return by_word


@per_site
def _lengths_of_kept_words(site: Generator) -> set[int]:
    """Most sites have none, or a few. To try every length up to the longest took 20 ms more on tabi's docs."""
    return set(map(len, _transliterated_urls(site)))


@per_site
def _spellings(site: Generator, word: str) -> re.Pattern[str]:
    return re.compile(arguments.respellings(_transliterated_urls(site)[word]))


@per_site
def _may_be_transliterated(site: Generator, url: str) -> bool:
    """A kept word may have letters spelt out on either side, so any piece of the URL could be it."""
    by_word, text = _transliterated_urls(site), url.lower()
    lengths = _lengths_of_kept_words(site)
    pieces = (text[start : start + length] for start in range(len(text)) for length in lengths)
    return bool(by_word) and any(_spellings(site, word).fullmatch(url) for word in by_word.keys() & pieces)


def why_it_may_exist(site: Generator, url: str) -> str | None:
    stem = url.removesuffix(".css")
    sources = (folder + stem + suffix for folder in in_site_and_theme(site, "sass") for suffix in (".scss", ".sass"))
    is_from_sass = stem != url and site.first_file(sources)
    if _MADE_BY_ZOLA.fullmatch(url) or url.startswith("/processed_images/") or is_from_sass:
        return "Zola makes this file"
    if (pager := re.fullmatch(r"(.*/)[^/]+/\d+/?", url)) and _is_paginated(site, pager[1]):
        return "pagination may make this page"
    if url.isascii() and _may_be_transliterated(site, url):
        return "Zola may spell a page's name this way in ASCII"
    is_ours = paths.parent(url) != "/" and any(
        site.tree.is_folder(folder + paths.parent(url)) for folder in (*site.statics, *site.contents)
    )
    if absent_theme(site) and paths.suffix_of(url) not in ("", "html", "md") and not is_ours:
        has_page = paths.parent(url) != "/" and site.served(paths.parent(url))
        return None if has_page else f"{absent_theme(site)} may supply it"
    return None


def _is_paginated(site: Generator, url: str) -> bool:
    listing = site.served(url)
    section = pages(site).get(listing.path) if listing else None
    return section.front.get("paginate_by").is_set if section else listing is not None
