"""The badge, which anybody may see once it is on."""

from starlette.responses import Response

from unrot.server import views
from unrot.server.call import Call
from unrot.server.refusal import Refusal
from unrot.server.status import status_of
from unrot.store import summaries

_COLOURS = {"bad": "#b8322a", "unsure": "#8a5d00", "quiet": "#626a75", "good": "#1b7444"}


def show(call: Call) -> Response:
    summary = call.read(lambda connection: summaries.of_project(connection, call.project, call.today))
    if not summary.state.badge:
        raise Refusal(404, "no such project")
    status = status_of(summary, call.now)
    values = {"label": status.label, "colour": _COLOURS[status.tone], "width": 7 * len(status.label) + 14}
    # GitHub's proxy for images looks for no-cache, and keeps a stale copy without it.
    headers = {"Cache-Control": "no-cache"}
    return Response(views.render("badge.svg", values), media_type="image/svg+xml", headers=headers)
