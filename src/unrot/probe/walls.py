"""Hosts that show a program something other than they show a person: bot walls, and logins."""

import re
from typing import NamedTuple

from unrot import lazy
from unrot.exchange import Observation
from unrot.model import Verdict
from unrot.probe.policy import History, Policy
from unrot.reasons import Reason
from unrot.urls import web


class Header(NamedTuple):
    name: str
    pattern: str  # for the start of its value


class Wall(NamedTuple):
    name: str
    header: Header | None = None
    refusal: bytes = b""  # a pattern for the body of a reply that is not a 200
    page: bytes = b""  # markup that gives it away even in a 200. An article can only quote it escaped.


# A CDN also signs its reports of a dead origin, such as Cloudflare's error 1016 and Akamai's "DNS failure".
# Those are the site's faults, so the patterns name refusals only.
WALLS = (
    Wall(
        "Cloudflare",
        Header("cf-mitigated", "challenge"),
        rb"_cf_chl_opt|<title>(?:Attention Required! \| Cloudflare|Just a moment\.\.\.)"
        rb"|error code: 10(?:0[5-9]|1[0-25]|20)",
        rb"<script[^>]*>[^<]{0,200}window\._cf_chl_opt",
    ),
    Wall("AWS WAF", Header("x-amzn-waf-action", "challenge|captcha"), rb"awsWafCookieDomainList|gokuProps"),
    Wall("Akamai", refusal=rb"(?s)Access Denied.{0,2000}errors(?:\.|&#46;)edgesuite|Reference(?: |&#32;)(?:#|&#35;)18"),
    Wall("DataDome", Header("x-dd-b", "[12]"), rb"captcha-delivery\.com|var dd=\{|Please enable JS and disable any ad"),
    Wall("Vercel", Header("x-vercel-mitigated", "challenge|deny"), rb"Vercel Security Checkpoint"),
    Wall(
        "Anubis", page=rb"""<script[^>]* (?:id=["']?anubis_challenge|src=["']?[^ >]*/\.within\.website/x/cmd/anubis/)"""
    ),
    Wall("Imperva", refusal=rb"Incapsula incident ID", page=rb"""<iframe[^>]* src=["']?/_Incapsula_Resource"""),
    Wall("HUMAN", refusal=rb"px-captcha"),
    Wall("DDoS-Guard", refusal=rb"<title>DDoS-Guard"),
    Wall("Sucuri", Header("x-sucuri-block", "."), rb"Sucuri WebSite Firewall - Access Denied"),
    Wall("SiteGround", Header("sg-captcha", "challenge"), page=rb"(?i)<meta[^>]{0,200}/\.well-known/(?:sg)?captcha/"),
    Wall("Reddit", refusal=rb"blocked by network security"),
)
WALL_HEADERS = frozenset(wall.header.name for wall in WALLS if wall.header)
_ORIGIN_FAULTS = frozenset({500, 502, 504, *range(520, 531)})
# Hosts whose refusals are known to be aimed at programs.
_WALLED_HOSTS = {"linkedin.com": "LinkedIn", "reddit.com": "Reddit"}
CHALLENGE_TITLE = lazy.pattern(
    r"(?:just a moment|one moment,? please|client challenge|checking your browser.*|pardon our interruption"
    r"|(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?human|are you a (?:robot|human)|robot check"
    r"|human verification|bot verification|making sure you're not a bot|robot challenge screen|bot challenge)\W*",
    re.IGNORECASE,
)

_LOGIN_PATH = lazy.pattern(
    r"/(?:log[-_]?in|log[-_]?on|sign[-_]?in|authwall|sso|servicelogin|wp-login|sessions?/new|oauth2?/(?:v\d/)?authorize)"
    r"(?:\.\w{3,5})?/?$",
    re.IGNORECASE,
)
_LOGIN_HOSTS = ("accounts.google.com", "login.microsoftonline.com", "login.live.com", "cloudflareaccess.com")
_RETURN_KEYS = lazy.pattern(r"[?&](?:next|continue|return(?:_?to|_?url)?|redirect(?:_?to|_?ur[il])?|rd)=([^&]+)", re.I)


def may_hold_wall(body: bytes) -> bool:
    """Spares the usual page the `page` patterns above, each of which needs one of these words."""
    return b"anubis" in body or b"_cf_chl" in body or b"_Incapsula" in body or b"captcha/" in body


def wall_in(reply: Observation) -> str | None:
    """The name of the wall that answered, if one did."""
    body = reply.body
    if reply.status == 200 and WALL_HEADERS.isdisjoint(reply.headers):
        if not may_hold_wall(body):
            return None
    elif reply.status == 999:
        return "status 999"
    refused = reply.status in (201, 202) or (reply.status >= 400 and reply.status not in (404, 410))
    for wall in WALLS:
        if wall.header and re.match(wall.header.pattern, reply.headers.get(wall.header.name, ""), re.IGNORECASE):
            return wall.name
        if reply.status in _ORIGIN_FAULTS:
            continue
        if wall.page and re.search(wall.page, body):
            return wall.name
        if refused and wall.refusal and re.search(wall.refusal, body):
            return wall.name
    if reply.status == 403:
        if reply.headers.get("server", "").startswith("AkamaiGHost"):
            return "Akamai"
        host = web.parsed(reply.url).hostname
        return next((name for domain, name in _WALLED_HOSTS.items() if web.is_under(host, domain)), None)
    return None


def stop_at_wall(history: History, policy: Policy) -> Verdict | None:
    """Comes before status and retries: walls answer 200, 202, 429 or 503, and asking again only annoys them."""
    name = wall_in(history[-1])
    return Verdict.unsure(Reason.BOT_WALL, name) if name else None


def stop_at_login(history: History) -> Verdict | None:
    """For a link that was redirected. A link to a login page is meant to end at one."""
    first = history[0].url
    last = history[-1]
    if is_login(first) or re.search(r"/(?:account|admin|auth|register|sign[-_]?up)/?$", first):
        return None
    if last.succeeded:
        asks_password = re.search(rb"""<input[^>]* type=["']?password""", last.body) and len(last.body) < 16_000
        permanent = all(hop.status in (301, 308) for hop in history[:-1] if 300 <= hop.status < 400)
        needs_login = is_login(last.url) or (not permanent and (asks_password or _promises_return(last.url, first)))
    else:
        needs_login = last.status not in (404, 410) and any(is_login(hop.url) for hop in history)
    return Verdict.unsure(Reason.LOGIN_REQUIRED) if needs_login else None


def is_login(url: str) -> bool:
    parts = web.parsed(url)
    # /docs/guides/login is a page about logging in.
    manual = re.search(r"/(?:docs?|guides?|help|manual|reference|blog|wiki|tutorials?)/", parts.pathname)
    return bool(
        (_LOGIN_PATH.search(parts.pathname) and not manual)
        or web.is_under(parts.hostname, *_LOGIN_HOSTS)
        or "SAMLRequest=" in parts.search
        or ("client_id=" in parts.search and "redirect_uri=" in parts.search)
    )


def _promises_return(url: str, first: str) -> bool:
    path = web.unescape(web.parsed(first).pathname)
    return len(path) > 1 and any(path in web.unescape(value) for value in _RETURN_KEYS.findall(url))
