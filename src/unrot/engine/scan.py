"""Reads documents and settles what each one can settle alone. This is the work that the process pool shares out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from unrot.config.settings import Settings
from unrot.engine.targets import Targets
from unrot.errors import InputError
from unrot.extract import formats
from unrot.extract.content import LONGEST_LINK, Content, Ref
from unrot.fetch.files import DiskTree, absolute, read_chunks, read_document
from unrot.model import FOUND, Anchors, Document, Kind, Occurrence, Target, Verdict
from unrot.probe.fragments import judge_fragment
from unrot.reasons import Reason
from unrot.sites.detect import Sites
from unrot.sites.site import Site
from unrot.urls import paths, web
from unrot.urls.screen import Screen


class PackedAnchors(NamedTuple):
    """As joined strings, anchors take a fifth of the memory and cross between processes at once."""

    names: str
    hinted: str
    rest: Anchors

    @classmethod
    def pack(cls, anchors: Anchors) -> Self:
        rest = anchors._replace(names=frozenset(), hinted=frozenset())
        return cls("\0".join(anchors.names), "\0".join(anchors.hinted), rest)

    def unpack(self) -> Anchors:
        return self.rest._replace(names=frozenset(self.names.split("\0")), hinted=frozenset(self.hinted.split("\0")))


@dataclass(slots=True)
class Scanned:
    """What some documents hold. Most links are fine, so those are only counted and their places never looked up."""

    documents: int = 0
    quiet: dict[str, Verdict] = field(default_factory=dict)
    listed: dict[Target, list[Occurrence]] = field(default_factory=dict)
    # Fragments of other files: the file, then the URL and fragment, then the numbers of the documents that use it.
    pending: dict[str, dict[tuple[str, str], list[int]]] = field(default_factory=dict)
    anchors: dict[str, PackedAnchors] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


class Scanner:
    def __init__(self, settings: Settings, named_origins: Collection[str], tree: DiskTree | None = None) -> None:
        self._arguments = (settings, named_origins)
        self._all = settings.all
        tree = tree or DiskTree()
        self._formats = formats.Formats(settings.extensions, settings.default_extension)
        self._sites = Sites(tree, absolute(settings.root_dir) if settings.root_dir else None)
        self.screen = Screen(settings, named_origins)
        self._targets = Targets(settings, self.screen, tree)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A spawned worker builds its own."""
        return Scanner, self._arguments

    def scan(self, documents: Iterable[tuple[int, Document]], wanted: Collection[Target] | None = None) -> Scanned:
        """With `wanted`, this only finds the places of those targets."""
        scanned = Scanned()
        for number, document in documents:
            scanned.documents += 1
            try:
                site = None if document.url else self._sites.of(document.path, document.format, document.home)
                content = _read(document, site)
            except InputError as error:
                scanned.problems.append(f"{document.source}: {error}")
                continue
            _refuse_long_links(document, content, scanned)
            targets = self._targets.of(document, site, content)
            if wanted is None:
                anchors = site.anchors(document.path, document.format, content) if site else None
                if anchors and paths.suffix_of(document.path) in formats.WITH_ANCHORS:
                    scanned.anchors[document.path] = PackedAnchors.pack(anchors)
                targets = self._sort(number, document, targets, anchors, scanned)
            else:
                targets = {ref: target for ref, target in targets.items() if target in wanted}
            if targets:
                _list(document, content, targets, scanned)
        return scanned

    def anchors_of(self, path: str) -> Anchors | None:
        """For a file that is linked to but was not an input. None if it cannot be read."""
        format = self._formats.of_suffix(paths.suffix_of(path))
        site = self._sites.of(path, format, paths.parent(path))
        try:
            return site.anchors(path, format, _read(Document(path, format, path), site))
        except InputError:
            return None

    def _sort(
        self, number: int, document: Document, targets: dict[Ref, Target], anchors: Anchors | None, scanned: Scanned
    ) -> dict[Ref, Target]:
        """Files each target away, and returns those whose places are needed."""
        to_list, quiet, own, list_all = {}, scanned.quiet, document.path, self._all
        for ref, target in targets.items():
            url, verdict, page, _, fragment = target[:5]
            if page and page == own and anchors:
                verdict = judge_fragment(fragment, anchors) or FOUND
                if verdict is not FOUND and ref[1] is Kind.SYMBOL and anchors.scripted:
                    verdict = Verdict.unsure(Reason.NEEDS_JAVASCRIPT)  # icon sprites are often injected
                if list_all or verdict is not FOUND:
                    target = Target(url, verdict)
            if list_all or url is None:
                to_list[ref] = target
            elif verdict is FOUND or (verdict and not verdict.needs_attention):
                quiet[url] = verdict
            elif page and not verdict:
                scanned.pending.setdefault(page, {}).setdefault((url, fragment), []).append(number)
            else:
                to_list[ref] = target
        return to_list


def _read(document: Document, site: Site | None) -> Content:
    if document.data is None and document.format == "text":
        from unrot.extract.text import read_text

        return read_text(read_chunks(document.path))
    data = read_document(document.path) if document.data is None else document.data
    return (
        site.read(document.path, document.format, data)
        if site
        else formats.read(document.format, data, document.charset)
    )


def _refuse_long_links(document: Document, content: Content, scanned: Scanned) -> None:
    too_long = {ref for ref in content.refs if len(ref[0]) > LONGEST_LINK and ref[0].lstrip()[:5].lower() != "data:"}
    if too_long:
        line = min((link.line for link in content.locate(too_long)), default=1)
        scanned.problems.append(f"{document.source}:{line}: a link is past the limit of {LONGEST_LINK >> 10} KB")
        content.refs = set(content.refs) - too_long


def _list(document: Document, content: Content, targets: dict[Ref, Target], scanned: Scanned) -> None:
    listed, source = scanned.listed, document.source
    for link in content.locate(targets):
        target, written = targets[link[:2]], link.written
        if len(written) > 60 and target.url and target.url.startswith("data:"):
            written = target.url
        occurrence = Occurrence(source, link.line, link.column, web.without_password(written), link.definition)
        listed.setdefault(target, []).append(occurrence)
