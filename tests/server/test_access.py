import re
from pathlib import Path

import requests

from support.dashboard import PASSWORD, run_body
from support.runs import cli
from unrot.server.app import make_app

OPEN = ("/healthz", "/login", "/setup")


def every_route(dashboard, token):
    for route in make_app(None, allow_private=False).routes:
        path, more = route.path.format(name="a", id=1), {"data": b"{}"} if "POST" in route.methods else {}
        if path not in OPEN:
            yield path, dashboard.ask(path, token, **more)


def test_nothing_is_open_and_no_token_reaches_another_project(dashboard):
    own, other, watcher = map(dashboard.token, "ab*")
    dashboard.ask("/api/projects/a/runs", own, run_body("1", "https://secret.dev/"))
    assert dashboard.ask("/healthz").status_code == 200
    for token in (None, "wrong"):
        assert {(reply.status_code, "badge" in path) for path, reply in every_route(dashboard, token)} == {
            (401, False),
            (404, True),
        }
    for token in (other, watcher):
        answered = {
            path: reply.text for path, reply in every_route(dashboard, token) if reply.status_code not in (403, 404)
        }
        assert answered.keys() == {"/api/projects", "/api/openapi.json", "/metrics"}
        assert ('"a"' in answered["/api/projects"], '"a"} 1' in answered["/metrics"]) == (False, token == watcher)


def test_tokens_are_hashed_listed_and_revoked(dashboard):
    token = dashboard.token("a")
    assert token not in Path(dashboard.db).read_text("latin-1")
    number, _, project = cli("token", "list", "--db", dashboard.db).out.split()
    assert (project, dashboard.ask("/projects/a", token).status_code) == ("a", 200)
    assert cli("token", "revoke", number, "--db", dashboard.db).returncode == 0
    assert dashboard.ask("/projects/a", token).status_code == 401


def test_a_badge_shows_only_once_it_is_on_and_forms_need_their_token(dashboard):
    dashboard.ask("/api/projects/a/runs", dashboard.token("a"), run_body("1", "x"))
    owner = dashboard.owner()
    assert owner("/projects/a/settings", action="badge", badge="on", csrf="é").status_code == 403
    assert dashboard.ask("/projects/a/badge.svg").status_code == 404
    owner("/projects/a/settings", action="badge", badge="on")
    assert "1 broken" in dashboard.ask("/projects/a/badge.svg").text


def test_guessing_is_slowed_and_a_reset_signs_everybody_out(dashboard):
    owner = dashboard.owner()

    def sign_in(password, **more):
        return requests.post(
            f"{dashboard.url}/login", {"password": password, "after": "//evil.test"}, allow_redirects=False, **more
        )

    assert sign_in(PASSWORD).headers["Location"] == "/"
    assert sign_in(PASSWORD, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert [sign_in(guess).status_code for guess in (*"12345", PASSWORD)] == [401] * 5 + [429]
    path = re.search(r"/setup\S+", cli("password", "reset", "--db", dashboard.db).out)[0]
    assert (owner("/").status_code, dashboard.ask(path).status_code) == (401, 200)
