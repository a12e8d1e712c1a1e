"""Bootstrap intervals, and paired tests with Holm's correction. docs/results.md gives the method."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dealhall.analysis.method import Method

Values = NDArray[np.float64]
Interval = tuple[float, float] | None  # None where there are too few units to give one.

_CELLS_AT_ONCE = 2_000_000
_EXACT_UP_TO, _EXACT_WITH_TIES_UP_TO = 50, 13


def intervals(samples: Sequence[Values], method: Method, seed: int) -> list[Interval]:
    """An interval for the mean of each sample of independent units.

    A plain percentile interval is too narrow for a few units: at five, it covers 85% for a stated 95%. So
    it is stretched about the mean by the factors that it lacks, Student's t over z and √(n / (n − 1)).
    """
    found: list[Interval] = [None] * len(samples)
    tail = method.alpha / 2
    for n in {len(sample) for sample in samples} - {0, 1}:
        chosen = [index for index, sample in enumerate(samples) if len(sample) == n]
        values = np.stack([samples[index] for index in chosen], axis=1)
        means = values.mean(axis=0)
        ends = np.quantile(_resampled_means(values - means, method.resamples, seed), [tail, 1 - tail], axis=0)
        stretch = math.sqrt(n / (n - 1)) * special.stdtrit(n - 1, tail) / special.ndtri(tail)
        for index, (low, high) in zip(chosen, (means + stretch * ends).T, strict=True):
            found[index] = (float(low), float(high))
    return found


def _resampled_means(values: Values, resamples: int, seed: int) -> Values:
    """One set of resamples serves every column, as a matrix of counts: a report needs hundreds."""
    n, generator, means = len(values), np.random.default_rng(seed), []
    step = max(1, _CELLS_AT_ONCE // n)
    for done in range(0, resamples, step):
        rows = min(step, resamples - done)
        picks = generator.integers(n, size=(rows, n)) + n * np.arange(rows)[:, None]
        counts = np.bincount(picks.ravel(), minlength=rows * n).reshape(rows, n)
        means.append(counts.astype(float) @ values / n)
    return np.concatenate(means)


def exact_bound(units: int, alpha: float) -> float:
    """The binomial lower bound for a share that was 1 in every unit."""
    return float((alpha / 2) ** (1 / units))


def rate_intervals(samples: Sequence[Values], method: Method, seed: int) -> list[Interval]:
    """Intervals for shares. Where every unit is 0, or 1, resampling shows no doubt; the exact bound does."""
    found = intervals(samples, method, seed)
    for index, (sample, interval) in enumerate(zip(samples, found, strict=True)):
        if interval:
            bound = exact_bound(len(sample), method.alpha)
            low = bound if (sample == 1).all() else max(0.0, interval[0])
            high = 1 - bound if (sample == 0).all() else min(1.0, interval[1])
            found[index] = (low, high)
    return found


def t_test(sample: Values, alpha: float) -> tuple[Interval, float | None]:
    """Student's interval for a mean, and the two-sided p-value for its being zero."""
    if (n := len(sample)) < 2:
        return None, None
    mean, error = float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(n)
    if error <= 1e-9 * abs(mean):  # No spread gives no scale for doubt, so only the signs count.
        return None, 2.0 ** (1 - n) if mean else 1.0
    reach = -error * float(special.stdtrit(n - 1, alpha / 2))
    p = 2 * float(special.stdtr(n - 1, -abs(mean) / error))
    return (mean - reach, mean + reach), p


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


class Contest(NamedTuple):
    """The first of two agents against the second, on the units that they share."""

    differences: Values
    p_holm: float | None
    verdict: str


def contests(units: Values, alpha: float) -> dict[tuple[int, int], Contest]:
    """Compare every pair of columns, as one family of tests. NaN marks a unit that an agent sat out."""
    pairs = {}
    for a, b in combinations(range(units.shape[1]), 2):
        difference = units[:, a] - units[:, b]
        pairs[a, b] = difference[~np.isnan(difference)]
    tested = {pair: signed_rank(differences) for pair, differences in pairs.items() if len(differences)}
    adjusted = dict(zip(tested, holm([p for p, _ in tested.values()]), strict=True))
    results = {}
    for pair, differences in pairs.items():
        p = adjusted.get(pair)
        if p is not None and p <= alpha:
            # The test is of ranks. If the ranks lean one way and the mean the other, neither has won.
            agreed = tested[pair][1] == np.sign(differences.sum()) != 0
            verdict = ("better" if tested[pair][1] > 0 else "worse") if agreed else "tie"
        else:
            # Not even a win on every unit could have passed.
            verdict = "too_few" if p is None or len(tested) * 2.0 ** (1 - len(differences)) > alpha else "tie"
        results[pair] = Contest(differences, p, verdict)
    return results


def signed_rank(differences: Values) -> tuple[float, float]:
    """The two-sided p-value of Wilcoxon's test, and the side to which the ranks lean.

    It equals scipy.stats's, which takes seconds for a dozen differences with ties, and a second to import.
    """
    nonzero = differences[differences != 0]
    if (n := len(nonzero)) < 2:
        return 1.0, 0.0
    _, group, sizes = np.unique(np.abs(nonzero), return_inverse=True, return_counts=True)
    ranks = (2 * sizes.cumsum() - sizes + 1)[group]  # Doubled, so that those of ties are whole too.
    balance = int(ranks @ np.sign(nonzero))
    if n <= (_EXACT_UP_TO if len(sizes) == n else _EXACT_WITH_TIES_UP_TO):
        ways = np.zeros(ranks.sum() + 1)  # Of choosing signs, for each sum of the positive ranks.
        ways[0] = 1
        for rank in ranks:
            ways[rank:] += ways[:-rank].copy()
        p = 2 * ways[: (ranks.sum() - abs(balance)) // 2 + 1].sum() / 2**n
    else:
        p = 2 * special.ndtr(-abs(balance) / np.linalg.norm(ranks))
    return min(1.0, float(p)), float(np.sign(balance))
