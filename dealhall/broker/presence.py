"""Decides when the hub stops waiting for an agent, and when it waits again."""

import math

MISSES_TO_ABSENCE = 3


class Presence:
    """An absent agent's defaults apply at once, until it answers again.

    One that comes back and misses again is absent at once, and for twice as long each time. Otherwise an
    agent that is always a little late would hold the whole run to its own pace.
    """

    def __init__(self, move_seconds: float) -> None:
        self.absent = False
        self.gone = False  # For good: it will never be waited for again.
        self._period = move_seconds
        self._misses = 0
        self._last_miss = -math.inf
        self._relapses = 0
        self._earliest_return = 0.0
        self._next_probe = 0.0

    def answered(self) -> None:
        """It dealt with a whole request in time."""
        self._misses = self._relapses = 0

    def missed(self, asked_at: float, now: float) -> bool:
        """Count a missed deadline. Return whether that makes the agent absent."""
        if asked_at < self._last_miss or self.absent:
            return False  # Requests that were open together are one miss.
        self._last_miss = now
        self._misses += 1
        if self._misses >= MISSES_TO_ABSENCE:
            self.absent = True
            self._earliest_return = now + self._period * (2**self._relapses - 1)
            self._next_probe = self._earliest_return
            self._relapses += 1
        return self.absent

    def heard(self, now: float) -> None:
        """It replied, however late, or said hello."""
        if now >= self._earliest_return and not self.gone:
            self.absent = False

    def stayed_away(self) -> None:
        """Play goes on without it. It may still come."""
        self.absent = True

    def came_back(self) -> None:
        """A person says so, and starts with a clean slate."""
        self.answered()
        self.absent, self._earliest_return = self.gone, 0.0

    def leave(self) -> None:
        self.absent = self.gone = True

    def should_probe(self, now: float) -> bool:
        """An absent agent is sent one request a period, so that it has something to answer."""
        if self.gone or now < self._next_probe:
            return False
        self._next_probe = now + self._period
        return True
