"""How many units a next study needs, if they vary as a pilot's did."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.

from dealhall.analysis.experiments.contrasts import Estimate, Spread

USUAL_POWER, _RANGE = 0.8, 0.9
MOST_UNITS = 10_000_000


class Need(NamedTuple):
    """Units in each condition. Each is None if it is over `MOST_UNITS`."""

    units: int | None
    low: int | None  # With `high`, the range that the pilot's own luck leaves.
    high: int | None


def power_at(
    spread: Spread, effect: float, alpha: float, units: int | None = None, inflation: float = 1
) -> float:
    """Of the two-sided t-test, on the pilot's own units unless others are given.

    A share is taken to vary as if the pilot had seen one more event in each cell, and no less than the
    effect itself would make it. Its test then allows for one more again, as every test of a share does.
    """
    # At the low end of the likely range, the pilot has missed nothing.
    variances = inflation * (spread.variances + spread.grains * (inflation >= 1))
    variances = variances * max(1, effect * (1 - effect) * spread.steps.sum() / variances.sum())
    growth = units / spread.played if units else 1
    spread = spread._replace(variances=variances / growth, effective=spread.effective * growth)
    if spread.effective.min() <= 1:
        return 0.0
    freedom, variance = spread.freedom(), spread.variances.sum()
    shift, caution = effect / math.sqrt(variance), math.sqrt(1 + (spread.grains / growth**2).sum() / variance)
    critical = -caution * scipy.special.stdtrit(freedom, alpha / 2)
    # It gives NaN for some tails that are too small to matter.
    below = np.nan_to_num(scipy.special.nctdtr(freedom, min(shift, 1e5), [critical, -critical]))
    return float(1 - below[0] + below[1])


def need(pilot: Estimate, effect: float, alpha: float, power: float, fewest: int = 2) -> Need | None:
    """None if the pilot shows no spread."""
    if not (spread := pilot.spread):
        return None

    def units(inflation: float) -> int | None:
        most = fewest

        def is_enough(count: int) -> bool:
            return power_at(spread, effect, alpha, count, inflation) >= power

        while not is_enough(most):
            if most >= MOST_UNITS:
                return None
            most = min(4 * most, MOST_UNITS)
        return bisect_left(range(most), True, lo=max(fewest, most // 4), key=is_enough)

    freedom, tail = pilot.steadiness, (1 - _RANGE) / 2
    low, high = (freedom / float(scipy.special.chdtri(freedom, share)) for share in (tail, 1 - tail))
    return Need(units(1), units(low), units(high))


def detectable(pilot: Estimate, alpha: float, power: float) -> float | None:
    """The least effect that a study of the pilot's own size finds with that power."""
    if not ((spread := pilot.spread) and (high := pilot.error)):
        return None
    low = 0.0
    for _ in range(20):
        if power_at(spread, high, alpha) >= power:
            break
        low, high = high, 2 * high
    else:
        return None
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if power_at(spread, middle, alpha) >= power else (middle, high)
    return high
