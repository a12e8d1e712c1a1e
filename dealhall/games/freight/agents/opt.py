"""OPT: bisects for the price of highest expected utility, then concedes a little at random."""

from collections.abc import Callable
from math import exp

from dealhall.games.freight.agents.engine import Engine
from dealhall.games.freight.agents.position import Position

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
    slope, theirs, carry = 4 * at.gain / at.spread, at.their_utility, at.carry
    worst, span = float(at.worst), float(at.best - at.worst)

    def expected(price: float) -> float:
        z = slope * (limit - price)
        chance = 1.0 / (1.0 + exp(-z)) if z >= 0.0 else (small := exp(z)) / (1.0 + small)
        mine = (price - worst) / span if span else 1.0
        mine = 0.0 if mine < 0.0 else 1.0 if mine > 1.0 else mine
        return chance * mine + (1.0 - chance) * (0.5 * (theirs + mine) * carry)

    return expected


def bisect(expected: Curve, one_end: float, other_end: float) -> float:
    """As published, and not an exact maximiser: where the curve is flat it drifts to lower prices."""
    low, high = sorted((float(one_end), float(other_end)))
    for _ in range(24 if low < high else 0):
        middle, step = (low + high) * 0.5, 0.01 * (high - low)
        above, below = middle + step, middle - step
        if step < 1e-7:
            above, below = min(middle + 1e-7, high), max(middle - 1e-7, low)
        if expected(above) > expected(below):
            low = middle
        else:
            high = middle
    return (low + high) / 2
