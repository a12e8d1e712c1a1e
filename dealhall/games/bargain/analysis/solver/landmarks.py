"""Picks the Nash, Kalai-Smorodinsky and welfare points from a frontier."""

from typing import NamedTuple

import numpy as np

from dealhall.games.bargain.analysis.solver.dominance import Rows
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
    separate deals, shares are seldom equal, so Kalai is the point whose largest and smallest differ least.
    That is the point that the Automated Negotiation League publishes with its domains. The point whose
    smallest share is largest is usually, but not always, the same.

    Ties go to the larger product of gains, then the more equal shares, then the larger sum, and then to the
    point that is better for the earlier side.
    """
    sides = np.ascontiguousarray(payoffs.T)  # Much quicker to reduce than rows of two.
    gains, total = sides - no_deal[:, None], sides.sum(axis=0)
    good = (gains > noise[:, None]).all(axis=0)
    richest = np.flatnonzero(total >= total.max() - noise.sum())
    by_sides = list(zip(sides, noise, strict=True))
    if not good.any():
        return Landmarks(None, None, _best(richest, by_sides))
    ideal = gains.max(axis=1, where=(gains >= -noise[:, None]).all(axis=0), initial=0)
    shares = np.divide(gains, ideal[:, None], out=gains)
    spread = np.where(good, np.ptp(shares, axis=0), np.inf)
    product = np.where(good, np.log(shares, out=shares, where=good).sum(axis=0), -np.inf)
    by_product = product, (noise / (payoffs[product.argmax()] - no_deal)).sum()
    by_spread = -spread, 2 * (noise / ideal).max()
    ties = [by_product, by_spread, (total, noise.sum()), *by_sides]
    nash, kalai = (
        np.flatnonzero(values >= values.max() - slack) for values, slack in (by_product, by_spread)
    )
    return Landmarks(_best(nash, ties), _best(kalai, ties), _best(richest, ties))


def _best(rows: Rows, orders: list[tuple[Payoffs, float]]) -> int:
    for values, slack in orders:
        rows = rows[values[rows] >= values[rows].max() - slack]
    return int(rows[0])
