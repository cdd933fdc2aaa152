"""How many requests at once a host can serve without getting slower, for us and so for its visitors.

A slow answer proves nothing: the host may be far away, or the page large. So when pages take far longer than the
host's fastest answer, a third as many are asked for at once. If they then come back much faster, our requests were
queueing behind each other, and the smaller number stays. If not, the host gets its full number back. Either result
holds for a number of pages, which grows each time that the result is the same.
"""

import math

_SAMPLE = 12  # pages
_NOTICEABLE = 0.03  # seconds above the fastest answer. A static server stays far below this.
_QUICK = 0.004  # seconds for each page at once. A host that serves 250 pages a second keeps no visitor waiting.
_STEP = 3
# The share of its response time to which a host must fall. The first step needs strong proof, since pages differ.
_FIRST_PROOF, _FURTHER_PROOF = 0.65, 0.85
# In pages. A lower number may be a mistake that costs time, so it is soon tested again.
_FIRST_REST, _FIRST_REST_WHEN_LOWERED, _LONGEST_REST = 400, 48, 6400
_LEAST_PATIENCE = 1.0


class LoadLimit:
    def __init__(self, concurrency: int) -> None:
        self.window = concurrency  # requests at once
        self.patience = _LEAST_PATIENCE  # seconds after which a request is taken to hang, and holds up no other
        self._concurrency = concurrency
        self._fastest = math.inf
        self._times: list[float] = []
        self._changed_at = -math.inf
        self._slow_samples = 0  # in a row. One alone may come from new connections, or a stall of this machine.
        self._before: tuple[int, float] | None = None  # the window and the response time before the step on trial
        self._is_proven = False  # whether this series of steps has shown that the host queues
        self._settled_window = 0
        self._settled_time = math.inf
        self._rest = _FIRST_REST
        self._rest_left = 0

    def note(self, started: float, now: float, at_once: int, own_time: float) -> None:
        """For each page that the host has served. `at_once` counts the requests under way, this one included."""
        seconds = now - started
        if seconds < self._fastest:
            self._fastest = seconds
        # A window that is not in use says nothing about its effect.
        if started < self._changed_at or 2 * at_once <= self.window:
            return
        self._times.append(seconds - own_time)  # The answer may have lain unread for as long as we were busy.
        if len(self._times) == _SAMPLE:
            typical = (sum(self._times) - max(self._times)) / (_SAMPLE - 1)
            is_slow = sorted(self._times)[_SAMPLE // 3] > max(1.5 * self._fastest, self._fastest + _NOTICEABLE)
            self._slow_samples = self._slow_samples + 1 if is_slow else 0
            self._times.clear()
            self.patience = max(_LEAST_PATIENCE, 5 * typical)
            self._judge(typical, now)

    def _judge(self, typical: float, now: float) -> None:
        has_risen = self._slow_samples >= 2
        if typical < _QUICK * self.window:
            if self.window < self._concurrency:
                self._settle(self._concurrency, typical, now)
        elif self._before:
            window, earlier = self._before
            if typical < earlier * (_FURTHER_PROOF if self._is_proven else _FIRST_PROOF):
                self._is_proven = True
                self._step_down(typical, now)
            else:
                self._settle(window if self._is_proven else self._concurrency, earlier, now)
        elif self._rest_left > 0:
            self._rest_left -= _SAMPLE
            if has_risen and typical > 2 * self._settled_time and self.window > 1:
                self._is_proven = False
                self._step_down(typical, now)
            elif self._rest_left <= 0:
                self._change(self.window * _STEP + 1, now)
        elif has_risen:
            self._is_proven = False
            self._step_down(typical, now)
        elif self.window < self._concurrency and not self._slow_samples:
            self._change(self.window * _STEP + 1, now)

    def _step_down(self, typical: float, now: float) -> None:
        if self.window == 1:
            self._settle(self.window, typical, now)
        else:
            self._before = self.window, typical
            self._change(max(1, self.window // _STEP), now)

    def _settle(self, window: int, typical: float, now: float) -> None:
        if window == self._settled_window:
            self._rest = min(4 * self._rest, _LONGEST_REST)
        else:
            self._rest = _FIRST_REST if window == self._concurrency else _FIRST_REST_WHEN_LOWERED
        self._rest_left = self._rest
        self._settled_window, self._settled_time = window, typical
        self._before = None
        self._change(window, now)

    def _change(self, window: int, now: float) -> None:
        self.window = min(window, self._concurrency)
        self._changed_at = now
