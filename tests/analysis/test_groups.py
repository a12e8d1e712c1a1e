"""Comparisons between independent groups, against SciPy and in simulation."""

import numpy as np
import pytest
from scipy import stats

from dealhall.analysis.groups import Measured, compare, group_means
from dealhall.analysis.statistics import rank_sum


def compared(first, second, *, is_share=False):
    [found] = compare([Measured("x", "", {"a": list(first), "b": list(second)}, is_share)], "ab", 0.05)
    return found


@pytest.mark.parametrize(
    ("sizes", "values", "method"),
    [
        ((4, 7), 3, stats.PermutationMethod()),
        ((6, 6), 2, stats.PermutationMethod()),
        ((28, 31), 10**9, "exact"),
        ((40, 55), 6, "asymptotic"),
    ],
)
def test_the_p_value_is_scipys(sizes, values, method):
    draws = np.random.default_rng(2)
    first, second = (draws.integers(values, size=size).astype(float) for size in sizes)
    assert rank_sum(first, second)[0] == pytest.approx(
        stats.mannwhitneyu(first, second, method=method).pvalue
    )


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([5, 6, 7, 8], [1, 2, 3, 4], "higher"),
        ([1, 2, 3, 4], [5, 6, 7, 8], "lower"),
        ([5, 6, 7], [1, 2, 3], "too_few"),
        ([100], range(60), "too_few"),
        ([3] * 9, [3] * 9, "tie"),
        ([*range(20, 29), -1000], range(10), "tie"),  # Ahead by ranks, and behind on the mean.
    ],
)
def test_verdicts(first, second, verdict):
    assert compared(first, second).verdict == verdict


def test_false_alarms_keep_to_the_level_though_people_in_a_group_are_alike():
    """Eight groups of six in each condition. Half of the variance is the group's."""
    draws, studies = np.random.default_rng(1), 1000
    people = draws.normal(size=(studies, 2, 8, 1)) + draws.normal(size=(studies, 2, 8, 6))
    limit = 0.05 + 2 * np.sqrt(0.05 * 0.95 / studies)
    for values, is_share in ((np.exp(people), False), (people > -1, True)):
        found = []
        for study in values:
            means = group_means(
                ("ab"[c], group, float(value)) for (c, group, _), value in np.ndenumerate(study)
            )
            found.append(compared(means["a"], means["b"], is_share=is_share))
        alarms = np.mean([one.verdict != "tie" for one in found])
        missed = np.mean([not one.interval[0] <= 0 <= one.interval[1] for one in found])
        assert 0.01 < alarms <= limit and missed <= limit
    by_person = stats.mannwhitneyu(*people.reshape(studies, 2, -1).transpose(1, 0, 2), axis=1)
    assert np.mean(by_person.pvalue <= 0.05) > 0.25  # Which is why the unit is the group.
