"""Dead pages that answer 200: soft 404s and parked domains. One sign makes a link unsure, and two make it broken."""

import re
from enum import Enum, auto
from typing import TYPE_CHECKING

from unrot import lazy
from unrot.exchange import Depth, Observation, Request
from unrot.model import Outcome, Verdict
from unrot.probe import wording
from unrot.probe.decoys import are_alike, is_like_a_made_up_path, made_up_page
from unrot.probe.files import file_suffix, is_page_in_place_of_file
from unrot.probe.outlines import is_short, outline_of
from unrot.probe.redirects import is_home
from unrot.probe.render import is_shell
from unrot.probe.visit import LinkProbe
from unrot.reasons import Reason
from unrot.urls import web

if TYPE_CHECKING:
    from unrot.extract.html import Outline

_FOR_SALE = (
    r"(?:(?:this|the) )?(?:domain(?: name)?|website|(?:domain )?[\w.-]+\.[a-z]{2,}) (?:is|may be) "
    r"(?:for sale|parked|available for (?:sale|purchase))"
    r"|(?:this )?domain(?: name)? (?:for sale|parked|has expired)"
    r"|buy this domain|parked domain|diese domain (?:steht zum verkauf|kaufen)"
)
_IS_FOR_SALE = lazy.pattern(rf"(?:{_FOR_SALE})(?:\W.{{0,40}})?")
_SAYS_FOR_SALE = lazy.pattern(_FOR_SALE + r"|related searches|make an offer")
_PARKING_SCRIPT = lazy.pattern(rb"""(?:src|href)=["']?[^ >]*(?:sedoparking\.com|parkingcrew\.net|bodis\.com)""")
_LANDER = lazy.pattern(rb"""location(?:\.href)?\s*=\s*["']/lander\b""")
_DATE_OF_PUBLICATION = lazy.pattern(rb"article:published_time|datePublished|(?s:<article[\s>].{0,3000}?<time[\s>])")
_A_SENTENCE = 40  # characters
_A_PARAGRAPH = 200
_ON_ONE_SIGN = Verdict.unsure(Reason.SOFT_404, "on one sign only")


class _ParkingSign(Enum):
    HEADLINE = auto()  # The title or the heading says that the domain is for sale.
    OFFERS = auto()  # The text has several phrases of a sales page. Alone, this is too weak to raise a doubt.
    SCRIPT = auto()  # The page loads a parking service's script.


def judge_page(probe: LinkProbe, page: Observation) -> Request | Verdict | None:
    """For a page that answered 200. None means that it is a real page."""
    outline = outline_of(page)
    signs = _parking_signs(page, outline)
    if signs:
        return _judge_parking(probe, page, outline, signs)
    if is_short(outline) and any(map(wording.states_outage, (outline.title, outline.heading))):
        return _judge_outage(probe, page)
    verdict = _judge_soft_404(probe, page, outline)
    # What is wanted for its body, such as a sitemap, is judged by the code that reads it.
    is_a_link = page.request.depth is not Depth.BODY
    if verdict is None and is_a_link and not page.is_rendered and is_page_in_place_of_file(page):
        return _judge_file(probe, page)
    return verdict


def _judge_outage(probe: LinkProbe, page: Observation) -> Request | Verdict | None:
    is_like_decoy = is_like_a_made_up_path(probe, page)
    if isinstance(is_like_decoy, Request):
        return is_like_decoy
    return Verdict.unsure(Reason.SERVER_ERROR, "the site says that it is unavailable") if is_like_decoy else None


def _judge_file(probe: LinkProbe, page: Observation) -> Request | Verdict | None:
    suffix = file_suffix(page.url)
    if is_shell(page) and suffix == ".js" and page.request.depth < Depth.LINKS:
        return None  # An app may well have a view of a library, such as `/package/chart.js`.
    is_like_decoy = is_like_a_made_up_path(probe, page, suffix)
    if not is_like_decoy or isinstance(is_like_decoy, Request):
        return is_like_decoy or None
    if is_shell(page):
        return Verdict.unsure(Reason.SOFT_404, "the host sends an app in place of the file")
    return Verdict.broken(Reason.SOFT_404, "the host sends the same web page for any file that it lacks")


def _parking_signs(page: Observation, outline: "Outline") -> set[_ParkingSign]:
    signs = set()
    if any(wording.states(_IS_FOR_SALE, headline) for headline in (outline.title, outline.heading)):
        signs.add(_ParkingSign.HEADLINE)
    if is_short(outline):
        if len(set(_SAYS_FOR_SALE.findall(wording.plain(outline.text)))) > 1:
            signs.add(_ParkingSign.OFFERS)
        if _PARKING_SCRIPT.search(page.body) or (len(page.body) < 600 and _LANDER.search(page.body)):
            signs.add(_ParkingSign.SCRIPT)
    return signs


def _judge_parking(
    probe: LinkProbe, page: Observation, outline: "Outline", signs: set[_ParkingSign]
) -> Request | Verdict | None:
    is_confirmed = len(signs) > 1 or is_like_a_made_up_path(probe, page)
    if isinstance(is_confirmed, Request):
        return is_confirmed
    if is_confirmed:
        return Verdict.broken(Reason.PARKED)
    if is_short(outline) and signs != {_ParkingSign.OFFERS}:
        return Verdict.unsure(Reason.PARKED, "on one sign only")
    return None


def _judge_soft_404(probe: LinkProbe, page: Observation, outline: "Outline") -> Request | Verdict | None:
    headlines = [headline for headline in (outline.title, outline.heading) if headline]
    stated = [headline for headline in headlines if wording.states_error(headline)]
    if not stated and not (is_short(outline) and any(map(wording.mentions_missing, headlines))):
        return _judge_text_alone(probe, page, outline)
    path = web.parsed(probe.first.url).pathname
    if wording.is_about_errors(path) and not is_short(outline):
        return None  # This is a reference page on the status, at an address that says so.
    decoy = made_up_page(probe, page)
    if isinstance(decoy, Request):
        return decoy
    is_like_decoy = are_alike(page, decoy.page)
    links_to_error_page = wording.is_about_errors(path.rstrip("/").rpartition("/")[2])
    broken = _says(stated[0] if stated else headlines[-1])
    if is_like_decoy and decoy.verdict.outcome is Outcome.OK and not links_to_error_page:
        return broken
    if not stated or not is_short(outline):
        return None
    if _was_sent_to_error_page(probe, page):
        return broken
    is_a_topic = all(map(wording.may_be_topic, stated))
    if decoy.verdict.reason is Reason.NOT_FOUND and not is_like_decoy:
        # The host has an error page, which it sends with the right status, and this is another page.
        if _is_an_article(page, outline, is_a_topic=is_a_topic):
            return None
        if is_a_topic:
            return _ON_ONE_SIGN
    return broken if len(stated) > 1 and not links_to_error_page else _ON_ONE_SIGN


def _is_an_article(page: Observation, outline: "Outline", *, is_a_topic: bool) -> bool:
    """For a short page whose headline is that of an error."""
    if _DATE_OF_PUBLICATION.search(page.body):
        return True
    text = outline.text.replace(outline.heading, "", 1)
    if wording.apologises(text) or wording.states_error(text) or re.search(r"(?i)\brequested url\b|\bcontact\b", text):
        return False
    if is_a_topic:
        return len(text) >= _A_SENTENCE
    return len(text) >= _A_PARAGRAPH and not wording.mentions_missing(text)


def _judge_text_alone(probe: LinkProbe, page: Observation, outline: "Outline") -> Request | Verdict | None:
    """For an error page whose title and heading, if it has any, are only the site's name."""
    is_stated = wording.states_error(outline.text.removeprefix(outline.heading).strip())
    if page.is_rendered or not is_short(outline) or not (is_stated or wording.mentions_missing(outline.text)):
        return None
    if _was_sent_to_error_page(probe, page):
        return _says(outline.text)
    # An app may hold all of its views, with the one for errors hidden among them.
    may_hide_it = b"<script" in page.body and re.search(rb"\shidden\b|display:\s*none|\sv-(?:if|else|show)", page.body)
    if may_hide_it or is_home(probe.first.url) or wording.is_about_errors(web.parsed(probe.first.url).pathname):
        return None
    is_like_decoy = is_like_a_made_up_path(probe, page)
    if isinstance(is_like_decoy, Request):
        return is_like_decoy
    if is_like_decoy:
        return _says(outline.text)
    is_all_that_it_says = not outline.heading and len(outline.text) < _A_PARAGRAPH
    return _ON_ONE_SIGN if is_all_that_it_says and is_stated else None


def _was_sent_to_error_page(probe: LinkProbe, page: Observation) -> bool:
    asked, answered = (web.parsed(url).pathname for url in (probe.first.url, page.url))
    return wording.is_about_errors(answered) and not wording.is_about_errors(asked)


def _says(words: str) -> Verdict:
    return Verdict.broken(Reason.SOFT_404, f'it says "{words[:60]}"')
