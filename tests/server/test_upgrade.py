"""`dashboard-0002.sql` was written by the first release's server, and the pushes were sent by its command."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlalchemy import update

from support.dashboard import Dashboard, shown
from support.samples import restore_sample
from unrot.server.runs.setup import Setup
from unrot.store import people, schema

RELEASED = json.loads(Path(__file__).with_name("released-pushes.json").read_text())
TOKENS = RELEASED["tokens"]


def just_now():
    return datetime.now(UTC).replace(tzinfo=None)


@pytest.fixture
def upgraded(db):
    restore_sample("dashboard-0002.sql", db)
    with Dashboard(db) as dashboard:
        # The sample grows older, and its projects must not count as silent.
        dashboard.store.change(lambda connection: connection.execute(update(schema.runs).values(time=just_now())))
        yield dashboard


def test_the_first_releases_dashboard_opens_whole_and_takes_its_pushes(upgraded):
    def stored_hash():
        return upgraded.store.read(people.owner).password

    assert (upgraded.sign_in(password="a guess")[1].status_code, stored_hash()[:7]) == (401, "scrypt:")
    upgraded.owner, _ = upgraded.sign_in()
    assert (stored_hash()[:10], upgraded.sign_in()[1].status_code) == ("$argon2id$", 200)
    owner = upgraded.owner

    assert "2 broken" in upgraded.ask("/projects/handbook/badge.svg").text
    assert [upgraded.views_of(name) for name in ("handbook", "Handbook", "shop")] == ["2 broken", "ok", "2 waiting"]
    summary = owner("/api/projects/handbook/report").json()["summary"]
    assert (summary["dismissed"], summary["fixed"]) == (2, 1)
    assert "to be written" in shown(owner("/projects/handbook?show=dismissed"))
    assert "draft" in shown(owner("/projects/handbook"))
    assert "127.0.0.2" in shown(owner("/hosts"))
    assert "shop" in upgraded.ask("/metrics", TOKENS["*"]).text
    shop = upgraded.store.read(lambda connection: Setup.load(connection, upgraded.config, 3))
    assert (shop.chosen.hours, shop.chosen.traffic[:7], shop.may_send_traffic_key) == (168, "matomo:", True)

    def push(name, body):
        return upgraded.ask(f"/api/projects/{name}/runs", TOKENS[name], RELEASED[body]).status_code

    assert push("handbook", "since") == 201
    assert [push("handbook", "whole"), push("Handbook", "whole")] == [201, 201]
    assert (upgraded.views_of("handbook"), upgraded.views_of("Handbook")) == ("1 broken", "2 broken")
    assert b"+[x](b.md)" in owner("/projects/handbook/fixes.patch").content


def test_people_and_settings_as_they_are_stored_today(tmp_path):
    restore_sample("sample-0005.sql", str(tmp_path / "h.db"))
    with Dashboard(str(tmp_path / "h.db")) as dashboard:
        editor, overview = dashboard.sign_in("Eva")
        assert ("shop" in shown(overview), "handbook" in shown(overview)) == (True, False)
        assert "Dead pages 1" in shown(editor("/projects/shop"))
        chosen = dashboard.store.read(lambda connection: Setup.load(connection, dashboard.config, 4)).chosen
        assert (chosen.options, chosen.mail_to) == ((("/archive/",), True, 2, "auto"), ("eva@site-a.dev",))
