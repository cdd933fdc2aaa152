"""The words in which a page says that it is a dead end."""

import re

from unrot import lazy

_THING = r"(?:page|file|article|post|product|item|document|content|resource|url|site|user|video)"
_MISSING = (
    rf"(?:(?:the|this|that) )?(?:requested )?(?:{_THING} )?"
    r"(?:(?:that )?you(?: are|'re| were)? (?:looking for|requested) )?"
    r"(?:(?:was |is )?not found|(?:can ?not|can't|could not|couldn't) be found|(?:does not|doesn't) exist"
    r"|no longer exists|(?:is )?no longer available|(?:has been|was) (?:removed|deleted))"
    rf"|(?:we )?(?:can ?not|can't|could not|couldn't) (?:seem to )?find (?:(?:the|this|that) {_THING}|what).{{0,30}}"
    rf"|nothing (?:was )?found|nothing (?:to see )?here|no such {_THING}"
    rf"|{_THING} (?:is )?(?:missing|unavailable|not available)"
    r"|(?:diese |die )?(?:seite )?(?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página (?:no|não) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|sidan hittades inte|nie znaleziono strony"
    r"|страница не найдена|ページが見つかりません(?:でした)?"
    r"|页面不存在|页面未找到|找不到[页頁]面|페이지를 찾을 수 없습니다"
)
_SUSPENDED = (
    r"(?:(?:this|the|your) )?(?:hosting )?(?:account|(?:web ?)?site|hosting|service|store|shop|blog|app|deployment) "
    r"(?:has been |has |is )?(?:temporarily |currently )?(?:suspended|deactivated|disabled|expired|paused)"
    r"|(?:domain|site) (?:is )?not (?:yet )?(?:configured|connected)"
    r"|default web ?site page|welcome to nginx|apache2 \w+ default page"
    r"|(?:account|webseite|domain) gesperrt|(?:compte|site) suspendu|cuenta suspendida|conta suspensa"
)
_CODE = r"(?:(?:http )?(?:error|erreur|fehler) )?(?:404|410)(?: error)?"
_IS_ERROR = lazy.pattern(
    r"(?:(?:o+ps|whoops|sorry|uh.oh|error)\W+)*"
    rf"(?:{_CODE}|(?:{_CODE}\W+)?(?:{_MISSING})(?:\W+{_CODE})?|{_SUSPENDED})\W*"
)
_IS_TOPIC = lazy.pattern(rf"(?:{_CODE}(?:\W+not found)?|not found(?:\W+{_CODE})?|{_SUSPENDED})\W*")
_IS_OUTAGE = lazy.pattern(
    r"(?:(?:(?:this|the) )?(?:web ?)?(?:site|service|store|shop) (?:is )?(?:temporarily |currently )?"
    r"(?:unavailable|down for maintenance|under maintenance)|(?:down for|under) maintenance|maintenance mode"
    r"|(?:bandwidth|resource) limit (?:is )?exceeded)\W*"
)
_SAYS_MISSING = lazy.pattern(rf"{_MISSING}|\b404\b")
_APOLOGY = lazy.pattern(
    r"\b(?:o+ps|whoops|uh.oh|sorry|lost|no match|wrong turn|unknown (?:page|route)"
    r"|(?:go|back|return)(?: \w+){0,2} home)"
)
_SEPARATOR = lazy.pattern(r"\s+[-–—·•»/]+\s+|\s*[|:]+\s+|\s*\|\s*|(?<=[.!])\s+")
_ERROR_ADDRESS = lazy.pattern(r"(?<!\d)(?:404|410)(?!\d)|not.?found|suspended", re.IGNORECASE)


def plain(text: str) -> str:
    return text.lower().replace("’", "'")[:2000]


def states(pattern: re.Pattern[str], headline: str) -> bool:
    """Whether a whole part of the headline says it: "Not found | Acme" does, "How to fix Not Found" does not."""
    headline = plain(headline)
    return any(pattern.fullmatch(part) for part in (headline, *_SEPARATOR.split(headline)))


def states_error(headline: str) -> bool:
    return states(_IS_ERROR, headline)


def states_outage(headline: str) -> bool:
    return states(_IS_OUTAGE, headline)


def may_be_topic(headline: str) -> bool:
    """An article may well be called "404 Not Found" or "Account suspended", but hardly "This page does not exist"."""
    return states(_IS_TOPIC, headline)


def mentions_missing(text: str) -> bool:
    return bool(_SAYS_MISSING.search(plain(text)))


def apologises(text: str) -> bool:
    """Error pages talk like this, and so do some others."""
    return bool(_APOLOGY.search(plain(text)))


def is_about_errors(path: str) -> bool:
    return bool(_ERROR_ADDRESS.search(path))
