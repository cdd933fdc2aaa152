import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from support.dashboard import Dashboard
from support.sites import page
from unrot import UnrotError
from unrot.server.worker import work
from unrot.store import boards, records, schedule
from unrot.store.database import Database
from unrot.traffic.sources import read_traffic

pytestmark = pytest.mark.usefixtures("tree")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def scheduled(db, site):
    store = Database(db)
    store.change(
        lambda link: boards.set_board(link, records.ensure_project(link, "a", "a"), site=site, hours=1, due=1000)
    )
    return store, lambda now: store.change(lambda link: schedule.claim(link, now, 2))


def test_a_run_survives_a_restart_and_happens_once(web, db):
    restarted = threading.Event()
    site = web.site({"/": lambda request: restarted.wait(60) and page("/gone")})
    with Dashboard(db, "--allow-private") as dashboard:
        owner = dashboard.owner()
        assert "No run yet" in owner("/projects", name="a", site=site.url, hours="24").text
        eventually(lambda: "/" in site.paths)
        dashboard.kill()
        dashboard.start()
        assert owner("/").ok
        restarted.set()
        eventually(lambda: Database(db).read(lambda link: boards.board(link, 1))["lease"] is None)
        report = owner("/api/projects/a/report").json()
        assert (report["run"]["number"], report["links"][0]["url"], site.paths.count("/")) == (1, f"{site.url}/gone", 1)


def test_a_dead_workers_run_is_taken_over_but_not_for_ever(db):
    _, claim = scheduled(db, "https://kiln.test/")
    assert [bool(claim(now)) for now in (999, 1000, 1030, 1061, 1122, 1183, 1244, 4600)] == [0, 1, 0, 1, 1, 0, 0, 1]


def test_a_run_that_was_recorded_before_its_worker_died_is_not_repeated(web):
    site = web.site({"/": page()})
    job = scheduled("h.db", site.url)[1](1000)
    work("h.db", True, job)
    work("h.db", True, job)
    assert site.paths.count("/") == 1


def test_private_addresses_are_out_of_reach(dashboard, web):
    site = web.site({"/": page()})
    assert dashboard.owner()("/projects", name="a", site=site.url, hours="24").status_code == 422
    store, claim = scheduled("h.db", site.url)
    work("h.db", False, claim(1000))
    assert "off limits" in store.read(lambda link: boards.board(link, 1))["trouble"]
    with pytest.raises(UnrotError, match="private"):
        read_traffic([f"plausible:{site.url}"], "kiln.test", "key", public_only=True)
    assert site.paths == []


@pytest.mark.parametrize(("gap", "silence", "expected"), [(0, 7, False), (0, 9, True), (7, 14, False), (7, 16, True)])
def test_when_a_project_has_stopped_reporting(gap, silence, expected):
    now = datetime.now(UTC)
    assert (
        boards.Standing(1, "a", "a", last=now - timedelta(silence), usual_gap=timedelta(gap)).is_silent(now) is expected
    )
