from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from dealhall.analysis.statistics import contests, holm, signed_ranks
from tests.support.commands import dealhall, rows
from tests.support.studies import write_study


def contest(differences):
    return contests({("a", "b"): np.array(differences, dtype=float)}, 0.05)["a", "b"]


def alarms(studies):
    pairs = list(combinations(range(3), 2))
    found = (contests({(a, b): u[:, a] - u[:, b] for a, b in pairs}, 0.05) for u in studies)
    return np.mean([any(c.verdict in ("better", "worse") for c in one.values()) for one in found])


def test_identical_agents_are_told_apart_no_more_often_than_the_stated_level():
    """Days share a block's market, and each agent has its own luck with that market."""
    draws = np.random.default_rng(1)
    studies = draws.normal(size=(600, 20, 1, 1)) * 5 + draws.standard_t(3, size=(600, 20, 1, 3))
    days = studies + draws.normal(size=(600, 20, 12, 3))
    assert alarms(days.mean(axis=2)) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 600)
    assert alarms(days[:100].reshape(100, -1, 3)) > 0.5  # Which is why the unit is the block.


@pytest.mark.full_size
def test_copies_of_one_engine_in_the_real_market_are_told_apart_no_more_often(tmp_path):
    study = write_study(tmp_path, [{"name": "rv", "copies": 3}], blocks=1600, episodes=1)
    dealhall("run", study, "--out", tmp_path / "run")
    payoffs = np.array([float(row["payoff"]) for row in rows(tmp_path / "run/outcomes.csv")])
    studies = payoffs.reshape(100, 16, 2, 3).transpose(0, 2, 1, 3).reshape(200, 16, 3)
    assert alarms(studies) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 200)


def test_the_pairs_of_the_agent_in_focus_are_a_family_of_their_own():
    """Ten wins in ten blocks have p = 2/1024, which passes among 9 tests and not among 45."""
    payoffs = np.random.default_rng(0).normal(size=(10, 10)) - 100 * (np.arange(10) == 0)[:, None]
    pairs = {(f"a{a}", f"a{b}"): payoffs[a] - payoffs[b] for a, b in combinations(range(10), 2)}
    alone, among_all = (contests(pairs, 0.05, focus)["a0", "a1"] for focus in ("a0", None))
    assert (alone.verdict, alone.p_holm) == ("worse", pytest.approx(9 * 2 / 1024))
    assert (among_all.verdict, among_all.p_holm) == ("too_few", pytest.approx(45 * 2 / 1024))


def test_holm_steps_down_and_never_decreases():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]


def test_the_p_value_is_that_of_flipping_every_sign():
    differences = np.array([3.0, -1, 4, 9, 2.5, 6, -5, 8, 7])
    ranks = stats.rankdata(abs(differences))
    sums = [abs(np.dot(signs, ranks)) for signs in product([-1, 1], repeat=9)]
    exact = np.mean(np.array(sums) >= abs(np.dot(np.sign(differences), ranks)))
    assert contest(differences).p_holm == pytest.approx(exact)


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([1, 2, 3, 4, 5, 6], "better"),
        ([-1, -2, -3, -4, -5, -6], "worse"),
        ([1, 2, 3, 4, 5], "too_few"),
        ([np.nan] * 9, "too_few"),
        ([0] * 20, "tie"),
        ([*range(1, 30), -10_000], "tie"),  # Ahead on nearly every block, and behind on the mean.
    ],
)
def test_verdicts(differences, verdict):
    assert contest(differences).verdict == verdict


@pytest.mark.full_size
def test_a_study_may_take_the_episode_as_its_unit(tmp_path):
    found = {}
    for unit in ("block", "episode"):
        study = write_study(tmp_path, ["r", "opt"], blocks=1, episodes=30, statistics={"unit": unit})
        dealhall("run", study, "--out", tmp_path / unit)
        last = rows(tmp_path / unit / "comparisons.csv")[-1]
        found[unit] = (
            last["verdict"],
            last["shared"],
            rows(tmp_path / unit / "summary.csv")[0]["ci_low"] != "",
        )
    assert found == {"block": ("too_few", "1", False), "episode": ("better", "30", True)}


@pytest.mark.parametrize("n", [2, 3, 7, 14, 30, 50, 51, 400])
@pytest.mark.parametrize("tied", [False, True])
def test_the_signed_rank_test_gives_scipys_p_values(n, tied):
    draws = np.random.default_rng(n)
    for shift in (0, 0.5, -1, 9):
        sample = draws.normal(shift, size=n)
        sample = np.sign(sample) * np.ceil(2 * np.abs(sample)) if tied else sample
        (p,), (lean,) = signed_ranks(np.append(sample, [0, 0])[None])
        assert p == pytest.approx(stats.wilcoxon(sample).pvalue, rel=1e-9)
        assert lean == np.sign(np.sign(sample) @ stats.rankdata(np.abs(sample)))
