"""Lets the usual page through on one pass over its bytes, with no parse.

`is_plain` may say no to a good page, which then costs a closer look. It must never say yes to a page that any rule
would object to: the tests hold every rule's examples to that.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from unrot.exchange import Observation
from unrot.probe.challenges import may_be_challenge
from unrot.probe.files import file_suffix
from unrot.probe.scripts import may_navigate
from unrot.probe.walls import WALL_HEADERS, may_hold_wall

_SMALL = 2**15  # bytes. A larger error page has a title or a heading that says so.
_FEW_PARAGRAPHS = 4
_TELLING_HEADERS = WALL_HEADERS | {"refresh"}
# The two-character start lets the engine skip most tags at once: 1.8 µs for a 2 KB page, against 5.4 without.
_TELLING_TAGS = re.compile(
    rb"<[thsimTHSIM](?:(?i:itle|[12])[\s>](?:[^<]{1,300}|<(?!(?i:script|iframe|meta|/title|/h))){0,16}+"
    rb"|(?i:cript|frame|eta[^>]{0,2000}refresh))"
)
CUES = (
    *(b"404", b"410", b"found", b"find", b"exist", b"missing", b"available", b"removed", b"deleted", b"such"),
    *(b"nothing", b"gefunden", b"trouv", b"encontrada", b"trovata", b"gevonden", b"hittades", b"znaleziono"),
    *(bytes([first]) for first in (0xD0, 0xD1, *range(0xE3, 0xEE))),  # Russian, Chinese, Japanese and Korean letters
    *(b"sale", b"parked", b"domain"),
    *(b"suspend", b"deactivated", b"disabled", b"expired", b"paused", b"configured", b"connected", b"gesperrt"),
    *(b"suspensa", b"default", b"nginx", b"maintenance", b"exceeded"),
    *(b"moment", b"human", b"robot", b"challenge", b"browser", b"pardon", b"bot ver", b"a bot", b"refresh"),
    *(b"continu", b"privacy", b"consent", b"age verif", b"are you", b"bevor sie", b"avant d"),
)
_RUNS_OR_EMBEDS = re.compile(rb"<(?:script|iframe)")
_NOT_FOUND = re.compile(rb"ound(?<=(?:ot|be) [fF]ound)")  # A pattern that starts with fixed bytes is found fastest.


def _any_of(words: Iterable[bytes]) -> re.Pattern[bytes]:
    """With the words grouped by their first letter, a search takes 3 µs for a page's headings in place of 13."""
    endings = defaultdict(list)
    for word in words:
        endings[word[:1]].append(re.escape(word[1:]))
    return re.compile(b"|".join(re.escape(first) + b"(?:%b)" % b"|".join(rest) for first, rest in endings.items()))


ANY_CUE = _any_of(CUES)


def is_plain(page: Observation) -> bool:
    body = page.body
    if page.status != 200 or not _TELLING_HEADERS.isdisjoint(page.headers):
        return False
    if not body:
        return True
    if file_suffix(page.url):
        return False
    return page.parsed.looks_plain if page.parsed else looks_plain(body)


def looks_plain(body: bytes) -> bool:
    tags = b"".join(_TELLING_TAGS.findall(body, 0, 65536)).lower()
    if ANY_CUE.search(tags) or _may_say_missing(body):
        return False
    if _RUNS_OR_EMBEDS.search(tags):
        may_be_parked = b"/lander" in body or b"parking" in body or b"bodis" in body
        return not (may_be_parked or may_hold_wall(body) or may_be_challenge(body) or may_navigate(body))
    return body.find(b"onload", 0, 600) < 0 or not may_navigate(body)


def _may_say_missing(body: bytes) -> bool:
    """For an error page that says so only in its text. Such a page is small, and has a few paragraphs at most."""
    # Unlike counting, splitting stops at the first few.
    if len(body) > _SMALL or len(body.split(b"</p>", _FEW_PARAGRAPHS + 1)) > _FEW_PARAGRAPHS + 1:
        return False
    return b">404" in body or b"t exist" in body or b"uspended" in body or bool(_NOT_FOUND.search(body))
