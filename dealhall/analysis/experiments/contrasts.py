"""Estimates weighted sums of conditions' means, from units that some of those conditions may share.

Where all share their units this is the paired t-test, and where none do it is Welch's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.

from dealhall.analysis.intervals import Interval, Values

_NEGLIGIBLE = 1e-9  # Of the means' size: rounding, not spread.


class Group(NamedTuple):
    """Cells that share units. No two groups share any. Each array is by cell, and then by unit."""

    cells: Sequence[int]
    totals: Values
    counts: Values


class Spread(NamedTuple):
    """What each group adds to the variance of an estimate."""

    variances: Values
    effective: Values  # Its units, discounted where some count for less than others.
    played: Values  # Its units, with any in which the measure had no value.
    # These two are 0 unless the measure is a share.
    grains: Values  # The variance that one more count of 1 in each cell would add.
    steps: Values  # The least that a small effect brings, for each 1 of it, if episodes are independent.

    def freedom(self) -> float:
        """Welch and Satterthwaite's."""
        return float(self.variances.sum() ** 2 / (self.variances**2 / (self.effective - 1)).sum())


class Estimate(NamedTuple):
    value: float
    units: int  # In the cell that has fewest.
    least_p: float  # That a test of signs or ranks could give, on as many units.
    grain: float  # The sum of `Spread.grains`, which units that all agree have too.
    spread: Spread | None = None  # None with a single unit, or with units that all agree.
    steadiness: float = 0  # The degrees of freedom of the variance, allowing for long tails.

    @property
    def error(self) -> float | None:
        """A rare event may not have come up, so for a share each cell allows for one more either way."""
        variance = self.grain + (self.spread.variances.sum() if self.spread else 0)
        return math.sqrt(variance) if variance and self.units > 1 else None

    @property
    def freedom(self) -> float:
        return self.spread.freedom() if self.spread else self.units - 1

    @property
    def p(self) -> float | None:
        """With no error there is no scale for doubt, so only the units' signs count."""
        if error := self.error:
            return 2 * float(scipy.special.stdtr(self.freedom, -abs(self.value) / error))
        return None if self.units < 2 else self.least_p if self.value else 1.0

    def interval(self, alpha: float) -> Interval:
        if not (error := self.error):
            return None
        reach = -error * float(scipy.special.stdtrit(self.freedom, alpha / 2))
        return self.value - reach, self.value + reach


def estimate(
    groups: Sequence[Group], weights: Values, played: Sequence[int] = (), *, of_shares: bool = False
) -> list[Estimate | None]:
    """For each row of `weights`, which has a column for each cell. None if it weighs a cell with no value.

    `played` counts each group's units, if that is not the width of its arrays.
    """
    parts = np.array([_of_group(group, weights[:, group.cells], of_shares) for group in groups])
    sizes = np.array(played or [group.counts.shape[1] for group in groups], float)
    return [_joined(*row, sizes) for row in parts.transpose(2, 1, 0)]


def _of_group(group: Group, weights: Values, of_shares: bool) -> list[Values]:
    _, totals, counts = group
    whole = np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    means, leverage = totals.sum(axis=1, keepdims=True) / whole, counts / whole
    # A unit draws the mean toward itself, so its residual is too small by this root (Bell and McCaffrey).
    residuals = (totals - means * counts) / whole / np.sqrt(np.maximum(1 - leverage, 1e-12))
    squares, weighed = (weights @ residuals) ** 2, weights != 0
    size = np.abs(weights) @ (np.abs(totals).sum(axis=1) / whole[:, 0])

    def fewest(by_cell: Values) -> Values:
        least: Values = np.where(weighed, by_cell, np.inf).min(axis=1)
        return least

    units = fewest(np.count_nonzero(counts, axis=1))
    differing = (np.abs(weights @ (totals / whole)) > _NEGLIGIBLE * size[:, None] / counts.shape[1]).sum(
        axis=1
    )
    effective = fewest(1 / np.maximum((leverage**2).sum(axis=1), 1e-300))
    doubt = squares.var(axis=1) * counts.shape[1]
    figures = (
        weights @ means[:, 0],
        size,
        squares.sum(axis=1),
        doubt,
        *(of_shares * weights**2 @ np.maximum(whole[:, 0], 1) ** -power for power in (2, 1)),
        np.abs(weights).sum(axis=1),
    )
    return [*figures, units, effective, differing, weights.sum(axis=1)]


def _joined(*by_group: Values) -> Estimate | None:
    values, sizes, variances, doubts, grains, steps, mass, units, effective, differing, balance, played = (
        by_group
    )
    if (fewest := int(units.min())) == 0:
        return None
    rounding = _NEGLIGIBLE * sizes.sum()
    value = float(values.sum()) if abs(values.sum()) > rounding else 0.0
    above, below = int(units[balance > 1e-9].sum()), int(units[balance < -1e-9].sum())
    if above and below:
        ways = math.lgamma(above + below + 1) - math.lgamma(above + 1) - math.lgamma(below + 1)
    else:
        ways = math.log(2) * float(differing.sum())
    least_p = min(1.0, 2 * math.exp(-ways))
    if fewest < 2 or math.sqrt(variance := variances.sum()) <= rounding:
        return Estimate(value, fewest, least_p, float(grains.sum()))
    used = np.isfinite(units)
    spread = Spread(variances[used], effective[used], played[used], grains[used], steps[used] / mass.sum())
    # A small sample mostly misses a long tail, and so is given only half the freedom of normal data.
    steadiness = min(spread.freedom() / 2, 2 * variance**2 / doubts.sum() if doubts.any() else math.inf)
    return Estimate(value, fewest, least_p, float(grains.sum()), spread, steadiness)
