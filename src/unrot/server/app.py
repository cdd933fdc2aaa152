"""Every route, and who may call it."""

from collections.abc import Callable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from unrot.server import api, forms, openapi, pages, signin
from unrot.server.web import Call, Refusal, Who, endpoint, refuse, secured
from unrot.store.database import Store


def make_app(store: Store, *, allow_private: bool) -> Starlette:
    routes: list[tuple[str, str, Who, Callable[[Call], Response]]] = [
        ("GET", "/healthz", Who.ANYBODY, api.health),
        ("GET", "/login", Who.ANYBODY, signin.sign_in_form),
        ("POST", "/login", Who.ANYBODY, partial(signin.sign_in, signin.Guesses())),
        ("GET POST", "/setup", Who.ANYBODY, signin.set_up),
        ("GET", "/projects/{name}/badge.svg", Who.ANYBODY, pages.badge),
        ("POST", "/logout", Who.OWNER, signin.sign_out),
        ("GET", "/", Who.OWNER, pages.overview),
        ("GET", "/hosts", Who.OWNER, pages.hosts),
        ("POST", "/projects", Who.OWNER, partial(forms.add_project, allow_private)),
        ("GET", "/projects/{name}/settings", Who.OWNER, forms.settings),
        ("POST", "/projects/{name}/settings", Who.OWNER, partial(forms.change_settings, allow_private)),
        ("POST", "/projects/{name}/dismissals", Who.OWNER, forms.dismiss),
        ("GET", "/projects/{name}", Who.READER, pages.project),
        ("GET", "/projects/{name}/link", Who.READER, pages.link),
        ("GET", "/projects/{name}/branches/{id}", Who.READER, pages.side_run),
        ("GET", "/projects/{name}/links.csv", Who.READER, pages.as_csv),
        ("GET", "/projects/{name}/fixes.patch", Who.READER, pages.patch),
        ("GET", "/api/projects/{name}/report", Who.READER, api.report),
        ("POST", "/api/projects/{name}/runs", Who.PUSHER, api.push_run),
        ("POST", "/api/projects/{name}/fixes", Who.PUSHER, api.push_fixes),
        ("GET", "/api/projects", Who.ANY_TOKEN, api.projects),
        ("GET", "/api/openapi.json", Who.ANY_TOKEN, openapi.describe),
        ("GET", "/metrics", Who.ANY_TOKEN, api.metrics),
    ]

    def unrouted(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return secured(refuse(Call(request, store), Refusal(error.status_code, error.detail, **(error.headers or {}))))

    return Starlette(
        routes=[Route(path, endpoint(store, who, act), methods=methods.split()) for methods, path, who, act in routes],
        exception_handlers={HTTPException: unrouted},
    )
