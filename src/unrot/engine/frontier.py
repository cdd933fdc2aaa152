"""The one owner of pending remote work. It feeds observations to the rules, and their requests to the hosts' queues.

Equal requests are sent once, whichever links lead to them. The run ends when no link is left unjudged.
"""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial

from unrot.engine.dispatch import Dispatcher
from unrot.exchange import NO_HEADERS, Depth, Failure, Observation, Request, Why
from unrot.probe.pages import anchors_of
from unrot.probe.policy import Landing, Policy
from unrot.probe.step import step
from unrot.reasons import Reason

_TICK = 0.1
_SETTLED_BY_STATUS = (Reason.FOUND, Reason.MOVED_PERMANENTLY, Reason.NOT_FOUND)


@dataclass(slots=True)
class _Job:
    first: Request
    done: Callable[[Request, Landing], None]
    seen: list[Observation] = field(default_factory=list)


class Frontier:
    def __init__(self, dispatcher: Dispatcher, policy: Policy, observe: Callable[[Observation], None]) -> None:
        self._dispatcher, self._policy, self._observe = dispatcher, policy, observe
        self._loop = asyncio.get_running_loop()
        self._answers: dict[Hashable, Observation] = {}
        self._waiting: dict[Hashable, list[tuple[_Job, Request]]] = {}
        self._calm: list[tuple[_Job, Request]] = []
        self._timers: list[asyncio.TimerHandle] = []
        self._open = 0
        self._idle: asyncio.Future[None] = self._loop.create_future()

    def add(self, first: Request, done: Callable[[Request, Landing], None]) -> None:
        self._open += 1
        self._advance(_Job(first, done))

    async def drain(self, tick: Callable[[], None]) -> None:
        """Returns when every link has landed. `done` callbacks may add more meanwhile."""
        crash = self._dispatcher.crash
        while self._open:
            if self._open == len(self._calm):
                calm, self._calm = self._calm, []
                for job, request in calm:
                    self._send(job, request)
                continue
            self._idle = self._loop.create_future()
            await asyncio.wait([self._idle, crash], timeout=_TICK, return_when=asyncio.FIRST_COMPLETED)
            if crash.done():
                crash.result()
            tick()

    async def close(self) -> None:
        for timer in self._timers:
            timer.cancel()
        await asyncio.gather(*self._dispatcher.close(), return_exceptions=True)

    def _advance(self, job: _Job) -> None:
        result = step(job.first, job.seen, self._policy)
        if isinstance(result, Landing):
            self._land(job, result)
        elif result.delay:
            self._timers.append(self._loop.call_later(result.delay, self._resume, job, result))
        else:
            self._submit(job, result)

    def _resume(self, job: _Job, request: Request) -> None:
        try:
            self._submit(job, request)
        except Exception as error:  # the loop would log it and leave the run hanging
            self._dispatcher.crash.set_exception(error)

    def _submit(self, job: _Job, request: Request) -> None:
        if request.why is Why.CALM:
            self._calm.append((job, request))
            self._wake_if_idle()
        else:
            self._send(job, request)

    def _send(self, job: _Job, request: Request) -> None:
        key = _key(request)
        if (known := self._answers.get(key)) and _serves(known, request):
            job.seen.append(known._replace(request=request))
            self._advance(job)
        elif key in self._waiting:
            self._waiting[key].append((job, request))
        else:
            self._waiting[key] = [(job, request)]
            self._dispatcher.add(request, partial(self._receive, key))

    def _receive(self, key: Hashable, reply: Observation) -> None:
        (job, request), *others = self._waiting.pop(key)
        if reply.final and not reply.status and not reply.failure:  # not asked again: the last answer stands
            reply = job.seen[-1]._replace(request=request, final=True)
        if request.depth and reply.succeeded:
            reply = reply._replace(anchors=anchors_of(reply))
        self._observe(reply)
        self._answers[key] = reply
        for other in others:
            self._send(*other)
        job.seen.append(reply)
        self._advance(job)

    def _land(self, job: _Job, landing: Landing) -> None:
        job.done(job.first, landing)
        page = landing.page
        if page.body and landing.verdict.reason in _SETTLED_BY_STATUS and not page.request.errand:
            # The body has had its say. A later link to this page needs only the status and the anchors.
            key = _key(page.request)
            if (known := self._answers.get(key)) and known.body:
                request = (
                    known.request if known.request.depth < Depth.LINKS else known.request._replace(depth=Depth.ANCHORS)
                )
                self._answers[key] = Observation(
                    request, known.status, NO_HEADERS, b"", False, known.private, anchors=known.anchors
                )
        self._open -= 1
        self._wake_if_idle()

    def _wake_if_idle(self) -> None:
        if self._open == len(self._calm) and not self._idle.done():
            self._idle.set_result(None)


def _key(request: Request) -> Hashable:
    """What must be equal for one answer to serve two requests."""
    if request.attempt or request.cookies or request.headers or request.head or request.errand == "markdown":
        return (
            request.url,
            request.attempt,
            request.cookies,
            request.headers,
            request.head,
            request.errand == "markdown",
        )
    return request.url


def _serves(known: Observation, request: Request) -> bool:
    if known.request.trusted != request.trusted and (known.private or known.failure is Failure.GUARDED):
        return False
    return known.request.depth >= request.depth or not known.succeeded
