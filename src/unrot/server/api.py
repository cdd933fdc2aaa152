"""The JSON API's answers."""

from typing import Any

from sqlalchemy import Connection
from starlette.responses import PlainTextResponse, Response

from unrot.history.ranking import make_digest
from unrot.output.digest.json import as_json
from unrot.output.json import pushed_link
from unrot.results.history import Record
from unrot.server.call import Call, json_response
from unrot.server.status import State, Status, status_of, worst_first
from unrot.store import project_state, records, summaries


def health(call: Call) -> Response:
    """Every request is admitted by a read of the database, so this also shows that the database answers."""
    return PlainTextResponse("ok\n")


def _state(status: Status) -> dict[str, object]:
    return {"state": status.state, "cause": status.cause or None}


def report(call: Call) -> Response:
    def read(connection: Connection) -> tuple[Record | None, dict[str, Any] | None, Status]:
        return (
            records.load(connection, call.project.key),
            project_state.pushed_findings(connection, call.project.id),
            status_of(summaries.of_project(connection, call.project, call.today), call.now),
        )

    record, pushed, status = call.read(read)
    if not record or not record.runs:
        return json_response({"schema": 1, "run": None, "summary": {}, "links": []} | _state(status))
    ranked: dict[str, Any] = as_json(make_digest(record, call.today)) | _state(status)
    if not pushed or pushed["id"] != record.runs[-1].key:  # The last run was recorded here, not pushed.
        return json_response(ranked | {"links": _open_links(record)})
    summary = ranked["summary"] | pushed["summary"] | {"total": sum(pushed["summary"].values())}
    return json_response(ranked | {"summary": summary, "links": pushed["links"]})


def _open_links(record: Record) -> list[dict[str, object]]:
    links = []
    for fault in record.faults:
        if not (fault.closed_run or fault.muted):
            link = pushed_link(fault.url, fault.finding, fault.internal)
            link.pop("final_url", None)  # The API gives it only for a run that was pushed.
            links.append(link)
    return links


def projects(call: Call) -> Response:
    everything = call.read(lambda connection: summaries.of_projects(connection, call.today))
    visible = (summary for summary in everything if call.caller.may_see(summary.project.id))
    rows = [
        {
            "name": summary.project.key,
            **_state(status),
            "broken": summary.tally.broken,
            "pending": summary.tally.pending,
            "dead_pages": summary.tally.gone,
            "trend": summary.trend,
            "last_run": summary.last_run.time.isoformat(timespec="seconds") if summary.last_run else None,
            "silent": status.state is State.SILENT,
        }
        for summary, status in worst_first(visible, call.now)
    ]
    return json_response({"schema": 1, "projects": rows})
