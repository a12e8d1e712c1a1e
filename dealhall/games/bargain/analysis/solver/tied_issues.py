"""The issues that bonuses tie together, as tables from which many deals are scored at once."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealhall.games.bargain.analysis.solver.dominance import Rows
from dealhall.games.bargain.analysis.solver.issue_payoffs import part_of, place_of
from dealhall.games.bargain.public.issues import Steps, Values
from dealhall.games.bargain.public.ranking import Payoffs
from dealhall.protocol.games import Facts

Bonuses = NDArray[np.uint8]  # Each row is a set of bonuses, a bit for each.

_MOST_BITS = 100_000_000
_SLICE = 4_000_000


class TiedIssues:
    """A deal here has a column for each of the `issues`, and picks one of that issue's `numbers`."""

    def __init__(self, issues: dict[str, Values], sides: Sequence[Facts], most: int) -> None:
        bonuses = [bonus for side in sides for bonus in side["bonuses"]]
        self.points = np.array([bonus["points"] for bonus in bonuses], float)
        self._owned = [
            slice(*ends) for ends in pairwise(accumulate((len(s["bonuses"]) for s in sides), initial=0))
        ]
        named = {name for bonus in bonuses for name in bonus["when"]} or {next(iter(issues))}
        most = min(most, max(2, _MOST_BITS // (len(bonuses) * len(named))))
        self.issues = [issue for issue, name in enumerate(issues) if name in named]
        self.whole = True
        self.numbers: list[Rows] = []  # The indices of the values that could matter.
        self.payoffs: list[Payoffs] = []  # Of each, without bonuses.
        self.allows: list[Bonuses] = []  # The bonuses that each leaves possible.
        self.involved = np.zeros((len(named), len(bonuses)), bool)  # Issues by bonuses.
        names = list(issues)
        for column, issue in enumerate(self.issues):
            values = issues[name := names[issue]]
            places = {} if isinstance(values, Steps) else {option: at for at, option in enumerate(values)}
            spans = {
                index: _spans(values, places, bonus["when"][name])
                for index, bonus in enumerate(bonuses)
                if name in bonus["when"]
            }
            cuts = [end for some in spans.values() for span in some for end in span]
            part = part_of(issue, values, [side["points"][name] for side in sides], most, cuts).listed(most)
            order = part.numbers.argsort()
            if len(order) > 3 * most:
                order, self.whole = order[np.linspace(0, len(order) - 1, most).astype(np.intp)], False
            numbers, allows = part.numbers[order], np.ones((len(bonuses), len(order)), bool)
            for index, some in spans.items():
                allows[index], self.involved[column, index] = False, True
                for first, stop in numbers.searchsorted(np.reshape(some, (-1, 2))):
                    allows[index, first:stop] = True
            self.whole &= part.whole
            self.numbers.append(numbers)
            self.payoffs.append(part.payoffs[order])
            self.allows.append(np.ascontiguousarray(np.packbits(allows, axis=0).T))
        self.cost = 2 + len(bonuses) / 20 + len(sides) / 2  # Of scoring one deal, in a sieve's units.

    def worth(self, earned: Bonuses) -> Payoffs:
        payoffs, step = np.empty((len(earned), len(self._owned))), 1 + _SLICE // len(self.points)
        for start in range(0, len(earned), step):
            bits = np.unpackbits(earned[start : start + step], axis=1)
            for side, own in enumerate(self._owned):
                payoffs[start : start + step, side] = np.einsum("ij,j->i", bits[:, own], self.points[own])
        return payoffs

    def indices(self, deals: Rows) -> Rows:
        return np.column_stack([numbers[picks] for numbers, picks in zip(self.numbers, deals.T, strict=True)])


def _spans(values: Values, places: dict[str, int], allowed: list[Any]) -> list[tuple[int, int]]:
    """The indices that a condition allows, each span from its first to one past its last."""
    if not isinstance(values, Steps):
        return [(places[option], places[option] + 1) for option in allowed]
    return [
        (math.ceil(place_of(low, values)), math.floor(place_of(high, values)) + 1) for low, high in allowed
    ]
