"""Picks the Nash, Kalai-Smorodinsky and welfare points from a frontier."""

from typing import NamedTuple

import numpy as np

from dealhall.games.bargain.analysis.dominance import Rows
from dealhall.games.bargain.public.ranking import Payoffs


class Landmarks(NamedTuple):
    nash: int | None
    kalai: int | None
    welfare: int


def landmarks_of(payoffs: Payoffs, no_deal: Payoffs, noise: Payoffs) -> Landmarks:
    """A side's gain is its payoff less its value of no deal.

    Nash has the largest product of gains, and Kalai the most nearly equal shares, both among the points where
    every side gains. Welfare has the largest sum of payoffs among all points.

    A side's share is its gain over the most that it gains in a deal that leaves nobody below no deal. Among
    separate deals, the shares are seldom equal, so Kalai is the point whose largest and smallest differ least.
    That is the point that the Automated Negotiation League publishes with its domains. The point whose
    smallest share is largest is usually, but not always, the same.

    Ties go to the larger product of gains, then the more equal shares, then the larger sum, and then to the
    point that is better for the earlier side.
    """
    gains, total = payoffs - no_deal, payoffs.sum(axis=1)
    good = np.flatnonzero((gains > noise).all(axis=1))
    product, spread = np.full(len(gains), -np.inf), np.full(len(gains), np.inf)
    product_noise = spread_noise = 0.0
    if len(good):
        ideal = gains[(gains >= -noise).all(axis=1)].max(axis=0)
        shares = np.ascontiguousarray((gains[good] / ideal).T)
        product[good], spread[good] = np.log(shares).sum(axis=0), np.ptp(shares, axis=0)
        product_noise, spread_noise = (noise / gains[product.argmax()]).sum(), 2 * (noise / ideal).max()
    by_product, by_spread, by_total = (product, product_noise), (-spread, spread_noise), (total, noise.sum())

    def best(rows: Rows, first: tuple[Payoffs, float]) -> int:
        for values, slack in (first, by_product, by_spread, by_total, *zip(payoffs.T, noise, strict=True)):
            rows = rows[values[rows] >= values[rows].max() - slack]
        return int(rows[0])

    welfare = best(np.arange(len(gains)), by_total)
    if not len(good):
        return Landmarks(None, None, welfare)
    return Landmarks(best(good, by_product), best(good, by_spread), welfare)
