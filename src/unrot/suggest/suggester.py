"""Adds suggestions to a finished result. A result with nothing to mend never comes here."""

import re
import time
from functools import cached_property
from typing import TYPE_CHECKING

from unrot.exchange import Depth
from unrot.model import Document, Finding, Kind, Occurrence, Outcome, Remedy, Suggestion, Verdict
from unrot.reasons import NO_SUCH_PAGE, Reason
from unrot.results.result import Result
from unrot.run.pipeline import Pipeline
from unrot.suggest.catch_alls import made_up_sibling, rules_out_a_catch_all, sharing_an_end
from unrot.suggest.nearest import Nearest
from unrot.suggest.schemes import with_scheme
from unrot.urls import web

if TYPE_CHECKING:
    from unrot.suggest.local import LocalSuggester

_LOCAL = (Reason.MISSING_FILE, Reason.WRONG_CASE, Reason.MISSING_FRAGMENT, Reason.GENERATED)
_DEAD = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED, Reason.NO_SUCH_HOST, Reason.REFUSED)
_NO_SUCH_PATH = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.MISSING_FILE)
_TYPED_AS_A_URL = (Kind.HTML, Kind.LINK, Kind.IMAGE)
_DEAD_ENDS = (*_DEAD, Reason.BAD_CERTIFICATE, Reason.REDIRECT_LOOP)


class Suggester:
    def __init__(self, result: Result, pipeline: Pipeline, *, thorough: bool) -> None:
        """It asks the pipeline's index, and makes side requests through its network. It checks nothing again."""
        self._result = result
        self._pipeline = pipeline
        self._nearest = Nearest()
        self._url_filter = pipeline.url_filter
        self._local: LocalSuggester | None = None
        self._asked: dict[str, Suggestion] = {}  # what took requests to learn, by address
        self._moved: dict[str, str] = {}  # the new addresses of outside links, with their fragments
        self._notes: list[str] = []
        self._thorough = thorough

    def _local_suggester(self) -> "LocalSuggester":
        """Importing it takes 12 ms, which a run with only dead outside links is spared."""
        if self._local is None:
            from unrot.suggest.local import LocalSuggester

            pipeline = self._pipeline
            self._local = LocalSuggester(pipeline.index, thorough=self._thorough, recent=pipeline.recent_log)
        return self._local

    @cached_property
    def _own_pages(self) -> dict[str, str]:
        """The live page of a crawled site for each of its dead addresses that has one. This takes no request."""
        if self._result.site is None or not self._lost:
            return {}
        from unrot.suggest.own_pages import match_own_pages

        live = {url: self._result.coverage.titles.get(url, "") for url in self._result.site.inbound}
        return match_own_pages(self._lost, live, self._moves)

    @cached_property
    def _lost(self) -> list[Finding]:
        """The links whose sites answer, but no longer have the page."""
        return [
            one
            for one in self._result.findings
            if one.url
            and one.url.startswith(web.WEB)
            and one.verdict.needs_attention
            and one.verdict.reason in NO_SUCH_PAGE
        ]

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The permanent redirects that show how sites have moved their pages, whether or not they are listed."""
        moves = {
            url.partition("#")[0]: verdict.final_url
            for url, verdict in self._result.passed()
            if verdict.reason is Reason.MOVED_PERMANENTLY and verdict.final_url
        }
        swallowed = sharing_an_end(moves)
        return {start: end for start, end in moves.items() if start not in swallowed}

    def _remote(self) -> dict[str, Finding]:
        """By address."""
        return {
            one.url.partition("#")[0]: one
            for one in self._result.findings
            if (one.url or "").startswith(web.WEB) and one.url
        }

    @cached_property
    def _redirects(self) -> dict[str, str]:
        """From the start of each permanent redirect to its end."""
        return {
            url.partition("#")[0]: verdict.final_url
            for url, verdict, _ in self._result.findings
            if url and verdict.reason is Reason.MOVED_PERMANENTLY and verdict.final_url and not verdict.detail
        }

    @cached_property
    def _swallowed(self) -> set[str]:
        """The addresses whose redirects may be a catch-all's."""
        return sharing_an_end(self._redirects)

    def try_siblings(self) -> None:
        """Where a redirect changes the page's name, asks whether a page that never existed is sent there too."""
        siblings = {}
        for url, verdict, _ in self._result.findings:
            start = (url or "").partition("#")[0]
            if start not in self._redirects:
                continue
            suggestion = self._after_redirect(start, verdict)
            if suggestion and suggestion.sure and (sibling := made_up_sibling(start, self._redirects[start])):
                siblings[start] = sibling
        allowed = sorted({url for url in siblings.values() if not self._url_filter.forbids(url)})
        responses = self._pipeline.network.ask(allowed, Depth.EXISTS, retries=1)
        for start, sibling in siblings.items():
            response = responses.get(sibling)
            if not (response and rules_out_a_catch_all(response.verdict, response.page.url, self._redirects[start])):
                self._swallowed.add(start)

    def _after_redirect(self, url: str, verdict: Verdict) -> Suggestion | None:
        from unrot.suggest.redirects import after_redirect

        suggestion = after_redirect(url, verdict, self._url_filter)
        if suggestion and url.partition("#")[0] in self._swallowed:
            return suggestion._replace(sure=False)
        return suggestion

    def try_https(self) -> None:
        from unrot.suggest.https import https_form, serves_the_same

        plain = [
            url
            for url, (_, verdict, _) in self._remote().items()
            if url.startswith("http:")
            and verdict.reason in (Reason.FOUND, Reason.NOT_FOUND, Reason.REFUSED)
            and not (
                web.parsed(url).port or "@" in url or self._holds_secret(url) or self._url_filter.remap(url) != url
            )
            and not self._url_filter.forbids(https_form(url))
        ]
        for start in range(0, len(plain), 100):  # the bodies wait in memory
            batch = plain[start : start + 100]
            responses = self._pipeline.network.ask([*batch, *map(https_form, batch)], Depth.LINKS, retries=0)
            for url in batch:
                if serves_the_same(responses[url], responses[https_form(url)]):
                    self._asked[url] = Suggestion(https_form(url), Remedy.HTTPS, False)

    def try_moved(self) -> None:
        """A crawl has read all that there is in its scope, so only the links that lead out of it are looked for."""
        site = self._result.site
        scope = site.coverage.scope if site else ()
        outside = []
        for finding in self._lost:
            address = (finding.url or "").partition("#")[0]
            is_crawled = address.startswith(scope[:1]) or web.parsed(address).hostname in scope
            if not (is_crawled or address in self._asked or address in self._own_pages or _completed(finding)):
                outside.append(finding)
        if outside:
            from unrot.suggest.moved_pages import find_moved_pages

            self._moved = find_moved_pages(outside, self._moves, self._pipeline)

    def try_archive(self) -> None:
        from datetime import UTC, datetime

        from unrot.suggest.archive import Archive

        archive = Archive(self._url_filter.remap)
        for url, (link, verdict, places) in self._remote().items():
            if verdict.outcome is not Outcome.BROKEN or verdict.reason not in _DEAD_ENDS or archive.is_spent:
                continue
            if url in self._asked or url in self._own_pages or link in self._moved:
                continue
            if self._holds_secret(url) or any(self._holds_secret(at.link) for at in places):
                continue
            added = self._added(places[0])
            if copy := archive.copy_of(url, datetime.fromtimestamp(added or time.time(), UTC)):
                self._asked[url] = Suggestion(copy, Remedy.ARCHIVE, False)
        self._notes += filter(None, [archive.trouble])

    def _added(self, at: Occurrence) -> int | None:
        document = self._file_of(at)
        log = self._local_suggester().log_of(document.path) if document else None
        return log.first_held(document.path, at.link) if log and document else None

    def _file_of(self, at: Occurrence) -> Document | None:
        """None for a place on a fetched page."""
        document = self._pipeline.index.document_named(at.source)
        return document if document and document.path else None

    def suggested(self) -> Result:
        findings = tuple(map(self._with_suggestions, self._result.findings))
        logs = self._local.logs.values() if self._local else ()
        if any(log.timed_out for log in logs):
            self._notes.append("git took too long, so some renames are not suggested")
        if self._thorough:
            self._notes += (f"moved files were not looked for: {log.failure}" for log in logs if log.failure)
        return self._result._replace(findings=findings, notes=(*self._result.notes, *self._notes))

    def _with_suggestions(self, finding: Finding) -> Finding:
        url, verdict, places = finding
        if verdict.outcome is Outcome.BROKEN and verdict.reason in _NO_SUCH_PATH and (completed := _completed(finding)):
            return completed
        if url and url.startswith(web.WEB) and (suggestion := self._for_remote(url, finding)):
            # In a file, a relative link that a setting made remote must stay relative.
            places = tuple(
                at._replace(suggestion=suggestion) if not self._file_of(at) or _is_absolute(at) else at for at in places
            )
        elif url and url.startswith("file:") and verdict.needs_attention and verdict.reason in _LOCAL:
            places = tuple(self._with_local_suggestion(url, at, verdict) for at in places)
        return finding._replace(occurrences=tuple(map(self._without_secret, places)))

    def _with_local_suggestion(self, url: str, at: Occurrence, verdict: Verdict) -> Occurrence:
        document = self._file_of(at)
        if document is None:
            return at
        is_broken = verdict.outcome is Outcome.BROKEN
        return at._replace(suggestion=self._local_suggester().suggest(document, url, at, is_broken=is_broken))

    def _holds_secret(self, text: str) -> bool:
        return self._pipeline.access.redact(text) != text

    def _without_secret(self, at: Occurrence) -> Occurrence:
        """A signed redirect must be neither shown nor written into a file."""
        return at._replace(suggestion=None) if at.suggestion and self._holds_secret(at.suggestion.link) else at

    def _for_remote(self, url: str, finding: Finding) -> Suggestion | None:
        verdict, (address, hash_sign, fragment) = finding.verdict, url.partition("#")
        if verdict.reason is Reason.MOVED_PERMANENTLY:
            return self._after_redirect(url, verdict)
        if verdict.reason is Reason.INSECURE_LINK and verdict.final_url and self._url_filter.remap(url) == url:
            return Suggestion(verdict.final_url + hash_sign + fragment, Remedy.HTTPS, False)
        if verdict.reason is Reason.MISSING_FRAGMENT:
            packed = self._pipeline.network.anchors.get(url) if self._pipeline.has_used_network else None
            match = self._nearest.anchor(fragment, packed.unpack()) if packed else None
            if match is None:
                return None
            remedy = Remedy.CASE if match.is_sure else Remedy.SIMILAR
            return Suggestion(f"{address}#{web.escape_fragment(match.name)}", remedy, match.is_sure)
        if url in self._moved:
            return Suggestion(self._moved[url], Remedy.MOVED, False)
        if asked := self._asked.get(address):
            return asked._replace(link=asked.link + hash_sign + fragment)
        if verdict.reason in NO_SUCH_PAGE and (page := self._own_pages.get(address)):
            return Suggestion(page, Remedy.SIMILAR, False)
        return None


def _completed(finding: Finding) -> Finding | None:
    """The finding with what its link lacks, if that is the scheme."""
    places = []
    for at in finding.occurrences:
        completed = with_scheme(at.link) if at.kind in _TYPED_AS_A_URL else None
        if completed is None:
            return None
        places.append(at._replace(suggestion=Suggestion(completed.link, Remedy.SCHEME, False)))
        verdict = finding.verdict._replace(detail=completed.lack)
    return Finding(finding.url, verdict, tuple(places)) if places else None


def _is_absolute(at: Occurrence) -> bool:
    """Whether it is written out in full. In AsciiDoc's `https://a.dev/{version}/`, the attribute has to stay."""
    if re.search(r"\{[\w-]+\}", at.link):
        return False
    return at.kind == Kind.BARE or at.link.strip().lower().startswith((*web.WEB, "//"))
