"""From a site's record to the short list of pages to edit."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from unrot.history.templates import split_places
from unrot.history.views import join_traffic
from unrot.model import Occurrence
from unrot.results.digest import Coverage, Digest, Entry, GoneRow, PageRow
from unrot.results.history import Dismissal, Fault, Record, dismissals_on
from unrot.urls import web
from unrot.urls.paths import suffix_of


def make_digest(record: Record, today: date, confirm_runs: int | None = None) -> Digest:
    """Without `confirm_runs`, the last run's number holds."""
    last_run = record.runs[-1]
    confirm_runs = confirm_runs or last_run.confirm_runs
    dismissals = dismissals_on(today, record)
    paths, views = join_traffic(record.traffic, record.pages) if record.traffic else ({}, Counter())
    web_pages = sum(page.startswith(web.WEB) for page in record.pages)
    groups: dict[str, list[Entry]] = defaultdict(list)
    by_page: dict[str, list[Entry]] = defaultdict(list)
    for fault in sorted(record.faults, key=lambda fault: fault.url):
        if fault.muted:
            continue
        entry = _entry(fault, fault.occurrences, record)
        is_new = fault.reported_run in (None, last_run.number)
        if fault.closed_run:
            groups["fixed"].append(entry)
        elif fault.url in dismissals:
            groups["dismissed"].append(entry._replace(dismissal=dismissals[fault.url]))
        elif not fault.is_confirmed(confirm_runs):
            groups["pending" if fault.is_failing else "unverified"].append(entry)
        else:
            # A project may hold both a site and its files.
            all_pages = web_pages if entry.at.source.startswith(web.WEB) else len(record.pages) - web_pages
            in_templates, by_hand = split_places(fault.occurrences, all_pages)
            groups["site-wide"] += (_entry(fault, places, record)._replace(is_new=is_new) for places in in_templates)
            for at in by_hand:
                by_page[at.source].append(entry._replace(at=at, is_new=is_new, places=()))

    def readers(entry: Entry) -> tuple[int, int]:
        return sum(views[path] for path in {paths.get(at.source, "") for at in entry.places}), entry.pages

    gone = _gone_rows(record, dismissals)
    # Dismissals come and go between runs, and the chart's last bar has to agree with the lists.
    reported = {entry.url for entries in (groups["site-wide"], *by_page.values()) for entry in entries}
    last_run = last_run._replace(reported=len(reported), pending=len(groups["pending"]))
    return Digest(
        name=record.name,
        runs=(*record.runs[:-1], last_run),
        confirm_runs=confirm_runs,
        site_wide=tuple(sorted(groups["site-wide"], key=lambda entry: -entry.pages)),
        pages=_rank(by_page, record, paths, views),
        pending=tuple(sorted(groups["pending"], key=readers, reverse=True)),
        unverified=tuple(groups["unverified"]),
        dismissed=tuple(groups["dismissed"]),
        fixed=tuple(groups["fixed"]),
        traffic=_coverage(record, paths, views),
        problems=last_run.problems,
        gone=tuple(row for row in gone if not (row.is_fixed or row.dismissal)),
        gone_fixed=tuple(row for row in gone if row.is_fixed),
        gone_dismissed=tuple(row for row in gone if row.dismissal),
    )


def _entry(fault: Fault, places: Sequence[Occurrence], record: Record) -> Entry:
    since = record.runs[fault.first_run - 1].time.date()
    return Entry(fault, at=places[0], pages=len({at.source for at in places}), since=since, places=tuple(places))


def _gone_rows(record: Record, dismissals: Mapping[str, Dismissal]) -> list[GoneRow]:
    return [
        GoneRow(
            page,
            since=record.runs[page.first_run - 1].time.date(),
            is_new=page.first_run == len(record.runs),
            dismissal=None if page.closed_run else dismissals.get(page.url),
        )
        for page in sorted(record.gone, key=lambda page: (-(page.views or 0), page.url))
    ]


def _coverage(record: Record, paths: Mapping[str, str], views: Counter[str]) -> Coverage | None:
    if not (traffic := record.traffic):
        return None
    matched = sum(views[path] for path in set(paths.values()))
    return Coverage(traffic.source, traffic.day, views.total(), matched, len(paths))


def _rank(
    by_page: Mapping[str, Sequence[Entry]], record: Record, paths: Mapping[str, str], views: Counter[str]
) -> tuple[PageRow, ...]:
    """Orders the pages by views, then by inbound links. Pages that the traffic lacks come last."""
    rows = [
        PageRow(
            page=page,
            views=views[paths[page]] if page in paths else None,
            inbound=record.pages[page].inbound if page in record.pages else 0,
            links=tuple(sorted(entries, key=lambda entry: (entry.at.line, entry.at.column))),
            path=paths.get(page, ""),
            is_file=page not in record.pages and suffix_of(page.partition("?")[0]) in ("css", "pdf"),
        )
        for page, entries in by_page.items()
    ]
    rows.sort(key=lambda row: (row.views is None, -(row.views or 0), -row.inbound, row.page))
    return tuple(rows)
