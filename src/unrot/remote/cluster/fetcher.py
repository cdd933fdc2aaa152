"""The coordinator's side of a cluster, which the frontier sees as one more fetcher.

Once a second the scheduler is asked which workers there are. Each has a task in `_tasks`, which starts a session there
and then exchanges batches of messages with it. While that session is up, the worker's channel is in `_channels`.

These things are always true:

- A request that is under way is in the `waiting` of exactly one channel.
- When a channel ends, each of its requests is told so and goes to another worker. No link is lost with a worker.
- Requests to one host that are under way together have different lane numbers, and the lane chooses the worker.
"""

import asyncio
import contextlib
import itertools
import logging
import time
import uuid
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from unrot.errors import UnrotError, UsageError, how_to_install
from unrot.exchange import Observation, Request, SendForPage
from unrot.remote.cluster import worker
from unrot.remote.cluster.messages import Answer, Cancel, Message, Order, Turn, WorkerSetup
from unrot.urls import web

try:
    from distributed import Client
    from distributed.comm.core import CommClosedError
except ImportError:
    raise UsageError("--cluster needs the cluster extra", how_to_install("cluster")) from None

_PATIENCE = 30.0  # for a worker to answer, or to turn up
_CONNECTING = 10.0
_LONGEST_POLL = 0.5
_WATCH_INTERVAL = 1.0
_CANCEL_INTERVAL = 0.5
_MOST_LOSSES = 5  # of one request, which may be what kills its workers


@dataclass(slots=True)
class _Channel:
    """The messages to one worker, and what is waiting for its answers."""

    address: str
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    outbox: list[Message] = field(default_factory=list)
    has_messages: asyncio.Event = field(default_factory=asyncio.Event)
    waiting: dict[int, asyncio.Future[Observation | None]] = field(default_factory=dict)
    page_requests: dict[int, asyncio.Task[None]] = field(default_factory=dict)  # of the pages that it is rendering

    def post(self, message: Message) -> None:
        self.outbox.append(message)
        self.has_messages.set()


class ClusterFetcher:
    def __init__(
        self, address: str, setup: WorkerSetup, interval_of: Callable[[str], float], send_for_page: SendForPage
    ) -> None:
        self._address = address
        self._setup = setup
        self._interval_of = interval_of
        self._send_for_page = send_for_page
        self._client: Any = None
        self._channels: list[_Channel] = []
        self._tasks: dict[str, asyncio.Task[None]] = {}  # by the worker's address
        self._lanes: dict[str, set[int]] = {}  # in use, for each origin and for rendering
        self._numbers = itertools.count()
        self._watch: asyncio.Task[None] | None = None
        self._last_trouble = ""

    async def fetch(self, request: Request) -> Observation:
        """A host's nth request at once always goes to the same worker, so it sees no more connections than from one."""
        is_render = request.is_for_browser  # It sends nothing by itself, so any worker will do at any time.
        origin = "" if is_render else web.origin_of(request.url)
        lanes = self._lanes.setdefault(origin, set())
        lane = next(number for number in itertools.count() if number not in lanes)
        lanes.add(lane)
        try:
            for _ in range(_MOST_LOSSES):
                if not self._channels:
                    await self._wait_for_a_worker()
                interval = 0.0 if is_render else self._interval_of(origin)
                offset = 0 if interval else lane  # One worker alone can keep the interval between a host's requests.
                channel = self._channels[(zlib.crc32(origin.encode()) + offset) % len(self._channels)]
                answer = await self._order(channel, Order(next(self._numbers), request, interval))
                if answer is not None:
                    return answer._replace(request=request)
        finally:
            lanes.discard(lane)
        raise self._error(f"{_MOST_LOSSES} workers were lost in a row ({self._last_trouble})")

    async def _order(self, channel: _Channel, order: Order) -> Observation | None:
        """None if the worker was lost."""
        channel.waiting[order.number] = answer = asyncio.Future[Observation | None]()
        channel.post(order)
        try:
            return await answer
        except asyncio.CancelledError:
            channel.post(Cancel(order.number))
            raise
        finally:
            del channel.waiting[order.number]

    def _error(self, what: str) -> UnrotError:
        return UnrotError(f"the cluster at {web.without_password(self._address)}: {what}")

    async def _wait_for_a_worker(self) -> None:
        self._watch = self._watch or asyncio.create_task(self._watch_cluster())
        while not self._channels:
            await asyncio.wait([self._watch], timeout=0.02)
            if self._watch.done():
                self._watch.result()

    async def _watch_cluster(self) -> None:
        # Dask logs each failure, often with a traceback, and gives its client's logger a level of its own.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(self._address, asynchronous=True, set_as_default=False, timeout=_CONNECTING)
            await self._client
        except (OSError, ValueError, TypeError) as error:
            raise self._error(f"its scheduler cannot be reached ({error})") from None
        try:
            await self._follow_workers()
        finally:
            for task in self._tasks.values():  # Their requests would otherwise wait for answers that cannot come.
                task.cancel()

    async def _follow_workers(self) -> None:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < _PATIENCE:
            try:
                async with asyncio.timeout(_PATIENCE):
                    present = await self._client.nthreads()
            except Exception:  # Dask raises many kinds of error for this.
                raise self._error("its scheduler has gone") from None
            self._tasks = {address: task for address, task in self._tasks.items() if not task.done()}
            for address in self._tasks.keys() - present.keys():
                self._tasks[address].cancel()
            for address in present.keys() - self._tasks.keys():
                self._tasks[address] = asyncio.create_task(self._serve(_Channel(address)))
            if self._channels:
                last_seen = time.monotonic()
            await asyncio.sleep(_WATCH_INTERVAL)
        raise self._error(f"no worker for {_PATIENCE:g} s. {self._last_trouble}".strip(". "))

    async def _call(self, channel: _Channel, function: Callable[..., Any], *arguments: object) -> Any:
        async with asyncio.timeout(_PATIENCE):
            results = await self._client.run(function, channel.name, *arguments, workers=[channel.address])
        return results[channel.address]

    async def _serve(self, channel: _Channel) -> None:
        try:
            await self._call(channel, worker.begin, self._setup)
            self._channels.append(channel)
            async with asyncio.TaskGroup() as group:
                group.create_task(self._send(channel))
                while True:
                    await self._exchange(channel, _LONGEST_POLL)
        except Exception as error:  # Whatever happens to one worker, the others go on.
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            what = (
                "the connection was lost" if isinstance(cause, CommClosedError) else str(cause) or type(cause).__name__
            )
            self._last_trouble = f"{channel.address}: {what}"
        finally:
            self._channels = [other for other in self._channels if other is not channel]
            for answer in channel.waiting.values():
                if not answer.done():
                    answer.set_result(None)
            for task in channel.page_requests.values():
                task.cancel()

    async def _send(self, channel: _Channel) -> None:
        while await channel.has_messages.wait():
            await self._exchange(channel, 0)

    async def _exchange(self, channel: _Channel, wait: float) -> None:
        outbox, channel.outbox = channel.outbox, []
        channel.has_messages.clear()
        for message in await self._call(channel, worker.exchange, outbox, wait):
            self._receive(channel, message)

    def _receive(self, channel: _Channel, message: Message) -> None:
        number = message.number
        if isinstance(message, Answer):
            if number in channel.waiting and not channel.waiting[number].done():
                channel.waiting[number].set_result(message.observation)
        elif isinstance(message, Order):
            channel.page_requests[number] = asyncio.create_task(self._serve_page(channel, message))
            channel.page_requests[number].add_done_callback(lambda _: channel.page_requests.pop(number))
        elif number in channel.page_requests:
            channel.page_requests[number].cancel()

    async def _serve_page(self, channel: _Channel, order: Order) -> None:
        observation = await self._send_for_page(order.request, lambda: channel.post(Turn(order.number)))
        channel.post(Answer.of(order.number, observation))

    def _own_tasks(self) -> list[asyncio.Task[None]]:
        return [*self._tasks.values(), *filter(None, [self._watch])]

    async def close(self) -> None:
        channels = self._channels
        # A library may lose a cancellation that comes together with its answer. The watch would then go on for ever.
        while running := [task for task in self._own_tasks() if not task.done()]:
            for task in running:
                task.cancel()
            await asyncio.wait(running, timeout=_CANCEL_INTERVAL)
        await asyncio.gather(*self._own_tasks(), return_exceptions=True)
        with contextlib.suppress(Exception):  # A session that is not told ends by itself.
            async with asyncio.timeout(5):
                await asyncio.gather(*(self._call(channel, worker.end) for channel in channels), return_exceptions=True)
                await self._client.close()
