"""For a step summary or a comment."""

import re
from collections.abc import Iterator

from unrot.model import Occurrence, Outcome, Report
from unrot.output.grouping import SUSPECTS
from unrot.output.rows import rows
from unrot.output.terminal import Style, cause, safe, summary

# GitHub drops a step summary whole at 1 MiB.
MOST_BYTES = 900_000
_TITLES = {Outcome.BROKEN: "Broken", Outcome.UNSURE: "Unsure", Outcome.OK: "Ok", Outcome.SKIPPED: "Skipped"}
_MARKUP = re.compile(r"[&<>\[\]|*`\\~$@!]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", safe(text if len(text) < 500 else f"{text[:500]}…"))


def suggested(at: Occurrence) -> str:
    return f"; did you mean <code>{escape(at.suggestion.link)}</code>?" if at.suggestion else ""


def render(report: Report) -> Iterator[str]:
    yield f"## Links\n\n{escape(summary(report, Style()))}\n"
    yield from (f"\n- **Problem:** {escape(problem)}\n" for problem in report.problems[:20])
    room = MOST_BYTES
    outcome = None
    left_out = 0
    for row in rows(report, everything=True):
        if room < 0:
            left_out += 1
            continue
        if row.verdict.outcome is not outcome:
            outcome = row.verdict.outcome
            yield f"\n### {_TITLES[outcome]}\n\n| Where | Link | Cause |\n|---|---|---|\n"
        place = escape(f"{row.at.source}:{row.at.line}")
        link = escape(row.at.link)
        line = f"| <code>{place}</code> | <code>{link}</code> | {escape(cause(row.verdict))}{suggested(row.at)} |\n"
        room -= len(line.encode())
        yield line
    for number, (url, why, places) in enumerate(report.site.suspects if report.site else ()):
        head = "" if number else f"\n### {SUSPECTS}\n\n| Where | Link | Cause |\n|---|---|---|\n"
        line = f"{head}| <code>{escape(places[0].source)}</code> | <code>{escape(url)}</code> | {why} |\n"
        room -= len(line.encode())
        if room < 0:
            left_out += 1
        else:
            yield line
    if left_out:
        yield f"\n{left_out:,} more do not fit here. The JSON report lists them all.\n"
