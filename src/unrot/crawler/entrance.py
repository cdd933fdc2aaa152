"""The start of a crawl: robots.txt, the page or the sitemap that the user named, and from those the scope."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from unrot.crawler.discovery import OWN_SITE_HINT, Discovery
from unrot.crawler.scope import Scope
from unrot.exchange import Depth, Request
from unrot.extract.content import from_links
from unrot.model import Decided, Document, Kind, Link, Occurrence, RemoteTarget, Verdict
from unrot.probe.policy import FinalResponse
from unrot.reasons import Reason
from unrot.remote.checker import RemoteChecker
from unrot.run.pipeline import Pipeline
from unrot.urls import web


class Listed(NamedTuple):
    """The entries of the sitemaps that lie in the scope."""

    places: dict[str, Occurrence]
    targets: list[RemoteTarget]
    left_alone: dict[str, Verdict]


class Entrance:
    def __init__(
        self,
        typed: str,
        pipeline: Pipeline,
        scope: Scope,
        checker: RemoteChecker,
        discovery: Discovery,
        drain: Callable[[], Awaitable[None]],
    ) -> None:
        self._typed = typed
        self._pipeline = pipeline
        self._scope = scope
        self._checker = checker
        self._discovery = discovery
        self._drain = drain
        self._has_entered = False
        checker.await_robots = self._await_robots

    async def may_enter(self, url: str) -> bool:
        """Sets the scope as if the URL that was typed ended here."""
        origin, troubles = web.origin_of(url), self._discovery.problems
        if origin not in self._scope.robots:
            self._pipeline.access.sites.add(origin)
            self._discovery.read_robots(origin)
            await self._drain()
        if not troubles and (barred := self._scope.bars(url)):
            troubles.append(f"{url}: {barred.describe()}. {OWN_SITE_HINT}")
            self._discovery.failures[url] = barred
        self._scope.start_at(self._typed, url)
        return not troubles

    async def fetch_start(self) -> FinalResponse:
        self._scope.hold_nothing()  # The scope is not known until the redirects have been followed.
        responses: list[FinalResponse] = []
        self._checker.add_url(self._typed, Depth.LINKS, lambda _, response: responses.append(response))
        await self._drain()
        (response,) = responses
        return response

    async def render_start(self) -> bool:
        """Returns whether the browser has read all of the page."""
        responses: list[FinalResponse] = []
        if not self._checker.add_to_render(self._typed, lambda _, response: responses.append(response)):
            return False
        await self._drain()
        (response,) = responses
        return response.page.is_rendered and not response.verdict.needs_attention

    async def start_at_sitemap(self, url: str, trusted: bool) -> bool:
        """Returns whether it is one. Many sites keep theirs in a folder of its own, and list pages outside that."""
        self._discovery.read_sitemap(url, trusted)
        await self._drain()
        origin = web.origin_of(url)
        entries = [self._pipeline.url_filter.remap(entry) for entry in self._discovery.entries]
        if any(web.origin_of(entry) == origin and not self._scope.holds(entry) for entry in entries):
            self._scope.start_at(origin, f"{origin}/")
        return bool(entries)

    async def read_sitemaps(self, start: Document) -> Listed:
        self._has_entered = True
        self._discovery.read_sitemaps(start.url, start.trusted)
        await self._drain()
        entries = self._discovery.entries
        content = from_links([Link(url, Kind.HTML, "", 0, 0) for url in entries])
        targets = self._pipeline.index.reader.resolver.of(start, None, None, content)
        listed = Listed({}, [], {})
        for url, at in entries.items():
            target = targets[url, Kind.HTML]
            if isinstance(target, RemoteTarget) and self._scope.holds(target.address):
                listed.places[url] = at
                listed.targets.append(target)
            elif isinstance(target, Decided) and target.verdict.reason is Reason.RISKY_LINK:
                listed.left_alone[url] = target.verdict
        if entries and not listed.places:
            message = f"no entry of the sitemaps lies under {self._scope.prefix}, such as {next(iter(entries))}"
            (self._discovery.problems if start.format == "sitemap" else self._pipeline.notes).append(message)
        entries.clear()
        return listed

    def _await_robots(self, request: Request, done: Callable[[], None]) -> None:
        """A rendered page may be the first to ask an included host, or the origin to which the start page redirects."""
        origin = web.origin_of(request.url)
        is_new = origin not in self._scope.robots
        if is_new and not self._has_entered and origin == web.origin_of(request.asked_by_page):
            self._pipeline.access.sites.add(origin)
            self._pipeline.guard.add_site(request.asked_by_page)
            self._discovery.read_robots(origin, done)
        elif is_new and self._scope.holds(request.url):
            self._discovery.read_robots(origin, done)
        else:
            done()
