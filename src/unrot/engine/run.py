"""One run, from its inputs to its report. A run with nothing remote never imports the network stack."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from unrot.config.settings import USUAL_BASELINE, Settings
from unrot.engine.inputs import Inputs
from unrot.engine.local import LocalStage
from unrot.engine.scan import Scanner
from unrot.errors import UsageError
from unrot.exchange import Depth, Fetcher, Request
from unrot.extract.formats import Formats
from unrot.fetch.files import DiskTree, absolute
from unrot.model import Document, Occurrence, Outcome, Report, Target, Verdict, Watcher
from unrot.reasons import Reason
from unrot.report.ledger import Ledger
from unrot.urls import paths, web
from unrot.urls.screen import Screen

if TYPE_CHECKING:
    from unrot.engine.baseline import Baseline
    from unrot.engine.remote import RemoteStage
    from unrot.engine.since import Since
    from unrot.fetch.credentials import Credentials
    from unrot.probe.policy import Landing, Policy


class Run:
    def __init__(self, settings: Settings, watcher: Watcher, *, judging: bool = True) -> None:
        """Without `judging`, no link is followed."""
        self._settings, self._watcher, self._judging = settings, watcher, judging
        self._tree = DiskTree()
        self._formats = Formats(settings.extensions, settings.default_extension)
        self._ledger = Ledger(settings.all, settings.show_redirects, watcher)
        self._remote: dict[Target, list[Occurrence]] = {}  # until each has its verdict
        self._pages: list[str] = []
        self._local: LocalStage | None = None
        self._baseline: Baseline | None = None
        self._problems: list[str] = []
        self._notes: list[str] = []
        self._seconds: dict[str, float] = {}

    def read_files(self, named: Sequence[str]) -> None:
        settings = self._settings
        if settings.root_dir and not os.path.isdir(settings.root_dir):
            raise UsageError(f"root-dir: {settings.root_dir} is not a folder")
        with self._timing("find"):
            inputs = Inputs(named, settings, self._tree, self._formats)
        self._pages, self._problems, self._notes = inputs.pages, inputs.problems, inputs.notes
        if self._pages and settings.offline:
            raise UsageError("a URL cannot be an input with --offline")
        self._origins = {web.parsed(url).origin for url in self._pages}
        self._home = inputs.documents[0].home if inputs.documents else absolute(os.curdir)
        if settings.header or settings.basic_auth or settings.cookie_jar:
            self._credentials()  # a mistake here should show before the long part
        since = self._load_past(inputs.documents)
        with self._timing("read"):
            # Even offline, --since has to see remote links: the tree may have answered one before.
            self._scanner = Scanner(replace(settings, offline=False) if since else settings, self._origins, self._tree)
            self._local = LocalStage(self._scanner, self._ledger, self._add_remote)
            self._local.run(inputs.documents, settings.threads, self._watcher)
        if since:
            with self._timing("compare"):
                since.excuse(inputs.documents, self._ledger, self._remote)
        if settings.offline or not self._judging:
            self._settle_the_rest(Verdict.skipped(Reason.OFFLINE))

    def _load_past(self, documents: Sequence[Document]) -> "Since | None":
        settings = self._settings
        if not self._judging:
            return None
        if settings.write_baseline and settings.since:
            raise UsageError("--write-baseline records every fault, so it cannot go with --since")
        if settings.baseline or settings.write_baseline or os.path.isfile(USUAL_BASELINE):
            from unrot.engine.baseline import Baseline

            path = settings.baseline or USUAL_BASELINE
            self._baseline = Baseline(path, self._tree, must_exist=not settings.write_baseline)
            self._sources = {document.source for document in documents}
        if not settings.since:
            return None
        from unrot.engine.since import Since

        return Since(settings.since, settings, self._tree, self._home)

    @property
    def needs_network(self) -> bool:
        return bool(self._pages or self._remote)

    async def ask_hosts(self, fetcher: Fetcher | None = None) -> None:
        with self._timing("check"):
            from unrot.engine.outage import excused
            from unrot.engine.remote import RemoteStage

            policy = make_policy(self._settings, self._scanner.screen, self._tree, self._home)
            stage = RemoteStage(self._settings, policy, self._credentials(), self._settle, self._watcher, fetcher)
            try:
                # Pages first: once every link is known, each URL can be fetched once, at the depth that it needs.
                for url in self._pages:
                    stage.add_url(url, Depth.LINKS, partial(self._read_page, web.without_password(url)))
                await stage.drain()
                stage.add(list(self._remote))
                await stage.drain()
            finally:
                await stage.close()
                self._save_cache(stage)
        if stage.outage.is_ours:
            self._problems.append(stage.outage.problem)
            self._ledger.revise(excused)

    def report(self, *, interrupted: bool = False) -> Report:
        self._settle_the_rest(Verdict.skipped(Reason.INTERRUPTED))
        problems = [*self._problems, *(self._local.problems if self._local else ())]
        problems += ["interrupted: not every link was checked"] * interrupted
        if self._baseline:
            self._apply(self._baseline, complete=not problems)
        findings, counts = self._ledger.close()
        documents = self._local.documents if self._local else 0
        generators = tuple(sorted(self._local.generators)) if self._local else ()
        cwd = absolute(os.curdir)
        folder = paths.inside(cwd, self._tree.repository_root(cwd) or cwd) or ""
        notes = tuple(dict.fromkeys(self._notes))
        return Report(
            findings,
            counts,
            documents,
            tuple(dict.fromkeys(problems)),
            notes,
            tuple(self._seconds.items()),
            generators,
            folder,
        )

    def _apply(self, baseline: "Baseline", complete: bool) -> None:
        from unrot.report.known import split_known

        path = self._settings.baseline or USUAL_BASELINE
        if self._settings.write_baseline and not complete:
            self._notes.append(f"{path} was not written, since the run is incomplete")
        elif self._settings.write_baseline:
            baseline.write(self._ledger.close()[0], self._sources, keep_remote=self._settings.offline)
        unused = baseline.uses.copy()
        self._ledger.excuse(lambda _, places: split_known(places, unused), Verdict.skipped(Reason.BASELINE))
        if used := baseline.uses.total() - unused.total():
            self._notes.append(f"{path} lists {used:,} of the faults found, and those are skipped")

    def _credentials(self) -> "Credentials":
        from unrot.fetch.credentials import Credentials

        return Credentials(self._settings, self._origins)

    def _add_remote(self, target: Target, occurrences: list[Occurrence]) -> None:
        if not self._judging:
            self._ledger.add(target.url, Verdict.skipped(Reason.OFFLINE), occurrences)
        elif self._remote.setdefault(target, occurrences) is not occurrences:
            self._remote[target] += occurrences

    def _settle(self, target: Target, verdict: Verdict) -> None:
        self._ledger.add(target.url, verdict, self._remote.pop(target))

    def _settle_the_rest(self, verdict: Verdict) -> None:
        for target in list(self._remote):
            self._settle(target, verdict)

    def _read_page(self, source: str, first: Request, landing: "Landing") -> None:
        assert self._local
        page, verdict = landing.page, landing.verdict
        if not page.succeeded or not (verdict.outcome is Outcome.OK or verdict.reason in _READABLE):
            self._problems.append(f"{source}: {verdict.describe()}")
            return
        if not page.complete:
            self._problems.append(
                f"{source}: read only in part; it broke off, or is past the limit of 16 MB for a page"
            )
        format = self._formats.of_page(page.media_type, paths.suffix_of(web.parsed(page.url).pathname), page.body)
        trusted = page.private and page.request.trusted
        # As in a browser, the page's relative links inherit the login that its URL carried.
        logins = (url for url in self._pages if web.split_credentials(url)[0] == page.url)
        document = Document(source, format, "", "", page.body, next(logins, page.url), page.charset, trusted)
        self._local.take(self._scanner.scan([(0, document)]))

    def _save_cache(self, stage: "RemoteStage") -> None:
        try:
            if stage.cache:
                stage.cache.save()
        except OSError as error:
            self._notes.append(f"the cache could not be saved: {error.strerror}")

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._seconds[stage] = time.perf_counter() - start


# The user named the page, so what it leads to is what they want read.
_READABLE = (Reason.REDIRECTED_TO_HOME, Reason.INSECURE_LINK)


def make_policy(settings: Settings, screen: Screen, tree: DiskTree, home: str) -> "Policy":
    from unrot.fetch.repository import find_repository
    from unrot.probe.policy import Policy

    repository = find_repository(tree, home)
    return Policy(
        retries=settings.max_retries,
        retry_wait=settings.retry_wait_time,
        longest_wait=settings.max_wait,
        redirects=settings.max_redirects,
        accept=settings.accept,
        hosts=settings.hosts,
        require_https=settings.require_https,
        github_token=bool(settings.github_token),
        github_owner=repository.owner if repository else "",
        excludes=screen.forbids,
    )
