"""Runs a pacer against a model of a host, on a clock that jumps from one event to the next."""

import heapq
import itertools
import math
from collections import Counter, deque
from dataclasses import dataclass, field

from support.probing import observe
from support.servers import Reply
from unrot.exchange import Failure, Request
from unrot.probe.policy import Policy
from unrot.probe.step import step
from unrot.remote.throttle import Pacer

ORIGIN = "https://site-a.dev"
PAGE = Reply()


@dataclass
class Run:
    reasons: dict = field(default_factory=dict)  # by path
    sent: list = field(default_factory=list)  # the time, the path, and how many were under way with it
    refused: int = 0
    seconds: float = 0.0

    @property
    def counts(self):
        return Counter(self.reasons.values())


def simulate(host, paths, policy=None):
    """`host(path, now, at_once)` gives a reply, or a failure, and the seconds that it takes."""
    policy = policy or Policy()
    pacer, run, now = Pacer(10, 0, policy), Run(), 0.0
    queue = deque(Request(ORIGIN + path) for path in paths)
    seen = {request.url: [] for request in queue}
    events, order = [], itertools.count()  # each is the end of a request, or of the delay before a retry

    def judge(replies):
        for reply in replies:
            path = reply.url.removeprefix(ORIGIN)
            assert path not in run.reasons
            seen[reply.url].append(reply)
            result = step(Request(reply.url), seen[reply.url], policy)
            if isinstance(result, Request):
                heapq.heappush(events, (now + result.delay, next(order), result, None))
            else:
                run.reasons[path] = result.verdict.reason.value

    def send(request):
        if stand_in := pacer.stand_in(request, now):
            judge(pacer.refusals.note(stand_in, now, now, pacer.active))
            return
        pacer.start(now)
        path = request.url.removeprefix(ORIGIN)
        run.sent.append((now, path, pacer.active))
        reply, seconds = host(path, now, pacer.active)
        run.refused += isinstance(reply, Failure) or reply.status >= 400
        heapq.heappush(events, (now + seconds, next(order), observe(request, reply), now))

    while len(run.reasons) < len(paths):
        test_wait = pacer.refusals.wait(now, pacer.active, has_other_work=bool(queue))
        wait = max(test_wait or 0, pacer.wait(now)) if queue or test_wait is not None else math.inf
        if not wait:
            send(queue.popleft() if test_wait is None else pacer.refusals.take())
        elif events and events[0][0] <= now + wait:
            now, _, event, started = heapq.heappop(events)
            if started is None:
                queue.append(event)
            else:
                judge(pacer.finish(event, started, now))
        else:
            assert wait < math.inf, "a link waits for ever"
            now += wait + 1e-9
    run.seconds = now
    return run


def steady(seconds=0.02):
    return lambda path, now, at_once: (PAGE, seconds)


def leaky_bucket(rate, burst, refusal, then=None):
    """nginx's `limit_req` with `nodelay`."""
    level, updated = 0.0, -math.inf

    def host(path, now, at_once):
        nonlocal level, updated
        excess = max(0.0, level - rate * (now - updated) + 1)
        if excess > burst:
            return refusal, 0.005
        level, updated = excess, now
        return (then or steady())(path, now, at_once)

    return host


def banning(most, window, ban, refusal):
    """Apache's mod_evasive: each request during a ban starts the ban anew."""
    recent, banned_until = deque(maxlen=most), 0.0

    def host(path, now, at_once):
        nonlocal banned_until
        if now < banned_until or (len(recent) == most and now - recent[0] < window):
            banned_until = now + ban
            return refusal, 0.005
        recent.append(now)
        return PAGE, 0.02

    return host


def with_faults(prefix, fault, then=None):
    return lambda path, now, at_once: (
        (fault, 0.005) if path.startswith(prefix) else (then or steady())(path, now, at_once)
    )
