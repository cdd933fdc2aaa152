"""The report for people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from unrot.model import Finding, Occurrence, Outcome, Report, SiteFacts, Suspect
from unrot.output import grouping
from unrot.output.grouping import Use, uses_of
from unrot.output.terminal import Style, cause, counted, label, place, safe, summary
from unrot.urls import web

T = TypeVar("T")
_PLACES_SHOWN = 3
_LINES_SHOWN = 20  # of a list about the site
_WIDEST_COLUMN = 48
_LEAST_FOLDED_FOR_A_HOST = 2
_LEAST_FOLDED_LOCAL = 6


def render(report: Report, style: Style) -> Iterator[str]:
    broken = report.broken
    yield from _broken(grouping.group_broken(broken), style)
    if unsure := report.unsure:
        yield style.paint(Outcome.UNSURE, "Unsure") + style.paint("dim", " (these may well work)") + "\n"
        yield from _table(uses_of(unsure), style) if style.every_place else _folded(unsure, style)
        yield "\n"
    for title, findings in grouping.group_passed(report.findings).items():
        if findings:
            yield from _section(title, _table(uses_of(findings), style), style)
    if report.site:
        yield from _about_site(report.site, style)
    if reasons := dict.fromkeys(finding.verdict.reason for finding in broken):
        lines = (f"  {reason.phrase}: {style.paint('dim', reason.advice)}\n" for reason in reasons)
        yield from _section("What to do", lines, style)
    yield summary(report, style) + "\n"


def _section(title: str, lines: Iterable[str], style: Style) -> Iterator[str]:
    yield style.paint("bold", title) + "\n"
    yield from lines
    yield "\n"


def _broken(broken: grouping.Broken, style: Style) -> Iterator[str]:
    if broken.widespread:
        lines = (line for finding in broken.widespread for line in _on_many_pages(finding, style))
        yield from _section("Broken on many pages", lines, style)
    for source, uses in broken.by_source.items():
        title = uses[0].at.title
        yield from _section(safe(f"{source}  {title}" if title else source), _table(uses, style), style)


def _on_many_pages(finding: Finding, style: Style) -> Iterator[str]:
    link = finding.occurrences[0].link
    fragments = {at.link.partition("#")[2] for at in finding.occurrences}
    if len(fragments) > 1:
        link = link.partition("#")[0]
    why = style.paint(Outcome.BROKEN, safe(cause(finding.verdict)))
    pages = counted(grouping.page_count(finding), "page")
    yield f"  {style.paint('link', safe(link))}  {why}, on {pages}{_label(finding.occurrences[0], style)}\n"
    yield from _places(finding.occurrences, style)


def _places(occurrences: Sequence[Occurrence], style: Style) -> Iterator[str]:
    shown = _first_few(occurrences, style)
    for at in shown:
        title = style.paint("dim", f"  {safe(at.title)}") if at.title else ""
        yield f"    {safe(place(at))}{title}{_suggested(at, style, '  ')}\n"
    if more := len(occurrences) - len(shown):
        yield style.paint("dim", f"    and {more:,} more places (-v lists them)") + "\n"


def _first_few(items: Sequence[T], style: Style) -> Sequence[T]:
    """A single item is never folded, since saying so would take its line."""
    return items if style.every_place or len(items) <= _PLACES_SHOWN + 1 else items[:_PLACES_SHOWN]


def _folded(findings: list[Finding], style: Style) -> Iterator[str]:
    """Unsure links of one host and one reason share a line."""
    groups = defaultdict(list)
    for finding in findings:
        url = finding.url or ""
        host = web.parsed(url).host.removeprefix("www.") if url.startswith(web.WEB) else ""
        groups[host, finding.verdict.reason].append(finding)
    alone = []
    for host, reason in sorted(groups, key=lambda key: -len(groups[key])):
        group = groups[host, reason]
        if len(group) < (_LEAST_FOLDED_FOR_A_HOST if host else _LEAST_FOLDED_LOCAL):
            alone += group
            continue
        what = f"{len(group):,} links to {style.paint('link', safe(host))}" if host else f"{len(group):,} local links"
        first = style.paint("dim", f"first at {safe(place(group[0].occurrences[0]))}; -v lists them")
        yield f"  {what}: {style.paint(Outcome.UNSURE, reason.phrase)}  {first}\n"
    yield from _table(uses_of(finding._replace(occurrences=finding.occurrences[:1]) for finding in alone), style)


def _about_site(site: SiteFacts, style: Style) -> Iterator[str]:
    if site.suspects:
        yield from _section(grouping.SUSPECTS, _suspects(site.suspects, style), style)
    if site.sitemap:
        entries = [f"{entry.url}  {grouping.sitemap_fault(entry.verdict)}" for entry in site.sitemap]
        yield from _section(grouping.SITEMAP, _shortened(entries, style), style)
    if site.orphans:
        yield from _section(grouping.ORPHANS, _shortened(site.orphans, style), style)
    if site.traps:
        traps = (f"  {safe(trap)}: {counted(count, 'link')} not followed\n" for trap, count in site.traps)
        yield from _section(grouping.TRAPS, traps, style)
    if site.left_alone:
        yield from _section(grouping.LEFT_ALONE, _left_alone(site.left_alone, style), style)


def _suspects(suspects: Sequence[Suspect], style: Style) -> Iterator[str]:
    shown = suspects if style.every_place else suspects[:_LINES_SHOWN]
    for url, why, places in shown:
        yield f"  {style.paint('link', safe(url))}  {style.paint(Outcome.UNSURE, why)}{_label(places[0], style)}\n"
        yield from _places(places, style)
    if more := len(suspects) - len(shown):
        yield style.paint("dim", f"  and {more:,} more (-v lists them)") + "\n"


def _shortened(lines: Sequence[str], style: Style) -> Iterator[str]:
    shown = lines if style.every_place else lines[:_LINES_SHOWN]
    yield from (f"  {safe(line)}\n" for line in shown)
    if more := len(lines) - len(shown):
        yield style.paint("dim", f"  and {more:,} more (-v lists them)") + "\n"


def _left_alone(links: Iterable[tuple[str, str]], style: Style) -> Iterator[str]:
    by_cause = defaultdict(list)
    for url, why in links:
        by_cause[why].append(url)
    for why, urls in by_cause.items():
        shown = _first_few(urls, style)
        yield from (f"  {safe(url)}  {style.paint('dim', why)}\n" for url in shown)
        if more := len(urls) - len(shown):
            yield style.paint("dim", f"  and {more:,} more like these (-v lists them)") + "\n"


def _table(uses: list[Use], style: Style) -> Iterator[str]:
    places = _padded([safe(place(use.at)) for use in uses])
    links = _padded([safe(use.at.link or '""') for use in uses])
    for where, link, use in zip(places, links, uses, strict=True):
        why = style.paint(use.verdict.outcome, safe(cause(use.verdict)))
        yield f"  {where}  {style.paint('link', link)}  {why}{_details(use.at, style)}\n"


def _padded(cells: list[str]) -> list[str]:
    """A very long cell sticks out, so that it does not widen the whole column."""
    width = max((len(cell) for cell in cells if len(cell) <= _WIDEST_COLUMN), default=0)
    return [cell.ljust(width) for cell in cells]


def _details(at: Occurrence, style: Style) -> str:
    details = ""
    if at.definition:
        details += style.paint("dim", f", defined on line {at.definition}")
    if at.cell:
        details += style.paint("dim", f", in cell {at.cell}")
    return details + _label(at, style) + _suggested(at, style, "\n    ")


def _label(at: Occurrence, style: Style) -> str:
    what = label(at)
    return style.paint("dim", f" {safe(what)}") if what else ""


def _suggested(at: Occurrence, style: Style, gap: str) -> str:
    return gap + style.paint(Outcome.OK, safe(at.suggestion.describe())) if at.suggestion else ""
