"""How many requests at once a host can serve without getting slower, for us and so for its visitors.

A slow answer proves nothing: the host may be far away, or the page large. So when pages take far longer than the
host's fastest answer, a third as many are asked for at once. If they then come back much faster, our requests were
queueing behind each other, and the smaller number stays. If not, the host gets its full number back. Either result
holds for a number of pages, which doubles each time that the result is the same.
"""

import math

_SAMPLE = 12  # pages
_NOTICEABLE = 0.02  # seconds above the fastest answer. A static server stays far below this.
_STEP = 3
# The share of its response time to which a host must fall. The first step needs strong proof, since pages differ.
_FIRST_PROOF, _FURTHER_PROOF = 0.65, 0.85
_FIRST_REST, _LONGEST_REST = 200, 6400  # pages
_LEAST_PATIENCE = 1.0


class LoadLimit:
    def __init__(self, concurrency: int) -> None:
        self.window = concurrency  # requests at once
        self.patience = _LEAST_PATIENCE  # seconds after which a request is taken to hang, and holds up no other
        self._concurrency = concurrency
        self._fastest = math.inf
        self._times: list[float] = []
        self._changed_at = -math.inf
        self._before: tuple[int, float] | None = None  # the window and the response time before the step on trial
        self._is_proven = False  # whether this series of steps has shown that the host queues
        self._settled_window = 0
        self._settled_time = math.inf
        self._rest = _FIRST_REST
        self._rest_left = 0

    def note(self, seconds: float, at_once: int, started: float, now: float) -> None:
        """For each page that the host has served. `at_once` counts the requests under way, this one included."""
        if seconds < self._fastest:
            self._fastest = seconds
        # A window that is not in use says nothing about its effect.
        if started < self._changed_at or 2 * at_once <= self.window:
            return
        self._times.append(seconds)
        if len(self._times) == _SAMPLE:
            typical = (sum(self._times) - max(self._times)) / (_SAMPLE - 1)
            self._times.clear()
            self.patience = max(_LEAST_PATIENCE, 5 * typical)
            self._judge(typical, now)

    def _judge(self, typical: float, now: float) -> None:
        has_risen = typical > max(1.5 * self._fastest, self._fastest + _NOTICEABLE)
        if self._before:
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
        elif self.window < self._concurrency:
            self._change(self.window * _STEP + 1, now)

    def _step_down(self, typical: float, now: float) -> None:
        if self.window == 1 or (self._is_proven and typical < _NOTICEABLE / 4):
            self._settle(self.window, typical, now)
        else:
            self._before = self.window, typical
            self._change(max(1, self.window // _STEP), now)

    def _settle(self, window: int, typical: float, now: float) -> None:
        self._rest = min(2 * self._rest, _LONGEST_REST) if window == self._settled_window else _FIRST_REST
        self._rest_left = self._rest
        self._settled_window, self._settled_time = window, typical
        self._before = None
        self._change(window, now)

    def _change(self, window: int, now: float) -> None:
        self.window = min(window, self._concurrency)
        self._changed_at = now
