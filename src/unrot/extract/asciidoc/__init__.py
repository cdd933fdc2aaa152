"""AsciiDoc, by the rules of Asciidoctor. tools/compare_asciidoc.py holds it against the real program."""

import re
from collections.abc import Iterable, Mapping

from unrot import lazy
from unrot.extract.asciidoc.attributes import Attributes
from unrot.extract.asciidoc.blocks import BlockReader
from unrot.extract.asciidoc.document import Document, Macro, Reference
from unrot.extract.asciidoc.preprocessor import Loader, Preprocessor, Source
from unrot.extract.asciidoc.titles import Numbering, section_id
from unrot.extract.content import PLAIN, Content, Enclosed, Syntax, decode, from_marks
from unrot.model import Doubt, Kind

UNKNOWN_ATTRIBUTE = lazy.pattern(r"\{([\w-]+)\}")
NO_TITLE = Doubt("the file has no title, so it may be a chapter of a document that has the id")
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9.+-]+:|/").match
_KINDS = {Macro.URL: Kind.BARE, Macro.IMAGE: Kind.IMAGE, Macro.MEDIA: Kind.IMAGE, Macro.HTML: Kind.HTML}
_KINDS |= {Macro.LINK: Kind.LINK, Macro.XREF: Kind.LINK, Macro.INCLUDE: Kind.INCLUDE}


def parse(
    source: Source,
    given: Mapping[str, str],
    load: Loader = lambda file, target: None,
    *,
    open_undecided: bool = False,
    reads_code: bool = False,
) -> Document:
    """`given` holds the attributes that the build sets."""
    document, attributes = Document(), Attributes(given)
    lines = Preprocessor(source, document, attributes, load, open_undecided)
    front_matter = re.match(r"---\n(?:.*\n){0,500}?---\n", source.text)
    for _ in range(front_matter[0].count("\n") if front_matter else 0):
        lines.take()
    BlockReader(lines, document, attributes, reads_code).read()
    return document


def read_asciidoc(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    """A file by itself. sites/asciidoc.py reads one together with what it includes and what includes it."""
    text = decode(data, charset)
    document = parse(Source("", text), {}, open_undecided=True, reads_code=syntax.verbatim)
    marks = []
    for reference in document.references.get("", []):
        destination, kind = destination_of(reference)
        if kind is Kind.IMAGE and not document.has_title:
            kind = Kind.UNROOTED
        if kind is not Kind.INCLUDE:  # Where an include counts from depends on the program that calls Asciidoctor.
            marks.append(mark_of(reference, destination, kind))
    content = from_marks(text, marks, syntax)
    add_anchors(content, [document])
    if not document.has_title:
        content.doubts.append(NO_TITLE)
    content.ids |= github_ids(document)
    return content


def destination_of(reference: Reference) -> tuple[str, Kind]:
    """As plain Asciidoctor writes it. An include counts from its own file, and the others from the main document."""
    target, kind = reference.target, _KINDS[reference.macro]
    if not _URL(target):
        target = reference.prefix + target
    return target, Kind.LINK if kind is Kind.INCLUDE and "://" in target else kind


def mark_of(reference: Reference, destination: str, kind: Kind) -> Enclosed:
    """An attribute that is still unknown is respelt as a template's blank, which is never judged broken."""
    if kind is not Kind.BARE:
        destination = UNKNOWN_ATTRIBUTE.sub(r"{{\1}}", destination)
    return Enclosed(reference.offset, destination, kind, reference.written, reference.written_at)


def add_anchors(content: Content, documents: Iterable[Document]) -> None:
    doubts: dict[Doubt, None] = {}
    for document in documents:
        content.ids |= document.ids | document.reftexts
        for directive in document.unread:
            doubts[Doubt(f"{directive} may bring it")] = None
        for name in sorted(name for name in document.ids if UNKNOWN_ATTRIBUTE.search(name)):
            # More than one wildcard could make matching slow, so all from the first to the last is one.
            start, end = name.partition("{")[0], name.rpartition("}")[2]
            why = f"the id {name} depends on an attribute that is not set here"
            doubts[Doubt(why, f"{re.escape(start)}.*{re.escape(end)}")] = None
    content.doubts += doubts


def github_ids(document: Document) -> set[str]:
    """GitHub and GitLab make ids with no prefix and with hyphens."""
    names: set[str] = set()
    numbering = Numbering()
    for title in document.titles:
        names.add(numbering.unique(section_id(title, "", "-"), "-", names))
    return names
