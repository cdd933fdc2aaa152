"""Every output format. A format's module is imported only when it is used.

To add one, write a module with a `render` function, and give it a row in `FORMATS`. Settings may not import this
package, so `config/options.py` repeats the names and the suffixes, and a test holds the two equal.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from unrot.model import Report
from unrot.output import terminal
from unrot.output.terminal import Style


class Format(NamedTuple):
    name: str
    suffix: str | None = None  # of an output file that implies this format
    report: str | None = None  # the module in this package that renders a check's or a crawl's report
    digest: str | None = None  # the module that renders a history's digest
    audit: str | None = None  # the module that renders an audit of old addresses
    is_styled: bool = False  # whether `render` also takes a `Style`

    def render_with(self, module: str | None, value: object, style: Style) -> Iterator[str]:
        assert module, f"the {self.name} format cannot show a {type(value).__name__}"
        renderer = import_module(f"unrot.output.{module}").render
        pieces: Iterator[str] = renderer(value, style) if self.is_styled else renderer(value)
        return pieces


FORMATS = {
    format.name: format
    for format in (
        Format("text", report="text", digest="digest.text", audit="redirects.text", is_styled=True),
        Format("json", suffix="json", report="json", digest="digest.json", audit="redirects.json"),
        Format("markdown", suffix="md", report="markdown", digest="digest.markdown"),
        Format("sarif", suffix="sarif", report="sarif"),
        Format("junit", suffix="xml", report="junit"),
        Format("gitlab", report="gitlab"),
        Format("csv", suffix="csv", report="csv", digest="digest.csv", audit="redirects.csv"),
        Format("github", report="github"),
        Format("html", suffix="html", report="html", digest="digest.html"),
        Format("nginx", audit="redirects.nginx"),
        Format("apache", audit="redirects.apache"),
        Format("netlify", audit="redirects.netlify"),
        Format("vercel", audit="redirects.vercel"),
    )
}
REPORT_FORMATS = tuple(name for name, format in FORMATS.items() if format.report)
DIGEST_FORMATS = tuple(name for name, format in FORMATS.items() if format.digest)


def render(format: str, report: Report, style: Style) -> Iterator[str]:
    chosen = FORMATS[format]
    return chosen.render_with(chosen.report, report, style)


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
