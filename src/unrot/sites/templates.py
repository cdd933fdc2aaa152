"""Tells an HTML page that a server gives out as it is from a template, or from a piece of a page."""

import codecs
import re

from unrot import lazy
from unrot.extract.content import decode
from unrot.sites.tree import Tree, folders_above
from unrot.urls import paths

_TEMPLATE_FOLDER = lazy.pattern(r"/_?(?:templates?|tmpl|layouts?|partials|includes|views|fragments|components)/")
_SCAFFOLD_FOLDER = lazy.pattern(r"/_?(?:templates?|template-[\w-]+|skeleton|scaffold|boilerplate)/")
DOCS_FOLDER = lazy.pattern(
    r"(?i)(?:.+[-_])?(?:docs?|documentation|content|guides?|manual|handbook|wiki|book|pages|blog|_?posts)"
)
_THEME_FOLDER = lazy.pattern(r"/_?(?:themes?|overrides)/")
_PIECE_NAME = lazy.pattern(
    r"_.*|(?:.*[._-])?(?:component|partial|tpl|tmpl|template|inc|header|footer|nav|navbar|menu)\.\w+"
)
PROJECT_FILES = frozenset(
    {"package.json", "pyproject.toml", "setup.py", "manage.py", "go.mod", "Cargo.toml", "Gemfile", "composer.json"}
    | {"pom.xml", "build.gradle", "build.gradle.kts", "mix.exs"}
)
_WHOLE_PAGE = lazy.pattern(rb"<(?:!doctype|html|head|body|title|\?xml|svg)[\s>]", re.IGNORECASE)
# Each with a byte that is rare in pages, and its place in the signs. Finding one byte is far faster than a pattern.
_SIGNS = (
    (b"{", 0, (b"{{", b"{%")),
    (b"%", 1, (b"<%", b'"%PUBLIC_URL%', b"'%PUBLIC_URL%")),
    (b"?", 1, (b"<?php", b"<?=")),
)
_NAMES_ITS_GENERATOR = lazy.pattern(rb'<meta name="generator" content="(?:DocBook|Doxygen|Docutils|rustdoc|javadoc)')
_STARTS_AS_A_TEMPLATE = lazy.pattern(rb"\s*+\{[{%#]|---\r?\n")
# A manual about templates shows their syntax too, and scripts hold templates of their own.
_QUOTED = lazy.pattern(
    rb"(?P<tag><(?P<name>pre|code|script|style|textarea|template|kbd|samp|tt)\b[^<>]*+>)(?:[^<]++|<(?!/(?P=name)))*+"
)
# A generator repeats the start of the text, code included, in the page's description.
_SUMMARY = lazy.pattern(rb'<meta [^<>]{0,60}description"? content="(?!\{)[^"]*+"')
# Only a program that makes the page reads these. Mustaches may also be for a script that runs in the page.
_MADE_BY_A_PROGRAM = lazy.pattern(
    rb"""<title>[^<]{0,99}\{%|<%[=\s@#-]|<\?(?:php|=)|%PUBLIC_URL%"""
    rb"""|\{%-?\s*+(?:block|extends|include|load|static|url)\s|\{\{-?\s*+(?:define\s|template\s|\.[A-Z]|>)"""
)
_ANY_SYNTAX = lazy.pattern(rb"\{\{[^{}]{1,200}\}\}|\{%[^{}]{1,200}%\}")
_IN_A_TAG = lazy.pattern(rb"""<title>\s*\{[{%]|<\w[^<>]{0,200}(?:href|src)=["'][^"'<>]{0,99}\{[{%]""")
_ASSET = lazy.pattern(rb"""(?:href|src)=["']?(?!//)([^"'\s>?#:{]+\.(?:css|js))["'\s>?]""")


def is_template(tree: Tree, top: str, page: str, data: bytes) -> bool:
    """`top` is the folder above which names say nothing about the page."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()
    within = f"/{paths.inside(page, top)}"
    is_among_templates = bool(_TEMPLATE_FOLDER.search(within))
    if _STARTS_AS_A_TEMPLATE.match(data) or b"xmlns:th=" in data[:512]:
        return True
    head = data[:2048]
    if not is_among_templates and _NAMES_ITS_GENERATOR.search(head) and not _has_signs(head):
        return False  # Built manuals are large, and this spares searching them.
    markup = _SUMMARY.sub(b"", _QUOTED.sub(rb"\g<tag>", data)) if _has_signs(data) else b""
    if _has_signs(markup):
        if _MADE_BY_A_PROGRAM.search(markup):
            return True
        if (is_among_templates or _THEME_FOLDER.search(within)) and _IN_A_TAG.search(markup):
            return True
        if _ANY_SYNTAX.search(markup) and not _loads_its_assets(tree, top, page, data):
            return is_among_templates or bool(_IN_A_TAG.search(markup)) or _is_source_code(tree, top, page)
    if _WHOLE_PAGE.search(data):
        is_source = (is_among_templates or page.endswith("/template.html")) and _is_source_code(tree, top, page)
        return is_source and not _loads_its_assets(tree, top, page, data)
    # A browser shows a page without a head too, so a lone file that lacks one is still a page.
    return is_among_templates or bool(_PIECE_NAME.fullmatch(paths.name_of(page))) or _is_source_code(tree, top, page)


def is_in_programs_templates(tree: Tree, top: str, page: str) -> bool:
    """For Markdown and the like, which a program serves or copies. A manual's chapter on templates is none."""
    within = f"/{paths.inside(page, top)}"
    if "{{" in within:  # Cookiecutter and Copier fill in the names of folders too.
        return True
    folder = _SCAFFOLD_FOLDER.search(within)
    if folder is None or any(map(DOCS_FOLDER.fullmatch, within[: folder.start()].split("/"))):
        return False
    if within.lower().endswith("/templates/readme.md"):  # It tells of the templates.
        return False
    return any(not PROJECT_FILES.isdisjoint(tree.entries(above)) for above in folders_above(page, top))


def _has_signs(data: bytes) -> bool:
    """Passes over those in samples of code, which spares most manuals the slow `_QUOTED`."""
    for byte, place, signs in _SIGNS:
        last_sample_end = 0
        position = data.find(byte, place)
        while position >= 0:
            if data.startswith(signs, position - place):
                position = last_sample_end = _end_of_sample(data, last_sample_end, position)
                if position < 0:
                    return True
            position = data.find(byte, position + 1)
    return False


def _end_of_sample(data: bytes, earliest: int, position: int) -> int:
    """Where the `<code>` or `<pre>` around the position ends, or -1 if there is none."""
    for start_tag, end_tag in ((b"<code", b"</code"), (b"<pre", b"</pre")):
        start = data.rfind(start_tag, earliest, position)
        if start >= 0 and data.find(b">", start, position) >= 0 and (end := data.find(end_tag, start)) > position:
            return end
    return -1


def _is_source_code(tree: Tree, top: str, page: str) -> bool:
    """Whether the page lies in a program's project, and in no site of that project with a home page of its own."""
    for folder in folders_above(page, top):
        names = tree.entries(folder)
        is_site = not _TEMPLATE_FOLDER.search(f"/{paths.inside(folder, top)}/") and "src" not in folder.split("/")[-2:]
        if "index.html" in names and is_site and not ("package.json" in names and "src" in names):
            return False
        if not PROJECT_FILES.isdisjoint(names):
            return True
    return False


def _loads_its_assets(tree: Tree, top: str, page: str, data: bytes) -> bool:
    """A page whose style or script lies where it says is served from where it lies."""
    for written in _ASSET.findall(data)[:5]:
        asset = written.decode(errors="replace")
        folders = folders_above(page, top) if asset.startswith("/") else [paths.parent(page)]
        sites = (folder for folder in folders if not asset.startswith("/") or "index.html" in tree.entries(folder))
        if any(tree.is_file(paths.join(folder, asset)) for folder in sites):
            return True
    return False
