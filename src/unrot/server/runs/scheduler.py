"""Starts a worker for each run that is due, and watches the workers that it has started."""

import subprocess
import sys
import threading
import time
from functools import partial

from unrot.server.config import Config
from unrot.server.runs import children
from unrot.store import schedule
from unrot.store.database import Store
from unrot.store.schedule import Job
from unrot.urls.secrets import redact

_MOST_WORKERS = 2


class Scheduler:
    """Keeps the workers that this server has started. Those of an earlier start are known only by their leases."""

    def __init__(self, config: Config, store: Store) -> None:
        self._config = config
        self._store = store
        self.workers: dict[Job, subprocess.Popen[bytes]] = {}

    def run(self, stopping: threading.Event, every: float = 1) -> None:
        while not stopping.wait(every):
            try:
                self._watch_workers()
                self._start_due_runs()
            except Exception as error:  # If this thread ended, no scheduled run would ever start again.
                print(f"error: no scheduled run can start: {redact(str(error))}", file=sys.stderr)

    def _watch_workers(self) -> None:
        for job, worker in list(self.workers.items()):
            has_ended = worker.poll() is not None
            is_held = self._store.read(partial(schedule.is_held, job=job))
            if has_ended and is_held:
                self._store.change(partial(schedule.release, job=job))
            elif not has_ended and not is_held:  # A worker ends itself then, unless it hangs.
                children.end(worker)
            if has_ended or not is_held:
                del self.workers[job]

    def _start_due_runs(self) -> None:
        now = int(time.time())
        while self._store.read(partial(schedule.is_any_due, now=now)):
            job = self._store.change(partial(schedule.claim, now=now, most_at_once=_MOST_WORKERS))
            if job is None:
                return
            self.workers[job] = worker = children.start("worker")
            assert worker.stdin
            with worker.stdin:
                worker.stdin.write(children.order(self._config, {"job": job._asdict()}))
