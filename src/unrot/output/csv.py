"""One row for each place, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator

from unrot.model import Report
from unrot.output.rows import rows
from unrot.output.terminal import safe


def render(report: Report) -> Iterator[str]:
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    table.write("source,line,column,link,url,verdict,reason,status,final_url,detail\n")
    for url, verdict, at, _, _ in rows(report, everything=True):
        cells = (*at[:4], url, verdict.outcome, verdict.reason, verdict.status, verdict.final_url, verdict.detail)
        writer.writerow(map(_cell, cells))
    yield table.getvalue()


def _cell(value: str | int | None) -> str | int:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, int):
        return value
    text = safe(value or "")
    return f"'{text}" if re.match(r"\s*[=+\-@＝＋－＠]", text) else text
