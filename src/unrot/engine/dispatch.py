"""One queue per host, served only while that host is ready.

A request that has to wait holds no slot: its host is simply not in `_ready`. Adding never blocks.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from unrot.engine.pacing import Pacer
from unrot.exchange import Failure, Fetcher, Observation, Request, Why
from unrot.urls.web import origin_of

_CAUTIOUS = 2  # requests at once in the calm pass, and to a host that has not answered yet while slots are scarce
_MOST_CALM_FAILURES = 20


@dataclass(slots=True)
class _Host:
    pacer: Pacer
    queue: deque[Request] = field(default_factory=deque)
    listed: bool = False
    timer: asyncio.TimerHandle | None = None
    calm_failures: int = 0


class Dispatcher:
    def __init__(
        self, fetcher: Fetcher, slots: int, pacer_for: Callable[[str], Pacer], done: Callable[[Observation], None]
    ) -> None:
        self._done = done
        self._fetcher, self._slots, self._pacer_for = fetcher, slots, pacer_for
        self._loop = asyncio.get_running_loop()
        self._hosts: dict[str, _Host] = {}
        self._ready: deque[_Host] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._workers = self._starting = 0
        self.crash: asyncio.Future[None] = self._loop.create_future()

    def host(self, origin: str) -> _Host:
        if (host := self._hosts.get(origin)) is None:
            host = self._hosts[origin] = _Host(self._pacer_for(origin))
        return host

    def add(self, request: Request) -> None:
        host = self.host(origin_of(request.url))
        host.queue.append(request)
        if not host.listed:
            self._review(host)

    def close(self) -> list[asyncio.Task[None]]:
        self._slots = 0
        for host in self._hosts.values():
            if host.timer:
                host.timer.cancel()
        for task in self._tasks:
            task.cancel()
        return list(self._tasks)

    def _wait(self, host: _Host) -> float:
        pacer = host.pacer
        if not host.queue:
            return math.inf
        if pacer.active >= _CAUTIOUS and (
            host.queue[0].why is Why.CALM or (not pacer.answered and 2 * self._workers > self._slots > 16)
        ):
            return math.inf
        return pacer.wait(monotonic())

    def _review(self, host: _Host) -> None:
        """Lists a host that is ready, or sets a timer for when it will be."""
        if host.listed or (wait := self._wait(host)) == math.inf:
            return
        if wait:
            if host.timer is None or host.timer.when() > self._loop.time() + wait:
                host.timer = self._loop.call_later(wait, self._wake, host)
            return
        host.listed = True
        self._ready.append(host)
        self._hire()

    def _wake(self, host: _Host) -> None:
        host.timer = None
        self._review(host)

    def _hire(self) -> None:
        if self._workers < self._slots and self._starting < len(self._ready):
            self._workers += 1
            self._starting += 1
            task = self._loop.create_task(self._work())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _work(self) -> None:
        self._starting -= 1
        try:
            while self._ready:
                host = self._ready.popleft()
                host.listed = False
                # The only worker on a host stays with it, which keeps the connection in use.
                while not self._wait(host):
                    started = monotonic()
                    request, reply = self._take(host, started)
                    if reply is None:
                        reply = await self._fetcher.fetch(request)
                        host.pacer.finish(reply, started, monotonic())
                        if request.attempt and request.why is Why.CALM and not 0 < reply.status < 429:
                            host.calm_failures += _MOST_CALM_FAILURES // 2 if reply.failure is Failure.TIMEOUT else 1
                    self._done(reply)
                    if self._ready and host.pacer.active:
                        break
                self._review(host)
        except Exception as error:
            if not self.crash.done():
                self.crash.set_exception(error)
        finally:
            self._workers -= 1

    def _take(self, host: _Host, now: float) -> tuple[Request, Observation | None]:
        """The host's next request, and what stands in for its answer if it is not to be sent."""
        pacer = host.pacer
        if pacer.in_doubt:
            # Test a silent host with an untried link from the far end: the ones that failed may share a fault.
            host.queue.rotate(next((n for n, one in enumerate(reversed(host.queue), 1) if not one.attempt), 0))
        request = host.queue.popleft()
        if reply := pacer.stand_in(request, now):
            return request, reply
        if host.calm_failures >= _MOST_CALM_FAILURES and request.why is Why.CALM:
            return request, Observation(request, final=True)
        pacer.start(now)
        if not host.listed:
            self._review(host)
        return request, None
