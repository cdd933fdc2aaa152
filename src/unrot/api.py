"""What library users call, and the command line too."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from unrot.config.settings import Settings
from unrot.engine.run import Run, wait_for
from unrot.exchange import Fetcher
from unrot.model import Outcome, Report, Watcher
from unrot.reasons import Reason

if TYPE_CHECKING:
    from unrot.engine.check import Check
    from unrot.engine.explain import Explanation

Input: TypeAlias = str | os.PathLike[str]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was known by then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def check(
    inputs: Input | Iterable[Input] = (),
    settings: Settings | None = None,
    *,
    watcher: Watcher | None = None,
    fetcher: Fetcher | None = None,
) -> Report:
    """Checks the links in files, folders, globs and pages; with no inputs, in the working directory.

    No settings file or `UNROT_*` variable is read. Bad settings raise `UsageError`; an input that cannot be read
    is one of the report's `problems`. `fetcher` replaces the HTTP client.
    """
    run = _new_check(settings, watcher)
    return _advise(run, _complete(run, inputs, fetcher), fetcher)


async def check_async(
    inputs: Input | Iterable[Input] = (),
    settings: Settings | None = None,
    *,
    watcher: Watcher | None = None,
    fetcher: Fetcher | None = None,
) -> Report:
    """`check` for a running event loop. Files are read in a thread."""
    import asyncio

    run = _new_check(settings, watcher)
    await asyncio.to_thread(run.read_files, _names(inputs))
    if run.needs_network:
        await run.ask_hosts(fetcher)
    return await asyncio.to_thread(_advise, run, run.report(), fetcher)


def crawl(
    url: str, settings: Settings | None = None, *, watcher: Watcher | None = None, fetcher: Fetcher | None = None
) -> Report:
    """Checks every link of a site. The report's `site` holds what else the crawl learnt."""
    from unrot.engine.crawl import Crawl

    run = Crawl(url, settings or Settings(), watcher or Watcher())
    try:
        wait_for(run.run(fetcher))
    except KeyboardInterrupt:
        raise Interrupted(run.report(interrupted=True)) from None
    return _advise(run, run.report(), fetcher)


async def crawl_async(
    url: str, settings: Settings | None = None, *, watcher: Watcher | None = None, fetcher: Fetcher | None = None
) -> Report:
    """`crawl` for a running event loop."""
    import asyncio

    from unrot.engine.crawl import Crawl

    run = Crawl(url, settings or Settings(), watcher or Watcher())
    await run.run(fetcher)
    return await asyncio.to_thread(_advise, run, run.report(), fetcher)


def links(inputs: Input | Iterable[Input] = (), settings: Settings | None = None) -> Report:
    """Lists every link that is not excluded, and follows none."""
    report = _complete(
        _new_check(replace(settings or Settings(), all=True, fragments=False), None, judging=False), inputs
    )
    kept = (finding for finding in report.findings if finding.verdict.reason not in (Reason.EXCLUDED, Reason.IGNORED))
    return replace(report, findings=tuple(sorted(kept, key=lambda finding: finding.occurrences[0][:4])))


def explain(url: str, settings: Settings, tell: Callable[[str, str, float], None]) -> "Explanation":
    """Checks one URL, and calls `tell` with each step's name, result and duration."""
    import asyncio

    from unrot.engine import explain as steps

    return asyncio.run(steps.explain(url, settings, tell))


def _new_check(settings: Settings | None, watcher: Watcher | None, *, judging: bool = True) -> "Check":
    from unrot.engine.check import Check

    return Check(settings or Settings(), watcher or Watcher(), judging=judging)


def _names(inputs: Input | Iterable[Input]) -> list[str]:
    return [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]


def _complete(run: "Check", inputs: Input | Iterable[Input], fetcher: Fetcher | None = None) -> Report:
    try:
        run.read_files(_names(inputs))
        if run.needs_network:
            wait_for(run.ask_hosts(fetcher))
    except KeyboardInterrupt:
        raise Interrupted(run.report(interrupted=True)) from None
    return run.report()


def _wants_advice(report: Report, settings: Settings) -> bool:
    wanted = (Outcome.BROKEN, Outcome.OK) if settings.suggest else (Outcome.BROKEN,)
    return any(
        one.verdict.outcome in wanted or one.verdict.reason is Reason.MOVED_PERMANENTLY for one in report.findings
    )


def _advise(run: Run, report: Report, fetcher: Fetcher | None) -> Report:
    if not _wants_advice(report, run.settings):
        return report
    from unrot.advice.advisor import Advisor

    try:
        advisor = Advisor(run, report)
        if run.settings.suggest and not run.settings.offline and not report.outage:
            wait_for(advisor.try_https(fetcher))
            advisor.try_archive()
        return advisor.advised()
    except KeyboardInterrupt:
        raise Interrupted(report) from None
