"""One side's deals in order of payoff: all those of a small case, and a sample of a huge one's."""

import json
import math
from bisect import bisect_left
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealhall.games.bargain.public.issues import Steps, Values, values_of
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Terms

Payoffs = NDArray[np.float64]
Choices = NDArray[np.integer]  # A row for each deal, with the index of its value on each issue.

MOST_LISTED = 500_000
_SAMPLE = 20_000
_CELLS = 2_000_000  # Of the choices that a sample may hold, however many issues there are.
_CLIMBERS = 400
_TRIED_VALUES = 12  # On one issue, in one step of a climb.
_SWEEPS = 6


class Scorer:
    """One side's points, for many deals at once. `facts` has its `issues`, `points` and `bonuses`."""

    def __init__(self, facts: Facts) -> None:
        self.issues = values_of(facts["issues"])
        self.sizes = [len(values) for values in self.issues.values()]
        self.columns: list[Payoffs] = []  # For each issue, the points of each of its values.
        for name, values in self.issues.items():
            points = facts["points"][name]
            if isinstance(values, Steps):
                self.columns.append(np.interp(_numbers(values), *np.transpose(points)))
            else:
                self.columns.append(np.array([points[option] for option in values], float))
        place = {name: index for index, name in enumerate(self.issues)}
        self.bonuses = [
            (bonus["points"], {place[name]: (self.issues[name], of) for name, of in bonus["when"].items()})
            for bonus in facts["bonuses"]
        ]

    def __call__(self, choices: Choices) -> Payoffs:
        total = np.zeros(len(choices))
        for column, chosen in zip(self.columns, choices.T, strict=True):
            total += column[chosen]
        for points, conditions in self.bonuses:
            earned = np.ones(len(choices), bool)
            for issue, (values, allowed) in conditions.items():
                earned &= among(values, allowed, choices[:, issue])
            total += points * earned
        return total.round(10)


def _numbers(values: Steps, chosen: Choices | None = None) -> Payoffs:
    return (values.min + float(values.step) * (np.arange(len(values)) if chosen is None else chosen)).round(
        10
    )


def among(values: Values, allowed: list[Any], chosen: Choices) -> NDArray[np.bool_]:
    """Which of the values with these indices meet a bonus's condition on their issue."""
    if not isinstance(values, Steps):
        return np.array([option in allowed for option in values])[chosen]
    numbers, met = _numbers(values, chosen), np.zeros(len(chosen), bool)
    for span in allowed:
        met |= (span[0] <= numbers) & (numbers <= span[1])
    return met


class Ranking:
    """`payoffs` rise, and `choices` has the deal of each. Episodes share it, so change neither."""

    def __init__(self, scorer: Scorer) -> None:
        self._issues = scorer.issues
        self.is_complete = math.prod(scorer.sizes) <= MOST_LISTED
        choices = _all_deals(scorer.sizes) if self.is_complete else _sample(scorer)
        payoffs = scorer(choices)
        order = payoffs.argsort(kind="stable")
        self.payoffs: Payoffs = payoffs[order]
        self.choices: Choices = choices[order]
        self.payoffs.flags.writeable = self.choices.flags.writeable = False
        self._floats, self._last = self.payoffs.data, len(order) - 1
        self._made: dict[int, Terms] = {}

    def rank_of(self, target: float) -> int:
        """Of the first deal that is worth the target, or else of the best."""
        return bisect_left(self._floats, target - 1e-11, 0, self._last)

    def terms(self, rank: int) -> Terms:
        if (terms := self._made.get(rank)) is None:
            chosen = zip(self._issues.items(), self.choices[rank].tolist(), strict=True)
            terms = {name: values[index] for (name, values), index in chosen}
            if len(self._made) < _SAMPLE:
                self._made[rank] = terms
        return terms.copy()


@lru_cache(maxsize=32)
def ranking_of(described: bytes) -> Ranking:
    """From the JSON of a side's issues, points and bonuses."""
    return Ranking(Scorer(dict(zip(("issues", "points", "bonuses"), json.loads(described), strict=True))))


def _all_deals(sizes: list[int]) -> Choices:
    numbers = np.arange(math.prod(sizes))
    choices = np.empty((len(numbers), len(sizes)), np.min_scalar_type(max(sizes)))
    for issue in reversed(range(len(sizes))):
        numbers, choices[:, issue] = np.divmod(numbers, sizes[issue])
    return choices


def _sample(scorer: Scorer) -> Choices:
    """It is the same every time, so that an agent that uses it can be replayed."""
    draws, count = np.random.RandomState(0), min(_SAMPLE, _CELLS // len(scorer.sizes))
    deals = _spanning(scorer.columns, count, draws)
    if scorer.bonuses:
        starts = draws.randint(scorer.sizes, size=(count, len(scorer.sizes)))
        climbs = (_climb(scorer, starts[:_CLIMBERS], sign, draws) for sign in (1, -1))
        deals = np.unique(np.vstack([deals, starts, *climbs]), axis=0)
        deals = deals[_thinned(scorer(deals), 2 * count, draws)]
    return deals.astype(np.min_scalar_type(max(scorer.sizes)))


def _spanning(columns: list[Payoffs], count: int, draws: np.random.RandomState) -> Choices:
    """Adds an issue at a time, and each time keeps only some of the sums so far."""
    sums, steps = np.zeros(1), []
    for column in columns:
        values = _thinned(column, max(300, 5 * count // len(sums)), draws)
        earlier = _thinned(sums, 5 * count // len(values), draws)
        crossed = np.add.outer(sums[earlier], column[values]).ravel()
        kept = _thinned(crossed, count, draws)
        steps.append((earlier[kept // len(values)], values[kept % len(values)]))
        sums = crossed[kept]
    rows, chosen = np.arange(len(sums)), []
    for parents, values in reversed(steps):
        chosen.append(values[rows])
        rows = parents[rows]
    return np.column_stack(chosen[::-1])


def _thinned(payoffs: Payoffs, count: int, draws: np.random.RandomState) -> NDArray[np.intp]:
    """The places of about `count`: the very best, the worst, and others spread by payoff and by rank."""
    if len(payoffs) <= count:
        return np.arange(len(payoffs))
    order, third = np.lexsort((draws.random_sample(len(payoffs)), payoffs)), max(2, count // 3)
    by_payoff = payoffs[order].searchsorted(np.linspace(payoffs.min(), payoffs.max(), third))
    by_rank = np.linspace(0, len(order) - 1, third).astype(np.intp)
    return np.union1d(order[np.union1d(by_payoff, by_rank)], order[-third:])


def _climb(scorer: Scorer, starts: Choices, sign: int, draws: np.random.RandomState) -> Choices:
    """The deals passed while changing one issue at a time for the better. A `sign` of -1 descends."""
    deals, passed = starts.copy(), []
    for _ in range(_SWEEPS):
        for issue in draws.permutation(len(scorer.sizes)):
            tries = np.repeat(deals[:, None], min(size := scorer.sizes[issue], _TRIED_VALUES), axis=1)
            if size <= _TRIED_VALUES:
                tries[:, :, issue] = draws.permutation(size)
            else:
                tries[:, 1:, issue] = draws.randint(size, size=(len(deals), _TRIED_VALUES - 1))
            payoffs = sign * scorer(tries.reshape(-1, deals.shape[1])).reshape(len(deals), -1)
            deals = tries[np.arange(len(deals)), payoffs.argmax(axis=1)]
        passed.append(deals)
    return np.vstack(passed)
