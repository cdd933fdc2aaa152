"""GitHub's workflow commands, which put each finding on its line of a pull request."""

from collections.abc import Iterator

from unrot.model import Report
from unrot.output.rows import rows
from unrot.output.terminal import safe

SHOWN = 10  # of each level, by GitHub, in one step


def render(report: Report, most: int | None = None) -> Iterator[str]:
    counts = {"error": len(report.problems), "warning": 0}
    yield from (f"::error title=unrot::{_message(problem)}\n" for problem in report.problems[:most])
    for row in rows(report):
        level = "error" if row.is_broken else "warning"
        counts[level] += 1
        if most is None or counts[level] <= most:
            where = "" if "://" in row.path else f"file={_property(row.path)},line={row.at.line},col={row.at.column},"
            yield f"::{level} {where}title={row.verdict.outcome.title()} link::{_message(row.message)}\n"


def _message(text: str) -> str:
    return safe(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")
