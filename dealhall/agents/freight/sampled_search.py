"""IS: the best of a few prices, against sampled guesses at the counterpart's limit."""

from dealhall.agents.freight.engine import Engine
from dealhall.agents.freight.position import Position

CANDIDATES = 7
GUESSES = 24


class IS(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        limits = []
        if at.theirs is not None:
            draw = at.table.rng.random
            limits = [at.theirs + 1.5 * at.gain * at.spread * draw() for _ in range(GUESSES)]

        def expected(price: float) -> float:
            return at.expected(price, sum([at.gain * (limit - price) >= 0 for limit in limits]) / GUESSES)

        prices = [at.start + (at.worst - at.start) * step / (CANDIDATES - 1) for step in range(CANDIDATES)]
        price = max(prices, key=expected)  # The first of equals, which is the nearest to its start.
        return price, at.their_utility >= expected(price)
