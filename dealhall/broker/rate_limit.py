"""A token bucket, for limiting how much of the hub's time one sender can take."""


class RateLimit:
    __slots__ = ("_burst", "_left", "_rate", "_time")

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = self._left = burst
        self._time = 0.0

    def spend(self, cost: float, now: float) -> bool:
        self._left = min(self._burst, self._left + (now - self._time) * self._rate)
        self._time = now
        if self._left < cost:
            return False
        self._left -= cost
        return True

    def adjust(self, amount: float) -> None:
        """Add a credit or, below zero, a fine."""
        self._left += amount
