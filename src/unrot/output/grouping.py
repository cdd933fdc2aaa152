"""The order in which people read a run's findings, in the terminal and in the HTML report."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from unrot.model import Finding, Occurrence, Outcome, Verdict
from unrot.output.terminal import cause
from unrot.reasons import Reason

_MANY_PAGES = 3
SUSPECTS = "Probably wrong, even if they answer"
SITEMAP = "Sitemap entries that fail or redirect"
ORPHANS = "Orphans (in a sitemap, linked from nowhere)"
TRAPS = "Traps that were cut"
LEFT_ALONE = "Left alone, since a request might change the site"


class Use(NamedTuple):
    """One line of a report."""

    at: Occurrence
    verdict: Verdict
    url: str | None


class Broken(NamedTuple):
    widespread: list[Finding]  # those that stand on many pages, which are listed once each
    by_source: dict[str, list[Use]]  # the rest


def group_broken(findings: Iterable[Finding]) -> Broken:
    widespread, rest = [], []
    for finding in _merge_fragments(findings):
        if page_count(finding) >= _MANY_PAGES:
            widespread.append(finding)
        else:
            rest.append(finding)
    by_source = defaultdict(list)
    for use in uses_of(rest):
        by_source[use.at.source].append(use)
    return Broken(sorted(widespread, key=page_count, reverse=True), dict(by_source))


def group_passed(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The links that are listed only on request, under their titles."""
    groups: dict[str, list[Finding]] = {"Moved": [], "Ok": [], "Skipped": []}
    for finding in findings:
        if finding.verdict.outcome is Outcome.OK:
            groups["Moved" if finding.verdict.reason is Reason.MOVED_PERMANENTLY else "Ok"].append(finding)
        elif finding.verdict.outcome is Outcome.SKIPPED:
            groups["Skipped"].append(finding)
    return groups


def page_count(finding: Finding) -> int:
    return len({at.source for at in finding.occurrences})


def uses_of(findings: Iterable[Finding]) -> list[Use]:
    """In the order in which they stand in their files."""
    uses = [Use(at, finding.verdict, finding.url) for finding in findings for at in finding.occurrences]
    return sorted(uses, key=lambda use: use.at.position)


def sitemap_fault(verdict: Verdict) -> str:
    return f"redirects to {verdict.final_url}" if verdict.outcome is Outcome.OK else cause(verdict)


def _merge_fragments(findings: Iterable[Finding]) -> list[Finding]:
    """A page that is gone is one fault, however many of its fragments are linked."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.url and finding.verdict.reason is not Reason.MISSING_FRAGMENT:
            groups[finding.url.partition("#")[0], finding.verdict].append(finding)
        else:
            groups[id(finding)].append(finding)
    return [group[0]._replace(occurrences=tuple(use.at for use in uses_of(group))) for group in groups.values()]
