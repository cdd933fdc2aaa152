"""Reports each fault once, at the places where somebody can edit it.

A place on a copy is dropped only if another page of the same original has that very fault. So a wrong canonical can
shorten a list of places, but never hide a fault.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from unrot.crawler.url_forms import Sort, form_of, is_tool
from unrot.model import Outcome
from unrot.reasons import Reason
from unrot.run.pipeline import Fault
from unrot.urls import web


class Folded(NamedTuple):
    kept: list[Fault]
    generated: list[Fault]  # the places of the links that only the software has written


def fold(faults: Sequence[Fault], originals: Mapping[str, str], generated: Set[str]) -> Folded:
    """`generated` are the generated pages that were read."""
    editable, written_by_software = [], []
    for fault in faults:
        if fault.at.source in generated or _is_link_to_a_tool(fault):
            written_by_software.append(fault)
        else:
            editable.append(fault)
    # `#top` has another URL on each view of a page, and is one fault all the same.
    known = {_link_of(fault) for fault in editable}
    elsewhere = [fault for fault in written_by_software if _link_of(fault) not in known]
    if not originals:
        return Folded(editable, elsewhere)

    def key(fault: Fault) -> tuple[str, str]:
        return originals.get(fault.at.source, fault.at.source), _link_of(fault)

    pages_with: dict[tuple[str, str], set[str]] = defaultdict(set)
    for fault in editable:
        pages_with[key(fault)].add(fault.at.source)
    shown = {shared: min(pages, key=lambda page: (page in originals, page)) for shared, pages in pages_with.items()}
    return Folded([fault for fault in editable if fault.at.source == shown[key(fault)]], elsewhere)


def _is_link_to_a_tool(fault: Fault) -> bool:
    """A wiki's sidebar offers "Related changes" on every page, and answers 404 where there are none."""
    url, at = fault.url, fault.at
    if not (url and url.startswith(f"{web.origin_of(at.source)}/")):
        return False
    if fault.verdict.reason is Reason.LOGIN_REQUIRED and is_editors_form(url):
        return True
    if not is_tool(url.partition("#")[0]):
        return False
    is_in_an_article = not at.region and form_of(at.source).sort is Sort.CONTENT
    return fault.verdict.outcome is Outcome.UNSURE or not is_in_an_article


def is_editors_form(url: str) -> bool:
    """For a URL that asks for a login. A wiki offers "New article" to visitors too, and nothing is wrong with that."""
    from unrot.resolve.actions import opens_a_form

    return opens_a_form(url)


def _link_of(fault: Fault) -> str:
    written = fault.at.link
    return written if fault.url is None or written.startswith("#") else fault.url
