"""Starts, stops, pauses and resumes a site's runs."""

from sqlalchemy import Connection
from starlette.responses import Response

from unrot.server.call import Call
from unrot.server.notices import Notice
from unrot.server.refusal import Refusal
from unrot.server.views import path_of
from unrot.store import project_state, schedule


def run_now(call: Call) -> Response:
    def change(connection: Connection) -> None:
        if not project_state.load(connection, call.project.id).site:
            raise Refusal(409, "this project has no site. Its runs are pushed")
        schedule.ask_for_run(connection, call.project.id)

    call.change(change)
    return call.redirect(path_of(call.project))


def stop(call: Call) -> Response:
    call.change(lambda connection: schedule.stop(connection, call.project.id, int(call.now.timestamp())))
    return call.redirect(path_of(call.project), Notice("Stopped. A run that is cut short is not recorded."))


def pause(call: Call) -> Response:
    call.change(lambda connection: schedule.pause(connection, call.project.id))
    return call.redirect(path_of(call.project), Notice("Paused. No run starts by itself until you resume."))


def resume(call: Call) -> Response:
    call.change(lambda connection: schedule.resume(connection, call.project.id))
    return call.redirect(path_of(call.project), Notice("Resumed."))
