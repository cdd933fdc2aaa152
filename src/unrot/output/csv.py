"""One row for each place, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from unrot.model import Occurrence, Report, Verdict
from unrot.output.rows import rows
from unrot.output.terminal import safe

_HEADER = "source,line,column,link,url,verdict,reason,status,final_url,detail,suggestion"


def render(report: Report) -> Iterator[str]:
    cells = (
        (*at[:4], url, verdict.outcome, verdict.reason, verdict.status, *_more(verdict, at))
        for url, verdict, at, _, _ in rows(report, everything=True)
    )
    yield table(_HEADER, cells)


def _more(verdict: Verdict, at: Occurrence) -> tuple[str | None, ...]:
    return verdict.final_url, verdict.detail, at.suggestion.link if at.suggestion else None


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
