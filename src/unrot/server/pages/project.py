"""One project's links, and what can be downloaded of them."""

from dataclasses import replace
from datetime import datetime

import msgspec
from sqlalchemy import Connection
from starlette.responses import Response

from unrot.history.ranking import make_digest
from unrot.output.digest import csv
from unrot.results.digest import Digest
from unrot.server import listing, wire
from unrot.server.call import Call
from unrot.server.patches import Patch
from unrot.server.refusal import Refusal
from unrot.server.status import status_of
from unrot.store import project_state, records, side_runs, summaries
from unrot.store.project_state import ProjectState

_ROWS_PER_PAGE = 25
_QUICKEST_REFRESH = 2  # seconds
_SLOWEST_REFRESH = 30


def _digest(call: Call, connection: Connection) -> Digest | None:
    record = records.load(connection, call.project.key)
    return make_digest(record, call.today) if record and record.runs else None


def show(call: Call) -> Response:
    digest, summary, patch, branches = call.read(
        lambda connection: (
            _digest(call, connection),
            summaries.of_project(connection, call.project, call.today),
            project_state.patch(connection, call.project.id),
            side_runs.latest(connection, call.project.id),
        )
    )
    state = summary.state
    if digest and not any(run.counts for run in digest.runs):
        digest = None  # Its zeros would read as an all-clear.
    if digest and state.site:
        digest = replace(digest, name=state.site)  # The site's pages then go by their paths.
    tabs = listing.tabs(digest, call.query("list"), call.query("q")) if digest else {}
    tab = listing.chosen(tabs, call.query("show"))
    is_reading_a_list = bool(call.request.query_params)  # A refresh would take away the filter that is being typed.
    return call.page(
        "project",
        digest=digest,
        state=state,
        last_run=summary.last_run,
        status=status_of(summary, call.now),
        patch=Patch(patch),
        side_runs=branches,
        tabs=tabs,
        rows=call.slice(tabs[tab].rows if tabs else [], _ROWS_PER_PAGE),
        filters={"show": tab, "list": call.query("list"), "q": call.query("q")},
        refresh=_refresh(state, call.now) if state.is_busy(call.now) and not is_reading_a_list else None,
    )


def _refresh(state: ProjectState, now: datetime) -> int:
    """The longer a run has taken, the less likely it is to end in the next seconds."""
    elapsed = (now - (state.started or now)).total_seconds()
    return min(_SLOWEST_REFRESH, max(_QUICKEST_REFRESH, int(elapsed / 10)))


def side_run(call: Call) -> Response:
    run = call.read(lambda connection: side_runs.load(connection, call.project.id, call.number))
    if not run:
        raise Refusal(404, "no such run. Only the latest runs of side branches are kept")
    findings = [link.as_model() for link in msgspec.convert(run.findings["links"], list[wire.Link])]
    places = [(finding.verdict, at) for finding in findings for at in finding.occurrences]
    return call.page("side-run", run=run, places=call.slice(places, 100), problems=run.findings["problems"])


def as_csv(call: Call) -> Response:
    digest = call.read(lambda connection: _digest(call, connection))
    if not digest:
        raise Refusal(404, "this project has no run yet")
    return _download("".join(csv.render(digest)).encode(), "links.csv", "text/csv")


def patch(call: Call) -> Response:
    data = call.read(lambda connection: project_state.patch(connection, call.project.id))
    if not data:
        raise Refusal(404, "no fixes have been proposed")
    return _download(data, "fixes.patch", "application/octet-stream")


def _download(data: bytes, name: str, media_type: str) -> Response:
    return Response(data, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
