"""Which of many payoff vectors no other beats, when differences within the noise of arithmetic are none."""

import math

import numpy as np
from numpy.typing import NDArray

from dealhall.games.bargain.public.ranking import Payoffs

Rows = NDArray[np.intp]

_BLOCK = 1024  # Of points that are compared with all others at once, a bit each.
_SLICE = 8192
_CALL = 2000  # What any call costs, in points.
_DIRECTIONS = 200


class TooLarge(Exception):
    """The work that was allowed is spent."""


class Sieve:
    """Sifts payoffs, and counts its work so that it gives up at the same place on every machine.

    `noise` has, for each side, the largest difference that is no difference. The unit of `work` is one point
    sifted between two sides.
    """

    def __init__(self, noise: Payoffs, work: float = math.inf) -> None:
        self.noise, self.work = noise, work

    def spend(self, work: float) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge

    def undominated(self, payoffs: Payoffs, groups: Rows | None = None) -> Rows:
        """A row for each distinct point that none of its group beats. The first side's payoff rises."""
        self.spend(_CALL + len(payoffs))
        if len(payoffs) < 2:
            return np.arange(len(payoffs))
        if payoffs.shape[1] == 2 and groups is None:
            return _staircase(payoffs[:, 0], payoffs[:, 1], self.noise)
        self.spend(payoffs.size)
        ranks = np.array([_ranks(column, noise) for column, noise in zip(payoffs.T, self.noise, strict=True)])
        if len(ranks) == 1:
            ranks = np.vstack([ranks, ranks])
        if groups is not None:  # What one group gains on one side it loses on another, so none beats another.
            ranks[:2] += np.outer([1, -1], groups * len(payoffs))
        if len(ranks) == 2:
            return _staircase(ranks[0].astype(float), ranks[1].astype(float), np.zeros(2))
        return self._among_many(ranks)

    def _among_many(self, ranks: Rows) -> Rows:
        order = np.lexsort(ranks[::-1])
        order = order[np.r_[True, np.diff(ranks[:, order]).any(axis=0)]]
        ranks, kept = ranks[:, order], []
        left = np.argsort(-ranks.sum(axis=0), kind="stable")  # Only an earlier point can beat a later.
        while len(left):
            self.spend((2 * len(left) + _CALL) * len(ranks))
            block = ranks[:, left[:_BLOCK]]
            beaten = _reached(block, ranks[:, left], themselves=True)
            kept.append(left[:_BLOCK][~beaten[:_BLOCK]])
            left = left[_BLOCK:][~beaten[_BLOCK:]]
        return order[np.sort(np.concatenate(kept))]

    def reached(self, known: Payoffs, payoffs: Payoffs) -> NDArray[np.bool_]:
        """Which of the payoffs some known point equals or beats. `known` is as `undominated` leaves it."""
        payoffs = payoffs - self.noise
        if known.shape[1] == 2:
            self.spend(len(payoffs))
            best: Payoffs = np.r_[known[:, 1], -np.inf][known[:, 0].searchsorted(payoffs[:, 0])]
            return best >= payoffs[:, 1]
        found = np.zeros(len(payoffs), bool)
        for start in range(0, len(known), _BLOCK):
            left = np.flatnonzero(~found)
            self.spend(2 * len(left) * known.shape[1])
            found[left] = _reached(known[start : start + _BLOCK].T, payoffs[left].T)
        return found


def _ranks(column: Payoffs, noise: float) -> Rows:
    order, ranks = column.argsort(), np.zeros(len(column), np.intp)
    ranks[order[1:]] = (np.diff(column[order]) > noise).cumsum()
    return ranks


def _staircase(first: Payoffs, second: Payoffs, noise: Payoffs) -> Rows:
    order = (-first).argsort(kind="stable")  # Quick, since the points come in sorted runs.
    second = second[order]
    rises = np.ones(len(order), bool)
    rises[1:] = second[1:] > np.maximum.accumulate(second)[:-1] + noise[1]
    order = order[rises][::-1]
    first, rises = first[order], np.ones(len(order), bool)
    rises[1:] = first[1:] > first[:-1] + noise[0]
    return order[rises]


def _reached(
    block: NDArray[np.number], points: NDArray[np.number], themselves: bool = False
) -> NDArray[np.bool_]:
    """Both are sides by points. With `themselves`, points begin with the block, and none counts itself."""
    size = block.shape[1]
    own = np.zeros((size, -(-size // 64)), np.uint64)
    own[np.arange(size), np.arange(size) // 64] = np.uint64(1) << (np.arange(size) % 64).astype(np.uint64)
    tables = []  # For each side and value, the set of the block's points that have at least that.
    for values in block:
        order, at_least = values.argsort(), np.zeros((size + 1, own.shape[1]), np.uint64)
        at_least[:-1] = np.bitwise_or.accumulate(own[order[::-1]])[::-1]
        tables.append((values[order], at_least))
    found = np.zeros(points.shape[1], bool)
    for start in range(0, len(found), _SLICE):
        asked = points[:, start : start + _SLICE]
        sets = np.full((asked.shape[1], own.shape[1]), ~np.uint64(0))
        for (values, at_least), wanted in zip(tables, asked, strict=True):
            sets &= at_least.take(values.searchsorted(wanted), axis=0)
        if themselves and not start:
            sets[:size] &= ~own
        found[start : start + _SLICE] = sets.any(axis=1)
    return found


def thinned(payoffs: Payoffs, most: int) -> Rows:
    """About `most` rows, spread over a frontier. Each side's best and the best sum are among them."""
    if len(payoffs) <= most:
        return np.arange(len(payoffs))
    low, sides = payoffs.min(axis=0), payoffs.shape[1]
    shares = (payoffs - low) / np.maximum(payoffs.max(axis=0) - low, np.finfo(float).tiny)
    kept = [payoffs.argmax(axis=0), [payoffs.sum(axis=1).argmax()]]
    if sides == 2:  # The outermost of each stretch.
        stretch = ((shares[:, 0] - shares[:, 1] + 1) * most / 2).astype(np.intp)
        starts, total = np.flatnonzero(np.diff(stretch, prepend=-1)), shares.sum(axis=1)
        outermost = np.repeat(np.maximum.reduceat(total, starts), np.diff(starts, append=len(total)))
        rows = np.flatnonzero(total == outermost)
        kept.append(rows[np.diff(stretch[rows], prepend=-1) != 0])
    else:  # The best in some directions, those that are good for all, and a spread of the rest.
        directions = np.random.RandomState(0).dirichlet(np.ones(sides), min(_DIRECTIONS, most // 3))
        kept.append([(shares @ direction).argmax() for direction in directions])
        kept.append(np.log(shares + 0.01).sum(axis=1).argsort(kind="stable")[-(most // 3 + 1) :])
        kept.append(np.linspace(0, len(payoffs) - 1, most // 3).astype(np.intp))
    return np.unique(np.concatenate(kept).astype(np.intp))
