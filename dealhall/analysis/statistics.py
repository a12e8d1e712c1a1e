"""Tests of paired and of independent samples, with Holm's correction. The manual gives the method."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.

from dealhall.analysis.intervals import Interval, Values

Pair = tuple[str, str]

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
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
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
    shared = {pair: values[~np.isnan(values)] for pair, values in differences.items()}
    own = {pair: values for pair, values in shared.items() if focus in pair}
    others = {pair: values for pair, values in shared.items() if focus not in pair}
    return _family(own, alpha) | _family(others, alpha)


def _family(pairs: Mapping[Pair, Values], alpha: float) -> dict[Pair, Contest]:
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
        p = 2 * scipy.special.ndtr(-abs(balance) / np.linalg.norm(ranks))
    return min(1.0, float(p)), float(np.sign(balance))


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
