"""One row for each place, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from unrot.model import Occurrence, Report, Verdict
from unrot.output.rows import rows
from unrot.output.terminal import safe

Cells: TypeAlias = tuple[str | int | None, ...]
_HEADER = "source,line,column,link,url,verdict,reason,status,final_url,detail,suggestion,title,text,role"


def render(report: Report) -> Iterator[str]:
    body = [_cells(row.at, row.finding.url, _of_verdict(row.verdict)) for row in rows(report, everything=True)]
    for url, why, places in report.site.suspects if report.site else ():
        body += (_cells(at, url, ("suspect", None, None, None, why)) for at in places)
    yield table(_HEADER, body)


def _of_verdict(verdict: Verdict) -> Cells:
    return verdict.outcome, verdict.reason, verdict.status, verdict.final_url, verdict.detail


def _cells(at: Occurrence, url: str | None, judgement: Cells) -> Cells:
    suggestion = at.suggestion.link if at.suggestion else None
    return at.source, at.line, at.column, at.link, url, *judgement, suggestion, at.title, at.text, at.role


def table(header: str, body: Iterable[Iterable[str | int | None]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(_cell, row) for row in body)
    return f"{header}\n{text.getvalue()}"


def _cell(value: str | int | None) -> str | int:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, int):
        return value
    text = safe(value or "")
    return f"'{text}" if re.match(r"\s*[=+\-@＝＋－＠]", text) else text
