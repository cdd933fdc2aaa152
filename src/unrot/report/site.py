"""From a crawl's pages and verdicts to findings, and to what they say about the site as a whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from unrot.model import Finding, Occurrence, Outcome, SiteFacts, Verdict
from unrot.report.ledger import Ledger


class SiteGraph:
    def __init__(self, verdicts: Mapping[str, Verdict], remap: Callable[[str], str]) -> None:
        self._verdicts, self._remap = verdicts, remap
        self._inbound: Counter[str] = Counter()

    def read(self, pages: Iterable[tuple[str, Sequence[Sequence[Any]]]], ledger: Ledger) -> None:
        """Each page comes with its rows: URL, destination, kind, written text, line, column, anchor text and region."""
        listed = {url: verdict for url, verdict in self._verdicts.items() if ledger.lists(verdict)}
        ends = {url: self._end_of(url) for url in self._verdicts}
        linked: set[str] = set()
        for page, rows in pages:
            names = {row[0] or row[3] for row in rows} & ends.keys()
            linked |= names
            self._inbound.update({ends[name] for name in names} - {page})
            for url, _, _, written, line, column, text, region in rows if not names.isdisjoint(listed) else ():
                if verdict := listed.get(url or written):
                    ledger.add(url, verdict, [Occurrence(page, line, column, written, text=text, region=region)])
        ledger.count({name: self._verdicts[name] for name in linked if name not in listed})

    def _end_of(self, url: str) -> str:
        """The page that a link to this URL leads to."""
        address, _, fragment = self._remap(url).partition("#")
        end = self._verdicts[url].final_url or address
        return f"{end}#{fragment}" if fragment.startswith(("/", "!/")) and len(fragment) > 2 else end

    def facts(
        self, pages: Sequence[str], sitemap: Mapping[str, Occurrence], cuts: Counter[str], *, saw_all: bool
    ) -> SiteFacts:
        """The first page is the start. Orphans are named only if every page that could link to them was read."""
        entries = [Finding(url, self._verdicts[url], (at,)) for url, at in sorted(sitemap.items())]
        faulty = [one for one in entries if one.verdict.needs_attention or one.verdict.final_url]
        live = [one.url or "" for one in entries if one.verdict.outcome is Outcome.OK and not one.verdict.final_url]
        orphans = [
            url for url in live if saw_all and not self._inbound[end := self._end_of(url)] and end not in pages[:1]
        ]
        working = frozenset(url for url, verdict in self._verdicts.items() if verdict.outcome is Outcome.OK)
        inbound = {page: self._inbound[page] for page in pages}
        return SiteFacts(inbound, working, tuple(faulty), tuple(orphans), tuple(sorted(cuts.items())))
