"""The part that runs on each Dask worker.

A run has a session there, with a thread and a fetcher of its own. Requests and answers cross in batches, but each
answer leaves as soon as it is there, so a slow host holds up no other. A page that is rendered here sends no request
by itself: it hands each to the coordinator, which alone knows robots.txt, the remap rules and the pace of every host.

`_tasks` holds the coordinator's orders that are being carried out, `_page_requests` the session's own orders that wait
for an answer, and `_outbox` the messages that the coordinator has yet to collect. Only the session's thread touches
them. A session is in `_sessions` until the coordinator ends it, or has been silent for two minutes.
"""

import asyncio
import contextlib
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from unrot.exchange import Depth, Failure, Fetcher, Observation, Request, SendForPage
from unrot.fetch.browser.optional import browser_fetcher
from unrot.fetch.http import HttpFetcher
from unrot.fetch.upstreams import most_requests
from unrot.probe.page_contents import parse_page
from unrot.probe.policy import Policy
from unrot.remote.cluster.messages import Answer, Cancel, Message, Order, Turn, WorkerSetup
from unrot.urls import web
from unrot.version import VERSION

_ABANDONED = 120.0  # seconds with no word from the coordinator
_GATHERING = 0.002  # so that answers leave together
_sessions: dict[str, "_Session"] = {}


class _Session:
    def __init__(self, name: str, setup: WorkerSetup) -> None:
        self._name = name
        self._setup = setup
        self._last_heard = time.monotonic()
        self._outbox: list[Message] = []
        self._numbers = itertools.count()
        self._page_requests: dict[int, tuple[Callable[[], None], asyncio.Future[Observation]]] = {}
        self._next_turn: dict[str, float] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}  # by the order's number
        self._crash: Exception | None = None
        self.started: Future[asyncio.AbstractEventLoop] = Future()
        threading.Thread(target=asyncio.run, args=(self._run(),), daemon=True).start()

    async def _run(self) -> None:
        self._ready = asyncio.Event()
        self._ended = asyncio.Event()
        self._sockets = asyncio.Semaphore(most_requests())
        try:
            self._fetcher, self._can_render = _fetcher_for(self._setup, self._send_for_page)
        except Exception as error:
            self.started.set_exception(error)
            del _sessions[self._name]
            return
        self.started.set_result(asyncio.get_running_loop())
        while not self._ended.is_set() and time.monotonic() - self._last_heard < _ABANDONED:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(5):
                    await self._ended.wait()
        del _sessions[self._name]
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        await self._fetcher.close()

    async def exchange(self, messages: list[Message], wait: float) -> list[Message]:
        self._last_heard = time.monotonic()
        for message in messages:
            self._receive(message)
        with contextlib.suppress(TimeoutError):
            if wait:
                async with asyncio.timeout(wait):
                    await self._ready.wait()
                await asyncio.sleep(_GATHERING)
        if self._crash:
            raise self._crash
        self._ready.clear()
        outbox, self._outbox = self._outbox, []
        return outbox

    def _receive(self, message: Message) -> None:
        number = message.number
        if isinstance(message, Order):
            self._tasks[number] = asyncio.create_task(self._serve(message))
            self._tasks[number].add_done_callback(lambda _: self._tasks.pop(number))
        elif isinstance(message, Cancel):
            if number in self._tasks:
                self._tasks[number].cancel()
        elif number in self._page_requests:
            on_turn, answer = self._page_requests[number]
            if isinstance(message, Turn):
                on_turn()
            elif not answer.done():
                answer.set_result(message.observation)

    def _post(self, message: Message) -> None:
        self._outbox.append(message)
        self._ready.set()

    async def _send_for_page(self, request: Request, on_turn: Callable[[], None]) -> Observation:
        number = next(self._numbers)
        answer = asyncio.Future[Observation]()
        self._page_requests[number] = on_turn, answer
        self._post(Order(number, request))
        try:
            return await answer
        except asyncio.CancelledError:
            self._post(Cancel(number))
            raise
        finally:
            del self._page_requests[number]

    def end(self) -> None:
        self._ended.set()

    async def _serve(self, order: Order) -> None:
        request = order.request
        try:
            if order.interval:
                origin = web.origin_of(request.url)
                now = time.monotonic()
                turn = max(now, self._next_turn.get(origin, now))
                self._next_turn[origin] = turn + order.interval
                await asyncio.sleep(turn - now)
            if not request.is_for_browser:
                async with self._sockets:
                    answer = await self._fetcher.fetch(request)
            elif self._can_render:
                answer = await self._fetcher.fetch(request)
            else:
                answer = Observation(request, failure=Failure.BROWSER, detail="the worker has no browser")
            self._post(Answer.of(order.number, _with_parsed_page(answer)))
        except Exception as error:
            self._crash = error
            self._ready.set()


def _fetcher_for(setup: WorkerSetup, send: SendForPage) -> tuple[Fetcher, bool]:
    """The fetcher, and whether it can render."""
    http = HttpFetcher(setup, setup, setup.credentials)
    policy = Policy(redirects=setup.max_redirects, longest_wait=setup.max_wait, retries=setup.max_retries)
    browser = browser_fetcher(http, setup, setup.origins, send, setup.credentials, policy)
    return browser or http, browser is not None


def _with_parsed_page(page: Observation) -> Observation:
    is_html = page.succeeded and page.body and "html" in page.media_type
    if not is_html or page.request.depth is Depth.EXISTS or page.request.side_request:
        return page
    return page._replace(parsed=parse_page(page))


async def begin(name: str, setup: WorkerSetup) -> None:
    if setup.version != VERSION:
        raise ImportError(f"it has unrot {VERSION}")
    _sessions[name] = session = _Session(name, setup)
    await asyncio.wrap_future(session.started)


async def exchange(name: str, messages: list[Message], wait: float) -> list[Message]:
    """Takes the coordinator's messages, and gives those of the worker that are ready within `wait` seconds."""
    session = _sessions[name]
    return await asyncio.wrap_future(
        asyncio.run_coroutine_threadsafe(session.exchange(messages, wait), session.started.result())
    )


async def end(name: str) -> None:
    if session := _sessions.get(name):
        session.started.result().call_soon_threadsafe(session.end)
