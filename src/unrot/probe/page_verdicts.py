"""From a fetched page to the verdict on one of its fragments."""

from unrot.exchange import MARKDOWN_SOURCE, Depth, Observation, ParsedPage
from unrot.extract import formats
from unrot.extract.content import Content, Syntax
from unrot.extract.slugs import github_anchors
from unrot.model import Outcome, PackedAnchors, Verdict
from unrot.probe.plain_pages import looks_plain
from unrot.probe.policy import FinalResponse
from unrot.probe.quirks import quirk_for
from unrot.probe.render import is_placeholder
from unrot.probe.routes import DOCSIFY_HINT, is_docsify, place_in_view
from unrot.probe.scripts import heading_hint, heading_hints, sends_fragments_on
from unrot.reasons import Reason
from unrot.resolve.fragments import judge_fragment
from unrot.urls import web


def anchors_of(page: Observation, content: Content | None = None) -> PackedAnchors | None:
    """None for a page whose fragments are its viewer's business, such as a PDF or plain text."""
    if page.parsed:
        if not page.loaded_icons:
            return page.parsed.anchors
        content = None  # What was made of a page that another process has parsed holds only its links.
    if page.request.side_request == MARKDOWN_SOURCE:
        anchors = github_anchors(formats.read("markdown", page.body, page.charset))
    elif "html" in page.media_type or (not page.media_type and formats.looks_like_html(page.body)):
        anchors = formats.html_anchors(content or formats.read("html", page.body, page.charset))
    else:
        return None
    if page.is_rendered:  # Its scripts have run, so no anchor is still to come.
        anchors = anchors._replace(doubt=None, hinted=frozenset([DOCSIFY_HINT] if is_docsify(page) else []))
    elif anchors.scripted:
        hinted = anchors.hinted | heading_hints(page.body)
        doubt = Reason.NEEDS_JAVASCRIPT if is_placeholder(page) or sends_fragments_on(page.body) else anchors.doubt
        anchors = anchors._replace(names=anchors.names | page.loaded_icons, hinted=hinted, doubt=doubt)
    return PackedAnchors.pack(anchors if page.complete else anchors._replace(doubt=Reason.TRUNCATED))


def parse_page(page: Observation) -> ParsedPage:
    """For a web page, in another process than the one that judges it."""
    content = formats.read("html", page.body, page.charset, Syntax(context=True))
    refs = list(content.refs) if page.request.depth is Depth.LINKS else []
    return ParsedPage(refs, content.base, anchors_of(page, content), content.marking, looks_plain(page.body))


def why_unreadable(final: FinalResponse) -> str | None:
    """For a page whose links are wanted."""
    verdict = final.verdict
    if verdict.reason is Reason.NEEDS_JAVASCRIPT:
        cause = f"needs JavaScript: {verdict.detail}"
        return cause if final.page.is_rendered else f"{cause}. To read it, {verdict.reason.advice}"
    if not final.is_readable:
        return verdict.describe()
    return None if final.page.complete else "read only in part: it broke off, or is past the size limit for a page"


def needs_anchors(url: str, fragment: str) -> bool:
    quirk = quirk_for(url)
    return not (quirk and quirk.viewer_fragments and quirk.viewer_fragments.fullmatch(fragment))


def verdict_with_fragment(final: FinalResponse, url: str, fragment: str, *, is_symbol: bool = False) -> Verdict:
    verdict = final.verdict
    packed = final.page.anchors
    if packed is None or verdict.outcome is not Outcome.OK:
        return verdict
    if final.page.is_rendered and (place := place_in_view(url, fragment, final.page)):
        fragment = place
    elif not fragment or not final.keeps_fragment:
        return verdict
    if not needs_anchors(url, fragment) or not needs_anchors(final.page.url, fragment):
        return verdict
    anchors = packed.unpack()
    quirk = quirk_for(final.page.url)
    if quirk and quirk.scripted_pages and quirk.scripted_pages.search(f"{final.page.url}#{fragment}"):
        anchors = anchors._replace(doubt=Reason.NEEDS_JAVASCRIPT)
    fault = judge_fragment(fragment, anchors, is_symbol=is_symbol)
    if fault and fault.outcome is Outcome.BROKEN and heading_hint(web.unescape(fragment)) in anchors.hinted:
        fault = Verdict.unsure(Reason.NEEDS_JAVASCRIPT)
    return fault._replace(status=verdict.status, final_url=verdict.final_url) if fault else verdict
