"""Takes the secrets out of a result. Every format, the history and a push are made from what this returns."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from unrot.model import Finding, Occurrence, SiteFacts, Suspect, Verdict
from unrot.results.result import Coverage, Problem, Result

Redact: TypeAlias = Callable[[str], str]


def redacted(result: Result, redact: Redact) -> Result:
    return result._replace(
        findings=_findings(result.findings, redact),
        # A run may have millions of these and only a history reads them, so they are redacted as they are read.
        passed=lambda: ((redact(url), redacted_verdict(verdict, redact)) for url, verdict in result.passed()),
        coverage=_coverage(result.coverage, redact),
        problems=tuple(
            Problem(kind, redact(message), redacted_source(source, redact)) for kind, message, source in result.problems
        ),
        notes=tuple(map(redact, result.notes)),
        site=result.site and _site(result.site, redact),
    )


def redacted_verdict(verdict: Verdict, redact: Redact) -> Verdict:
    if not (verdict.detail or verdict.final_url):
        return verdict
    return verdict._replace(detail=redact(verdict.detail), final_url=verdict.final_url and redact(verdict.final_url))


def redacted_source(source: str, redact: Redact) -> str:
    """A file's path stays as it is, since programs open it."""
    return redact(source) if "://" in source else source


def _findings(findings: Iterable[Finding], redact: Redact) -> tuple[Finding, ...]:
    return tuple(
        Finding(url and redact(url), redacted_verdict(verdict, redact), tuple(_occurrence(at, redact) for at in places))
        for url, verdict, places in findings
    )


def _occurrence(at: Occurrence, redact: Redact) -> Occurrence:
    source = redacted_source(at.source, redact)
    link = redact(at.link)
    text = at.text and redact(at.text)
    title = at.title and redact(at.title)
    # With its secret taken out, a suggestion would be a link that does not work.
    suggestion = at.suggestion if at.suggestion and redact(at.suggestion.link) == at.suggestion.link else None
    if (source, link, text, title, suggestion) == (at.source, at.link, at.text, at.title, at.suggestion):
        return at
    return at._replace(source=source, link=link, text=text, title=title, suggestion=suggestion)


def _coverage(coverage: Coverage, redact: Redact) -> Coverage:
    return coverage._replace(
        read={redacted_source(source, redact) for source in coverage.read},
        unread={redact(page): redacted_verdict(verdict, redact) for page, verdict in coverage.unread.items()},
        titles={redact(page): redact(title) for page, title in coverage.titles.items()},
        known_pages={redact(page): redacted_verdict(one, redact) for page, one in coverage.known_pages.items()},
    )


def _site(site: SiteFacts, redact: Redact) -> SiteFacts:
    return SiteFacts(
        inbound={redact(page): count for page, count in site.inbound.items()},
        sitemap=_findings(site.sitemap, redact),
        orphans=tuple(map(redact, site.orphans)),
        traps=tuple((redact(trap), count) for trap, count in site.traps),
        left_alone=tuple(dict.fromkeys((redact(url), cause) for url, cause in site.left_alone)),
        coverage=site.coverage._replace(scope=tuple(map(redact, site.coverage.scope))),
        suspects=tuple(
            Suspect(redact(url), why, tuple(_occurrence(at, redact) for at in places))
            for url, why, places in site.suspects
        ),
    )
