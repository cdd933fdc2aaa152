"""Which anchors the components on a page can make: JSX, Vue, Astro or Svelte.

A component in the project is read, with those that it uses. An id that it spells out is an anchor of the page, and one
that it works out puts in doubt the names that fit. A component from a package cannot be read, so what it may make is
judged by its use: nothing for a plain widget, the words that it is given if it wraps text or stands within a line, and
otherwise any name. A near miss of one of the page's headings stays broken.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import blank
from unrot.extract.masked_source import MaskedSource
from unrot.extract.slugs import github_slug
from unrot.model import Doubt
from unrot.sites.generator import Generator
from unrot.sites.imports import imported_file
from unrot.sites.near_misses import any_name_but_near_misses
from unrot.sites.site import MARKDOWN
from unrot.sites.spec import per_site
from unrot.sites.tree import files_under
from unrot.urls import paths

_ANY = ".*"
_EVEN_A_NEAR_MISS = ".+"  # for a component that shows a document with headings of its own
_CODE_SUFFIXES = ("vue", "astro", "svelte", "js", "jsx", "ts", "tsx")
_MOST_FILES = 60  # for one component, with all that it uses
# These two start with a plain character, which `re` skips ahead to. With `^` and `\b`, each took 20 ms of a 500 ms run.
_IMPORT = lazy.pattern(r"""\n[ \t]*+(?:import|export)\s+([\w\s{},*$]{1,2000}?)\s*from\s*["']([^"'\n]+)["']""")
_DECLARATIONS = [lazy.pattern(rf"{word}(?<!\w{word})\s+(?=(\w+))") for word in ("const", "let", "function", "class")]
_DEFINITION = lazy.pattern(
    r"^(?P<exported>export )?(?:default )?(?:async )?(?:function|const|class) (?P<name>\w+)", re.M
)
_TAG = lazy.pattern(r"<(?<![\w\\]<)([A-Z]\w*|[a-z][a-z0-9]*(?:-[a-z0-9]+)+)(?=[\s/>.])")
# A logo's component may hold a megabyte of these. To search them took 0.1 s on Suspensive's docs.
_OUTLINE_OF_A_DRAWING = lazy.pattern(r' d="[Mm][\w\s.,+-]*+"', re.ASCII)
_CODE_IN_A_PROP = lazy.pattern(r"=\{\s*`[^`]*`")  # An example that is shown as text uses no component.
# `id="a"`, `id={a}`, Vue's `:id="a"` and Svelte's `{id}`. Starting with its letters saves 130 ms on Mintlify's docs.
_ID = lazy.pattern(
    r"""id(?:(?<=\sid)=(?:(?P<quote>["'])(?P<text>[^"'\n]*)(?P=quote)"""
    r"""|\{(?P<jsx>(?:[^{}]|\{[^{}]{0,200}\}){1,300})\})"""
    r"""|(?:(?<=\s:id)|(?<=\sv-bind:id))="(?P<vue>[^"]{1,300})"|(?<=\s\{id)(?P<short>\}))"""
)
_QUOTED_ATTRIBUTE = lazy.pattern(r"""(?<=\s)([\w-]+)=["']([^"'\n]*)["']""")
# The rest of an opening tag that is given no data, and the start of the Markdown within it.
_WRAPS_TEXT = lazy.pattern(r"""(?:\s+[\w-]+(?:="[^"]{0,300}"|='[^']{0,300}')?){0,20}\s*>\s*+(?P<first_line>[^<{\n]+)""")
_PROPERTY = lazy.pattern(r"(?:(?:Astro\.)?props\.)?(\w+)")
_TEXT_OR_CODE = lazy.pattern(r"""`([^`]*)`|'([^']*)'|"([^"]*)"|[^`'"+\s][^`'"+]*""")
_PASTES_HTML = lazy.pattern(
    r"<(?!(?:span|i|p|td|li|a|code|pre|svg|style|script)\b)[^<]{0,500}?\b(?:v-html|set:html|dangerouslySetInnerHTML)="
    r"|\{@html |<(?:Content|MDX\w*|Remote\w+|\w*Markdown)\b"
)
# Such a component may keep its state in the address, as in `#sort=name`.
_READS_THE_HASH = lazy.signed(
    r"""(?:location|route)\.hash\b|["']hash-params["']|\buse\w*Hash\b""", signs=("hash", "Hash")
)
# Of the packages' components that a site's own is built from, these show whole documents. The rest are building blocks.
_SHOWS_A_DOCUMENT = lazy.pattern(r"Markdown|MDX|Mdx|Api|API|Swagger|Redoc|Schema|Doc(?:s|ument)|Render|Repl|Accordion")
# Nobody links to a control or to a part of a drawing, and their ids are often worked out.
_NO_PLACE = lazy.pattern(
    r"input|button|select|textarea|label|canvas|iframe|svg|path|g|mask|clipPath|\w+Gradient|filter"
)
_WIDGET = lazy.pattern(
    r"\w*(?:Badge|Icon|Image|Img|Picture|Logo|Video|Player|Embed|Button|Link|Tooltip|Tabs?|TabItem|Card|Grid|Zoom"
    r"|Admonition|Callout|Aside|Alert|Banner|Code|CodeBlock|Chart|Playground)s?|(?:Icon|Fa|Md|Lucide|VP)[A-Z]\w*"
    r"|\w*You[Tt]ube\w*|Vimeo|Tweet|Mermaid|Details|Steps|FileTree|Kbd|PackageManagers|Highlight|Head|Translate"
    r"|DocCardList|TOCInline|BrowserOnly|ClientOnly|Fragment|Suspense|Transition\w*|Teleport|KeepAlive|llm-(?:only|exclude)"
)

_PACKAGE_OF_WIDGETS = lazy.pattern(r"^(?![./~]|@/|@site/).*(?:icon|lucide)|^next/|^react-(?:player|tweet|youtube)")


class Dialect(NamedTuple):
    built_in: re.Pattern[str]  # the generator's own modules, whose components make no id but one that they are given
    # The components that a page may use with no import, and the code that registers them: files, or folders of them.
    global_paths: Callable[[Generator], list[str]] = lambda site: []
    built_in_names: str = ""  # a pattern for the generator's own components that need no import


class _Ids(NamedTuple):
    """The ids that some code makes."""

    ids: set[str]
    patterns: set[str]
    properties: set[str]  # those whose value becomes an id


def add_component_anchors(site: Generator, page: str, masked: MaskedSource, dialect: Dialect) -> None:
    prose = masked.prose
    if "<" not in prose:
        return
    own = _ids_in(prose)
    for pattern in sorted(own.patterns | ({_ANY} if own.properties else set())):
        masked.doubts.append(Doubt("an id on the page is worked out by code", pattern))
    uses: dict[str, list[re.Match[str]]] = {}
    for tag in _TAG.finditer(_CODE_IN_A_PROP.sub(lambda code: blank(code[0]), prose)):
        uses.setdefault(_pascal_case(tag[1]), []).append(tag)
    if not uses:
        return
    imports = _imports_in(prose)
    any_other_name = ""
    for name, tags in uses.items():
        source = imports.get(name, "")
        is_partial = "#" not in source and paths.suffix_of(source) in MARKDOWN  # The include brings its headings.
        needs_no_import = not source and (re.fullmatch(dialect.built_in_names, name) or name in _declared_in(prose))
        if is_partial or needs_no_import or dialect.built_in.match(source) or _PACKAGE_OF_WIDGETS.search(source):
            continue
        file = _file_of(site, page, name, source, dialect)
        made = _made_by(site, file, name, dialect) if file else None
        if not made and _WIDGET.fullmatch(paths.name_of(source)):  # as in `import T from "@theme/Tabs"`
            continue
        if made:
            given = (_attributes(masked.text, tag) for tag in tags)
            masked.ids |= made.ids | {one[key] for one in given for key in made.properties if key in one}
        patterns = {pattern for tag in tags for pattern in _patterns_of_use(masked.text, tag, made)}
        if _ANY in patterns:
            any_other_name = any_other_name or any_name_but_near_misses(masked)
            patterns = patterns - {_ANY} | {any_other_name}
        masked.doubts += (Doubt(f"the component <{tags[0][1]}> may make it", one) for one in sorted(patterns))


def add_layout_anchors(site: Generator, name: str, masked: MaskedSource, dialect: Dialect) -> None:
    """For a component that front matter names as the page's layout."""
    file = _file_of(site, "", _pascal_case(name), "", dialect)
    made = _made_by(site, file, name, dialect) if file else _Ids(set(), {_ANY}, set())
    masked.ids |= made.ids
    patterns = {_ANY} if made.properties else made.patterns
    masked.doubts += (Doubt(f"the layout {name} may make it", pattern) for pattern in sorted(patterns))


def _attributes(text: str, tag: re.Match[str]) -> dict[str, str]:
    return dict(_QUOTED_ATTRIBUTE.findall(text[tag.end() : tag.end() + 1000].partition(">")[0]))


def _patterns_of_use(text: str, tag: re.Match[str], made: _Ids | None) -> Iterator[str]:
    attributes = _attributes(text, tag)
    if made:
        yield from made.patterns
        if not made.properties <= attributes.keys():
            yield _ANY
    elif not _WIDGET.fullmatch(_pascal_case(tag[1])):
        before = text[max(tag.start() - 200, 0) : tag.start()].rpartition("\n")[2]
        is_within_text = re.search(r"\w", re.sub(r"<[^>]*>|^\s*\d+\.", "", before))
        wrapped = None if _SHOWS_A_DOCUMENT.search(_pascal_case(tag[1])) else _WRAPS_TEXT.match(text, tag.end())
        given = [*attributes.values(), *([wrapped["first_line"].strip()] if wrapped else [])]
        if is_within_text or wrapped:
            yield from (re.escape(form) for value in given for form in (value, github_slug(value)))
        else:
            yield _ANY


@lru_cache(maxsize=1024)
def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))


def _imports_in(code: str) -> dict[str, str]:
    """The module that each name comes from."""
    imports = _IMPORT.findall(f"\n{code}")
    return {_pascal_case(name): source for names, source in imports for name in re.findall(r"\w+", names)}


@lru_cache(maxsize=1)  # It is asked for each component of one page in turn.
def _declared_in(code: str) -> set[str]:
    return {name for pattern in _DECLARATIONS for name in pattern.findall(code)}


def _ids_in(code: str) -> _Ids:
    made = _Ids(set(), set(), set())
    for match in _ID.finditer(code):
        before = code[max(match.start() - 500, 0) : match.start()]
        element = re.match(r"[\w.-]*", before.rpartition("<")[2])
        if "<" not in before or not element or _NO_PLACE.fullmatch(element[0]) or _WIDGET.fullmatch(element[0]):
            continue
        expression = (match["vue"] or match["jsx"] or "").strip()
        if match["short"] and before.removesuffix("{").rstrip().endswith(("const", "let", "=", "(")):
            continue
        if match["quote"]:
            made.ids.add(match["text"])
        elif named := _PROPERTY.fullmatch(expression or "id"):
            made.properties.add(named[1])
        else:
            made.patterns.add(_pattern_of(expression))
    return made


def _pattern_of(expression: str) -> str:
    """For a template string or a sum, its fixed start and end with anything between them."""
    if re.search(r"[?(|&]", re.sub(r"`[^`]*`", "", expression)):
        return _ANY
    pieces = ["".join(filter(None, piece.groups())) or "${}" for piece in _TEXT_OR_CODE.finditer(expression)]
    text = "".join(pieces)
    start, worked_out, _ = text.partition("${")
    return re.escape(start) + _ANY + re.escape(text.rpartition("}")[2]) if worked_out else re.escape(text)


@per_site
def _made_by(site: Generator, first: str, first_name: str, dialect: Dialect) -> _Ids:
    """What the component of this name in this file makes, with all the components that it uses."""
    made = _Ids(set(), set(), set())
    pending, seen = [(first, first_name)], {(first, first_name)}
    while pending:
        file, name = pending.pop()
        if paths.suffix_of(file) in MARKDOWN or len(seen) > _MOST_FILES:
            made.patterns.add(_EVEN_A_NEAR_MISS)
            break
        if paths.suffix_of(file) not in _CODE_SUFFIXES:  # a drawing, imported as a component
            continue
        text = _OUTLINE_OF_A_DRAWING.sub("", site.tree.text(file))
        imports, code = _imports_in(text), _code_for(name, text)
        own = _ids_in(code)
        made.ids.update(own.ids)
        made.patterns.update(own.patterns)
        if _READS_THE_HASH.search(code):
            made.patterns.add(r"[\w-]+=.*")
        if file == first:
            made.properties.update(own.properties)
        if _PASTES_HTML.search(code) or (own.properties and file != first):
            made.patterns.add(_ANY)
        # A file may only pass the component on, as an index of components does.
        used = {_pascal_case(tag) for tag in _TAG.findall(code)} | ({name} & imports.keys())
        for child in sorted(used):
            source = imports.get(child, "")
            if dialect.built_in.match(source):
                continue
            if child_file := _file_of(site, file, child, source, dialect):
                if (child_file, child) not in seen:
                    seen.add((child_file, child))
                    pending.append((child_file, child))
            elif source and _SHOWS_A_DOCUMENT.search(child) and not _WIDGET.fullmatch(child):
                made.patterns.add(_ANY)
    return made


def _code_for(name: str, code: str) -> str:
    """Of a file that exports several components, the named one with all else in the file that it mentions."""
    definitions, exported = _definitions_in(code)
    if name not in exported:
        return code
    used = [name]
    seen = {name}
    for one in used:
        mentioned = [word for word in _words_in(definitions[one]) if word in definitions and word not in seen]
        used += mentioned
        seen.update(mentioned)
    return "".join(definitions[one] for one in used)


@lru_cache(maxsize=16)  # One file may export dozens of components.
def _definitions_in(code: str) -> tuple[dict[str, str], set[str]]:
    """The code of each name that the file defines, and the names that it exports."""
    starts = list(_DEFINITION.finditer(code))
    ends = [*(one.start() for one in starts[1:]), len(code)]
    definitions: dict[str, str] = {}
    for start, end in zip(starts, ends, strict=False):
        definitions[start["name"]] = definitions.get(start["name"], "") + code[start.start() : end]
    return definitions, {one["name"] for one in starts if one["exported"]}


@lru_cache(maxsize=256)
def _words_in(code: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", code)))


def _file_of(site: Generator, user: str, name: str, source: str, dialect: Dialect) -> str | None:
    if source and (file := imported_file(site, user, source)):
        return file
    if not source or source.startswith(("@theme/", "@/", "~/")):
        return _global_components(site, dialect).get(name)
    return None


@per_site
def _global_components(site: Generator, dialect: Dialect) -> dict[str, str]:
    """The file of each component that pages may use with no import: one of that name, or one imported under it."""
    found: dict[str, str] = {}
    for file in (file for path in dialect.global_paths(site) for file in (path, *files_under(site.tree, path))):
        if paths.suffix_of(file) in _CODE_SUFFIXES:
            stem = file.rpartition(".")[0].removesuffix("/index")
            found.setdefault(_pascal_case(paths.name_of(stem)), file)
            for name, source in _imports_in(site.tree.text(file)).items():
                if name not in found and (imported := imported_file(site, file, source)):
                    found[name] = imported
    return found
