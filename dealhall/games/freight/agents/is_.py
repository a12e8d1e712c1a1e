"""IS: the best of a few prices, against sampled guesses at the counterpart's limit."""

from bisect import bisect_left

from dealhall.games.freight.agents.engine import Engine
from dealhall.games.freight.agents.position import Position

CANDIDATES = 7
GUESSES = 24


class IS(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        gain, limits = at.gain, []  # Each times d, so that higher is better for it in both roles.
        if at.theirs is not None:
            draw, theirs, reach = at.table.rng.random, at.theirs, 1.5 * gain * at.spread
            limits = sorted([gain * (theirs + reach * draw()) for _ in range(GUESSES)])

        def expected(price: float) -> float:
            return at.expected(price, (len(limits) - bisect_left(limits, gain * price)) / GUESSES)

        prices = [at.start + (at.worst - at.start) * step / (CANDIDATES - 1) for step in range(CANDIDATES)]
        price = max(prices, key=expected)  # The first of equals, which is the nearest to its start.
        return price, at.their_utility >= expected(price)
