"""Effects and power: against statsmodels, in simulation, and where there is no answer."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestIndPower, TTestPower
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from dealhall.analysis.experiments.contrasts import Group, estimate
from dealhall.analysis.experiments.power import detectable, need, power_at
from tests.support.experiments import MadeUp

approx = pytest.approx


def two_cells(first, second, *, paired):
    groups = [Group([at], one[None], np.ones((1, len(one)))) for at, one in enumerate((first, second))]
    both = [Group([0, 1], np.array([first, second]), np.ones((2, len(first))))] if paired else groups
    return estimate(both, np.array([[1.0, -1.0]]))[0]


def test_paired_effects_are_those_of_a_regression_clustered_by_block_and_of_a_repeated_anova():
    made = MadeUp(14)
    values = made.draw("skewed", np.random.default_rng(1)) + np.arange(6)[:, None] ** 2 / 9
    effects = made.effects(values)
    cells = [(cell // 3, cell % 3, block, one) for (cell, block), one in np.ndenumerate(values)]
    frame = pd.DataFrame(cells, columns=["a", "b", "block", "y"])
    clustered = {"groups": frame.block, "use_correction": False}
    fit = ols("y ~ I(a - 0.5) * C(b)", frame).fit(cov_type="cluster", cov_kwds=clustered)
    # The columns are 1, b1, b2, a, a:b1 and a:b2.
    rows = np.array([[0, 0, 0, 1, 1 / 3, 1 / 3], *np.eye(6)[[1, 2]], [0, -1, 1, 0, 0, 0], *np.eye(6)[4:]])
    theirs = fit.t_test(rows, cov_p=fit.cov_params() * 14 / 13, use_t=True)
    assert [one.estimate.value for one in effects] == approx(theirs.effect)
    assert [one.estimate.error for one in effects] == approx(theirs.sd)
    assert [one.p for one in effects] == approx(theirs.pvalue)
    assert np.array([one.interval for one in effects]) == approx(theirs.conf_int())
    assert [one.p_holm for one in effects] == approx(multipletests(theirs.pvalue, method="holm")[1])
    assert effects[0].p == approx(AnovaRM(frame, "y", "block", ["a", "b"]).fit().anova_table["Pr > F"]["a"])


def test_a_factor_whose_levels_had_other_seeds_gets_welchs_test_and_the_other_stays_paired():
    made = MadeUp(9, lambda cell: cell // 3)
    values = made.draw("normal", np.random.default_rng(2)) * np.array([1, 1, 1, 3, 3, 3])[:, None]
    effects = made.effects(values)
    assert [made.design.is_paired([name]) for name in ("turns", "lanes")] == [False, True]
    for effect, first, second in (
        (effects[0], values[3:].mean(axis=0), values[:3].mean(axis=0)),
        (effects[4], values[4] - values[3], values[1] - values[0]),
    ):
        theirs = CompareMeans.from_data(first, second)
        assert effect.p == approx(theirs.ttest_ind(usevar="unequal")[1])
        assert effect.interval == approx(theirs.tconfint_diff(usevar="unequal"))


def test_independent_cells_with_gaps_are_those_of_a_regression_with_unequal_variances():
    made, draws = MadeUp(12, lambda cell: cell), np.random.default_rng(3)
    values = np.where(draws.random((6, 12)) < 0.25, np.nan, made.draw("skewed", draws))
    frame = pd.DataFrame([(cell, one) for (cell, _), one in np.ndenumerate(values)], columns=["cell", "y"])
    theirs = ols("y ~ 0 + C(cell)", frame).fit(cov_type="HC2").t_test(np.repeat([-1 / 3, 1 / 3], 3))
    found = made.effects(values)[0].estimate
    assert (found.value, found.error) == approx((theirs.effect.item(), theirs.sd.item()))


@pytest.mark.parametrize(
    ("effect", "alpha", "power"), [(0.3, 0.05, 0.8), (1.1, 0.005, 0.95), (0.02, 0.01, 0.5)]
)
def test_the_blocks_needed_are_those_of_statsmodels(effect, alpha, power):
    first, second = np.random.default_rng(4).normal(size=(2, 10))
    paired, spread = two_cells(first, second, paired=True), DescrStatsW(first - second, ddof=1).std
    blocks = need(paired, effect, alpha, power)
    assert blocks.units == math.ceil(TTestPower().solve_power(effect / spread, None, alpha, power))
    assert blocks.low < blocks.units < blocks.high
    assert TTestPower().power(detectable(paired, alpha, power) / spread, 10, alpha) == approx(power, abs=1e-4)
    apart, size = two_cells(first, first + 1, paired=False), effect / first.std(ddof=1)
    assert need(apart, effect, alpha, power).units == math.ceil(
        TTestIndPower().solve_power(size, None, alpha, power)
    )
    assert power_at(apart.spread, effect, alpha, 7) == approx(TTestIndPower().power(size, 7, alpha))


@pytest.mark.parametrize("shape", ["normal", "skewed", "share", "rare"])
def test_false_alarms_are_no_commoner_than_stated_and_intervals_hold_the_truth(shape):
    draws, found = np.random.default_rng(5), []
    for made in (MadeUp(12), MadeUp(8, lambda cell: cell)):
        found += [made.effects(made.draw(shape, draws), share=shape in ("share", "rare")) for _ in range(200)]
    assert np.mean([any(one.is_shown for one in study) for study in found]) < 0.07
    assert np.mean([one.interval[0] <= 0 <= one.interval[1] for study in found for one in study]) > 0.93


def test_a_study_of_the_size_that_a_pilot_asks_for_has_the_promised_power():
    draws, pilot = np.random.default_rng(6), MadeUp(2000)
    found = pilot.effects(pilot.draw("normal", draws))[0].estimate
    made, lift = MadeUp(need(found, 0.6, 0.05 / 6, 0.8).units), np.repeat([0, 0.6], 3)[:, None]
    hits = [made.effects(made.draw("normal", draws) + lift)[0].verdict == "higher" for _ in range(300)]
    assert 0.74 < np.mean(hits) < 0.88


@pytest.mark.parametrize("shape", ["share", "rare", "steady"])
def test_the_error_p_value_and_interval_of_a_share_are_of_one_test(shape):
    made = MadeUp(12)
    steady = np.repeat([0, 0.25], 3)[:, None] * np.ones(12)
    values = steady if shape == "steady" else made.draw(shape, np.random.default_rng(8))
    effects = made.effects(values, share=True)
    by_block = values[3:].mean(axis=0) - values[:3].mean(axis=0)
    assert effects[0].estimate.error == approx(math.sqrt(by_block.var(ddof=1) / 12 + 6 / (3 * 48) ** 2))
    for one in effects:
        value, error = one.estimate.value, one.estimate.error
        assert one.p == approx(2 * stats.t.sf(abs(value) / error, 11))
        assert one.interval == approx(stats.t.interval(0.95, 11, value, error))


def test_a_pilot_that_saw_a_rare_event_once_asks_for_enough_blocks():
    draws, once = np.random.default_rng(9), np.zeros((6, 12))
    once[3, 0] = 0.25
    pilot = MadeUp(12).effects(once, share=True)[0]
    assert detectable(pilot.estimate, 0.05 / 6, 0.8) > pilot.interval[1] - pilot.estimate.value
    made, rates = MadeUp(need(pilot.estimate, 0.05, 0.05 / 6, 0.8).units), np.repeat([0, 0.05], 3)[:, None]
    studies = (draws.binomial(4, rates, (6, made.blocks)) / 4 for _ in range(200))
    assert 0.74 < np.mean([made.effects(one, share=True)[0].verdict == "higher" for one in studies]) < 0.95


def test_where_the_blocks_cannot_tell_there_is_no_verdict():
    draws, lift = np.random.default_rng(7), np.repeat([0, 100], 3)[:, None]

    def first(blocks, change, seed_of=lambda cell: 0):
        made = MadeUp(blocks, seed_of)
        return made.effects(change(made.draw("normal", draws)))[0]

    alone = first(1, lambda values: values + lift)
    assert (alone.verdict, alone.p, alone.interval) == ("too_few", None, None)
    assert [first(n, lambda values: values + lift).verdict for n in (5, 6)] == ["too_few", "higher"]
    apart = [first(n, lambda values: values + lift, lambda cell: cell // 3).verdict for n in (3, 4)]
    assert apart == ["too_few", "higher"]
    assert first(9, lambda values: 0.1 * values[[0] * 6]).verdict == "identical"
    steady = first(12, lambda values: values[[0] * 6] + lift)
    assert (steady.verdict, steady.p, steady.interval) == ("higher", approx(2**-11), None)
    assert need(steady.estimate, 1, 0.05, 0.8) is None
    assert first(9, lambda values: np.where(lift, np.nan, values)).verdict == "undefined"
