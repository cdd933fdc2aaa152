"""Times the dashboard's pages on a made-up history: 200 projects of 500 pages, each with 52 runs.

python bench/dashboard.py [DB]

Without a DB it uses a temporary SQLite file. A DB that is named must be empty.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.request import Request, urlopen

from cost import tool
from nginx import free_port
from sqlalchemy import Connection

from unrot import Finding, Occurrence, Outcome, Reason, Verdict
from unrot.history.rule import advance
from unrot.results.history import PageFacts, Record, Snapshot
from unrot.store import access, people, records
from unrot.store.database import Database

PROJECTS = 200
RUNS = 52
TARGET = 0.2  # seconds
PAGES = {f"docs/page-{n}.md": PageFacts(n % 30, (f"/page-{n}",)) for n in range(500)}
PATHS = [
    "/",
    "/hosts",
    "/projects/project-0",
    "/projects/project-0?q=page-1&page=2",
    "/api/projects/project-0/report",
    "/metrics",
]


def named_finding(number: int) -> tuple[str, Finding]:
    url = f"https://host-{number % 40}.test/{number}"
    verdict = Verdict.broken(Reason.NO_SUCH_HOST if number % 4 == 0 else Reason.NOT_FOUND)
    return url, Finding(url, verdict, (Occurrence(f"docs/page-{number * 7 % 500}.md", 9, 1, url),))


def play(project: int, record: Record) -> Record:
    """The first project has about 1,000 broken links, and the others up to 100."""
    chance = random.Random(project)
    closed = []
    size = chance.randrange(100) if project else 1000
    for week in range(RUNS):
        size = max(0, size + chance.randint(-3, 3))
        when = datetime.now(UTC) - timedelta(weeks=RUNS - 1 - week)
        findings = dict(map(named_finding, range(week, week + size)))
        closed += (fault for fault in record.faults if fault.closed_run)
        record = advance(record, Snapshot(str(week), when, {Outcome.OK: 5000}, PAGES, PAGES.keys(), findings), 1)
    return replace(record, faults=(*closed, *record.faults))


def fill(connection: Connection) -> None:
    for project in range(PROJECTS):
        records.revise(connection, f"project-{project}", f"project-{project}", partial(play, project))


def seconds(url: str, session: str) -> float:
    start = time.perf_counter()
    with urlopen(Request(url, headers={"Cookie": f"unrot_session={session}"})) as reply:
        reply.read()
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        db = sys.argv[1] if len(sys.argv) > 1 else f"{folder}/history.db"
        port = free_port("127.0.0.1")
        Database(db).change(fill)
        with subprocess.Popen(
            [tool("unrot"), "serve", "--db", db, "--port", str(port)], stderr=subprocess.PIPE
        ) as server:
            server.stderr.readline()
            try:
                session = Database(db).change(
                    lambda connection: access.open_session(connection, people.owner(connection).id)
                )
                times = {
                    path: statistics.median(seconds(f"http://127.0.0.1:{port}{path}", session) for _ in range(9))
                    for path in PATHS
                }
            finally:
                server.terminate()
    for path, took in times.items():
        print(f"{path}: {took * 1000:.0f} ms (target {TARGET * 1000:.0f})")
    sys.exit(max(times.values()) > TARGET)
