"""The sentences that every format shares. They are not escaped yet."""

from collections.abc import Iterator, Sequence

from unrot.output.terminal import counted, region_name
from unrot.results.digest import Digest, Entry, PageRow, views_of
from unrot.results.history import USUAL_CONFIRM_RUNS
from unrot.urls import web


def short(url: str, digest: Digest) -> str:
    """A page of the site, by its path."""
    origin = web.origin_of(digest.name) if digest.name.startswith(web.WEB) else None
    return url[len(origin) :] if origin and url.startswith(f"{origin}/") else url


def weight(row: PageRow) -> str:
    """What a page is ranked by."""
    return counted(row.inbound, "inbound link") if row.views is None else counted(row.views, "view")


def headlines(digest: Digest, is_command: bool = False) -> Iterator[str]:
    if not digest.runs[-1].counts:
        yield f"The last run failed: {'; '.join(digest.runs[-1].problems[:3])}. It changed nothing below."
    if leading := digest.leading:
        top = leading[0]
        views = "" if top.views is None else f", which had {counted(top.views, 'view')}"
        yield f"{counted(len(top.links), 'broken link')} on {short(top.page, digest)}{views}."
        if 1 < len(leading) < len(digest.pages):
            links = len({entry.url for row in leading for entry in row.links})
            held = views_of(leading)
            share = (
                f" and {counted(held, 'view')}, {held / views_of(digest.pages):.0%} of those affected" if held else ""
            )
            yield f"Start with these {len(leading)} pages: they hold {counted(links, 'broken link')}{share}."
    elif digest.site_wide:
        yield f"{counted(len(digest.site_wide), 'broken link')} on many pages."
    elif not digest.pending and digest.runs[-1].counts:
        yield "No link is known to be broken."
    if digest.pending:
        runs = digest.confirm_runs or USUAL_CONFIRM_RUNS
        hint = " --confirm-runs 1 lists them now." if is_command else ""
        yield f"{counted(len(digest.pending), 'link')} failed, but not yet {runs} runs in a row.{hint}"


def ordering(digest: Digest) -> str:
    if not (traffic := digest.traffic):
        return "No traffic was given, so pages are in order of inbound links."
    share = traffic.matched_views / traffic.views if traffic.views else 1
    return (
        f"Views are from {traffic.source}, read on {traffic.day}: {share:.0%} of {traffic.views:,} matched "
        f"{counted(traffic.matched_pages, 'page')}. Pages that it lacks follow, in order of inbound links."
    )


def totals(digest: Digest) -> str:
    run = digest.runs[-1]
    reported = digest.reported.values()
    counts = {
        "new": sum(entry.is_new for entry in reported),
        "fixed": len(digest.fixed),
        "waiting": len(digest.pending),
        "unverified": len(digest.unverified),
        "dismissed": len(digest.dismissed),
    }
    more = "".join(f", {count:,} {word}" for word, count in counts.items() if count)
    return (
        f"Run {run.number}, {run.time:%Y-%m-%d}: {counted(run.links, 'link')} on {counted(run.pages, 'page')}, "
        f"{len(reported):,} broken{more}."
    )


def sections(digest: Digest) -> Sequence[tuple[str, Sequence[PageRow]]]:
    lists = {"Internal links": digest.internal, "External links": digest.external}
    return [(title, rows) for title, rows in lists.items() if rows]


def unreported(digest: Digest) -> Sequence[tuple[str, Sequence[Entry]]]:
    """The groups of links that need no edit now, each with its title."""
    groups = {
        "Fixed since the last run": digest.fixed,
        "Waiting to be confirmed": digest.pending,
        "Could not be verified": digest.unverified,
        "Dismissed": digest.dismissed,
    }
    return [(title, entries) for title, entries in groups.items() if entries]


def cause(entry: Entry) -> str:
    if dismissal := entry.dismissal:
        return dismissal.why + (f" (until {dismissal.until})" if dismissal.until else "")
    return entry.verdict.describe()


def spread(entry: Entry) -> str:
    """On how many pages a link stands, and in which part of them."""
    region = entry.at.region
    return (f"in the {region_name(region)} of " if region else "on ") + counted(entry.pages, "page")
