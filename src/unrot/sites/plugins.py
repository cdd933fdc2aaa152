"""What the plugins of a JavaScript generator could make. They are never run, so it is told from names and code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import Content
from unrot.extract.masked_source import MaskedSource
from unrot.extract.slugs import github_slug
from unrot.model import Doubt
from unrot.sites.bundler import module_files
from unrot.sites.generator import Generator
from unrot.sites.near_misses import any_name_but_near_misses, nearly_names_a_page
from unrot.sites.settings.value import ABSENT, Setting, Table
from unrot.sites.site import MARKDOWN
from unrot.sites.spec import per_site
from unrot.urls import paths

_MAKES_NO_PAGE = lazy.pattern(
    r"^@astrojs/|^@docusaurus/|theme|analytics|gtag|tag-manager|umami|plausible|posthog|matomo|fathom|segment|sentry"
    r"|hotjar|clarity|hubspot|scarf|sass|less|css|tailwind|image|zoom|icon|font|compress|minif|search|algolia|mermaid"
    r"|d2|kroki|plantuml|expressive-code|links?\b|validator|sidebar|badge|scroll|giscus|comments|kbd|video|banner"
    r"|sitemap|robots|favicon|embed|auto-import|copy|llms|dotenv|polyfill|pwa|versions|markdown|remark|rehype|cookie"
    r"|feedback|view-modes|alerts|contributor|utils|fullscreen|announcement|showcases|package-managers"
    r"|worker|partytown|seo\b|vtbot|transitions"
)
_ADDS_ROUTE = lazy.pattern(
    r"""\b(?:addRoute|injectRoute)\(\s*(?:\{[^()]{0,400}?\b(?:path|pattern):\s*["'`](/?[\w./-]*))?"""
)
_OUTPUT_OF_A_SCRIPT = lazy.pattern(r" (?:-o|--out[\w-]*|--file)[ =](?:[\w.-]+/)*?(?:dist|build)/([\w-]+)")
_ROUTE_OPTIONS = ("route", "routeBasePath", "base", "basePath", "prefix", "output")
_REWRITES_LINKS = lazy.pattern(
    r"(?:relative|markdown|md|base|rewrite|internal|resolve)\W?(?:links?|urls?|path)|rehype-urls"
)
_SETS_URL = lazy.pattern(
    r"""\.(?:url|href)\s*=[^=]|\[["'](?:url|href)["']\]\s*=[^=]|setProperty\(\w+, ["'](?:url|href)"""
)
_NAMES_HEADINGS = lazy.pattern(r"slug|heading-?id|custom-?(?:header|heading|id)|attr")
_SETS_ID = lazy.pattern(r"""[pP]roperties(?:\??\.id\s*=[^=]|\s*[:=]\s*\{[^{}]{0,200}?\bid\b)|\bname: ["']id["']""")
_DIRECTIVE_NAME = lazy.pattern(r"""\.name [!=]==? ["']([\w-]+)["']""")
_MARKED_TEXT = lazy.pattern(r"`([^`\n]{1,100})`|\*\*([^*\n]{1,100})\*\*")
_MAKES_HEADING = lazy.pattern(r"""\btype: ["']heading["']|\btagName: ["']h\d|["'`]#{2,6} \W""")
_HEADING_IN_A_STRING = lazy.pattern(r"""(?:["'`\n]|\\n)#{2,6} (\w[^"'`\n\\$]{1,80})""")
_QUOTED = lazy.pattern(r"""["'`](?:#+ )?(\w[^"'`\n]{1,80})["'`]""")
_OWN_IMPORT = lazy.pattern(r"""\b(?:from |import\(|require\()["'](\.[^"'\n]*)["']""")
_MOST_FILES = 10  # of one plugin
_OFTEN_MADE = lazy.pattern(
    r"api|authors|blog|changelogs?|community|contributors|docs|examples|playground|reference|releases|search"
    r"|showcase|tags|team|versions"
)
_FEWEST_IN_A_FLAT_SITE = 3


class Plugin(NamedTuple):
    name: str  # its package, or where it is written
    options: Setting = ABSENT
    code: str = ""  # its source, if that is in the project


class RouteDoubt(NamedTuple):
    why: str
    urls: str | None  # a regular expression for a whole URL; None for any URL outside the site's own sections
    words: str = ""  # a plugin's name and options, in which the name of a page that it makes is likely to be
    is_redirect: bool = False  # A redirect is just what serves a page's older name.


def plugins_in(site: Generator, listed: Setting) -> Iterator[Plugin]:
    """A plugin is a name, a function, or what a function returned. It may stand in a pair with its options."""
    for entry in listed.as_written().items():
        options = entry.as_written()
        if isinstance(entry.value, list) and entry.value and not entry.code:
            pair = iter(entry.value)
            entry = next(pair)
            options = next(pair, ABSENT)
        elif not isinstance(entry.value, list | Table):
            options = ABSENT
        name = entry.code or entry.text()
        if name.startswith(".") and (file := site.first_file(module_files(paths.join(site.root, name)))):
            yield Plugin(name, options, _code_of(site, file))
        elif name and not isinstance(entry.value, bool):
            yield Plugin(name, options)
        elif entry.position and entry.is_set:
            file, line, _ = entry.position
            is_read = entry.value is not None or entry.is_function
            yield Plugin(f"at {paths.name_of(file)}:{line}", options, _code_of(site, file) if is_read else "")


def _code_of(site: Generator, first: str) -> str:
    """The file with those that it imports. What the settings import is mostly no part of a plugin written in them."""
    if site.settings.position and first == site.settings.position.file:
        return site.tree.text(first)
    files = [first]
    for file in files:
        for name in _OWN_IMPORT.findall(site.tree.text(file)):
            imported = site.first_file(module_files(paths.join(paths.parent(file), name)))
            if imported and imported not in files and not imported.endswith(".json") and len(files) < _MOST_FILES:
                files.append(imported)
    return "\n".join(map(site.tree.text, files))


def under(prefix: str) -> str:
    return re.escape(paths.join("/", prefix).rstrip("/")) + "(?:/.*)?"


def routes_of(plugin: Plugin) -> Iterator[RouteDoubt]:
    """For a plugin that the generator's spec has no rule for."""
    why = f"the plugin {plugin.name} may make it"
    if re.search(r"llms|page-actions|md-txt|copy-page|raw-markdown", plugin.name) or "llms" in plugin.code:
        yield RouteDoubt(why, r"/_?llms.*|.*/llms[\w-]*\.txt")
    if plugin.code:
        for path in _ADDS_ROUTE.findall(plugin.code):
            yield RouteDoubt(why, under(path) if path.strip("/") else None)
        if "writeFile" in plugin.code:
            for name in re.findall(r"""["'`/]([\w-]+\.(?:txt|xml|json|rss|atom|html|pdf|zip))["'`]""", plugin.code):
                yield RouteDoubt(why, f".*/{re.escape(name)}")
        return
    if not _MAKES_NO_PAGE.search(plugin.name) or "openapi" in plugin.name:
        tables = [one for one in plugin.options.walk() if isinstance(one.value, Table)]
        prefixes = [table.as_written(key).text() for table in tables for key in _ROUTE_OPTIONS]
        patterns = [under(prefix) for prefix in prefixes if prefix.strip("./")]
        is_named = not plugin.name.startswith("at ")
        words = " ".join([plugin.name, *plugin.options.all_texts()]).lower() if is_named else ""
        yield from [RouteDoubt(why, pattern) for pattern in patterns] or [RouteDoubt(why, None, words)]


@per_site
def _sections(site: Generator) -> set[str]:
    """The URL of each folder that has pages with a source, but for the root of the site or of a language."""
    folders = {paths.parent(url.rstrip("/")) for url in site.urls.values()}
    return {folder for folder in folders if not re.fullmatch(r"/(?:[a-z]{2}(?:-\w{2,4})?)?", folder)}


@per_site
def _markdown_pages_in(site: Generator) -> Counter[str]:
    urls = (url for path, url in site.urls.items() if paths.suffix_of(path) in MARKDOWN and url != "/")
    return Counter(paths.parent(url.rstrip("/")) for url in urls)


def _may_be_anywhere(site: Generator, doubt: RouteDoubt, url: str) -> bool:
    """For a doubt with no URLs of its own. It covers pages, but hardly one among those that are written by hand."""
    folder, name = paths.parent(url.rstrip("/")), paths.name_of(url.rstrip("/")).lower()
    is_page = paths.suffix_of(url) in ("", "html") or paths.suffix_of(url).isdecimal()
    if not (is_page and _sections(site).isdisjoint(paths.ancestors(folder))):
        return False
    if doubt.words and _markdown_pages_in(site)[folder] >= _FEWEST_IN_A_FLAT_SITE:
        return name.removesuffix("s") in doubt.words or bool(_OFTEN_MADE.fullmatch(name))
    return True


@per_site
def _added_by_scripts(site: Generator) -> list[RouteDoubt]:
    """The folders that other tools write into the built site, such as a storybook or an API reference."""
    return [
        RouteDoubt(f"a script in {name} may make it", under(folder))
        for name in ("package.json", "project.json")
        for folder in _OUTPUT_OF_A_SCRIPT.findall(site.tree.text(f"{site.root}/{name}"))
        if not any(paths.inside(url, f"/{folder}") is not None for url in site.urls.values())
    ]


def why_made(site: Generator, doubts: Iterable[RouteDoubt], url: str) -> str | None:
    for doubt in (*doubts, *_added_by_scripts(site)):
        fits = _may_be_anywhere(site, doubt, url) if doubt.urls is None else re.fullmatch(doubt.urls, url.rstrip("/"))
        if fits and (doubt.is_redirect or not nearly_names_a_page(site, url)):
            return doubt.why
    return None


def link_rewriter(plugins: Iterable[Plugin]) -> Plugin | None:
    """The first plugin that may change where a page's links lead."""
    return next((one for one in plugins if _REWRITES_LINKS.search(one.name) or _SETS_URL.search(one.code)), None)


class _Effect(NamedTuple):
    """What a plugin may do to a page's anchors."""

    names_headings: bool
    names_marked_text: bool  # code or bold text, as in a list of options
    added_headings: str  # a pattern for their ids
    including_directives: list[str]  # such as `include`, for `::include{file=a.md}`


@lru_cache(maxsize=256)
def _effect_of(name: str, code: str) -> _Effect:
    sets_ids = bool(_SETS_ID.search(code))
    headings = _HEADING_IN_A_STRING.findall(code)
    if _MAKES_HEADING.search(code):
        headings += _QUOTED.findall(code)
    return _Effect(
        names_headings=name != "rehype-slug" and (sets_ids or bool(_NAMES_HEADINGS.search(name))),
        names_marked_text=sets_ids and ("inlineCode" in code or "strong" in code),
        added_headings="|".join(sorted({re.escape(github_slug(text)) for text in headings})),
        including_directives=_DIRECTIVE_NAME.findall(code) if "readFile" in code else [],
    )


def names_headings(plugin: Plugin) -> bool:
    return _effect_of(plugin.name, plugin.code).names_headings


def added_headings(plugins: Iterable[Plugin]) -> Iterator[Doubt]:
    for plugin in plugins:
        if names := _effect_of(plugin.name, plugin.code).added_headings:
            yield Doubt(f"the plugin {plugin.name} may add this heading", names)


def anchor_doubts(plugins: Sequence[Plugin], content: Content) -> Iterator[Doubt]:
    if plugin := next(filter(names_headings, plugins), None):
        yield renamed_headings(f"the plugin {plugin.name} may give a heading this id", content)
    yield from added_headings(plugins)


def add_doubts_from_text(plugins: Iterable[Plugin], masked: MaskedSource) -> None:
    """For plugins that make anchors of something other than a heading. Each needs its own kind of text on the page."""
    for plugin in plugins:
        effect = _effect_of(plugin.name, plugin.code)
        if effect.names_marked_text:
            texts = {_any_punctuation(code or bold) for code, bold in _MARKED_TEXT.findall(masked.text)}
            names = rf"(?i)[\W_]*+(?:{'|'.join(sorted(texts))})[\W_\d]*"
            masked.doubts.append(Doubt(f"the plugin {plugin.name} may give this id to a piece of text", names))
        if any(f"\n::{name}" in masked.prose for name in effect.including_directives):
            why = f"the plugin {plugin.name} may include a file that has it"
            masked.doubts.append(Doubt(why, any_name_but_near_misses(masked), pastes_text=True))


def _any_punctuation(text: str) -> str:
    return r"[\W_]*+".join(re.findall(r"[^\W_]+", text))


def renamed_headings(why: str, content: Content) -> Doubt:
    """Any rule for slugs keeps a heading's letters and digits in order, if they are ASCII."""
    patterns = []
    for _, text in content.headings:
        letters = re.findall(r"[^\W_]", text)
        if not all(map(str.isascii, letters)):
            return Doubt(why)
        if letters:
            patterns.append(r"[\W_]*+".join(letters))
    return Doubt(why, rf"(?i).*(?:{'|'.join(patterns)})[\W_\d]*" if patterns else "")
