"""The report for programs: schema 1, one link a line."""

import json
from collections.abc import Iterator

from unrot.model import Finding, Occurrence, Outcome, Report, Suggestion

SCHEMA = 1
_OPTIONAL_FIELDS = ("definition", "cell", "page", "text", "region", "role", "title")  # of an occurrence
_encode = json.JSONEncoder().encode


def dumps(value: object) -> str:
    # A GitHub runner obeys `##[` anywhere in a line of output. The escape reads back as the same text.
    return _encode(value).replace("##[", "#\\u0023[")


def render(report: Report, *, verdicts: bool = True) -> Iterator[str]:
    head: dict[str, object] = {
        "schema": SCHEMA,
        "complete": report.complete,
        "problems": [*report.problems, *report.limits],
    }
    if verdicts:
        order = (Outcome.OK, Outcome.BROKEN, Outcome.UNSURE, Outcome.SKIPPED)
        head["summary"] = {"total": report.counts.total()} | {one.value: report.counts[one] for one in order}
    if report.generators:
        head["generators"] = report.generators
    if report.built:
        head["built"] = report.built._asdict()
    if site := report.site:
        head["pages"] = report.documents
        head["coverage"] = site.coverage._asdict() | {
            "read": report.documents,
            "not_read": dict(site.coverage.not_read),
        }
        head["orphans"] = site.orphans
        head["sitemap"] = [link(finding, verdicts=verdicts) for finding in site.sitemap]
        head["traps"] = [{"trap": trap, "links": count} for trap, count in site.traps]
        head["left_alone"] = [{"url": url, "why": cause} for url, cause in site.left_alone]
        head["suspects"] = [
            {"url": url, "why": why, "occurrences": [occurrence(at) for at in places]}
            for url, why, places in site.suspects
        ]
    # The links are written one by one, so that a large report is never held as one string.
    yield dumps(head).removesuffix("}") + ',\n "links": ['
    for number, finding in enumerate(report.findings):
        yield f"{',' if number else ''}\n  {dumps(link(finding, verdicts=verdicts))}"
    yield "]}\n"


def link(finding: Finding, *, verdicts: bool = True) -> dict[str, object]:
    """A link as the report has it. An empty final URL or detail is left out."""
    verdict = finding.verdict
    fields: dict[str, object] = {"url": finding.url}
    if verdicts:
        fields |= {"verdict": verdict.outcome, "reason": verdict.reason, "status": verdict.status}
        if verdict.final_url:
            fields["final_url"] = verdict.final_url
        if verdict.detail:
            fields["detail"] = verdict.detail
    fields["occurrences"] = [occurrence(at) for at in finding.occurrences]
    return fields


def pushed_link(name: str, finding: Finding, internal: bool) -> dict[str, object]:
    """A link as the dashboard's API takes and gives it: under its stored name, and always with a detail."""
    fields = link(finding) | {"url": name, "detail": finding.verdict.detail, "internal": internal}
    fields["occurrences"] = fields.pop("occurrences")  # The long list reads best at the end.
    return fields


def occurrence(at: Occurrence) -> dict[str, object]:
    fields: dict[str, object] = {"source": at.source, "line": at.line, "column": at.column, "link": at.link}
    for name in _OPTIONAL_FIELDS:
        if (value := getattr(at, name)) is not None:
            fields[name] = value
    if at.suggestion:
        fields["suggestion"] = suggestion(at.suggestion)
    return fields


def suggestion(suggested: Suggestion) -> dict[str, object]:
    return {"link": suggested.link, "kind": suggested.kind, "sure": suggested.sure}
