"""The deals of a case that no other deal beats for every side."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dealhall.games.bargain.analysis.dominance import Sieve, thinned
from dealhall.games.bargain.analysis.landmarks import landmarks_of
from dealhall.games.bargain.public.points import Points
from dealhall.games.bargain.public.ranking import Payoffs, Scorer
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Terms

_KEYS = ("issues", "points", "bonuses", "no_deal")


class Frontier:
    """`payoffs` has a row for each distinct point, the first side's rising. Episodes share it."""

    def __init__(self, sides: Sequence[Facts]) -> None:
        scorers, points = [Scorer(side) for side in sides], [Points(side) for side in sides]
        self._issues = scorers[0].issues
        self.deals = math.prod(scorers[0].sizes)
        self.no_deal = np.array([side["no_deal"] for side in sides], float)
        self.lowest = np.array([one.lowest for one in points], float)
        self.highest = np.array([one.highest for one in points], float)
        sieve = Sieve(np.full(len(sides), 1e-11))
        self.exact = True
        if any(side["bonuses"] for side in sides):
            self.exact = all(one.ranking.is_complete for one in points)
            choices = np.vstack([one.ranking.choices for one in points[: 1 if self.exact else None]])
        else:
            choices, sums = np.zeros((1, 0), int), np.zeros((1, len(sides)))
            for columns in zip(*(scorer.columns for scorer in scorers), strict=True):
                crossed = (sums[None] + np.column_stack(columns)[:, None]).reshape(-1, len(sides))
                kept = sieve.undominated(crossed)
                self.exact &= len(kept) <= 100_000
                kept = kept[thinned(crossed[kept], 100_000)]
                choices, sums = np.column_stack([choices[kept % len(sums)], kept // len(sums)]), crossed[kept]
        payoffs = np.column_stack([scorer(choices) for scorer in scorers])
        kept = sieve.undominated(payoffs)
        self.payoffs: Payoffs = payoffs[kept]
        self._choices = choices[kept]
        self.nash, self.kalai, self.welfare = landmarks_of(self.payoffs, self.no_deal, sieve.noise)

    def terms(self, index: int) -> Terms:
        chosen = zip(self._issues.items(), self._choices[index].tolist(), strict=True)
        return {name: values[one] for (name, values), one in chosen}


def frontier_of(sides: Sequence[Facts]) -> Frontier:
    """From each side's facts, as in its brief."""
    return _solved(json.dumps([[side[key] for key in _KEYS] for side in sides]))


@lru_cache(maxsize=64)
def _solved(described: str) -> Frontier:
    return Frontier([dict(zip(_KEYS, side, strict=True)) for side in json.loads(described)])
