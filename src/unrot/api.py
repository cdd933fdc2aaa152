"""What library users call. docs/library.md has examples."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from unrot import runner
from unrot.config.settings import Settings
from unrot.model import Report, Watcher
from unrot.reasons import Reason
from unrot.results.result import Listing
from unrot.run.pipeline import Purpose

if TYPE_CHECKING:
    from unrot.exchange import Fetcher
Input: TypeAlias = str | os.PathLike[str]


def check(
    inputs: Input | Iterable[Input] = (),
    settings: Settings | None = None,
    *,
    watcher: Watcher | None = None,
    fetcher: "Fetcher | None" = None,
) -> Report:
    """Checks the links in files, folders, globs and pages; with no inputs, in the working directory.

    No settings file or `UNROT_*` variable is read. Bad settings raise `UsageError`; an input that cannot be read
    is one of the report's `problems`. `fetcher` replaces the HTTP client.
    """
    settings = settings or Settings()
    return runner.check(_names(inputs), settings, Purpose.to_report(settings), watcher, fetcher).result.report()


async def check_async(
    inputs: Input | Iterable[Input] = (),
    settings: Settings | None = None,
    *,
    watcher: Watcher | None = None,
    fetcher: "Fetcher | None" = None,
) -> Report:
    """`check` for a running event loop. Files are read in a thread."""
    settings = settings or Settings()
    finished = await runner.check_async(_names(inputs), settings, Purpose.to_report(settings), watcher, fetcher)
    return finished.result.report()


def crawl(
    url: str, settings: Settings | None = None, *, watcher: Watcher | None = None, fetcher: "Fetcher | None" = None
) -> Report:
    """Checks every link of a site. The report's `site` holds what else the crawl learnt."""
    settings = settings or Settings()
    return runner.crawl(url, settings, Purpose.to_report(settings), watcher, fetcher).result.report()


async def crawl_async(
    url: str, settings: Settings | None = None, *, watcher: Watcher | None = None, fetcher: "Fetcher | None" = None
) -> Report:
    """`crawl` for a running event loop."""
    settings = settings or Settings()
    finished = await runner.crawl_async(url, settings, Purpose.to_report(settings), watcher, fetcher)
    return finished.result.report()


def links(inputs: Input | Iterable[Input] = (), settings: Settings | None = None) -> Report:
    """Lists every link that is not excluded, and follows none."""
    purpose = Purpose(Listing(everything=True), judges=False)
    report = runner.check(_names(inputs), settings or Settings(), purpose).result.report()
    kept = (finding for finding in report.findings if finding.verdict.reason not in (Reason.EXCLUDED, Reason.IGNORED))
    return report._replace(findings=tuple(sorted(kept, key=lambda finding: finding.occurrences[0].position)))


def _names(inputs: Input | Iterable[Input]) -> list[str]:
    return [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
