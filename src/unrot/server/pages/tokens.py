"""Makes and revokes a project's tokens."""

from functools import partial

from sqlalchemy import Connection
from starlette.responses import Response

from unrot.server import fields
from unrot.server.call import Call
from unrot.server.notices import Notice
from unrot.server.pages import settings
from unrot.server.refusal import Refusal
from unrot.server.views import ago, path_of
from unrot.store import access
from unrot.store.access import Token


def make(call: Call) -> Response:
    name = call.form.read("token_name", partial(fields.line, longest=100), "")
    if call.form.errors:
        return settings.show(call)
    secret = call.change(lambda connection: access.create_token(connection, call.project.id, name))
    notice = Notice("Copy it now: it is not shown again.", section="tokens", secret=secret)
    return call.redirect(path_of(call.project, "/settings"), notice)


def _named(call: Call, connection: Connection) -> Token:
    for token in access.list_tokens(connection, call.project.id):
        if token.id == call.number:
            return token
    raise Refusal(404, "no such token. It may have been revoked already")


def ask_to_revoke(call: Call) -> Response:
    token = call.read(partial(_named, call))
    use = f"It was last used {ago(token.used)}." if token.used else "No use of it has been recorded."
    return call.page(
        "confirm",
        question=f"Revoke “{token.name}”?",
        consequence=f"{use} Whatever still pushes with it will be refused.",
        button="Revoke the token",
        back=path_of(call.project, "/settings#tokens"),
    )


def revoke(call: Call) -> Response:
    def change(connection: Connection) -> Token:
        token = _named(call, connection)
        access.revoke_token(connection, token.id)
        return token

    notice = Notice(f"“{call.change(change).name}” has been revoked.", section="tokens")
    return call.redirect(path_of(call.project, "/settings"), notice)
