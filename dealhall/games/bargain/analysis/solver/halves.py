"""The Nash, Kalai and welfare points of two sides, exactly, where the frontier is too large to hold.

Every point of it is the sum of two, one from the frontier of each half of the issues, and those are small.
"""

import math
from collections.abc import Sequence

import numpy as np

from dealhall.games.bargain.analysis.solver.dominance import Rows, Sieve
from dealhall.games.bargain.analysis.solver.issue_payoffs import Part
from dealhall.games.bargain.analysis.solver.sums import Sums
from dealhall.games.bargain.public.ranking import Payoffs

Pair = tuple[int, int]  # A row of each half.


def deciding_deals(parts: Sequence[Part], no_deal: Payoffs, sieve: Sieve) -> tuple[Rows, Payoffs]:
    """Some deals and their payoffs. Any set of deals with these has the landmarks of the whole case."""
    shared: list[list[Part]] = [[], []]
    for part in sorted(parts, key=lambda part: -part.size):
        min(shared, key=lambda half: math.prod(one.size for one in half)).append(part)
    small, large = sorted((Sums(half, sieve) for half in shared), key=lambda half: len(half.payoffs))
    gains = _Gains(small.payoffs - no_deal, large.payoffs, sieve)
    totals = [half.payoffs.sum(axis=1) for half in (small, large)]
    left, right = (np.flatnonzero(total >= total.max() - sieve.noise.sum()) for total in totals)
    richest = _Gains(small.payoffs[left] - no_deal, large.payoffs[right], sieve)
    pairs = [*gains.around_kalai(), *gains.nash(), (left[-1], right[-1])]
    pairs += [(left[one], right[other]) for one, other in richest.nash()]
    rows, others = np.array(pairs).T
    deals = np.zeros((len(pairs), sum(len(part.issues) for part in parts)), np.intp)
    small.fill(deals, rows)
    large.fill(deals, others)
    return deals, small.payoffs[rows] + large.payoffs[others]


class _Gains:
    """All the sums of a row of `left` and a row of `right`. In both, the first side's payoff rises."""

    def __init__(self, left: Payoffs, right: Payoffs, sieve: Sieve) -> None:
        self._left, self._right, self._sieve, self._noise = left, right, sieve, sieve.noise
        self._rising = [right[:, 0].copy(), right[::-1, 1].copy()]

    def _of(self, pair: Pair) -> Payoffs:
        gains: Payoffs = self._left[pair[0]] + self._right[pair[1]]
        return gains

    def _best(self, side: int, least: float) -> list[Pair]:
        """The frontier's best point for a side, if there is one that gives the other at least so much."""
        self._sieve.spend(len(self._left))
        other, count = 1 - side, len(self._right)
        places = self._rising[other].searchsorted(least - self._left[:, other])
        if not len(rows := np.flatnonzero(places < count)):
            return []
        places = count - 1 - places[rows] if other else places[rows]
        gains = self._left[rows] + self._right[places]
        tied = np.flatnonzero(gains[:, side] >= gains[:, side].max() - self._noise[side])
        best = tied[gains[tied, other].argmax()]
        return [(rows[best], places[best])]

    def around_kalai(self) -> list[Pair]:
        """Those that set the ideal point, and those nearest to the line of equal shares on either side."""
        noise = self._noise
        ends = [*self._best(0, -noise[1]), *self._best(1, -noise[0])]
        if len(ends) < 2 or ((ideal := np.diag([self._of(end) for end in ends])) <= noise).any():
            return []
        left, right = self._left / ideal, self._right / ideal
        crossing = (right[:, 0] - right[:, 1]).searchsorted(left[:, 1] - left[:, 0])
        share = max((left + right.take(crossing - back, 0, mode="clip")).min(axis=1).max() for back in (0, 1))
        least = share * ideal - noise
        fairest = [*self._best(0, least[1]), *self._best(1, least[0])]
        beyond = [np.nextafter(self._of(pair) + noise, np.inf) for pair in fairest]
        return (
            ends
            + fairest
            + [pair for at in beyond for side in (0, 1) for pair in self._best(side, at[1 - side])]
        )

    def nash(self) -> list[Pair]:
        """All that tie for the largest product, by halving stretches of `right` while they could hold one."""
        left, right, noise = self._left, self._right, self._noise
        if not (good := [gains for gains in map(self._of, self.around_kalai()) if (gains > noise).all()]):
            return []
        best = max(good, key=np.prod)
        rows, firsts = np.arange(len(left)), np.zeros(len(left), np.intp)
        for level in reversed(range(len(right).bit_length() + 1)):
            self._sieve.spend(4 * len(rows) + len(right) / 8)
            own, length = left[rows], 1 << level
            met = own + right[firsts]
            best = max(best, met[met.clip(0).prod(axis=1).argmax()].clip(0), key=np.prod)
            # As shares of the best so far, a stretch lies within a box, and below a line of slope -1.
            wide = (own[:, 0] + right[:, 0].take(firsts + length - 1, mode="clip")) / best[0]
            high = met[:, 1] / best[1]
            outermost = np.maximum.reduceat(right @ (1 / best), np.arange(0, len(right), length))
            line = own @ (1 / best) + outermost[firsts >> level]
            across = np.minimum(np.maximum(line / 2, line - high), wide)
            bound = across.clip(0) * np.minimum(high, line - across)
            hopeful = bound >= 1 - min(2 * (noise / best).sum(), 0.5)
            rows, firsts = rows[hopeful], firsts[hopeful]
            if level:
                later = firsts + length // 2 < len(right)
                rows, firsts = np.r_[rows, rows[later]], np.r_[firsts, firsts[later] + length // 2]
        self._sieve.spend(20 * len(rows))
        return list(zip(rows.tolist(), firsts.tolist(), strict=True))
