"""Compares conditions that different groups of people played. The manual gives the method."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dealhall.analysis.intervals import Interval, Ratio, unpaired_interval, welch_interval
from dealhall.analysis.statistics import holm, rank_sum
from dealhall.analysis.table_format import FINE, INTERVAL, P_VALUE, Row, ends, typed

COLUMNS = typed(str, "measure side condition against") | typed(int, "groups against_groups")
COLUMNS |= typed(FINE, "mean against_mean difference ci_low ci_high")
COLUMNS |= typed(P_VALUE, "p p_holm") | {"verdict": str}


class Measured(NamedTuple):
    """One thing, as each group had it."""

    measure: str
    side: str  # Empty if it is of all sides.
    means: Mapping[str, Sequence[float]]  # By condition, one for each group.
    is_share: bool = False


class GroupComparison(NamedTuple):
    measure: str
    side: str
    is_share: bool
    condition: str
    against: str
    groups: int
    against_groups: int
    mean: float
    against_mean: float
    interval: Interval
    p: float | None  # None if either condition has a single group.
    p_holm: float | None = None
    verdict: str = "too_few"

    @property
    def difference(self) -> float:
        return self.mean - self.against_mean

    @property
    def row(self) -> Row:
        span = dict(zip(INTERVAL, ends(self.interval), strict=True))
        return self._asdict() | span | {"difference": self.difference}


def group_means(values: Iterable[tuple[str, int, float]]) -> dict[str, list[float]]:
    """From each value's condition and group. They are rounded, so that equal means tie exactly."""
    groups: dict[tuple[str, int], list[float]] = {}
    for condition, group, value in values:
        groups.setdefault((condition, group), []).append(value)
    means: dict[str, list[float]] = {}
    for condition, group in sorted(groups):
        own = groups[condition, group]
        means.setdefault(condition, []).append(round(math.fsum(own) / len(own), 9))
    return means


def compare(family: Iterable[Measured], conditions: Sequence[str], alpha: float) -> list[GroupComparison]:
    """Every pair of conditions on every measure, as one family of tests."""
    found, leans = [], []
    for one in family:
        for first, second in combinations((name for name in conditions if one.means.get(name)), 2):
            a, b = np.array(one.means[first], float), np.array(one.means[second], float)
            p, lean = rank_sum(a, b) if min(len(a), len(b)) > 1 else (None, 0)
            span = (
                unpaired_interval(Ratio(a, np.ones(len(a))), Ratio(b, np.ones(len(b))), alpha)
                if one.is_share
                else welch_interval(a, b, alpha)
            )
            figures = len(a), len(b), float(a.mean()), float(b.mean()), span, p
            found.append(GroupComparison(one.measure, one.side, one.is_share, first, second, *figures))
            leans.append(lean)
    tested = {index: one.p for index, one in enumerate(found) if one.p is not None}
    for index, p_holm in zip(tested, holm(list(tested.values())), strict=True):
        verdict = _verdict(found[index], p_holm <= alpha, leans[index], alpha / len(tested))
        found[index] = found[index]._replace(p_holm=p_holm, verdict=verdict)
    return found


def _verdict(one: GroupComparison, significant: bool, lean: float, strictest: float) -> str:
    if significant:  # The test is of ranks. If they lean one way and the means the other, neither is higher.
        return "tie" if lean * one.difference <= 0 else "higher" if lean > 0 else "lower"
    least_p = 2 / math.comb(one.groups + one.against_groups, one.groups)
    return "too_few" if least_p > strictest else "tie"
