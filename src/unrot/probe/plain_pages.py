"""Lets the usual page through on one pass over its bytes, with no parse.

`is_plain` may say no to a good page, which then costs a closer look. It must never say yes to a page that any rule
would object to: the tests hold every rule's examples to that.
"""

import re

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
_CUES = re.compile(
    rb"404|410|found|find|exist|missing|available|removed|deleted|such|sale|parked|domain|moment|human|robot|challenge"
    rb"|browser|pardon|nothing|suspend|deactivated|disabled|expired|paused|configured|connected|gesperrt|suspensa"
    rb"|default|nginx|maintenance|exceeded"
    rb"|continu|privacy|consent|age verif|are you|bevor sie|avant d|"
    rb"bot ver|a bot|refresh|gefunden|trouv|encontrada|trovata|gevonden|hittades|znaleziono|[\xd0\xd1\xe3-\xed]"
)
_NOT_FOUND = re.compile(rb"ound(?<=(?:ot|be) [fF]ound)")  # A pattern that starts with fixed bytes is found fastest.


def is_plain(page: Observation) -> bool:
    body = page.body
    if page.status != 200 or not _TELLING_HEADERS.isdisjoint(page.headers):
        return False
    tags = b"".join(_TELLING_TAGS.findall(body, 0, 65536)).lower()
    if _CUES.search(tags) or _may_say_missing(body) or (body and file_suffix(page.url)):
        return False
    if b"<script" in tags or b"<iframe" in tags:
        may_be_parked = b"/lander" in body or b"parking" in body or b"bodis" in body
        return not (may_be_parked or may_hold_wall(body) or may_be_challenge(body) or may_navigate(body))
    return b"onload" not in body[:600] or not may_navigate(body)


def _may_say_missing(body: bytes) -> bool:
    """For an error page that says so only in its text. Such a page is small, and has a few paragraphs at most."""
    # Unlike counting, splitting stops at the first few.
    if len(body) > _SMALL or len(body.split(b"</p>", _FEW_PARAGRAPHS + 1)) > _FEW_PARAGRAPHS + 1:
        return False
    return b">404" in body or b"t exist" in body or b"uspended" in body or bool(_NOT_FOUND.search(body))
