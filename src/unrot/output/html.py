"""One run as a page that an editor can work from."""

from collections.abc import Iterable, Iterator

from unrot.model import Occurrence, Outcome, Report, SiteFacts, Verdict
from unrot.output import grouping
from unrot.output.html_page import make_environment, render_page
from unrot.output.terminal import Style, cause, counted, region_name, summary
from unrot.urls import web


def render(report: Report) -> Iterator[str]:
    site = report.site
    name = site.coverage.scope[0] if site and site.coverage.scope else ""
    root = f"{web.origin_of(name)}/" if name.startswith(web.WEB) else None

    def is_internal(url: str | None) -> bool:
        return not (url or "").startswith(web.WEB) or bool(url and root and url.startswith(root))

    return render_page(
        make_environment().get_template("run.html"),
        report=report,
        name=name,
        headline=_headline(report),
        summary=summary(report, Style()),
        broken=grouping.group_broken(report.broken),
        suspects=site.suspects if site else (),
        suspects_title=grouping.SUSPECTS,
        others={"Could not be verified": report.unsure} | grouping.group_passed(report.findings),
        site_lists=_site_lists(site) if site else {},
        short=lambda url: url[len(root) - 1 :] if root and url.startswith(root) else url,
        is_internal=is_internal,
        first_on_each_page=_first_on_each_page,
        region_name=region_name,
        cause=cause,
        advice=_advice,
    )


def _headline(report: Report) -> str:
    if count := report.counts[Outcome.BROKEN]:
        sources = {at.source for finding in report.broken for at in finding.occurrences}
        return f"{counted(count, 'broken link')} in {counted(len(sources), 'page' if report.site else 'document')}"
    return "No broken link was found" if report.complete else "The run is incomplete"


def _advice(verdict: Verdict) -> str:
    advice = verdict.reason.advice
    return f"{advice[0].upper()}{advice[1:]}." if verdict.needs_attention else ""


def _first_on_each_page(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    firsts: dict[str, Occurrence] = {}
    for at in occurrences:
        firsts.setdefault(at.source, at)
    return list(firsts.values())


def _site_lists(site: SiteFacts) -> dict[str, list[tuple[str, str]]]:
    return {
        grouping.SITEMAP: [(entry.url or "", grouping.sitemap_fault(entry.verdict)) for entry in site.sitemap],
        grouping.ORPHANS: [(url, "") for url in site.orphans],
        grouping.TRAPS: [(trap, f"{counted(count, 'link')} not followed") for trap, count in site.traps],
        grouping.LEFT_ALONE: list(site.left_alone),
    }
