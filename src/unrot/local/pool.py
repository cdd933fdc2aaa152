"""Shares parsing among processes, but only when the input is big enough to repay starting them.

In a job of middling size that holds only small text files, this process reads batches too, in place of one worker.

A worker that dies costs the one document that it was reading, which becomes a problem. The rest of its batch goes
back into the queue for a new worker. Whatever no worker can take is read in this process.
"""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from unrot.extract.formats import FORMATS
from unrot.local.scanner import Scanned, Scanner, Task
from unrot.results.result import Problem, ProblemKind

if TYPE_CHECKING:
    from multiprocessing.context import ForkContext, SpawnContext

    from unrot.local.workers import Batch, Worker

# Starting two workers costs about 40 ms, which is the time to parse and resolve 2 MB.
_WORTH_A_POOL = 4 * 2**20
_MANY_DOCUMENTS = 120  # Markdown takes a millisecond or two a page under a generator, whatever its size.
_WARM_UP = 4
# Up to this many documents, this process reads too. It asks each file's size first, and polls before each.
_MOST_TO_JOIN_IN = 5000
# A native parser that runs out of memory aborts its process, so a file this large is kept out of the main one.
_WORTH_ISOLATING = 2**20
# A small PDF or Office file can unpack into a large one.
_PACKED_FORMATS = {name for name, format in FORMATS.items() if format.is_binary}
_LARGEST_BATCH = 512  # A worker is idle between two batches. With 64, that was a tenth of the time on tldr.
# A batch's links are in memory three times over on their way here. 512 long lists of URLs took 650 MB more than 64 did.
_MOST_BYTES_IN_A_BATCH = 2 * 2**20
_SAMPLE_EVERY = 32  # documents, since asking for the size of each would cost what large batches save
_MOST_WORKERS = 16  # beyond this the one process that merges the results is the limit


def _cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(_MOST_WORKERS, count or 1)


class Pool:
    def __init__(self, scanner: Scanner, workers: int | None) -> None:
        """With 0 `workers`, everything is read in this process. With None, there may be one for each core."""
        self._scanner = scanner
        self._is_open = workers != 0
        self._most_workers = min(workers or _MOST_WORKERS, _cores())
        # Spawning runs the caller's main script again, so a library user has to ask for it.
        self._may_spawn = bool(workers) and self._most_workers > 1
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Batch] = {}
        self._losses: list[Scanned] = []
        self._keepers: dict[int, Worker] = {}  # by the number of each document whose parse a worker has kept

    def scan(self, tasks: Sequence[Task]) -> Iterator[Scanned]:
        """The results come in the order of the batches, so that every run gives the same report."""
        if self._busy:  # An earlier scan was cut short, and its answers must not be taken for this one's.
            self._stop_workers()
        needs_workers = self._is_open and _needs_workers(tasks, in_parallel=self._most_workers > 1)
        starts_on_many = needs_workers and not self._idle and len(tasks) >= _MANY_DOCUMENTS
        if starts_on_many and not _has_a_large_file(tasks[:_WARM_UP]):
            # The first documents import the parsers and fill their site's tables, and every worker inherits those.
            yield self._scanner.scan(tasks[:_WARM_UP])
            tasks = tasks[_WARM_UP:]
        # A few documents that are worth a pool are long ones, and a worker would wait while this process read one.
        joins_in = (starts_on_many or bool(self._idle)) and self._may_join_in(tasks)
        kept_here, others = self._hand_to_keepers(tasks)
        queue = deque(_in_batches(others, self._most_workers))
        if needs_workers:
            room = self._most_workers - len(self._busy) - (1 if joins_in else 0)
            for _ in range(min(room, len(queue)) - len(self._idle)):
                self._start_worker()
        self._hand_out(queue)
        if kept_here:
            yield self._scanner.scan(kept_here)
        early: dict[int, Scanned] = {}  # by the number of the first document in each
        while self._busy:
            if joins_in and queue:
                batch = queue.popleft()
                early[_first_number(batch)] = self._scanner.scan(self._while_serving(batch, queue, early))
            else:
                early.update(self._collect(queue))
            unfinished = [*self._busy.values(), *islice(queue, self._most_workers)]
            first_unfinished = min(map(_first_number, unfinished), default=sys.maxsize)
            while self._losses:
                yield self._losses.pop()
            for number in sorted(early):
                if number < first_unfinished or not self._busy:
                    yield early.pop(number)
        for batch in queue:
            yield self._scanner.scan(batch)

    def close(self) -> None:
        """Later tasks are done in this process."""
        self._is_open = False
        self._stop_workers()

    def _stop_workers(self) -> None:
        workers = [*self._idle, *self._busy]
        for worker in workers:  # Each takes some milliseconds to end, and they can do that side by side.
            worker.kill()
        for worker in workers:
            worker.stop()
        self._idle = []
        self._busy = {}

    def _may_join_in(self, tasks: Sequence[Task]) -> bool:
        """Whether this process reads too. That saves a fork, and fills its tables for the suggestions.

        It takes 3 to 6% off the time for knative, argo-cd and opentelemetry.io.
        """
        if self._most_workers == 1 or len(tasks) > _MOST_TO_JOIN_IN:
            return False
        # `mv` goes by the symbolic links that this process has seen, and those must be the same in every run.
        if self._scanner.keeps_links:
            return False
        return not any(task.document.format in _PACKED_FORMATS for task in tasks) and not _has_a_large_file(tasks)

    def _while_serving(self, batch: "Batch", queue: "deque[Batch]", answers: dict[int, Scanned]) -> Iterator[Task]:
        """The tasks of a batch that this process reads. Before each, any worker that has finished gets more work."""
        for task in batch:
            answers.update(self._collect(queue, timeout=0))
            yield task

    def _hand_to_keepers(self, tasks: Sequence[Task]) -> tuple[list[Task], list[Task]]:
        """A process locates links at once in a document that it has kept, which saves 10 ms on cht-docs.

        Returns the tasks whose documents this process has kept, and those that no process has.
        """
        batches: dict[Worker, list[Task]] = {worker: [] for worker in self._idle}
        kept_here: list[Task] = []
        others: list[Task] = []
        for task in tasks:
            keeper = self._keepers.get(task.number) if task.wanted else None
            if task.wanted and self._scanner.has_kept(task.number):
                kept_here.append(task)
            elif keeper and keeper in batches:
                batches[keeper].append(task)
            else:
                others.append(task)
        for worker, batch in batches.items():
            if batch:
                self._idle.remove(worker)
                self._busy[worker] = batch
                worker.give(batch)
        return kept_here, others

    def _hand_out(self, queue: "deque[Batch]") -> None:
        while queue and self._idle:
            worker, batch = self._idle.pop(), queue.popleft()
            self._busy[worker] = batch
            worker.give(batch)

    def _collect(self, queue: "deque[Batch]", timeout: float | None = None) -> Iterator[tuple[int, Scanned]]:
        from multiprocessing.connection import wait

        from unrot.local.workers import unpack

        ready = wait([worker.connection for worker in self._busy], timeout)
        for worker in [worker for worker in self._busy if worker.connection in ready]:
            answer = worker.receive()
            batch = self._busy.pop(worker)
            if answer is None:
                self._losses.append(self._recover(worker, batch, queue))
                self._hand_out(queue)
            else:
                # The worker gets its next batch first, so that it does not wait while this one is merged.
                self._idle.append(worker)
                self._hand_out(queue)
                scanned = unpack(answer)
                self._keepers.update(dict.fromkeys(scanned.kept, worker))
                yield _first_number(batch), scanned

    def _recover(self, dead: "Worker", batch: "Batch", queue: "deque[Batch]") -> Scanned:
        ending = dead.stop()
        unread = list(batch)
        loss = Scanned()
        if dead.position is None:
            # No document is to blame, and a new worker might die in the same way without end.
            message = f"a parsing process was killed ({ending}), and its files were read by another"
            loss.problems.append(Problem(ProblemKind.INPUT, message))
        else:
            task = unread.pop(dead.position)
            cause = f"the process that was reading it was killed ({ending}). Memory may be short"
            self._scanner.give_up(task, cause, loss)
            self._start_worker()
        if unread:
            queue.appendleft(unread)
        return loss

    def _start_worker(self) -> None:
        # Some systems have no shared memory or no ctypes, or allow no further process.
        with contextlib.suppress(OSError, ImportError):
            if context := self._context():
                from unrot.local.workers import Worker

                self._idle.append(Worker(context, self._scanner))

    def _context(self) -> "ForkContext | SpawnContext | None":
        import multiprocessing
        import threading

        if multiprocessing.current_process().daemon:  # Such a process may have no children.
            return None
        if sys.platform == "linux" and threading.active_count() == 1:
            return multiprocessing.get_context("fork")
        return multiprocessing.get_context("spawn") if self._may_spawn else None


def _in_batches(tasks: Sequence[Task], workers: int) -> Iterator["Batch"]:
    """They shrink towards the end, so that no worker has a long one left when the others have finished."""
    start = 0
    while start < len(tasks):
        size = max(1, min(_LARGEST_BATCH, (len(tasks) - start) // (3 * workers)))
        batch = _cut_to_size(tasks[start : start + size])
        yield batch
        start += len(batch)


def _cut_to_size(batch: "Batch") -> "Batch":
    """Each sampled document stands for those that follow it."""
    estimate = 0
    for end in range(_SAMPLE_EVERY, len(batch), _SAMPLE_EVERY):
        estimate += _size_of(batch[end - _SAMPLE_EVERY]) * _SAMPLE_EVERY
        if estimate >= _MOST_BYTES_IN_A_BATCH:
            return batch[:end]
    return batch


def _first_number(batch: "Batch") -> int:
    return batch[0].number


def _needs_workers(tasks: Sequence[Task], *, in_parallel: bool) -> bool:
    if in_parallel and len(tasks) >= _MANY_DOCUMENTS:
        return True
    total = 0
    for size in map(_size_of, tasks):
        total += size
        if size > _WORTH_ISOLATING or (in_parallel and total > _WORTH_A_POOL):
            return True
    return False


def _has_a_large_file(tasks: Sequence[Task]) -> bool:
    return any(_size_of(task) > _WORTH_ISOLATING for task in tasks)


def _size_of(task: Task) -> int:
    document = task.document
    try:
        return os.path.getsize(document.path) if document.data is None else len(document.data)
    except OSError:
        return 0
