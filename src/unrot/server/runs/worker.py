"""One scheduled run, in a process of its own. It outlives the server that started it, and holds its own lease."""

import contextlib
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection

from unrot import monitoring
from unrot.errors import UnrotError
from unrot.history.subject import storable
from unrot.model import Watcher
from unrot.results.history import AT_ONCE
from unrot.server.config import Config
from unrot.server.runs.setup import Setup
from unrot.store import records, schedule
from unrot.store.database import Database, Store, StoreError
from unrot.store.schedule import Job, Progress
from unrot.urls.secrets import Redactor, secrets_in_named_url

T = TypeVar("T")
_LONGEST_CRAWL = 6 * 3600
_LONGEST_RUN = 7 * 3600  # After this the lease is left to end, whatever the worker is doing.
_HEARTBEAT_SECONDS = 2


class Stopped(Exception):
    """The run is no longer this worker's."""


class _ClaimedStore:
    """Writes only while the claim holds, so a run that was stopped, or whose project was removed, leaves no trace."""

    def __init__(self, store: Store, job: Job) -> None:
        self._store = store
        self._job = job

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._store.read(work)

    def change(self, work: Callable[[Connection], T]) -> T:
        def while_held(connection: Connection) -> T:
            if not schedule.is_held(connection, self._job):
                raise Stopped
            return work(connection)

        return self._store.change(while_held)


class _Heartbeat(Watcher):
    """Renews the lease, and writes the crawl's progress with it."""

    def __init__(self, store: Store, job: Job, on_stop: Callable[[], None]) -> None:
        self._store = store
        self._job = job
        self._on_stop = on_stop
        self._progress = Progress()
        self.done = threading.Event()

    def crawling(self, pages: int, links: int, queued: int, broken: int) -> None:
        self._progress = Progress(pages, links, queued, broken)

    def beat(self) -> None:
        deadline = time.monotonic() + _LONGEST_RUN
        while not self.done.wait(_HEARTBEAT_SECONDS) and time.monotonic() < deadline:
            with contextlib.suppress(StoreError):
                if not self._store.change(self._renew) and not self.done.is_set():
                    self._on_stop()

    def _renew(self, connection: Connection) -> bool:
        return schedule.renew(connection, self._job, int(time.time()), self._progress)


def work(config: Config, job: Job, on_stop: Callable[[], None] = lambda: None) -> None:
    store = Database(config.db)
    setup = store.read(lambda connection: Setup.load(connection, config, job.project))
    redact = Redactor(secrets_in_named_url(setup.chosen.site or ""))
    for handler in logging.getLogger().handlers:
        handler.setFormatter(RedactingFormatter(redact))
    heartbeat = _Heartbeat(store, job, on_stop)
    threading.Thread(target=heartbeat.beat, daemon=True).start()
    try:
        trouble = storable(redact(_run(setup, _ClaimedStore(store, job), job, heartbeat)))
    finally:
        heartbeat.done.set()

    def finish(connection: Connection) -> None:
        failed = not records.has_run(connection, job.project, job.run_key)
        schedule.finish(connection, job, int(time.time()), trouble or None, failed=failed)

    store.change(finish)


def _run(setup: Setup, store: Store, job: Job, watcher: Watcher) -> str:
    """Returns what went wrong besides what the run itself has recorded."""
    try:
        if store.read(lambda connection: records.has_run(connection, job.project, job.run_key)):
            return ""  # An earlier worker recorded the run, and died before it could mark it as finished.
        setup.require_safe_browser()
        digest = monitoring.monitor(
            setup.chosen.site or "",
            setup.settings.replace(project=setup.project.key, max_time=_LONGEST_CRAWL),
            watcher=watcher,
            key=job.run_key,
            confirm_runs=setup.chosen.options.confirm_runs or AT_ONCE,
            store=store,
        )
        return ". ".join(problem for problem in digest.problems if problem not in digest.runs[-1].problems)
    except Stopped:
        return ""
    except UnrotError as error:
        return error.in_full
    except MemoryError:
        return "not enough memory"
    except Exception as error:  # The dashboard shows it, where a crash would leave the job looking busy.
        return f"unexpected {type(error).__name__}: {error}"


class RedactingFormatter(logging.Formatter):
    """Keeps a site's token out of the server's log, whichever library writes the line."""

    def __init__(self, redact: Redactor) -> None:
        super().__init__()
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


def main() -> None:
    order = json.load(sys.stdin)
    logging.basicConfig()
    try:
        # A stopped run has nothing to save, and its browser ends when its pipe closes.
        work(Config(**order["config"]), Job(**order["job"]), on_stop=lambda: os._exit(0))
    except UnrotError as error:
        logging.getLogger(__name__).error("error: a scheduled run could not be finished: %s", error)
        sys.exit(2)


if __name__ == "__main__":
    main()
