"""The formats that can be read, one row each, and which of them a file or a page is in."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from unrot import lazy
from unrot.errors import UsageError, did_you_mean
from unrot.extract.content import PLAIN, Content, Syntax, decode
from unrot.model import Anchors
from unrot.reasons import Reason

LARGEST_DOCUMENT = 256 * 2**20
_QUOTED_NAME = lazy.pattern(r"""["'#]([\w:.-]{2,80})(?=\\?["'])""")


class Comments(Enum):
    """Which comments may hold `unrot-ignore`."""

    ANY = auto()  # those of any common language
    MARKUP = auto()  # not `#`, `//` and the like, which are ordinary text here
    MARKDOWN = auto()  # as for markup, but not in code; markdown-link-check's comments count too


class Escaping(Enum):
    """Whose rules a new destination must follow, outside an HTML tag. They are in `fix/escape.py`."""

    PLAIN = auto()
    MARKDOWN = auto()
    CSS = auto()
    RST = auto()
    ASCIIDOC = auto()


class Format(NamedTuple):
    """A function is named as `module.function` in this package, and imported on first use to keep start-up fast."""

    reader: str  # takes the bytes, a charset and a `Syntax`, and returns `Content`
    suffixes: tuple[str, ...] = ()  # of the files that are read when a folder is checked
    suffixes_when_named: tuple[str, ...] = ()  # of the files that are read only when the user asks for them
    media_types: tuple[str, ...] = ()
    has_anchors: bool = False
    is_binary: bool = False
    is_in_json: bool = False  # whether its links stand in JSON strings
    comments: Comments = Comments.ANY
    escaping: Escaping = Escaping.PLAIN
    encoding_finder: str | None = None  # takes the bytes and a charset, if a document can declare its encoding
    needs_brackets: bool = True  # whether its links need signs that may also be half of a two-byte character
    survives_conversion: bool = True  # whether a preprocessor's output may still be in this format

    def declared_encoding(self, data: bytes, charset: str | None = None) -> str | None:
        return _imported(self.encoding_finder)(data, charset) if self.encoding_finder else charset


FORMATS: Mapping[str, Format] = {
    "markdown": Format(
        "markdown.read_markdown_file",
        suffixes=("md", "markdown", "mdown", "mdwn", "mkd", "mkdn", "mkdown", "mdoc", "qmd"),
        suffixes_when_named=("rmd",),
        media_types=("text/markdown",),
        has_anchors=True,
        comments=Comments.MARKDOWN,
        escaping=Escaping.MARKDOWN,
    ),
    "mdx": Format(
        "masked_source.read_mdx",
        suffixes=("mdx",),
        has_anchors=True,
        comments=Comments.MARKDOWN,
        escaping=Escaping.MARKDOWN,
    ),
    "rst": Format("rst.read_rst", suffixes=("rst",), has_anchors=True, escaping=Escaping.RST),
    "asciidoc": Format(
        "asciidoc.read_asciidoc", suffixes=("adoc", "asciidoc"), has_anchors=True, escaping=Escaping.ASCIIDOC
    ),
    "notebook": Format(
        "notebook.read_notebook",
        suffixes=("ipynb",),
        has_anchors=True,
        is_in_json=True,
        escaping=Escaping.MARKDOWN,
        survives_conversion=False,
    ),
    "html": Format(
        "html.read_html",
        suffixes=("html", "htm", "xhtml"),
        suffixes_when_named=("svg", "shtml", "php", "asp", "aspx", "jsp", "cgi"),
        media_types=("text/html", "application/xhtml+xml"),
        has_anchors=True,
        comments=Comments.MARKUP,
        encoding_finder="html.encoding_of",
        needs_brackets=False,
    ),
    "css": Format(
        "css.read_css",
        suffixes=("css",),
        media_types=("text/css",),
        escaping=Escaping.CSS,
        encoding_finder="css.encoding_of",
    ),
    "text": Format("text.read_whole_text", suffixes=("txt",), needs_brackets=False),
    "csv": Format(
        "csv.read_whole_csv",
        suffixes_when_named=("csv", "tsv"),
        media_types=("text/csv", "text/tab-separated-values"),
        needs_brackets=False,
    ),
    "json": Format(
        "json.read_json",
        suffixes_when_named=("json", "jsonl", "jsonc", "webmanifest"),
        media_types=("application/json",),
        is_in_json=True,
    ),
    "xml": Format(
        "xml.read_xml",
        suffixes_when_named=("xml", "rss", "atom"),
        media_types=("application/xml", "text/xml"),
        encoding_finder="xml.encoding_of",
        needs_brackets=False,
    ),
    # A generator's settings or navigation, in any language. The generator's spec finds the links in it.
    "navigation": Format("text.read_whole_text", needs_brackets=False),
    "pdf": Format(
        "pdf.read_pdf",
        suffixes_when_named=("pdf",),
        media_types=("application/pdf",),
        is_binary=True,
        survives_conversion=False,
    ),
    "office": Format(
        "office.read_office",
        suffixes_when_named=("docx", "xlsx", "pptx", "docm", "xlsm", "pptm", "odt", "ods", "odp"),
        is_binary=True,
        survives_conversion=False,
    ),
}
FALLBACK = "text"  # the format of a file whose suffix is in no row
WITH_ANCHORS = {suffix for row in FORMATS.values() if row.has_anchors for suffix in row.suffixes}
_IN_FOLDERS = {suffix for row in FORMATS.values() for suffix in row.suffixes}
_BY_SUFFIX = {suffix: name for name, row in FORMATS.items() for suffix in (*row.suffixes, *row.suffixes_when_named)}
_BY_MEDIA_TYPE = {media_type: name for name, row in FORMATS.items() for media_type in row.media_types}


class Formats:
    """The suffixes of one run. Each of `extensions` is a suffix, or `suffix=format`."""

    def __init__(self, extensions: Sequence[str] = (), default: str | None = None) -> None:
        self.default = _named(default) if default else None
        self._by_suffix = dict(_BY_SUFFIX)
        self.in_folders = set() if extensions else set(_IN_FOLDERS)
        for entry in extensions:
            suffix, _, name = entry.partition("=")
            self.in_folders.add(suffix)
            if name:
                self._by_suffix[suffix] = _named(name)

    def of_suffix(self, suffix: str) -> str:
        return self._by_suffix.get(suffix) or self.default or FALLBACK

    def of_stdin(self, data: bytes) -> str:
        return self.default or ("html" if looks_like_html(data) else "markdown")

    def of_converted(self, suffix: str, data: bytes) -> str:
        """The format of what a preprocessor printed: HTML, or the file's own format if that is text."""
        if looks_like_html(data):
            return "html"
        own = self.of_suffix(suffix)
        return own if FORMATS[own].survives_conversion else self.default or FALLBACK

    def of_page(self, media_type: str, suffix: str, data: bytes) -> str:
        if media_type in _BY_MEDIA_TYPE:
            return _BY_MEDIA_TYPE[media_type]
        return "html" if not media_type and looks_like_html(data) else self.of_suffix(suffix)


def _named(name: str) -> str:
    """The format that the user means by its name or by one of its suffixes."""
    known = {format: format for format in FORMATS} | _BY_SUFFIX
    word = name.lower().lstrip(".")
    if word not in known:
        raise UsageError(f"no parser for {name!r}", did_you_mean(word, known) or "Use md, html, css or txt.")
    return known[word]


@cache
def _imported(name: str) -> Any:
    module, _, function = name.partition(".")
    return getattr(import_module(f"unrot.extract.{module}"), function)


def looks_like_html(data: bytes) -> bool:
    return bool(re.match(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", decode(data[:1024]), re.I))


def read(format: str, data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    content: Content = _imported(FORMATS[format].reader)(data, charset, syntax)
    return content


def html_anchors(content: Content) -> Anchors:
    from unrot.extract.encoding import with_garbled_names  # That module needs the table in this one.

    hinted = frozenset(name for script in content.scripts for name in _QUOTED_NAME.findall(script))
    doubt = Reason.NEEDS_JAVASCRIPT if content.shell else None
    anchors = Anchors(frozenset(content.ids), scripted=bool(content.scripts), hinted=hinted, doubt=doubt)
    return with_garbled_names(anchors._replace(doubts=tuple(content.doubts)), content)
