"""Chooses which planned blocks start next."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from dealhall.broker.plan import Plan

_LOOKAHEAD = 64


class Schedule:
    """Plans are read as they are needed, so a long run holds only a few of them."""

    def __init__(self, plans: Iterable[Plan], closed: Iterable[int]) -> None:
        self._closed = set(closed)  # By first episode.
        self._plans = (plan for plan in plans if plan.first not in self._closed)
        self._next = list(islice(self._plans, _LOOKAHEAD))

    def __bool__(self) -> bool:
        return bool(self._next)

    def close(self, plan: Plan) -> None:
        self._closed.add(plan.first)

    def startable(self, has_room: Callable[[Plan], bool]) -> Iterator[Plan]:
        """Yield the plans that can start now. The caller starts each before asking for another."""
        index = 0
        while index < len(self._next):
            plan = self._next[index]
            if (plan.after is None or plan.after.first in self._closed) and has_room(plan):
                del self._next[index]
                self._next += islice(self._plans, 1)
                yield plan
            else:
                index += 1
