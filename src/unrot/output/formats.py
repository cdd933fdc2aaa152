"""Chooses a format's module, and imports only that one."""

from collections.abc import Iterator
from importlib import import_module

from unrot.model import Report
from unrot.output import terminal
from unrot.output.terminal import Style


def render(format: str, report: Report, style: Style) -> Iterator[str]:
    if format == "text":
        return terminal.render(report, style)
    pieces: Iterator[str] = import_module(f"unrot.output.{format}").render(report)
    return pieces


def render_links(format: str, report: Report, style: Style) -> Iterator[str]:
    """For `unrot links`: each URL once, or each place with its URL."""
    if format == "json":
        from unrot.output import json

        yield from json.render(report, verdicts=False)
    elif style.every_place:
        for finding in report.findings:
            yield from (
                terminal.safe(f"{terminal.place(at)}  {finding.url or at.link}") + "\n" for at in finding.occurrences
            )
    else:
        yield from dict.fromkeys(terminal.safe(finding.url) + "\n" for finding in report.findings if finding.url)
