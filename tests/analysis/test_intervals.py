"""Intervals cover the truth as often as they say. A benchmark does the same on real play."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from dealhall.analysis.intervals import (
    Ratio,
    count_interval,
    difference_interval,
    mean_interval,
    share_interval,
)
from dealhall.games.committee.analysis.measures import normalised_gap_interval

STUDIES = 500
LEAST = 0.95 - 2 * np.sqrt(0.05 * 0.95 / STUDIES)


def failures(by_block, blocks=30, episodes=4):
    totals = np.zeros(blocks)
    totals[: len(by_block)] = by_block
    return Ratio(totals, np.full(blocks, float(episodes)))


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in filter(None, intervals)])


def clustered(draws, rate, alike, counts):
    """Each block has a rate of its own. `alike` is the correlation of two episodes within one."""
    size = 1 / alike - 1
    totals = draws.binomial(counts, draws.beta(rate * size, (1 - rate) * size, size=counts.shape))
    return [Ratio(*pair) for pair in zip(totals.astype(float), counts.astype(float), strict=True)]


def test_three_failures_in_120_exclude_zero_and_allow_more_than_none_do():
    assert share_interval(failures([]), 0.05) == pytest.approx((0, 0.1157), abs=1e-4)
    assert share_interval(failures([1, 1, 1]), 0.05) == pytest.approx((0.0053, 0.1367), abs=1e-4)


@pytest.mark.parametrize(("blocks", "slack"), [(2, 0.01), (5, 0.01), (30, 0)])
def test_both_ends_of_a_share_rise_with_every_failure_wherever_it_falls(blocks, slack):
    """With few blocks, the beta distribution that stands for the exact one can be a point off."""
    draws = np.random.default_rng(blocks)
    episodes = np.repeat(np.arange(blocks), 4)
    for order in (episodes, *(draws.permutation(episodes) for _ in range(5))):
        counted = (np.bincount(order[:n], minlength=blocks) for n in range(len(order) + 1))
        ends = [share_interval(failures(one, blocks), 0.05) for one in counted]
        assert all(a[0] < b[0] + slack and a[1] < b[1] + slack for a, b in pairwise(ends))
        assert (ends[0][0], ends[-1][1]) == (0, 1)


@pytest.mark.parametrize("seen", [0, 1, 3, 60, 120])
def test_with_one_episode_to_a_unit_a_share_has_the_exact_interval(seen):
    exact = stats.binomtest(seen, 120).proportion_ci()
    assert share_interval(failures([1] * seen, 120, 1), 0.05) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("blocks", [5, 30])
@pytest.mark.parametrize(("rate", "alike"), [(0.025, 0.01), (0.025, 0.5), (0.08, 0.99), (0.5, 0.3)])
@pytest.mark.full_size
def test_shares_and_their_differences_are_covered_however_they_cluster(blocks, rate, alike):
    draws = np.random.default_rng(blocks)
    even, uneven = np.full((STUDIES, blocks), 4), draws.integers(0, 12, size=(STUDIES, blocks))
    for counts in (even, uneven):
        first, second = (clustered(draws, one, alike, counts) for one in (rate, rate / 5))
        assert coverage((share_interval(one, 0.05) for one in first), rate) >= LEAST
        spans = (difference_interval(*pair, 0.05) for pair in zip(first, second, strict=True))
        assert coverage(spans, 0.8 * rate) >= LEAST


def test_a_normalised_gap_is_covered():
    draws, counts = np.random.default_rng(0), np.full((STUDIES, 8), 5)
    pairs = zip(clustered(draws, 0.9, 0.2, counts), clustered(draws, 0.8, 0.2, counts), strict=True)
    assert coverage((normalised_gap_interval(*pair, 0.05) for pair in pairs), 0.5) >= LEAST


@pytest.mark.parametrize("n", [2, 5, 12, 40])
def test_a_mean_is_covered_and_not_by_far_too_much(n):
    samples = np.random.default_rng(n).normal(size=(2000, n))
    assert 0.94 <= coverage((mean_interval(sample, 0.05) for sample in samples), 0) <= 0.98


@pytest.mark.parametrize(("n", "least"), [(5, 0.93), (12, 0.945), (40, 0.945)])
def test_the_mean_of_skewed_payoffs_is_covered(n, least):
    """Student's interval alone covers about 89% of twelve."""
    samples = np.random.default_rng(n).exponential(size=(2000, n))
    assert coverage((mean_interval(sample, 0.05) for sample in samples), 1) >= least
    assert coverage((mean_interval(-sample, 0.05) for sample in samples), -1) >= least


def test_a_rare_count_excludes_zero_once_seen_and_is_covered():
    assert count_interval(failures([1]), 0.05)[0] > 0
    totals = np.random.default_rng(0).poisson(0.1, size=(STUDIES, 30))
    assert coverage((count_interval(failures(one), 0.05) for one in totals), 0.025) >= LEAST


def test_one_unit_or_units_that_all_agree_give_no_interval_for_a_mean():
    assert [mean_interval(np.array(units), 0.05) for units in ([], [3.0], [0.1] * 7)] == [None] * 3
    assert share_interval(failures([1], blocks=1), 0.05) is None
    low, high = difference_interval(failures([]), failures([]), 0.05)
    assert low == pytest.approx(-high) and high > 0.1
