"""Tests of paired and of independent samples, with Holm's correction. The manual gives the method."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.
from numpy.typing import NDArray

from dealhall.analysis.intervals import Flags, Interval, Values

Pair = tuple[str, str]
VERDICTS = "better", "worse", "tie", "too_few"

_EXACT_UP_TO, _EXACT_WITH_TIES_UP_TO = 50, 13
_EXACT_UP_TO_GROUPS = 60  # In both samples together.


def t_test(sample: Values, alpha: float) -> tuple[Interval, float | None]:
    """Student's interval for a mean, and the two-sided p-value for its being zero."""
    if (n := len(sample)) < 2:
        return None, None
    mean, error = float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(n)
    if error <= 1e-9 * abs(mean):  # No spread gives no scale for doubt, so only the signs count.
        return None, 2.0 ** (1 - n) if mean else 1.0
    reach = -error * float(scipy.special.stdtrit(n - 1, alpha / 2))
    p = 2 * float(scipy.special.stdtr(n - 1, -abs(mean) / error))
    return (mean - reach, mean + reach), p


def holm(p_values: Sequence[float]) -> list[float]:
    return list(holm_array(np.array(p_values, float)).tolist())


def holm_array(p: Values) -> Values:
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


class Contest(NamedTuple):
    """The first of two agents against the second, on the units that they share."""

    differences: Values
    p_holm: float | None
    verdict: str


def contests(
    differences: Mapping[Pair, Values], alpha: float, focus: str | None = None
) -> dict[Pair, Contest]:
    """Test each pair's differences, in which NaN marks a unit that either sat out.

    The pairs of the agent in `focus` are one family of tests, and all the others are another.
    """
    samples = [values[~np.isnan(values)] for values in differences.values()]
    counts, (p, lean) = np.array([len(one) for one in samples], int), np.full((2, len(samples)), np.nan)
    for pairs, rows in by_length(np.concatenate([[], *samples]), counts):
        p[pairs], lean[pairs] = signed_ranks(rows)
    sums, own = np.array([one.sum() for one in samples]), np.array([focus in p for p in differences], bool)
    adjusted, verdicts = judge(p, lean, sums, counts, own, alpha)
    return {
        pair: Contest(sample, float(adjusted[at]) if len(sample) else None, VERDICTS[verdicts[at]])
        for at, (pair, sample) in enumerate(zip(differences, samples, strict=True))
    }


def by_length(values: Values, counts: NDArray[np.intp]) -> Iterator[tuple[Flags, Values]]:
    """Samples lie end to end in `values`. For each length but 0: which have it, and those as rows."""
    starts = counts.cumsum() - counts
    for length in set(counts.tolist()) - {0}:
        chosen = counts == length
        yield chosen, values[starts[chosen, None] + np.arange(length)]


def judge(
    p: Values, lean: Values, differences: Values, units: NDArray[Any], in_focus: Flags, alpha: float
) -> tuple[Values, NDArray[np.intp]]:
    """Each pair's corrected p-value, which is NaN if it has no units, and its place in `VERDICTS`."""
    adjusted, too_few = np.full(len(p), np.nan), units == 0
    for family in (in_focus & (units > 0), ~in_focus & (units > 0)):
        adjusted[family] = holm_array(p[family])
        # Not even a win on every unit could have passed.
        too_few |= family & (family.sum() * 2.0 ** (1 - units) > alpha)
    # The test is of ranks. If the ranks lean one way and the mean the other, neither has won.
    passed, side = adjusted <= alpha, lean * (lean == np.sign(differences))
    return adjusted, np.select([passed & (side > 0), passed & (side < 0), passed | ~too_few], [0, 1, 2], 3)


def signed_ranks(samples: Values) -> tuple[Values, Values]:
    """For each row of differences, the two-sided p-value of Wilcoxon's test, and the side to which it leans.

    It equals scipy.stats's, which takes seconds for a dozen differences with ties, and a second to import.
    """
    ordered = np.take_along_axis(samples, np.abs(samples).argsort(axis=1), axis=1)
    sizes, length = np.abs(ordered), samples.shape[1]
    starts, ends = np.diff(sizes, prepend=-1) > 0, np.diff(sizes, append=np.inf) > 0  # Of each run of ties.
    first = np.maximum.accumulate(np.where(starts, np.arange(length), 0), axis=1)
    last = np.minimum.accumulate(np.where(ends, np.arange(length), length)[:, ::-1], axis=1)[:, ::-1]
    n = np.count_nonzero(sizes, axis=1)
    # Doubled, so that those of ties are whole too. A zero has none.
    ranks = (first + last + 2 - 2 * (length - n[:, None])) * (sizes > 0)
    balance, has_ties = (ranks * np.sign(ordered)).sum(axis=1), ((last > first) & (sizes > 0)).any(axis=1)
    is_exact = n <= np.where(has_ties, _EXACT_WITH_TIES_UP_TO, _EXACT_UP_TO)
    p = np.ones(len(samples))
    if not is_exact.all():
        p[~is_exact] = 2 * scipy.special.ndtr(
            -abs(balance[~is_exact]) / np.linalg.norm(ranks[~is_exact], axis=1)
        )
    lesser = (ranks.sum(axis=1) - np.abs(balance).astype(int)) // 2
    for row in np.flatnonzero(is_exact & (n > 1)).tolist():
        p[row] = 2 * _chances(tuple(ranks[row, -n[row] :].tolist()))[lesser[row]]
    return np.minimum(1, p), np.sign(balance) * (n > 1)


@lru_cache(maxsize=1024)
def _chances(ranks: tuple[int, ...]) -> Values:
    """That those given a plus by a fair coin sum to at most 0, 1, 2 and so on."""
    ways = np.zeros(sum(ranks) + 1)
    ways[0] = 1
    for rank in ranks:
        ways[rank:] += ways[:-rank].copy()
    return np.asarray(ways.cumsum() / 2 ** len(ranks))


def rank_sum(first: Values, second: Values) -> tuple[float, float]:
    """The two-sided p-value of Mann and Whitney's test, and the side to which the ranks lean.

    Unlike scipy.stats's, it is exact with ties too, and a few groups' deal rates are nearly all ties.
    """
    n, total = len(first), len(first) + len(second)
    _, group, sizes = np.unique(np.append(first, second), return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return 1.0, 0.0
    ranks = (2 * sizes.cumsum() - sizes + 1)[group]  # Doubled, so that those of ties are whole too.
    lead = (own := int(ranks[:n].sum())) - n * (total + 1)
    if total <= _EXACT_UP_TO_GROUPS:
        ways = np.zeros((n + 1, ranks.sum() + 1))  # Of choosing so many ranks, for each sum of them.
        ways[0, 0] = 1
        for rank in ranks:
            ways[1:, rank:] += ways[:-1, :-rank].copy()
        p = 2 * min(ways[n, : own + 1].sum(), ways[n, own:].sum()) / ways[n].sum()
    else:
        spread = math.sqrt(ranks.var() * n * (total - n) / (total - 1))
        p = 2 * scipy.special.ndtr(-(abs(lead) - 1) / spread)
    return min(1.0, float(p)), float(np.sign(lead))
