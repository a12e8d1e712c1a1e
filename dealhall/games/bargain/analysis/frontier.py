"""The deals of a case that no other deal beats for every side."""

import json
import math
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock

import numpy as np

from dealhall.games.bargain.analysis.solver.dominance import Rows, Sieve, TooLarge
from dealhall.games.bargain.analysis.solver.halves import deciding_deals
from dealhall.games.bargain.analysis.solver.issue_payoffs import Part, noise_of, part_of
from dealhall.games.bargain.analysis.solver.landmarks import landmarks_of
from dealhall.games.bargain.analysis.solver.nonlinear import tied_part
from dealhall.games.bargain.analysis.solver.sums import MOST_PAYOFFS, Sums
from dealhall.games.bargain.analysis.solver.tied_issues import TiedIssues
from dealhall.games.bargain.public.issues import Steps, values_of
from dealhall.games.bargain.public.ranking import Payoffs
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Terms

WORK = 25_000_000  # For each exact method, in a sieve's units. It is a few seconds.
_PLACES = 10  # To which the game rounds a payoff.
_KEYS = ("issues", "points", "bonuses", "no_deal")
_CACHED_BYTES = 300_000_000


class Frontier:
    """`payoffs` has a row for each distinct point, the first side's rising, before any cost of delay.

    Unless it is `exact`, the points are of real deals, but others may beat them or lie between them.
    `nash`, `kalai` and `welfare` are rows, as `landmarks_of` picks them, and `landmarks_exact` can hold even
    so. Episodes share a frontier, so change nothing in it.
    """

    def __init__(self, sides: Sequence[Facts], work: float = WORK) -> None:
        self._sides, self._work, self._issues = sides, work, values_of(sides[0]["issues"])
        self.deals = math.prod(map(len, self._issues.values()))
        self.no_deal: Payoffs = np.array([side["no_deal"] for side in sides], float)
        noise = np.array([noise_of(side) for side in sides])
        self.tolerance: Payoffs = 20 * noise + 10**-_PLACES  # For comparing with what the game paid.
        parts = _parts(sides, noise, work)
        self.exact = self.landmarks_exact = all(part.whole for part in parts)
        self._deals: Rows | None = None
        try:
            self._sums = Sums(parts, Sieve(noise, work))
            payoffs = self._sums.payoffs
        except TooLarge:
            payoffs = self._roughly(parts, noise)
        self.nash, self.kalai, self.welfare = landmarks_of(payoffs, self.no_deal, noise)
        self.payoffs = _tidied(payoffs, noise)
        self.payoffs.flags.writeable = False
        self.highest: Payoffs = np.array([column.max() for column in self.payoffs.T])

    def _roughly(self, parts: list[Part], noise: Payoffs) -> Payoffs:
        whole, self.exact, self.landmarks_exact = self.exact, False, False
        self._sums = Sums.rough(parts, noise)
        deals, payoffs = self._choices(np.arange(len(self._sums.payoffs))), self._sums.payoffs
        if len(noise) == 2:
            with suppress(TooLarge):
                deciding, theirs = deciding_deals(parts, self.no_deal, Sieve(noise, self._work))
                deals, payoffs = np.vstack([deals, deciding]), np.vstack([payoffs, theirs])
                self.landmarks_exact = whole
        kept = Sieve(noise).undominated(payoffs)
        self._deals = deals[kept]
        return payoffs[kept]

    def _choices(self, rows: Rows) -> Rows:
        if self._deals is not None:
            return self._deals[rows]
        deals = np.zeros((len(rows), len(self._issues)), np.intp)
        self._sums.fill(deals, rows)
        return deals

    def terms(self, index: int) -> Terms:
        """Where several deals pay the same, one of them, and always the same."""
        return self.terms_of([index])[0]

    def terms_of(self, indices: Sequence[int]) -> list[Terms]:
        return [
            {name: values[one] for (name, values), one in zip(self._issues.items(), deal, strict=True)}
            for deal in self._choices(np.array(indices, np.intp)).tolist()
        ]

    @cached_property
    def lowest(self) -> Payoffs:
        """Of each side's worst deal. With many bonuses, it is the worst that a search finds."""
        work = self._work / len(self._sides)
        return np.array([0 - Frontier([_negated(side)], work).highest[0] for side in self._sides])

    @property
    def bytes_held(self) -> int:
        return (
            self.payoffs.nbytes + self._sums.bytes_held + (0 if self._deals is None else self._deals.nbytes)
        )


def _parts(sides: Sequence[Facts], noise: Payoffs, work: float) -> list[Part]:
    issues, parts = values_of(sides[0]["issues"]), []
    ranges = sum(isinstance(values, Steps) for values in issues.values())
    most = MOST_PAYOFFS // len(sides) // max(ranges, 1)  # Of one issue's values that may be listed.
    if any(side["bonuses"] for side in sides):
        parts.append(tied_part(TiedIssues(issues, sides, most), noise, work))
    tied = set(parts[0].issues if parts else ())
    return parts + [
        part_of(issue, values, [side["points"][name] for side in sides], most)
        for issue, (name, values) in enumerate(issues.items())
        if issue not in tied
    ]


def _tidied(payoffs: Payoffs, noise: Payoffs) -> Payoffs:
    """In place, so that 0.1 + 0.2 is 0.3. A side's payoffs stay as they are if rounding would merge two."""
    for column, least in zip(payoffs.T, noise, strict=True):
        places = min(_PLACES, int(-math.log10(2 * least))) if least else _PLACES
        ordered = np.sort(column, kind="stable")
        if not ((np.diff(ordered) > least) & (np.diff(ordered.round(places)) == 0)).any():
            column[:] = column.round(places) + 0.0  # Never -0.
    return payoffs


def _negated(side: Facts) -> Facts:
    points = {
        issue: {option: -worth for option, worth in own.items()}
        if isinstance(own, dict)
        else [[value, -worth] for value, worth in own]
        for issue, own in side["points"].items()
    }
    return side | {"points": points, "bonuses": [one | {"points": -one["points"]} for one in side["bonuses"]]}


class _Cache:
    """The latest frontiers, bounded by their size, since one can be a million times another."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, tuple[Frontier, int]] = OrderedDict()
        self._bytes, self._lock = 0, Lock()

    def frontier_of(self, sides: Sequence[Facts]) -> Frontier:
        """From each side's facts, as in its brief."""
        key = json.dumps([[side[name] for name in _KEYS] for side in sides])
        with self._lock:
            if key not in self._kept:
                frontier = Frontier([dict(zip(_KEYS, side, strict=True)) for side in json.loads(key)])
                size = frontier.bytes_held + 50 * len(key) + 50_000  # The rest is a generous guess.
                self._kept[key], self._bytes = (frontier, size), self._bytes + size
            self._kept.move_to_end(key)
            while self._bytes > _CACHED_BYTES and len(self._kept) > 1:
                self._bytes -= self._kept.popitem(last=False)[1][1]
            return self._kept[key][0]


frontier_of = _Cache().frontier_of
