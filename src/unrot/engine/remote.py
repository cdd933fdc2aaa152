"""The second stage of a run: hands remote targets to the frontier, and turns its landings into verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter

from unrot.config.settings import Settings
from unrot.engine.cache import Cache
from unrot.engine.frontier import Frontier
from unrot.engine.outage import Outage
from unrot.engine.pacing import Pacer
from unrot.exchange import Depth, Fetcher, Request
from unrot.fetch.credentials import Credentials, basic
from unrot.fetch.http import HttpFetcher, socket_limit
from unrot.model import Outcome, Target, Verdict, Watcher
from unrot.probe.pages import needs_anchors, verdict_with_fragment
from unrot.probe.policy import Landing, Policy, host_settings
from unrot.urls import web
from unrot.urls.mail import mail_domains

_RESOURCE = attrgetter("remote", "trusted")


@dataclass(slots=True)
class _Mail:
    """A `mailto:` link may name several domains, and the worst one decides."""

    left: int
    verdict: Verdict | None = None


class RemoteStage:
    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        credentials: Credentials,
        settle: Callable[[Target, Verdict], None],
        watcher: Watcher,
        fetcher: Fetcher | None = None,
    ) -> None:
        self._settings, self._policy, self._credentials = settings, policy, credentials
        self._settle, self._watcher = settle, watcher
        self._fetcher = fetcher or HttpFetcher(settings, credentials)
        self.cache = Cache(settings.max_cache_age) if settings.cache and not settings.insecure else None
        self.outage = Outage()
        slots = min(settings.max_concurrency, socket_limit() // 2)
        self._frontier = Frontier(self._fetcher, slots, self._pacer_for, policy, self.outage.observe)
        self._added = self._landed = 0

    def _pacer_for(self, origin: str) -> Pacer:
        settings, own = self._settings, host_settings(self._settings.hosts, origin)
        interval = settings.host_request_interval if own.request_interval is None else own.request_interval
        return Pacer(own.concurrency or settings.host_concurrency, interval, self._policy)

    def add_url(self, url: str, depth: Depth, done: Callable[[Request, Landing], None]) -> None:
        """A URL that the user named."""
        domains = mail_domains(url) if url.startswith("mailto:") else None
        self._frontier.add(Request(f"mailto:{domains[0]}") if domains else self._first_request(url, depth, True), done)

    def add(self, targets: list[Target]) -> None:
        """Targets that differ only in their fragments share one request."""
        # Sorted, a host's jobs lie together in memory, as they will be served.
        for (url, trusted), members in groupby(sorted(targets, key=_RESOURCE), _RESOURCE):
            group = list(members)
            self._added += 1
            if url.startswith("mailto:"):
                domains = mail_domains(url) or []
                landed = partial(self._mail_landed, group, _Mail(len(domains)))
                for domain in domains:
                    self._frontier.add(Request(f"mailto:{domain}"), landed)
                continue
            first = self._first_request(url, _depth(url, group), trusted)
            if not (self.cache and self._answer_from(self.cache, first, group)):
                self._frontier.add(first, partial(self._land, group))

    async def drain(self) -> None:
        await self._frontier.drain(lambda: self._watcher.progress("check", self._landed, self._added))

    async def close(self) -> None:
        await self._frontier.close()
        self._fetcher.close()

    def _first_request(self, url: str, depth: Depth, trusted: bool) -> Request:
        if "@" not in url and self._settings.method == "get":
            return Request(url, depth, trusted)
        url, login = web.split_credentials(url)
        headers = (("authorization", basic(login)),) if login else ()
        return Request(url, depth, trusted, headers, head=self._settings.method == "head" and not depth)

    def _answer_from(self, cache: Cache, first: Request, group: list[Target]) -> bool:
        """A fragment that the cached page lacks may be there by now, so that page is fetched again."""
        if not self._may_cache(first) or (landing := cache.get(first)) is None:
            return False
        verdicts = [verdict_with_fragment(landing, first.url, target.fragment) for target in group]
        if any(verdict.outcome is not Outcome.OK for verdict in verdicts):
            return False
        self._landed += 1
        for target, verdict in zip(group, verdicts, strict=True):
            self._settle(target, verdict)
        return True

    def _may_cache(self, request: Request) -> bool:
        stricter = request.head or (self._settings.require_https and request.url.startswith("http:"))
        return not (stricter or request.headers or self._credentials.reach(request.url))

    def _land(self, group: list[Target], first: Request, landing: Landing) -> None:
        self._landed += 1
        for target in group:
            self._settle(target, verdict_with_fragment(landing, first.url, target.fragment))
        if self.cache and self._may_cache(first) and not self._credentials.reach(landing.page.url):
            self.cache.put(first, landing)

    def _mail_landed(self, group: list[Target], mail: _Mail, first: Request, landing: Landing) -> None:
        ranks = list(Outcome)
        verdicts = filter(None, (mail.verdict, landing.verdict._replace(status=None)))
        mail.left, mail.verdict = mail.left - 1, min(verdicts, key=lambda verdict: ranks.index(verdict.outcome))
        if not mail.left:
            self._landed += 1
            for target in group:
                self._settle(target, mail.verdict)


def _depth(url: str, group: list[Target]) -> Depth:
    for target in group:
        if target.fragment and needs_anchors(url, target.fragment):
            return Depth.ANCHORS
    return Depth.EXISTS
