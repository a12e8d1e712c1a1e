"""Chooses which planned blocks start next."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import islice
from typing import Protocol

from dealhall.journal.plan import Plan

_LOOKAHEAD = 64


class Schedule(Protocol):
    def __bool__(self) -> bool:
        """Whether any more blocks may come."""

    def close(self, plan: Plan) -> None: ...

    def startable(self, has_room: Callable[[Plan], bool]) -> Iterator[Plan]:
        """Yield the plans that can start now. The caller starts each before asking for another."""


class StudySchedule:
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
        index = 0
        while index < min(len(self._next), _LOOKAHEAD):
            plan = self._next[index]
            if (plan.after is None or plan.after.first in self._closed) and has_room(plan):
                del self._next[index]
                self._next += islice(self._plans, 1)
                yield plan
            else:
                index += 1


class BatchSchedule(StudySchedule):
    """As a study's schedule, but plans join at any time."""

    def __init__(self) -> None:
        super().__init__((), ())
        self.expects_more = True

    def __bool__(self) -> bool:
        return self.expects_more or bool(self._next)

    def add(self, plans: list[Plan], closed: set[int]) -> None:
        self._next += plans
        self._closed |= closed


class EventSchedule:
    """The markets of a live event, which join at any time. Each plays its blocks one after another."""

    def __init__(self, closed: Iterable[int]) -> None:
        self._expects_more = True
        self._closed = set(closed)
        self._next: list[list[Plan]] = []  # Of the markets that are between blocks.
        self._later: dict[int, list[Plan]] = {}  # Of the others, by the block in play.

    def __bool__(self) -> bool:
        return self._expects_more or bool(self._next)

    def add(self, plans: Iterable[Plan]) -> None:
        if left := [plan for plan in plans if plan.first not in self._closed]:
            self._next.append(left)

    def expect_no_more(self) -> None:
        self._expects_more = False

    def keep_only(self, firsts: Container[int]) -> None:
        markets, self._next, self._later = self._next, [], {}
        for plans in markets:
            self.add(plan for plan in plans if plan.first in firsts)

    def close(self, plan: Plan) -> None:
        self.add(self._later.pop(plan.first, ()))

    def startable(self, has_room: Callable[[Plan], bool]) -> Iterator[Plan]:
        for plans in list(self._next):
            if has_room(plans[0]):
                self._next.remove(plans)
                self._later[plans[0].first] = plans[1:]
                yield plans[0]
