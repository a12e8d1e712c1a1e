"""The interval of a mean over conditions. For one condition, it is the one that the other tables give."""

from collections.abc import Sequence

import numpy as np

from dealhall.analysis.experiments.contrasts import Group
from dealhall.analysis.experiments.series import Series
from dealhall.analysis.intervals import Interval, Ratio, Values, count_interval, mean_interval, share_interval


def level_interval(
    series: Series, groups: Sequence[Group], weights: Values, units: int, alpha: float
) -> Interval:
    """`weights` has one for each cell, and `units` are those of the cell that has fewest."""
    if units < 2:
        return None
    parts = [_by_unit(group, weights[group.cells]) for group in groups if weights[group.cells].any()]
    totals, counts, residuals = np.hstack(parts)
    pooled = Ratio(totals, counts)
    if series.is_share:
        return share_interval(pooled, alpha)
    span = mean_interval(pooled.value + len(residuals) * residuals, alpha, units)
    if span and series.is_count and (of_count := count_interval(pooled, alpha)):
        return max(span[0], of_count[0]), span[1]
    return span


def _by_unit(group: Group, weights: Values) -> Values:
    """Each unit's part of the weighted total, of the weighted count, and of the mean's error."""
    whole = np.maximum(group.counts.sum(axis=1, keepdims=True), 1e-300)
    totals, counts = group.totals / whole, group.counts / whole
    parts: Values = weights @ np.array([totals, counts, totals - totals.sum(axis=1, keepdims=True) * counts])
    return parts
