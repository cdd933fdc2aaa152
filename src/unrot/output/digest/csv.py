"""One row for each dead page, and for each place of a link, in the order to edit them."""

from collections.abc import Iterator

from unrot.output.csv import table
from unrot.results.digest import Digest, Entry, GoneRow

_HEADER = "list,page,views,pages,line,text,url,reason,cause,since,new,suggestion,title,role"


def render(digest: Digest) -> Iterator[str]:
    rows = [_gone_row(row) for row in digest.gone]
    rows += (_row("site-wide", entry, None) for entry in digest.site_wide)
    for name, pages in (("internal", digest.internal), ("external", digest.external)):
        rows += (_row(name, entry, page.views) for page in pages for entry in page.links)
    rows += (_row("waiting", entry, None) for entry in digest.pending)
    yield table(_HEADER, rows)


def _gone_row(row: GoneRow) -> tuple[str | int | None, ...]:
    page = row.page
    cells: dict[str, str | int | None] = {
        "list": "dead-page",
        "page": page.url,
        "views": page.views,
        "url": page.url,
        "reason": page.verdict.reason,
        "cause": page.verdict.describe(),
        "since": row.since.isoformat(),
        "new": "yes" if row.is_new else "no",
        "suggestion": page.suggestion.link if page.suggestion else None,
        "title": page.title,
    }
    return tuple(map(cells.get, _HEADER.split(",")))


def _row(name: str, entry: Entry, views: int | None) -> tuple[str | int | None, ...]:
    at, verdict = entry.at, entry.verdict
    return (
        name,
        at.source,
        views,
        entry.pages,
        at.line,
        at.text,
        entry.url,
        verdict.reason,
        verdict.describe(),
        entry.since.isoformat(),
        "yes" if entry.is_new else "no",
        at.suggestion.link if at.suggestion else None,
        at.title,
        at.role,
    )
