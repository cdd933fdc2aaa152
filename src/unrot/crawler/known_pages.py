"""Asks for the pages that a caller knows of and no link led to. They are not read, and are no part of the findings."""

from collections.abc import Sequence
from functools import partial

from unrot.crawler.site_state import SiteState
from unrot.crawler.unread import on_a_site_that_answered
from unrot.exchange import Depth, Request
from unrot.model import FOUND, Outcome, Verdict
from unrot.probe.policy import FinalResponse
from unrot.reasons import NO_SUCH_PAGE, Reason
from unrot.remote.checker import RemoteChecker
from unrot.resolve.url_filter import EXCLUDED, UrlFilter
from unrot.urls import web

_AT_ONCE = 4  # A dead address misses every cache of a site, so each costs its server a whole page.
_MOST_REFUSALS = 10  # in a row, after which the site is taken to want no more
_REFUSALS = (Reason.FORBIDDEN, Reason.BOT_WALL, Reason.RATE_LIMITED, Reason.TIMEOUT, Reason.CONNECTION_FAILED)


class KnownPages:
    def __init__(self, site: SiteState, checker: RemoteChecker, url_filter: UrlFilter, *, trusted: bool) -> None:
        self._site = site
        self._checker = checker
        self._url_filter = url_filter
        self._trusted = trusted
        self._met = {
            target.address: verdict
            for target, verdict in site.links.verdicts.items()
            if verdict and not target.fragment and verdict.outcome is not Outcome.SKIPPED
        }
        self._waiting: list[Sequence[str]] = []
        self._refusals = 0

    def ask(self, pages: Sequence[Sequence[str]]) -> None:
        """Each page is given by the addresses that it may have. It is dead only if all of them are."""
        self._waiting = list(reversed(pages))
        for _ in range(_AT_ONCE):
            self._start_next()

    def _start_next(self) -> None:
        while self._waiting:
            if self._go_on(self._waiting.pop(), []):
                return

    def _go_on(self, addresses: Sequence[str], verdicts: list[Verdict]) -> bool:
        """`verdicts` are those of the first addresses. Returns whether a request is under way."""
        while len(verdicts) < len(addresses) and all(verdict.reason in NO_SUCH_PAGE for verdict in verdicts):
            address = addresses[len(verdicts)]
            if verdict := self._without_asking(address):
                verdicts.append(verdict)
            elif self._refusals >= _MOST_REFUSALS:
                verdicts.append(Verdict.skipped(Reason.CRAWL_LIMIT, "the site began to refuse"))
            else:
                answered = partial(self._on_answer, addresses, verdicts)
                self._checker.add_url(address, Depth.EXISTS, answered, trusted=self._trusted)
                return True
        self._site.known_pages[addresses[0]] = verdicts[0] if verdicts[-1].reason in NO_SUCH_PAGE else verdicts[-1]
        return False

    def _without_asking(self, address: str) -> Verdict | None:
        scope = self._site.scope
        if address in self._site.pages:
            return self._met.get(address, FOUND)
        if not scope.holds(address):
            return EXCLUDED
        if web.origin_of(address) not in scope.robots:
            return Verdict.skipped(Reason.CRAWL_LIMIT, "no link leads to its host")
        return self._met.get(address) or self._url_filter.forbids(address) or scope.bars(address)

    def _on_answer(
        self, addresses: Sequence[str], verdicts: list[Verdict], first: Request, response: FinalResponse
    ) -> None:
        verdict = response.verdict
        if web.origin_of(verdict.final_url or first.url) in self._site.pages.origins:
            verdict = on_a_site_that_answered(verdict)
        self._refusals = self._refusals + 1 if verdict.reason in _REFUSALS else 0
        if not self._go_on(addresses, [*verdicts, verdict]):
            self._start_next()
