"""Every route, and who may call it."""

from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from unrot.server import api, metrics, openapi, pushes
from unrot.server.admission import Who
from unrot.server.bodies import LARGEST_PUSH, LARGEST_UPLOAD
from unrot.server.call import Call, Server
from unrot.server.pages import badge, controls, link, overview, people, project, projects, settings, signin, tokens
from unrot.server.refusal import Refusal
from unrot.server.web import Route, endpoint, refuse, secured

ROUTES = (
    Route("GET", "/healthz", Who.ANYBODY, api.health),
    Route("GET", "/login", Who.ANYBODY, signin.sign_in_form),
    Route("POST", "/login", Who.ANYBODY, signin.sign_in),
    Route("GET", "/setup", Who.ANYBODY, signin.welcome),
    Route("POST", "/setup", Who.ANYBODY, signin.set_first_password),
    Route("GET", "/projects/{name}/badge.svg", Who.ANYBODY, badge.show),
    # These show each caller only their own projects.
    Route("GET", "/api/projects", Who.KNOWN, api.projects),
    Route("GET", "/api/openapi.json", Who.KNOWN, openapi.describe),
    Route("GET", "/metrics", Who.KNOWN, metrics.show),
    Route("GET", "/", Who.PERSON, overview.show),
    Route("GET", "/hosts", Who.PERSON, overview.hosts),
    Route("GET", "/account", Who.PERSON, signin.account),
    Route("POST", "/account", Who.PERSON, signin.change_password),
    Route("POST", "/logout", Who.PERSON, signin.sign_out),
    # One project's links.
    Route("GET", "/projects/{name}", Who.READER, project.show),
    Route("GET", "/projects/{name}/link", Who.READER, link.show),
    Route("GET", "/projects/{name}/branches/{id}", Who.READER, project.side_run),
    Route("GET", "/projects/{name}/links.csv", Who.READER, project.as_csv),
    Route("GET", "/projects/{name}/fixes.patch", Who.READER, project.patch),
    Route("GET", "/api/projects/{name}/report", Who.READER, api.report),
    Route("POST", "/projects/{name}/dismissals", Who.EDITOR, link.dismiss),
    Route("POST", "/projects/{name}/dismissals/undo", Who.EDITOR, link.restore),
    Route("POST", "/projects/{name}/recheck", Who.EDITOR, link.check_again),
    Route("POST", "/api/projects/{name}/runs", Who.PUSHER, pushes.run, LARGEST_PUSH),
    Route("POST", "/api/projects/{name}/fixes", Who.PUSHER, pushes.fixes, LARGEST_PUSH),
    # Looking after projects.
    Route("GET", "/projects", Who.OWNER, projects.add_form),
    Route("POST", "/projects", Who.OWNER, projects.add),
    Route("POST", "/projects/{name}/rename", Who.OWNER, projects.rename),
    Route("GET", "/projects/{name}/remove", Who.OWNER, projects.ask_to_remove),
    Route("POST", "/projects/{name}/remove", Who.OWNER, projects.remove),
    Route("POST", "/projects/{name}/run", Who.OWNER, controls.run_now),
    Route("POST", "/projects/{name}/stop", Who.OWNER, controls.stop),
    Route("POST", "/projects/{name}/pause", Who.OWNER, controls.pause),
    Route("POST", "/projects/{name}/resume", Who.OWNER, controls.resume),
    Route("GET", "/projects/{name}/settings", Who.OWNER, settings.show),
    Route("POST", "/projects/{name}/settings/site", Who.OWNER, settings.save_site),
    Route("POST", "/projects/{name}/settings/alerts", Who.OWNER, settings.save_alerts),
    Route("POST", "/projects/{name}/settings/traffic", Who.OWNER, settings.save_traffic_api),
    Route("POST", "/projects/{name}/settings/traffic/file", Who.OWNER, settings.upload_traffic, LARGEST_UPLOAD),
    Route("POST", "/projects/{name}/settings/traffic/forget", Who.OWNER, settings.forget_traffic),
    Route("POST", "/projects/{name}/settings/badge", Who.OWNER, settings.switch_badge),
    Route("POST", "/projects/{name}/tokens", Who.OWNER, tokens.make),
    Route("GET", "/projects/{name}/tokens/{id}/revoke", Who.OWNER, tokens.ask_to_revoke),
    Route("POST", "/projects/{name}/tokens/{id}/revoke", Who.OWNER, tokens.revoke),
    # Looking after people.
    Route("GET", "/people", Who.OWNER, people.show_all),
    Route("POST", "/people", Who.OWNER, people.invite),
    Route("GET", "/people/{id}", Who.OWNER, people.show),
    Route("POST", "/people/{id}", Who.OWNER, people.save),
    Route("POST", "/people/{id}/link", Who.OWNER, people.make_link),
    Route("GET", "/people/{id}/remove", Who.OWNER, people.ask_to_remove),
    Route("POST", "/people/{id}/remove", Who.OWNER, people.remove),
)


def make_app(server: Server) -> Starlette:
    def unrouted(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        refusal = Refusal(error.status_code, error.detail, **(error.headers or {}))
        return secured(refuse(Call(request, server), refusal))

    return Starlette(
        routes=[routing.Route(route.path, endpoint(server, route), methods=[route.method]) for route in ROUTES],
        exception_handlers={HTTPException: unrouted},
    )
