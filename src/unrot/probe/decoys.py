"""Decoys: requests for addresses that cannot exist. They show what a host does with a dead link.

A decoy's address depends only on the host and the folder, so one request serves all the links there.
"""

import zlib

from unrot.exchange import Depth, Observation, Rendering, RenderMode, Request
from unrot.model import Outcome, Verdict
from unrot.probe.outlines import outline_of
from unrot.probe.policy import FinalResponse
from unrot.probe.redirects import is_home
from unrot.probe.visit import LinkProbe
from unrot.reasons import Reason
from unrot.urls import web

_FRONT_PAGES = {"default", "home", "index", "readme"}
_LANDING_PAGES = {"docs", "getting-started", "intro", "introduction", "latest", "overview", "search", "start"}
_LANDING_PAGES |= {"articles", "blog", "news", "products", "shop"}


def made_up_name(url: str) -> str:
    return f"{zlib.crc32(web.origin_of(url).encode()):08x}-unrot-probe"


def top_folders(url: str) -> list[str]:
    """The host's root, and the section that the URL is in. A section may be a program of its own."""
    origin = web.origin_of(url)
    section, slash, _ = web.parsed(url).pathname.removeprefix("/").partition("/")
    return [f"{origin}/", f"{origin}/{section}/"] if slash else [f"{origin}/"]


def visit_like(probe: LinkProbe, page: Observation, address: str) -> Request | FinalResponse:
    """Visits another address on the page's host as the page was visited: in the browser, if the page was rendered."""
    own = page.request
    url, _, route = address.partition("#")
    headers = own.headers if web.origin_of(url) == web.origin_of(own.url) else ()
    request = Request(url, trusted=own.trusted, headers=headers, side_request=f"decoy {address}")
    if page.is_rendered:  # An app says "not found" only once it runs.
        request = request._replace(depth=Depth.ANCHORS, rendering=Rendering(RenderMode.ALWAYS, route))
    return probe.visit(request)


def made_up_page(probe: LinkProbe, page: Observation, suffix: str = "") -> Request | FinalResponse:
    """Asks at the root first, which serves all of the host's links. If that fails, it asks in the link's section."""
    name = made_up_name(page.url) + suffix
    if page.is_rendered and page.request.route:
        return visit_like(probe, page, f"{page.url}#{page.request.route.partition('/')[0]}/{name}")
    asked = probe.first.url if web.origin_of(probe.first.url) == web.origin_of(page.url) else page.url
    for folder in top_folders(asked):
        decoy = visit_like(probe, page, folder + name)
        if isinstance(decoy, Request) or decoy.verdict.outcome is Outcome.OK:
            break
    return decoy


def is_like_a_made_up_path(probe: LinkProbe, page: Observation, suffix: str = "") -> Request | bool:
    decoy = made_up_page(probe, page, suffix)
    if isinstance(decoy, Request):
        return decoy
    return decoy.verdict.outcome is Outcome.OK and are_alike(page, decoy.page)


def are_alike(one: Observation, other: Observation) -> bool:
    """Error pages often repeat the path that was asked for, so a few words may differ."""
    if not other.body:  # A page that was judged before has lost its body, so only its address can tell.
        return one.address == other.address
    ours, theirs = (
        set(f"{side.title} {side.heading} {side.text[:20_000]}".split()) for side in map(outline_of, (one, other))
    )
    return len(ours ^ theirs) <= max(2, 0.3 * len(ours | theirs))


def lost_in_a_section(probe: LinkProbe, final: FinalResponse) -> Request | Verdict | None:
    """For a redirected link. A site may send every dead address in a section to that section's front page."""
    first, end = web.parsed(probe.first.url), web.parsed(final.page.url)
    if first.hostname.removeprefix("www.") != end.hostname.removeprefix("www.") or is_home(first.href):
        return None
    before, after = _steps(first.pathname), _steps(end.pathname)
    if not before or not after or before[-1].partition(".")[0] in web.unescape(end.pathname).lower():
        return None
    if len(after) >= len(before) and after[-1].partition(".")[0] not in _LANDING_PAGES:
        return None
    folder = first.pathname.rstrip("/").rpartition("/")[0]
    made_up = f"{first.origin}{folder}/{made_up_name(first.href)}"
    decoy = probe.visit(Request(made_up, Depth.EXISTS, probe.first.trusted, probe.first.headers, "decoy redirect"))
    if isinstance(decoy, Request):
        return decoy
    if decoy.page.url.partition("?")[0] != final.page.url.partition("?")[0]:
        return None
    return Verdict.unsure(Reason.REDIRECTED_TO_HOME, "of its section, as a made-up address there does")


def _steps(path: str) -> list[str]:
    """A folder's front page, under any of its names, is the folder itself."""
    steps = web.unescape(path).lower().split("/")
    return [step for step in steps if step and step.partition(".")[0] not in _FRONT_PAGES]
