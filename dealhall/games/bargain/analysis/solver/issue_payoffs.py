"""What each value of an issue pays every side, with a long range kept as a few straight runs."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from dealhall.games.bargain.analysis.solver.dominance import Rows
from dealhall.games.bargain.public.issues import Number, Steps, Values
from dealhall.games.bargain.public.ranking import Payoffs
from dealhall.protocol.games import Facts

_SHORTEST_RUN = 32  # A shorter one is quicker to list.
_MOST_RUNS = 100


class Run(NamedTuple):
    """Neighbouring values, each of which pays a `stride` more than the last."""

    first: int
    length: int
    payoffs: Payoffs
    stride: Payoffs


class Part(NamedTuple):
    """Some issues, whose payoffs add to those of all others. Its choices are `numbers` and the `runs`.

    A lone issue's choice is numbered by its value's index. Otherwise, it is a row of `deals`.
    """

    issues: list[int]
    numbers: Rows
    payoffs: Payoffs  # Of each of the numbers.
    runs: Sequence[Run] = ()
    deals: Rows | None = None
    whole: bool = True  # No choice that could matter is left out.

    @property
    def size(self) -> int:
        return len(self.numbers) + sum(run.length for run in self.runs)

    def listed(self, most: int) -> "Part":
        """With no runs. If they hold over `most` values, each is sampled evenly from end to end."""
        if not self.runs:
            return self
        share = min(1, most / (self.size - len(self.numbers)))
        numbers, payoffs = [self.numbers], [self.payoffs]
        for run in self.runs:
            steps = np.linspace(0, run.length - 1, max(2, round(share * run.length))).round().astype(np.intp)
            numbers.append(run.first + steps)
            payoffs.append(run.payoffs + np.outer(steps, run.stride))
        return Part(self.issues, np.concatenate(numbers), np.vstack(payoffs), whole=self.whole and share == 1)


def place_of(value: Number, steps: Steps) -> float:
    """As an index, which may fall between two. Floats would blur cents on a price of millions."""
    return float((Decimal(str(value)) - Decimal(str(steps.min))) / Decimal(str(steps.step)))


def part_of(issue: int, values: Values, points: Sequence[Any], most: int, cuts: Sequence[int] = ()) -> Part:
    """`points` has each side's for this issue. A run also ends before each of the `cuts`."""
    if not isinstance(values, Steps):
        payoffs = np.array([[side[option] for side in points] for option in values], float)
        return Part([issue], np.arange(len(values)), payoffs)
    curves = [
        np.array([(place_of(value, values), worth) for value, worth in side], float).T for side in points
    ]

    def paid(numbers: Rows) -> Payoffs:
        return np.column_stack([np.interp(numbers, *curve) for curve in curves])

    bends = np.ceil(np.concatenate([[0], cuts, *(places[:-1] for places, _ in curves)]))
    firsts = np.unique(bends.clip(0, len(values) - 1)).astype(np.intp)
    if len(firsts) > most:
        numbers = np.linspace(0, len(values) - 1, most).astype(np.intp)
        return Part([issue], numbers, paid(numbers), whole=False)
    lasts = np.append(firsts[1:], len(values)) - 1
    starts = paid(firsts)
    rises = paid(lasts) - starts
    contested = (rises > 0).any(axis=1) & (rises < 0).any(axis=1)
    agreed = np.where((rises > 0).any(axis=1), lasts, firsts)[~contested]  # All prefer the same end.
    lengths = lasts - firsts + 1
    long = contested & (lengths >= _SHORTEST_RUN)
    if long.sum() > _MOST_RUNS:
        long[:] = False
    short = np.flatnonzero(np.repeat(contested & ~long, lengths))
    if not (whole := len(short) <= most):
        short = short[np.linspace(0, len(short) - 1, most).astype(np.intp)]
    runs = [
        Run(int(firsts[one]), int(lengths[one]), starts[one], rises[one] / (lengths[one] - 1))
        for one in np.flatnonzero(long)
    ]
    numbers = np.sort(np.concatenate([agreed, short]))
    return Part([issue], numbers, paid(numbers), runs, whole=whole)


def noise_of(side: Facts) -> float:
    """The largest difference between two of a side's payoffs that is taken for none.

    It is 1e-13 of the largest payoff, which covers weights written by a spreadsheet or a slider. Where that
    would hide a difference that the game pays, it shrinks as far as the rounding of sums allows.
    """
    rows = [
        own.values() if isinstance(own, dict) else [pair[1] for pair in own]
        for own in side["points"].values()
    ]
    sizes = [max(map(abs, row)) for row in rows] + [abs(one["points"]) for one in side["bonuses"]]
    rounding = (2 + math.sqrt(len(sizes))) * math.ulp(1) * sum(sizes)
    return float(min(max(min(1e-13 * sum(sizes), 5e-11), rounding), 0.25))
