"""Signing in and out, and setting a password."""

import re

from sqlalchemy import Connection
from starlette.responses import Response

from unrot.server import fields
from unrot.server.admission import COOKIE, Caller
from unrot.server.call import Call
from unrot.server.notices import Notice
from unrot.server.passwords import SHORTEST_PASSWORD
from unrot.server.refusal import Refusal
from unrot.server.status import as_sentence
from unrot.store import access, address, people
from unrot.store.people import Person

_BAD_LINK = (
    "this link has been used, has expired or has been replaced. Ask the owner for a new one."
    " The owner gets one from `unrot password reset`"
)


def _is_right(call: Call, person: Person | None, name: str, password: str) -> bool:
    client = call.request.client.host if call.request.client else ""
    stored = person.password if person else None
    return call.server.passwords.is_right(client, person.name if person else name, password, stored)


def _open_session(call: Call, connection: Connection, person: Person) -> str:
    if person.is_owner:
        address.note_reached(connection, call.origin)
    return access.open_session(connection, person.id)


def _signed_in(call: Call, secret: str, target: str, notice: Notice | None = None) -> Response:
    call.caller = Caller(call.caller.person, secret)
    response = call.redirect(target, notice)
    is_secure = call.request.url.scheme == "https"
    response.set_cookie(COOKIE, secret, access.SESSION_DAYS * 86400, httponly=True, samesite="lax", secure=is_secure)
    return response


def sign_in_form(call: Call) -> Response:
    return call.page("sign-in")


def sign_in(call: Call) -> Response:
    form, passwords = call.form, call.server.passwords
    name, password = " ".join(form["name"].split()), form["password"]
    person = call.read(lambda connection: people.called(connection, name) if name else people.owner(connection))
    if person and person.is_owner and not person.password:
        form.errors["password"] = "No password has been set. Open the link that the server printed when it started."
        return call.page("sign-in", 401)
    try:
        is_right = _is_right(call, person, name, password)
    except Refusal as refusal:
        form.errors["password"] = as_sentence(str(refusal))
        response = call.page("sign-in", refusal.status)
        response.headers.update(refusal.headers)
        return response
    if not (is_right and person and person.password):
        form.errors["password"] = "The name or the password is wrong."
        return call.page("sign-in", 401)
    stronger = passwords.hash(password) if passwords.is_outdated(person.password) else None

    def change(connection: Connection) -> str:
        current = people.with_id(connection, person.id)
        if current is None or current.password != person.password:
            raise Refusal(401, "the password has just been changed")
        if stronger:
            people.replace_hash(connection, person.id, stronger)
        return _open_session(call, connection, person)

    is_plain_path = re.fullmatch(r"/(?![/\\])[!-~]*", form["after"])  # Anything else could lead to another site.
    return _signed_in(call, call.change(change), form["after"] if is_plain_path else "/")


def sign_out(call: Call) -> Response:
    call.change(lambda connection: access.close_session(connection, call.caller.session))
    response = call.redirect("/login")
    response.delete_cookie(COOKIE)
    return response


def _holder_of_link(call: Call, connection: Connection) -> Person:
    person = people.with_id(connection, access.holder_of_link(connection, call.form["code"] or call.query("code")))
    if person is None:
        raise Refusal(403, _BAD_LINK)
    return person


def welcome(call: Call) -> Response:
    invited = call.read(lambda connection: _holder_of_link(call, connection))
    call.form.values = {"code": call.query("code"), "name": invited.name} | call.form.values
    return call.page("setup", invited=invited)


def _check_new_password(call: Call) -> None:
    if len(call.form["password"]) < SHORTEST_PASSWORD:
        call.form.errors["password"] = f"That is too short. Use at least {SHORTEST_PASSWORD} characters."


def set_first_password(call: Call) -> Response:
    """The owner also chooses a name here. Anybody else keeps the one that the owner gave them."""
    form = call.form
    invited = call.read(lambda connection: _holder_of_link(call, connection))
    name = form.read("name", fields.person_name, "") if invited.is_owner and form["name"].strip() else invited.name
    _check_new_password(call)
    if form.errors:
        return welcome(call)
    hash = call.server.passwords.hash(form["password"])

    def change(connection: Connection) -> str | None:
        person = _holder_of_link(call, connection)
        if (people.called(connection, name) or person).id != person.id:
            form.errors["name"] = "Somebody has this name already."
            return None
        people.rename(connection, person.id, name)
        people.set_password(connection, person.id, hash)
        return _open_session(call, connection, person)

    secret = call.change(change)
    return _signed_in(call, secret, "/") if secret else welcome(call)


def account(call: Call) -> Response:
    return call.page("account")


def change_password(call: Call) -> Response:
    if not _is_right(call, call.person, "", call.form["current"]):
        call.form.errors["current"] = "That is not your password."
    _check_new_password(call)
    if call.form.errors:
        return account(call)
    hash = call.server.passwords.hash(call.form["password"])

    def change(connection: Connection) -> str:
        people.set_password(connection, call.person.id, hash)
        return _open_session(call, connection, call.person)

    notice = Notice("Your password has been changed, and you have been signed out everywhere else.")
    return _signed_in(call, call.change(change), "/account", notice)
