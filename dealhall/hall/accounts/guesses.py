"""Limits wrong guesses at passwords and links. A right one costs nothing, since a class shares an address."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dealhall.base.errors import UserError
from dealhall.base.words import counted

# Each wrong password costs a hash, so a count has run out before a flood of others can push it out.
KEPT = 100_000


class TooMany(UserError):
    def __init__(self, cause: str, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"{cause} Try again in {counted(self.seconds, 'second')}.")


class Limit(NamedTuple):
    of: tuple[str, ...]
    tries: int
    then_every: float  # Seconds.


def password_limits(address: str, name: str) -> list[Limit]:
    """One address gets too few tries at a name to use up those of its bearer elsewhere."""
    return [
        Limit(("address", address), 100, 2),
        Limit(("name at address", name, address), 10, 60),
        Limit(("name", name), 30, 10),
    ]


def own_browser_limits(browser: str) -> list[Limit]:
    """For a browser that shows it has been signed in to the account. No stranger can use these up."""
    return [Limit(("browser", browser), 10, 60)]


def link_limits(address: str) -> list[Limit]:
    return [Limit(("links", address), 100, 2)]


class Guesses:
    """A try that is refused counts for nothing, so no wait is longer than a limit's `then_every`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._forgiven: OrderedDict[int, float] = OrderedDict()  # When each limit has all its tries back.

    def __len__(self) -> int:
        return len(self._forgiven)

    def check(self, limits: Sequence[Limit]) -> None:
        wait = max(self._owed(one) - (one.tries - 1) * one.then_every for one in limits)
        if wait > 1e-6:
            raise TooMany("There have been too many wrong tries.", wait)

    def count(self, limits: Sequence[Limit], tries: int = 1) -> None:
        """Below zero, it gives tries back."""
        for one in limits:
            owed = min(self._owed(one) + tries * one.then_every, one.tries * one.then_every)
            self._forgiven.pop(hash(one), None)
            if owed > 0:
                self._forgiven[hash(one)] = self._clock() + owed
        while len(self._forgiven) > KEPT:
            self._forgiven.popitem(last=False)

    def _owed(self, limit: Limit) -> float:
        return max(0, self._forgiven.get(hash(limit), 0) - self._clock())
