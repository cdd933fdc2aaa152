"""What a crawl's links say about the site as a whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from unrot.model import Finding, Occurrence, Outcome, SiteFacts, Verdict
from unrot.reasons import Reason
from unrot.urls.web import is_route


class SiteGraph:
    def __init__(self, remap: Callable[[str], str]) -> None:
        self._remap = remap
        self._inbound: Counter[str] = Counter()
        self._uncounted: set[str] = set()

    def add_page(self, page: str, links: Iterable[str], is_counted: bool) -> None:
        """A link from a copy or a generated page adds nothing to a page's weight, but keeps it from being an orphan."""
        linked = {_page_of(url) if "#" in url else url for url in links}
        linked.discard(page)
        (self._inbound if is_counted else self._uncounted).update(linked)

    def facts(
        self,
        pages: Sequence[str],
        originals: Mapping[str, str],
        verdicts: Mapping[str, Verdict],
        sitemap: Mapping[str, Occurrence],
        traps: Counter[str],
        *,
        home: str,
    ) -> SiteFacts:
        """The orphans are right only if the whole site was read."""
        moved = {_page_of(url): verdict.final_url for url, verdict in verdicts.items() if verdict.final_url}

        inbound: Counter[str] = Counter()
        linked = {home}
        for url in self._uncounted.union(self._inbound):
            end = moved.get(url) or self._remap(url)
            original = originals.get(end, end)
            for page in {end, original}:
                inbound[page] += self._inbound[url]
            linked.update((end, original))
        entries = [Finding(url, verdicts[url], (at,)) for url, at in sorted(sitemap.items())]
        faulty = [one for one in entries if one.verdict.needs_attention or one.verdict.final_url]
        live = [one.url or "" for one in entries if one.verdict.outcome is Outcome.OK and not one.verdict.final_url]
        orphans = [url for url in live if self._remap(url) not in linked]
        left_alone = ((url, verdict.detail) for url, verdict in verdicts.items() if verdict.reason is Reason.RISKY_LINK)
        return SiteFacts(
            inbound={page: inbound[page] for page in pages},
            sitemap=tuple(faulty),
            orphans=tuple(orphans),
            traps=tuple(sorted(traps.items())),
            left_alone=tuple(sorted(left_alone)),
        )


def _page_of(url: str) -> str:
    address, _, fragment = url.partition("#")
    return url if is_route(fragment) else address
