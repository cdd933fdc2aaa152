"""The links that Sphinx's roles and directives make. They are the same in reStructuredText and in MyST."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from unrot import lazy
from unrot.extract.content import Enclosed
from unrot.extract.rst import TERM, Role, normal_name
from unrot.extract.rst_directives import Directive
from unrot.extract.rst_lines import Passage
from unrot.model import Kind
from unrot.sites.generator import Generator, stem_within
from unrot.sites.generators.sphinx import conf
from unrot.urls import paths

OTHER_DOCUMENT = "doc~"  # A document of another project is looked up among the labels, with this before its name.
_EXTERNAL = lazy.pattern(r"external(?:\+([^:]+))?:(.+)")
_URL = lazy.pattern(r"[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:")
_TITLED = lazy.pattern(r"(?<=.)<([^<]*)>$")
_BUILT_IN_DOCUMENTS = ("self", "genindex", "modindex", "py-modindex", "search")
_TAKE_A_FILE = ("include", "mdinclude", "literalinclude", "graphviz")
_FILE_OPTIONS = {"raw": "file", "csv-table": "file", "literalinclude": "diff"}
_CARDS = ("card", "grid-item-card")


class Linker:
    """Makes the marks of one page."""

    def __init__(self, site: Generator, page: str, source: str) -> None:
        self._site, self._page, self._source = site, page, source

    def of_role(self, role: Role) -> Iterator[Enclosed]:
        if role.name.startswith("bdg-"):  # A tooltip may follow a semicolon.
            role = role._replace(body=role.body.part(0, len(role.body.text.partition(" ; ")[0])))
        name, target = role.name, role.target
        if not target.text or role.body.text.startswith("!"):
            return
        inventory = ""
        if external := _EXTERNAL.fullmatch(name):
            inventory, name = f"{external[1] or '*'}:", external[2]
        name = name.removeprefix("std:")
        if name in ("ref", "numref", "eq", "term", "doc"):
            yield self._reference(name, target, role.offset, inventory)
        elif name == "download":
            yield self._mark(target, _as_path(target.text), Kind.IMAGE, role.offset)
        elif name.startswith("bdg-link"):
            yield self._mark(target, target.text, Kind.HTML, role.offset)
        elif name.startswith("bdg-ref"):
            yield self._reference("any", target, role.offset)
        elif url := self._extlink(name, target.text):
            # The URL is not what is written, so an edit must not replace the one with the other.
            yield Enclosed(role.offset, url, Kind.HTML, target.written_in(self._source), None)

    def _extlink(self, name: str, target: str) -> str | None:
        roles = self._site.settings.child("extlinks")
        parts = roles.get(name).items() if roles.is_set else []
        template = parts[0].known_text() if parts else ""
        if not _URL.match(template):
            return None
        before, _, after = (part.replace("%%", "%") for part in template.partition("%s"))
        return before + " ".join(target.replace("\\", "").split()) + after

    def of_directive(self, directive: Directive) -> Iterator[Enclosed]:
        name, argument, options, _ = directive
        if name == "toctree":
            yield from self._toctree(directive)
        elif name in _TAKE_A_FILE and argument.text[:1] not in ("", "<"):
            yield self._file(argument, Kind.INCLUDE)
            yield from self._missing_parts(directive)
        elif name == "button-ref" and argument.text:
            yield self._reference(directive.option("ref-type") or "any", argument)
        elif name in _CARDS:
            yield from self._card(directive)
        if directive.option(_FILE_OPTIONS.get(name, "")):
            yield self._file(options[_FILE_OPTIONS[name]], Kind.INCLUDE)

    def of_myst_directive(self, directive: Directive) -> Iterator[Enclosed]:
        """Also those that the reader of reStructuredText finds by itself."""
        name, argument, options, _ = directive
        if name in ("image", "figure") and argument.text:
            yield self._mark(argument, argument.text, Kind.IMAGE)
            if directive.option("target") and not directive.option("target").endswith("_"):
                yield self._mark(options["target"], directive.option("target"), Kind.HTML)
        elif name == "button-link" and argument.text:
            yield self._mark(argument, argument.text, Kind.HTML)
        elif name in _CARDS and "://" in directive.option("link"):
            yield self._mark(options["link"], directive.option("link"), Kind.HTML)
        yield from self.of_directive(directive)

    def _card(self, directive: Directive) -> Iterator[Enclosed]:
        for option in ("img-top", "img-bottom", "img-background"):
            if directive.option(option):
                yield self._file(directive.options[option], Kind.IMAGE)
        link, link_type = directive.option("link"), directive.option("link-type") or "url"
        if link and "://" not in link:
            written = directive.options["link"]
            yield self._mark(written, link, Kind.HTML) if link_type == "url" else self._reference(link_type, written)

    def _toctree(self, directive: Directive) -> Iterator[Enclosed]:
        for line in directive.content:
            entry = Passage([line])
            if titled := _TITLED.search(line.text):
                entry = entry.part(*titled.span(1))
            text = entry.text
            if not text or text.lstrip("/") in _BUILT_IN_DOCUMENTS or "{%" in line.text:
                continue
            if _URL.match(text):
                yield self._mark(entry, text, Kind.HTML)
            elif "glob" in directive.options and not titled and re.search(r"[*?\[]", text):
                yield self._mark(entry, _as_path(self._first_match(text) or text), Kind.DOCUMENT)
            else:
                stem, _, suffix = text.rpartition(".")
                name = stem if stem and suffix in conf.suffixes(self._site) else text
                yield self._mark(entry, _as_path(name), Kind.DOCUMENT)

    def _first_match(self, glob: str) -> str | None:
        site = self._site
        for page in [self._page, *site.includers_of(self._page)]:
            matches = conf.documents_matching(site, conf.document_name(site, page, glob))
            if name := next((one for one in matches if one != stem_within(page, site.root)), None):
                return f"/{paths.inside(paths.join(site.root, name), conf.source_folder_of(site, page))}"
        return None

    def _missing_parts(self, directive: Directive) -> Iterator[Enclosed]:
        """An include may name the text that it starts or ends at, or a Python object."""
        wanted = [
            one for one in ("start-after", "start-at", "end-before", "end-at", "pyobject") if directive.option(one)
        ]
        text = self._site.tree.text(conf.file_named(self._site, self._page, directive.argument.text)) if wanted else ""
        for option in wanted if text and "encoding" not in directive.options else ():
            value = directive.option(option)
            if option == "pyobject":
                is_there = all(re.search(rf"\b{re.escape(step)}\b", text) for step in value.split("."))
            else:
                is_there = "\\" in value or value in ("|", ">") or " ".join(value.split()) in " ".join(text.split())
            if not is_there:
                yield self._mark(directive.options[option], value, Kind.UNDEFINED)

    def _reference(self, role: str, target: Passage, offset: int | None = None, inventory: str = "") -> Enclosed:
        text = " ".join(target.text.split())
        if role == "doc" and not inventory and ":" not in text and not self._may_be_another_projects(text):
            return self._mark(target, _as_path(text), Kind.DOCUMENT, offset)
        if role not in ("ref", "numref", "eq", "term", "doc") and ":" not in text:  # It may be either.
            return self._mark(target, _as_path(text), Kind.LINK, offset)
        prefix = {"term": TERM, "doc": OTHER_DOCUMENT}.get(role, "")
        name = prefix + normal_name(inventory + text)
        return self._mark(target, f"#{name.replace('%', '%25')}", Kind.LABEL, offset)

    def _may_be_another_projects(self, document: str) -> bool:
        """Only conf.py can let `:doc:` look in the inventories with no project's name before it."""
        site = self._site
        if not conf.looks_elsewhere_for_documents(site) or document.startswith(("/", ".")):
            return False
        folder, slash, _ = document.partition("/")
        return bool(slash) and not site.tree.is_folder(conf.file_named(site, self._page, folder))

    def _file(self, written: Passage, kind: Kind) -> Enclosed:
        return self._mark(written, _as_path(written.text.replace("\n", "")), kind)

    def _mark(self, written: Passage, destination: str, kind: Kind, offset: int | None = None) -> Enclosed:
        start = written.offset()
        return Enclosed(start if offset is None else offset, destination, kind, written.written_in(self._source), start)


def _as_path(name: str) -> str:
    """A file's name is no URL, so the signs that would start a query or a fragment are escaped."""
    if _URL.match(name) or paths.name_of(name).startswith("{"):
        return name
    return re.sub(r"[%#?]", lambda sign: quote(sign[0]), name)
