"""Completes a link: its path, its anchor or its label."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from lsprotocol import types

from unrot import lazy
from unrot.lsp.analysis import Analysis
from unrot.lsp.half_typed import MARKER, HalfTyped, half_typed_link
from unrot.lsp.path_completion import note_names, paths_for
from unrot.lsp.places import Outline, labels_of
from unrot.lsp.project import Project
from unrot.model import Document, Kind
from unrot.sites.lookup import look_up
from unrot.sites.site import Site
from unrot.suggest.forms import split
from unrot.urls import paths, web

TRIGGERS = ("(", "/", "#", "`", "<", '"', "'", "[", ":")
# The editor asks again as the user types, so a long list is cut short.
_MOST_ITEMS = 100
_DEFINITION = lazy.pattern(r"(?m)^ {0,3}\[([^\]^\n]+)\]:[ \t]*(\S*)")


class _Offer(NamedTuple):
    text: str
    kind: types.CompletionItemKind
    detail: str


class _Offers(NamedTuple):
    typed: str  # the text before the cursor that each offer replaces
    rest: str  # the same, after the cursor
    offers: Iterator[_Offer]


def completions(project: Project, path: str, position: types.Position) -> types.CompletionList:
    analysis, text = project.current(), project.text_of(path)
    document, offset = analysis.document_for(path), text.offset_of(position)
    half = half_typed_link(analysis, document, text, offset)
    found = half and _offers_for(analysis, document, half)
    if not found:
        return types.CompletionList(is_incomplete=False, items=[])
    replaced = text.range_between(offset - len(found.typed), offset + len(found.rest))
    items = [
        types.CompletionItem(
            label=offer.text,
            kind=offer.kind,
            detail=offer.detail or None,
            sort_text=f"{rank:03}",
            text_edit=types.TextEdit(replaced, offer.text),
        )
        for rank, offer in enumerate(islice(found.offers, _MOST_ITEMS))
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def _offers_for(analysis: Analysis, document: Document, half: HalfTyped) -> _Offers | None:
    link = half.link
    address, sign, _ = link.destination.partition(MARKER)[0].partition("#")
    if link.kind is Kind.BARE or re.match(r"\w+://|//|mailto:", address):
        return None
    if link.kind in (Kind.UNDEFINED, Kind.DOUBTFUL) or (link.kind is Kind.LABEL and not address):
        return _names(analysis, document, half)
    if sign:
        typed = half.before.rpartition("#")[2]
        return _Offers(typed, _word(half.after), _anchors(analysis, document, half, web.unescape(address), typed))
    if link.kind is Kind.WIKI:
        return _Offers(
            half.before, _word(half.after), _as_files(analysis, note_names(analysis, document, half.site, half.before))
        )
    written = split(link.written, link.kind, half.site, document.path)
    if written is None and link.written.endswith(f":{link.destination}"):  # MyST's `path:` and `project:`
        written = split(link.destination, link.kind, half.site, document.path)
        written = written and written._replace(before=link.written.removesuffix(link.destination))
    if written is None or MARKER not in written.path:
        return None
    typed = half.before.removeprefix(written.before)
    offers = _as_files(analysis, paths_for(analysis, document, half.site, written))
    if typed and link.kind is Kind.LINK:
        labels = _labels_for_a_link(analysis, document, half.site, typed)
        offers = chain(takewhile(lambda offer: offer.text.startswith(typed), labels), offers)
    return _Offers(typed, _word(half.after), offers)


def _as_files(analysis: Analysis, links: Iterator[tuple[str, str]]) -> Iterator[_Offer]:
    for link, file in links:
        yield _Offer(link, types.CompletionItemKind.File, paths.inside(file, analysis.root) or "")


def _word(text: str) -> str:
    return re.split(r"""[\s#?"'|]""", text)[0]


def _anchors(analysis: Analysis, document: Document, half: HalfTyped, address: str, typed: str) -> Iterator[_Offer]:
    site, kind = half.site, half.link.kind
    page = look_up(site, document.path, address, kind).page if address else site.page_of(document.path)
    offers: dict[str, _Offer] = {}
    for place in Outline(analysis, page.path).places if page else ():
        if place.names:
            name = web.escape(web.UNSAFE_IN_FRAGMENT, place.names[0])
            offers.setdefault(name, _Offer(name, types.CompletionItemKind.Reference, place.text))
    yield from _matching(list(offers.values()), typed)
    if not address and kind is Kind.LINK:
        yield from (offer for offer in _labels_for_a_link(analysis, document, site, typed) if offer.text not in offers)


def _labels_for_a_link(analysis: Analysis, document: Document, site: Site, typed: str) -> Iterator[_Offer]:
    """In MyST, a Markdown link may name a label of any page, with a `#` or without."""
    for offer in _matching([offer for offer in _labels(analysis, site, "") if " " not in offer.text], typed):
        if site.find_label(document.path, offer.text, "", Kind.LINK):
            yield offer


def _names(analysis: Analysis, document: Document, half: HalfTyped) -> _Offers:
    """For a link that is only a name: a label of the project, or one of the page's link definitions."""
    # A reference's text is the whole of `[text][name]`, and its name is what follows the last bracket.
    typed = re.split(r"[\[`<]", half.before)[-1]
    offers: list[_Offer] = []
    if "][" in half.before:
        definitions = _DEFINITION.findall(analysis.tree.text(document.path))
        offers += (_Offer(name, types.CompletionItemKind.Reference, target) for name, target in definitions)
    if half.link.kind is Kind.LABEL or "][" in half.before:
        # A role such as :term: puts a word of its own before the name.
        spelt = half.link.destination.removeprefix("#").partition(MARKER)[0]
        prefix = spelt[: max(len(spelt) - len(typed), 0)] if half.link.kind is Kind.LABEL else ""
        offers += _labels(analysis, half.site, prefix)
    return _Offers(typed, re.split(r"[\]`>]", half.after)[0], _matching(offers, typed))


def _labels(analysis: Analysis, site: Site, prefix: str) -> Iterator[_Offer]:
    for label, file in sorted(labels_of(site, prefix).items()):
        yield _Offer(label, types.CompletionItemKind.Reference, paths.inside(file, analysis.root) or "")


def _matching(offers: list[_Offer], typed: str) -> Iterator[_Offer]:
    """The editor narrows a list itself. One that is too long to send whole has to be narrowed here."""
    wanted = typed.lower()
    starting = [offer for offer in offers if offer.text.lower().startswith(wanted)]
    others = [offer for offer in offers if not offer.text.lower().startswith(wanted)]
    yield from starting
    yield from (offer for offer in others if len(offers) <= _MOST_ITEMS or wanted in offer.text.lower())
