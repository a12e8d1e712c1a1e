"""Counts an agent's missed deadlines, to decide when it is absent and when it may return."""

import math

MISSES_TO_ABSENCE = 3


class Misses:
    """An agent that comes back and misses again is absent at once, and for twice as long each time.

    Otherwise one that is always a little late would hold the whole run to its own pace.
    """

    def __init__(self, move_seconds: float) -> None:
        self.earliest_return = 0.0
        self._period = move_seconds
        self._count = 0
        self._last = -math.inf
        self._relapses = 0
        self._next_probe = 0.0

    def answered(self) -> None:
        """It dealt with a whole request in time."""
        self._count = self._relapses = 0

    def add(self, asked_at: float, now: float) -> bool:
        """Count a missed deadline. Return whether that is one too many."""
        if asked_at < self._last:
            return False  # Requests that were open together are one miss.
        self._last = now
        self._count += 1
        if self._count < MISSES_TO_ABSENCE:
            return False
        self._next_probe = self.earliest_return = now + self._period * (2**self._relapses - 1)
        self._relapses += 1
        return True

    def clear(self) -> None:
        self.answered()
        self.earliest_return = 0.0

    def should_probe(self, now: float) -> bool:
        """An absent agent is sent one request a period, so that it has something to answer."""
        if now < self._next_probe:
            return False
        self._next_probe = now + self._period
        return True
