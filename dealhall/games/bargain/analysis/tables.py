"""How one table ended, against what was to be had there. Reports and a class's debrief both ask here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dealhall.games.bargain.analysis.frontier import Frontier, frontier_of
from dealhall.games.bargain.analysis.scale import range_of
from dealhall.games.bargain.public.issues import Number, plain
from dealhall.games.bargain.public.points import on_curve, score
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Terms
from dealhall.protocol.tables import TABLE_KINDS, TableState

_NOISE = 1e-9  # Of a side's range.
_MOST_DRAWN = 150


class _Shortfall(NamedTuple):
    frontier_distance: float
    nash_distance: float | None
    could_add: list[Number]


# A frontier may have a million points, and the same deal is struck again and again.
_measured = WeakKeyDictionary[Frontier, dict[tuple[Number, ...], _Shortfall]]()


def _shortfall(
    frontier: Frontier, payoffs: Sequence[Number], ranges: Sequence[tuple[float, float]]
) -> _Shortfall:
    widths = np.array([[high - low or 1] for low, high in ranges], float)
    gaps = np.ascontiguousarray((frontier.payoffs - payoffs).T) / widths  # A row for each side.
    better = gaps[:, (gaps.min(axis=0) >= -_NOISE) & (gaps.max(axis=0) > _NOISE)]
    distances = np.linalg.norm(gaps, axis=0)
    return _Shortfall(
        float(distances.min()) if better.size else 0.0,
        None if frontier.nash is None else float(distances[frontier.nash]),
        list(map(plain, (better.max(axis=1, initial=0) * widths[:, 0]).tolist())),
    )


@dataclass
class Ending:
    """Every list is in the order of `seats`. Payoffs are in the case's unit, before any cost of delay."""

    seats: list[str]
    facts: list[Facts]
    terms: Terms | None  # In a market, the clearinghouse may not have kept them.
    turn: int | None  # On which the table closed, if anybody closed it.
    first_offers: dict[str, Terms]  # By seat, the opener's first. A seat that made none is left out.

    def worth(self, terms: Terms) -> list[Number]:
        return [score(side, terms) for side in self.facts]

    @property
    def no_deal(self) -> list[Number]:
        return [side["no_deal"] for side in self.facts]

    @cached_property
    def payoffs(self) -> list[Number]:
        return self.worth(self.terms) if self.terms else self.no_deal

    @cached_property
    def frontier(self) -> Frontier:
        return frontier_of(self.facts)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        return [range_of(side) for side in self.facts]

    @property
    def worse_than_no_deal(self) -> list[bool]:
        return [payoff < floor for payoff, floor in zip(self.payoffs, self.no_deal, strict=True)]

    @property
    def nash(self) -> list[Number] | None:
        """None where no deal gives every side more than walking away."""
        at = self.frontier.nash
        return None if at is None else list(map(plain, self.frontier.payoffs[at].tolist()))

    @cached_property
    def _shortfall(self) -> _Shortfall:
        known, payoffs = _measured.setdefault(self.frontier, {}), tuple(self.payoffs)
        if payoffs not in known:
            known[payoffs] = _shortfall(self.frontier, payoffs, self.ranges)
        return known[payoffs]

    @property
    def frontier_distance(self) -> float:
        """To its nearest point, with each side's range as 1. It is 0 if no known deal is better for all."""
        return self._shortfall.frontier_distance

    @property
    def nash_distance(self) -> float | None:
        return self._shortfall.nash_distance

    @property
    def could_add(self) -> list[Number]:
        """The most that each side could have had on top, with no other side worse off."""
        return self._shortfall.could_add

    @property
    def left_on_table(self) -> Number:
        """The highest sum of payoffs that a deal gives, less this table's sum. It is never below 0."""
        return plain(max(0.0, float(self.frontier.payoffs[self.frontier.welfare].sum()) - sum(self.payoffs)))

    @property
    def outline(self) -> list[list[float]]:
        """Enough of a two-sided frontier's points to draw it."""
        points = self.frontier.payoffs
        some = np.unique(np.linspace(0, len(points) - 1, _MOST_DRAWN).round().astype(int))
        drawn: list[list[float]] = points[some].tolist()
        return drawn

    @cached_property
    def shared_interests(self) -> dict[str, str | Number]:
        return shared_interests(self.facts)

    @cached_property
    def missed_interests(self) -> list[str]:
        """The issues on which all sides wanted the same, and agreed on something else."""
        if not (terms := self.terms):
            return []
        return [
            issue
            for issue, best in self.shared_interests.items()
            if _falls_short(self.facts, issue, terms[issue], best)
        ]


def ending_of(facts: Mapping[str, Facts], events: Iterable[Event]) -> Ending:
    """From the `facts` of each seat's brief, in the order of the table's seats, and that table's events."""
    table, first_offers = TableState(TABLE_KINDS["closes"]), dict[str, Terms]()
    for event in events:
        table.see(event)
        if event["type"] == "offer":
            first_offers.setdefault(event["seat"], event["terms"])
    terms = table.deal["terms"] if table.deal else None
    return Ending(
        list(facts), list(facts.values()), terms, None if table.open else table.ended_on, first_offers
    )


def shared_interests(sides: Sequence[Facts]) -> dict[str, str | Number]:
    """The issues that matter to every side and have one value that is best for all, each with that value.

    An issue that a bonus depends on cannot be judged alone, and is left out.
    """
    entangled = {issue for side in sides for bonus in side["bonuses"] for issue in bonus["when"]}
    shared = {}
    for name, issue in sides[0]["issues"].items():
        values = issue.get("options") or sorted({pair[0] for side in sides for pair in side["points"][name]})
        rows = [[_points(side, name, value) for value in values] for side in sides]
        tops = [max(row) for row in rows]
        if name not in entangled and all(min(row) < top for row, top in zip(rows, tops, strict=True)):
            best = (value for value, *points in zip(values, *rows, strict=True) if points == tops)
            if (value := next(best, None)) is not None:
                shared[name] = value
    return shared


def _points(side: Facts, issue: str, value: str | Number) -> float:
    points = side["points"][issue]
    return round(points[value] if isinstance(value, str) else on_curve(points, value), 10)


def _falls_short(sides: Sequence[Facts], issue: str, value: str | Number, best: str | Number) -> bool:
    return any(_points(side, issue, value) < _points(side, issue, best) for side in sides)
