"""One row for each link on each page, in the order to edit them."""

from collections.abc import Iterator

from unrot.output.csv import table
from unrot.results.digest import Digest, Entry

_HEADER = "list,page,views,pages,line,text,url,reason,cause,since,new,suggestion,title,role"


def render(digest: Digest) -> Iterator[str]:
    rows = [_row("site-wide", entry, None) for entry in digest.site_wide]
    for name, pages in (("internal", digest.internal), ("external", digest.external)):
        rows += (_row(name, entry, page.views) for page in pages for entry in page.links)
    yield table(_HEADER, rows)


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
