"""OPT: bisects for the price of highest expected utility, then concedes a little at random."""

import math
from collections.abc import Callable

from dealhall.agents.freight.engine import Engine
from dealhall.agents.freight.position import Position

Curve = Callable[[float], float]


class OPT(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        expected = expectation(at, self.believed_limit(at))
        price = self.blur(at, bisect(expected, at.start, at.worst), expected)
        return price, at.their_utility >= expected(price)

    def believed_limit(self, at: Position) -> float:
        return at.worst if at.theirs is None else at.theirs + 0.5 * at.gain * at.spread

    def blur(self, at: Position, peak: float, expected: Curve) -> float:
        return peak - at.gain * 0.1 * at.spread * at.table.rng.random()


def expectation(at: Position, limit: float) -> Curve:
    """E(x) with a logistic chance of acceptance. It is `Position.expected`, unrolled: a move needs dozens."""
    slope, utility, theirs, carry = 4 * at.gain / at.spread, at.utility, at.their_utility, at.carry

    def expected(price: float) -> float:
        z = slope * (limit - price)
        chance = 1 / (1 + math.exp(-z)) if z >= 0 else (small := math.exp(z)) / (1 + small)
        mine = utility(price)
        return chance * mine + (1 - chance) * (0.5 * (theirs + mine) * carry)

    return expected


def bisect(expected: Curve, one_end: float, other_end: float) -> float:
    """As published, and not an exact maximiser: where the curve is flat it drifts to lower prices."""
    low, high = sorted((one_end, other_end))
    for _ in range(24):
        middle, step = (low + high) / 2, max(0.01 * (high - low), 1e-7)
        if expected(min(middle + step, high)) > expected(max(middle - step, low)):
            low = middle
        else:
            high = middle
    return (low + high) / 2
