"""Redirects, followed by hand so that each hop is paced, guarded and judged like any request."""

import re
from itertools import pairwise

from unrot import lazy
from unrot.exchange import Observation, Purpose, Request
from unrot.model import Verdict
from unrot.probe.policy import History, Policy
from unrot.probe.quota import retry_after
from unrot.probe.scripts import redirect_by_script
from unrot.reasons import Reason
from unrot.urls import web

REDIRECTS = (301, 302, 303, 307, 308)
_BROWSERS_LIMIT = 20
_MOST_VISITS = 5  # of one URL, while its cookies keep changing
_LONGEST_REFRESH = 15  # seconds. A later one ends a session or reloads the news; the page itself is there.
_REFRESH = lazy.pattern(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_MARKETS = ["hugedomains.com", "sedo.com", "afternic.com", "dan.com", "buydomains.com", "domainmarket.com"]
_MARKETS += ["atom.com", "brandbucket.com", "forsale.godaddy.com", "sedoparking.com"]
_LANGUAGE = (
    "(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|is|it|ja|ko|lt|lv|ms|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv"
    "|th|tr|uk|vi|zh)"
)
# Two letters alone may name a country too. In a pair, one must be a language, since `/to-do` and `/my-page` are pages.
_LOCALE = rf"/(?:[a-z]{{2}}|{_LANGUAGE}[-_](?:[a-z]{{2}}|han[st]|latn|cyrl|intl?)|[a-z]{{2}}[-_]{_LANGUAGE})"
_HOME = lazy.pattern(rf"(?:{_LOCALE})?(?:/(?:index|default|home|homepage|welcome|start|main)(?:\.\w+)?)?/*", re.I)
_FORM_TO_CREATE = lazy.pattern(r"/_?create(?=[/?]|$)")


def follow_redirect(history: History, policy: Policy) -> Request | Verdict | None:
    last = history[-1]
    location = location_of(last)
    if location is None:
        return None
    url = _destination(last, location, policy)
    if isinstance(url, Verdict):
        return url
    if barred := policy.forbids(url):
        return barred._replace(final_url=url)
    before = last.request
    cookies = before.cookies + last.new_cookies
    visits = [seen.request for seen in history if seen.url == url and not seen.is_rendered]
    if len(visits) >= _MOST_VISITS or any(_cookie_values(visit.cookies) == _cookie_values(cookies) for visit in visits):
        return Verdict.broken(Reason.REDIRECT_LOOP)
    hops = sum(seen.request.why is Purpose.REDIRECT for seen in history)
    if hops >= policy.redirects:
        if hops >= _BROWSERS_LIMIT:
            return Verdict.broken(Reason.REDIRECT_LOOP, f"over {hops} redirects")
        return Verdict.unsure(Reason.TOO_MANY_REDIRECTS)
    delay = retry_after(last) or 0.0
    if delay > policy.longest_wait:
        return Verdict.unsure(Reason.RATE_LIMITED, f"for {delay:,.0f} s")
    # Credentials stay with their origin (Fetch Standard, "HTTP-redirect fetch"). Trust, once lost, stays lost.
    first = history[0].request
    is_same_origin = web.origin_of(url) == web.origin_of(first.url)
    route = location.partition("#")[2]
    if before.rendering and web.is_route(route):
        before = before._replace(rendering=before.rendering._replace(route=route))
    return before.with_shell(None)._replace(
        url=url,
        trusted=before.trusted and last.private,
        headers=first.headers if is_same_origin else (),
        token=first.token and is_same_origin,
        why=Purpose.REDIRECT,
        attempt=len(visits),
        delay=delay,
        cookies=cookies,
    )


def _destination(reply: Observation, location: str, policy: Policy) -> str | Verdict:
    """The URL to ask next, without fragment or credentials. A redirect to another origin is remapped as a link is."""
    to = web.parse(location, reply.url)
    if to is None:
        return Verdict.broken(Reason.INVALID_URL, "it redirects to an address that is not valid")
    if not to.href.startswith(web.WEB):
        return Verdict.skipped(Reason.UNSUPPORTED_SCHEME, f"it redirects to a {to.protocol[:30]} address")
    url, _ = web.split_credentials(to.href.partition("#")[0])
    if web.origin_of(url) != web.origin_of(reply.url):
        remapped = web.parse(policy.remap(url))
        if remapped and remapped.href.startswith(web.WEB):
            url, _ = web.split_credentials(remapped.href)
    return url


def with_remapped_location(reply: Observation, policy: Policy) -> Observation:
    """For a redirect that is followed on behalf of a rendered page, by code that does not know the remap rules."""
    location = location_of(reply) if reply.status in REDIRECTS else None
    url = _destination(reply, location, policy) if location else None
    return reply._replace(headers={**reply.headers, "location": url}) if isinstance(url, str) else reply


def location_of(reply: Observation) -> str | None:
    """Where the reply sends a browser, as written."""
    if reply.status in REDIRECTS:
        # Headers are read as Latin-1, and a browser escapes each raw byte.
        location = reply.headers.get("location", "").partition("\n")[0]
        return re.sub(r"[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", location) or None
    if reply.status not in (200, 203):
        return None
    seconds, location = _refresh_in(reply) or (0.0, redirect_by_script(reply) or "")
    to = web.parse(location, reply.url) if location else None
    if seconds > _LONGEST_REFRESH or to is None:
        return None
    # A page may reload itself, or hand a download or an app over to the system, and still be a page.
    return location if to.href.startswith(web.WEB) and to.href.partition("#")[0] != reply.url else None


def _refresh_in(reply: Observation) -> tuple[float, str] | None:
    """The delay and the address of a `<meta>` refresh, or else of a Refresh header."""
    if _REFRESH.search(reply.body, 0, 65536):
        from unrot.extract.html import read_outline

        return read_outline(reply.body[:65536], reply.charset).refresh
    header = reply.headers.get("refresh")
    if header and (match := re.match(r"(?i)(?P<seconds>\d{1,9})[;,\s]+url=\W?\b", header)):
        return float(match["seconds"]), header.partition("=")[2].strip("'\" ")
    return None


def _cookie_values(cookies: tuple[tuple[str, str], ...]) -> dict[tuple[str, str], str]:
    """The latest value of each cookie, by its origin and name."""
    values = {}
    for url, line in cookies:
        name, _, value = line.partition(";")[0].partition("=")
        values[web.origin_of(url), name] = value
    return values


def sold_on_a_market(start: str, hop: str) -> bool:
    """A redirect to a domain market's page for this very domain. The market itself may turn us away."""
    to = web.parsed(hop)
    domain = web.parsed(start).hostname.removeprefix("www.")
    is_market = web.is_under(to.hostname, *_MARKETS) or (web.is_under(to.hostname, "godaddy.com") and "/forsale" in hop)
    names_the_domain = domain.partition(".")[0] in (to.pathname + to.search).lower()
    return is_market and names_the_domain and not web.is_under(to.hostname, domain)


def is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(web.parsed(url).pathname))


def lost_at_home(history: History) -> Verdict | None:
    """Many sites send every dead address to their home page."""
    start, end = web.parsed(history[0].url), web.parsed(history[-1].url)
    if (
        _HOME.fullmatch(start.pathname)
        or not _HOME.fullmatch(end.pathname)
        or re.search(r"[?&](p|id|page\w*)=", end.search)
        or any(web.is_route((location_of(hop) or "").partition("#")[2]) for hop in history[:-1])
    ):
        return None
    steps = [step for step in start.pathname.lower().split("/") if step and not step.startswith("index.")]
    elsewhere = start.hostname.removeprefix("www.") != end.hostname.removeprefix("www.")
    # A short link may well stand for a home page, and so may a project that moved to a host of its own.
    if elsewhere and (len(steps) <= 1 or steps[-1] in end.hostname or web.is_under(start.hostname, "doi.org")):
        return None
    return Verdict.unsure(Reason.REDIRECTED_TO_HOME)


def lost_at_a_form(history: History) -> Verdict | None:
    """Many a wiki answers for a page that it lacks by offering to create a page of that name, perhaps after a login."""
    for before, after in pairwise(history):
        if before.status not in (302, 303, 307) or web.origin_of(before.url) != web.origin_of(after.url):
            continue
        asked, offered = (web.unescape(seen.url.removeprefix(web.origin_of(seen.url))) for seen in (before, after))
        name = asked.rstrip("/").rpartition("/")[2]
        form = _FORM_TO_CREATE.search(offered)
        if form and name and not _FORM_TO_CREATE.search(asked) and name in re.split("[/=&]", offered[form.end() :]):
            return Verdict.broken(Reason.SOFT_404, "the site offers to create the page")
    return None


def lost_on_a_forge(history: History) -> Verdict | None:
    """GitLab, on any host, and GitHub's wikis answer a missing page with a redirect to the top of its section."""
    for before, after in pairwise(history):
        if before.status != 302 or web.origin_of(before.url) != web.origin_of(after.url):
            continue
        start, end = (web.unescape(web.parsed(seen.url).pathname).rstrip("/") for seen in (before, after))
        as_tree = re.sub(r"/-/(?:blob|blame)/", "/-/tree/", start, count=1)
        if "/-/tree/" in end and as_tree.startswith(f"{end}/"):
            return Verdict.broken(Reason.NOT_FOUND, "the repository has no such path")
        wiki = re.fullmatch(r"(/[^/]+/[^/]+)/wiki(?:/([^_/][^/]*))?", start.lower())
        if not wiki or web.parsed(before.url).hostname != "github.com":
            continue
        repository, page = wiki.groups()
        if end.lower() == repository:
            return Verdict.unsure(Reason.REDIRECTED_TO_HOME, "the wiki is empty or switched off")
        if page not in (None, "home") and end.lower() in (f"{repository}/wiki", f"{repository}/wiki/home"):
            return Verdict.broken(Reason.NOT_FOUND, "the wiki has no such page")
    return None
