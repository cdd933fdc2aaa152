"""The templates, and the headers that every answer carries. The look is the report's."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from unrot.model import Occurrence
from unrot.output import html_page
from unrot.output.digest import html
from unrot.output.terminal import counted
from unrot.store.records import Project

_STYLE = html_page.asset("report.css") + files("unrot.server").joinpath("templates/dashboard.css").read_text("utf-8")
_STYLE_HASH = html_page.policy_hash(_STYLE)
PERIODS = {"168": "Every week", "24": "Every day", "1": "Every hour"}
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def path_of(project: Project, rest: str = "", **query: object) -> str:
    slug = project.key if re.fullmatch(r"\w[\w.-]*", project.key, re.ASCII) else f"~{project.id}"
    given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
    path = f"/projects/{slug}{rest}"
    return f"{path}?{given}" if given else path


def _source_line(source_url: str | None, at: Occurrence) -> str | None:
    """The address of a link's line on the forge."""
    if not source_url or "://" in at.source or ".." in at.source.split("/"):
        return None
    return f"{source_url}{quote(at.source, errors='replace')}?plain=1#L{at.definition or at.line}"


def _ago(time: datetime) -> str:
    seconds = (datetime.now(UTC) - time.replace(tzinfo=UTC)).total_seconds()
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "just now"


def _sparkline(trend: Sequence[int]) -> str:
    """Points in a box of 100 by 20."""
    trend = [*trend, *trend] if len(trend) == 1 else trend
    step = 100 / max(1, len(trend) - 1)
    top = max([1, *trend])
    return " ".join(f"{at * step:.0f},{19 - count * 18 / top:.1f}" for at, count in enumerate(trend))


_TEMPLATES = html.environment().overlay(
    loader=ChoiceLoader([PackageLoader("unrot.server"), PackageLoader("unrot.output")]), auto_reload=False
)
_HELPERS = {
    "path_of": path_of,
    "source_line": _source_line,
    "ago": _ago,
    "sparkline": _sparkline,
    "style": Markup(_STYLE),
}


def render(template: str, values: Mapping[str, object]) -> str:
    return _TEMPLATES.get_template(template).render({**_HELPERS, "periods": PERIODS, **values})


def page(template: str, status: int, values: Mapping[str, object]) -> Response:
    return HTMLResponse(render(f"{template}.html", values), status)
