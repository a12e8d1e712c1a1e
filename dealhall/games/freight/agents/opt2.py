"""OPT2: OPT with a fitted trend of the counterpart's offers, and a draw among the near-best prices."""

from dealhall.games.freight.agents.opt import OPT, Curve
from dealhall.games.freight.agents.position import Position

# The published game never shows more offers than this. With more, the descent below would diverge.
OFFERS_FITTED = 6


class OPT2(OPT):
    def believed_limit(self, at: Position) -> float:
        prices = [offer.terms["price"] for offer in at.table.their_offers[-OFFERS_FITTED:]]
        if len(prices) < 2:
            return super().believed_limit(at)
        return next_on_trend(prices) + 0.5 * at.gain * at.spread

    def blur(self, at: Position, peak: float, expected: Curve) -> float:
        top = expected(peak)
        least, edge = top - 0.05 * max(top, 1e-6), peak
        for steps in range(1, 201):
            price = peak - at.gain * 0.01 * at.spread * steps
            if at.gain * (price - at.worst) < 0 or expected(price) < least:
                break
            edge = price
        return peak + (edge - peak) * at.table.rng.random()


def next_on_trend(prices: list[float]) -> float:
    """Sixty steps of gradient descent on a line, which stop short of least squares when offers are few."""
    n = len(prices)
    mean_i, mean_ii = (n - 1) / 2, (n - 1) * (2 * n - 1) / 6
    mean_y, mean_iy = sum(prices) / n, sum(i * price for i, price in enumerate(prices)) / n
    level, slope = prices[0], 0.0
    for _ in range(60):
        level, slope = (
            level - 0.15 * (level + slope * mean_i - mean_y),
            slope - 0.15 * (level * mean_i + slope * mean_ii - mean_iy),
        )
    return level + slope * n
