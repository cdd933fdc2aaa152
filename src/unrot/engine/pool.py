"""Shares parsing among processes, but only when the input is big enough to repay starting them."""

import contextlib
import os
import signal
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from unrot.engine.scan import Scanned, Scanner
from unrot.errors import UnrotError
from unrot.model import Document, Target

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Starting two workers costs about 40 ms, which is the time to parse and resolve 2 MB.
_WORTH_A_POOL = 4 * 2**20
_LARGEST_BATCH = 64
_MOST_WORKERS = 16  # beyond this the one process that merges the results is the limit
_scanner: Scanner  # in a worker


def _cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(_MOST_WORKERS, count or 1)


class Pool:
    def __init__(self, scanner: Scanner, workers: int | None) -> None:
        self._scanner, self._workers = scanner, workers
        self._executor: ProcessPoolExecutor | None = None

    def scan(
        self, documents: Sequence[tuple[int, Document]], wanted: Collection[Target] | None = None
    ) -> Iterator[Scanned]:
        workers = min(self._workers or _MOST_WORKERS, _cores())
        size = max(1, min(_LARGEST_BATCH, len(documents) // (8 * workers)))
        batches = [documents[start : start + size] for start in range(0, len(documents), size)]
        if self._executor is None and workers > 1 and len(batches) > 1 and _is_big(documents):
            self._executor = self._start(min(workers, len(batches)))
        if self._executor is None:
            for batch in batches:
                yield self._scanner.scan(batch, wanted)
            return
        from concurrent.futures.process import BrokenProcessPool

        try:
            yield from self._executor.map(_scan, batches, [wanted] * len(batches))
        except BrokenProcessPool:
            raise UnrotError("a parsing process was killed", "If memory is short, try --threads 1.") from None

    def close(self) -> None:
        if self._executor:
            workers = list(self._executor._processes.values())
            self._executor.shutdown(wait=False, cancel_futures=True)
            for worker in workers:  # after Ctrl-C one may be deep in a large file
                worker.kill()
            self._executor = None

    def _start(self, workers: int) -> "ProcessPoolExecutor | None":
        import multiprocessing
        import threading
        from concurrent.futures import ProcessPoolExecutor

        can_fork = sys.platform == "linux" and threading.active_count() == 1
        # Spawning runs the caller's main script again, so a library user has to ask for it.
        if can_fork or self._workers:
            context = multiprocessing.get_context("fork" if can_fork else "spawn")
            with contextlib.suppress(OSError, NotImplementedError):  # no shared memory here, as on AWS Lambda
                return ProcessPoolExecutor(workers, context, _adopt, (self._scanner,))
        return None


def _is_big(documents: Sequence[tuple[int, Document]]) -> bool:
    total = 0
    for _, document in documents:
        with contextlib.suppress(OSError):
            total += os.path.getsize(document.path)
        if total > _WORTH_A_POOL:
            return True
    return False


def _adopt(scanner: Scanner) -> None:
    global _scanner
    _scanner = scanner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means


def _scan(documents: Sequence[tuple[int, Document]], wanted: Collection[Target] | None) -> Scanned:
    return _scanner.scan(documents, wanted)
