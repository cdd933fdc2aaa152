"""Decides when each link that a crawl has found is requested, and whether at all.

A new link is in exactly one place:

- in `_found` until it is looked at, or in `_released` until it is looked at again;
- in `_held`, while a robots.txt or a test for a trap is on its way;
- in `_unsampled`, until its family of generated pages has room, or the crawl ends;
- in `_outside`, where links that leave the site gather for a moment, so that one request serves a page's fragments;
- with the checker, or settled.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from unrot.crawler import traps
from unrot.crawler.discovery import Discovery
from unrot.crawler.scope import has_asset_suffix
from unrot.crawler.site_state import SiteState
from unrot.crawler.url_forms import cites_another_page
from unrot.exchange import Depth, Request
from unrot.model import RemoteTarget, Verdict
from unrot.probe.policy import FinalResponse
from unrot.reasons import Reason
from unrot.remote.checker import RemoteChecker
from unrot.urls import web

_SECONDS_TO_GATHER = 1.0
_MOST_CITED_ON_A_PAGE = 3
_NOT_SAMPLED = Verdict.skipped(Reason.GENERATED_PAGE)


class _Found(NamedTuple):
    target: RemoteTarget
    parent: str  # the page that links to it, as that page was asked for


class Schedule:
    def __init__(
        self,
        site: SiteState,
        checker: RemoteChecker,
        discovery: Discovery,
        settle: Callable[[RemoteTarget, Verdict], None],
        recall: Callable[[RemoteTarget], Verdict | None],
    ) -> None:
        """`recall` gives the verdict of an earlier crawl that is being resumed."""
        self._site = site
        self._options = site.options
        self._scope = site.scope
        self._checker = checker
        self._discovery = discovery
        self._settle = settle
        self._recall = recall
        self._found: deque[_Found] = deque()
        self._released: deque[_Found] = deque()
        self._held: dict[str, list[_Found]] = {}  # by the origin or the family of URLs that they wait for
        self._unsampled: dict[str, deque[_Found]] = defaultdict(deque)  # by family
        self._with_room: set[str] = set()  # the families that may take more of those
        self._endless: list[str] = []  # the held families whose host serves a member that was made up
        self._outside: list[RemoteTarget] = []
        self._outside_since = 0.0
        self._level = 0
        self._page_count = 0
        self._is_feeding = False

    @property
    def queued(self) -> int:
        return self._checker.pending + len(self._outside)

    @property
    def reads_this_level(self) -> bool:
        return self._options.max_depth is None or self._level <= self._options.max_depth

    def count_start_page(self, url: str) -> None:
        self._site.admitted[url] = None
        self._page_count = 1

    def add(self, target: RemoteTarget, parent: str) -> None:
        self._found.append(_Found(target, parent))

    def start_next_level(self) -> bool:
        """Returns whether there was one."""
        if not self._found:
            return False
        self._level += 1
        self._released, self._found = self._found, deque()
        self.feed()
        return True

    def start_outside_links(self) -> None:
        outside, self._outside = self._outside, []
        self._checker.add(outside)

    def start_gathered_links(self) -> None:
        if self._outside and time.monotonic() - self._outside_since >= _SECONDS_TO_GATHER:
            self.start_outside_links()

    def offer_room(self, family: str) -> None:
        self._with_room.add(family)

    def take_up_waiting_links(self) -> bool:
        """For when nothing is under way, so that all which has been read can count. Returns whether there were any."""
        if not self._endless:
            return self._end_sampling()
        family = self._endless.pop()
        self._site.traps.endless[family] = True
        self._release(family)
        return True

    def _end_sampling(self) -> bool:
        site = self._site
        self._with_room.update(name for name, rest in self._unsampled.items() if rest and site.sampler.has_room(name))
        if self._with_room:
            self.feed()
            return True
        rest = [found for waiting in self._unsampled.values() for found in waiting]
        self._unsampled.clear()
        # A view of a dead page is a dead link too.
        dead = {
            target.address
            for target, verdict in (site.links.verdicts.items() if rest else ())
            if verdict and verdict.needs_attention and not target.fragment
        }
        cited = self._cited_among(rest)
        for found in rest:
            address = found.target.address
            is_wanted = address in cited or site.sampler.bases.get(address) in dead
            site.admitted.setdefault(address, None if is_wanted else _NOT_SAMPLED)
        self._released += rest
        self.feed()
        return bool(rest)

    def _cited_among(self, unsampled: list[_Found]) -> set[str]:
        """The old revisions that an editor may have linked to. Software links to a page's own, or lists many."""
        pages = self._site.pages
        by_page: dict[str, set[str]] = defaultdict(set)
        for target, parent in unsampled:
            if parent in pages.notes and parent not in pages.generated and cites_another_page(target.address, parent):
                by_page[parent].add(target.address)
        return {address for cited in by_page.values() if len(cited) <= _MOST_CITED_ON_A_PAGE for address in cited}

    @property
    def is_done(self) -> bool:
        return not (self._found or self._outside)

    def feed(self) -> None:
        """With a depth limit the crawl goes level by level, since only then is a page first met at its true depth."""
        # Settling a link feeds again, and that inner call leaves the work to this one.
        if self._is_feeding:
            return
        self._is_feeding = True
        try:
            while self._released or self._with_room or (self._found and self._options.max_depth is None):
                admitted = self._fill_samples()
                batch, self._released = self._released, deque()
                if self._options.max_depth is None:
                    batch += self._found
                    self._found = deque()
                admitted += [found.target for found in batch if self._admit(found)]
                if not self.reads_this_level:
                    self._site.too_deep.update(target.address for target in admitted)
                self._checker.add(admitted, crawl=self.reads_this_level)
        finally:
            self._is_feeding = False

    def _fill_samples(self) -> list[RemoteTarget]:
        admitted = []
        while self._with_room:
            family = self._with_room.pop()
            waiting = self._unsampled[family]
            while waiting and self._site.sampler.has_room(family):
                found = waiting.popleft()
                if self._admit(found):
                    admitted.append(found.target)
        return admitted

    def _admit(self, found: _Found) -> bool:
        """Whether to fetch it now. If not, it has been settled or set to wait."""
        target, site = found.target, self._site
        address = target.address
        if not self._scope.holds(address):
            self._add_outside(target)
            return False
        origin = web.origin_of(address)
        if origin not in self._scope.robots:
            if self._hold(origin, found):
                self._discovery.read_robots(origin, partial(self._release, origin))
            return False
        if address not in site.admitted and not self._decide(found):
            return False
        if verdict := site.admitted[address] or self._recall(target):
            self._settle(target, verdict)
            return False
        if test := site.traps.test_of_series(address):
            self._hold_for_test(test, found)
            return False
        if trap := site.traps.cut_after_test(address, found.parent):
            verdict = site.admitted[address] = Verdict.skipped(Reason.CRAWL_LIMIT, trap)
            self._settle(target, verdict)
            return False
        return True

    def _decide(self, found: _Found) -> bool:
        """Notes whether a new address is to be fetched or is cut. Returns False if it has to wait for that."""
        site, address = self._site, found.target.address
        verdict = self._scope.robots_bar(address)
        if verdict or address in site.listed:
            site.admitted[address] = verdict or self._past_max_pages(address)
            return True
        family = None if address in site.resources else site.sampler.family_of(address)
        if family and not site.sampler.has_room(family):
            self._unsampled[family].append(found)
            return False
        if test := site.traps.test_of_queries(address, found.parent):
            self._hold_for_test(test, found)
            return False
        trap = site.traps.cut(address, found.parent)
        verdict = Verdict.skipped(Reason.CRAWL_LIMIT, trap) if trap else self._past_max_pages(address)
        site.admitted[address] = verdict
        if family and not verdict:
            site.sampler.take(address)
        return True

    def _add_outside(self, target: RemoteTarget) -> None:
        if verdict := self._recall(target) or self._scope.robots_bar(target.address):
            self._settle(target, verdict)
        elif self._options.max_time:  # There may be no later.
            self._checker.add([target])
        else:
            if not self._outside:
                self._outside_since = time.monotonic()
            self._outside.append(target)

    def _past_max_pages(self, address: str) -> Verdict | None:
        if self._options.max_pages and self.reads_this_level and not has_asset_suffix(address):
            if self._page_count >= self._options.max_pages:
                self._site.has_reached_max_pages = True
                return Verdict.skipped(Reason.CRAWL_LIMIT, "--max-pages")
            self._page_count += 1
        return None

    def _hold(self, key: str, found: _Found) -> bool:
        """Returns whether it is the first to wait for this."""
        waiting = self._held.setdefault(key, [])
        waiting.append(found)
        return len(waiting) == 1

    def _hold_for_test(self, test: traps.Test, found: _Found) -> None:
        if self._hold(test.family, found):
            tested = partial(self._on_tested, test.family)
            self._checker.add_url(test.made_up, Depth.EXISTS, tested, trusted=found.target.trusted)

    def _on_tested(self, family: str, first: Request, response: FinalResponse) -> None:
        if response.verdict.reason is Reason.FOUND and not response.verdict.final_url:
            self._endless.append(family)
        else:
            self._site.traps.endless[family] = False
            self._release(family)

    def _release(self, key: str) -> None:
        self._released += self._held.pop(key, ())
        self.feed()
