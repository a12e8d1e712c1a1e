"""One score over cases and roles: what counts how much, and what its intervals claim."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.stats

from dealhall.analysis.boards import Scoring, Sums
from dealhall.analysis.cells import Played, against_par, on_own_scale
from dealhall.analysis.intervals import bounded_interval
from dealhall.analysis.overall import Terms, overall_of
from dealhall.journal.outcomes import Outcome
from tests.support.fields import FIELDS, coverage, ranked


def overall(scores, blocks=1, entered=None):
    """From the score of each agent, case and role."""
    cells, unit = on_own_scale(
        Played(agent, str(case), role, case, block, score)
        for (agent, case, role), score in scores.items()
        for block in range(blocks)
    )
    roles = {agent: {role for who, _, role in scores if who == agent} for agent, *_ in scores}
    found = overall_of(cells, Terms(roles | (entered or {}), unit=unit, bounded=True))
    return found, {one.agent: one for one in found.standings}


def test_repeating_the_same_cases_adds_no_certainty():
    scores = {(a, case, "r"): 0.2 + case / 10 + (a == "a") / 10 for a in "ab" for case in range(3)}
    (once, few), (often, many) = overall(scores), overall(scores, blocks=40)
    assert many["a"].interval == pytest.approx(few["a"].interval)
    assert few["a"].interval == pytest.approx(bounded_interval(np.array([0.3, 0.4, 0.5]), 0.05))
    assert (often.unit, many["a"].units, many["a"].rank_interval) == ("case", 3, (1, 2))
    assert once.compare("a", "b").verdict == often.compare("a", "b").verdict == "too_few"
    wider, by_agent = overall({(a, c, "r"): c / 20 + (a == "a") / 10 for a in "ab" for c in range(8)})
    assert (wider.beaten_by("a"), by_agent["b"].rank_interval) == (["b"], (2, 2))


def test_blocks_that_all_agree_leave_the_doubt_of_one_that_does_not():
    found, by_agent = overall({("a", "case", "r"): 1.0}, blocks=30)
    assert found.unit == "block"
    assert by_agent["a"].interval == pytest.approx((0.025 ** (1 / 30), 1))  # Clopper and Pearson's.


def test_the_interval_covers_a_score_that_rarely_collapses():
    draws = np.random.default_rng(1)
    samples = np.where(draws.random((400, 8)) < 0.1, 0, draws.uniform(0.7, 0.9, (400, 8)))
    assert np.mean([low <= 0.72 <= high for low, high in (bounded_interval(s, 0.05) for s in samples)]) > 0.95


def test_an_even_difference_gets_students_paired_test():
    second = np.random.default_rng(1).uniform(0.3, 0.6, 21)
    first = second + np.linspace(-0.1, 0.16, 21)
    found, _ = overall(
        {(a, c, "r"): x for a, own in (("a", first), ("b", second)) for c, x in enumerate(own)}
    )
    expected, got = scipy.stats.ttest_rel(first, second), found.compare("a", "b")
    assert (got.p_holm, *got.interval) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_an_easy_case_is_no_advantage_and_a_role_that_was_not_entered_scores_nothing():
    skill, ease = {"good": 0.1, "fair": 0, "poor": -0.1}, {"easy": 0.7, "hard": 0.2}
    scores = {
        (agent, case, role): skill[agent] + ease[role] + case / 10
        for agent in skill
        for case in (0, 1)
        for role in ease
        if agent != "poor" or (case, role) == (1, "easy")
    }
    found, by_agent = overall(scores, entered={"poor": set(ease)})
    assert {a: one.score for a, one in by_agent.items()} == pytest.approx({a: 0.5 + skill[a] for a in skill})
    assert (found.adjusted, by_agent["poor"].raw_score) == (["poor"], pytest.approx(0.7))
    assert found.compare("good", "poor").difference == pytest.approx(0.2)
    poor = overall(scores)[1]["poor"]
    assert (poor.score, poor.stayed_out) == (pytest.approx(0.65 / 2), ["hard"])


def test_agents_with_no_role_in_common_are_not_ranked_against_each_other():
    apart = {("a", 1, "x"): 0.2, ("b", 1, "y"): 0.9, ("c", 1, "x"): 0.3}
    found, by_agent = overall(apart)
    assert {agent: (one.group, one.rank) for agent, one in by_agent.items()} == {
        "c": (1, 1),
        "a": (1, 2),
        "b": (2, 1),
    }
    assert found.compare("a", "c") and not found.compare("a", "b")
    found, by_agent = overall(apart | {(agent, 1, role): 0.6 for agent in "de" for role in "xy"})
    assert [by_agent[agent].rank for agent in "debca"] == [1, 1, 3, 3, 4]
    assert found.compare("a", "d") and not found.compare("a", "b")


def payoffs(**roles):
    """By role and agent, 30 blocks of two episodes around the given mean."""
    noise = np.random.default_rng(1).normal(0, 1, (9, 30, 2))
    return {
        role: {a: mean + noise[at] for at, (a, mean) in enumerate(own.items())} for role, own in roles.items()
    }


def scores(field):
    return {one.agent: one.score for one in ranked(field).standings}


FIELD = payoffs(rich={"a": 1000, "b": 990, "c": 980}, poor={"a": 10, "b": 20, "c": 15})


def test_neither_a_roles_unit_nor_its_small_differences_decide():
    plain = ranked(FIELD).standings
    assert [(one.agent, one.rank_interval) for one in plain] == [("b", (1, 1)), ("c", (2, 2)), ("a", (3, 3))]
    scaled = ranked(FIELD | {"poor": {agent: 1e6 * own for agent, own in FIELD["poor"].items()}}).standings
    for one, other in zip(plain, scaled, strict=True):
        assert (one.score, *one.interval) == pytest.approx((other.score, *other.interval))
        assert one == replace(
            other, **{key: getattr(one, key) for key in ("score", "interval", "raw_score", "roles")}
        )


@pytest.mark.parametrize(
    "newcomer", [lambda own: own["c"] - 1e7, lambda own: own["b"], lambda own: 0 * own["a"]]
)
def test_a_disaster_a_copy_or_a_crash_moves_no_other_score(newcomer):
    found = scores({role: own | {"new": newcomer(own)} for role, own in FIELD.items()})
    assert found.pop("new") in (0, found["b"])
    assert found == pytest.approx(scores(FIELD))


def test_staying_out_of_a_bad_role_or_crashing_in_it_is_no_gain():
    poor = FIELD["poor"]
    played, losing, crashed = (
        scores(FIELD | {"poor": poor | {"a": own}})["a"] for own in (poor["a"], -poor["a"], 0 * poor["a"])
    )
    assert played > losing == crashed == scores(FIELD | {"poor": {a: poor[a] for a in "bc"}})["a"]


@pytest.mark.parametrize("payoff", [50, -50])
def test_what_others_won_for_a_seat_that_never_moved_is_not_its_score(payoff):
    sums = Sums(["sound", "flaky", "dead"], 10, 1)
    for block in range(1, 11):
        for agent, moves in (("sound", 1), ("flaky", block % 2), ("dead", 0)):
            sums.add(
                Outcome("main", block, block, "r", agent, "seat", 1, payoff, moves, 0, 1 - moves, 0, 0), 0
            )
    board = sums.board("main", "r", Scoring(0.05, 1))
    sound, flaky, dead = against_par("main", "r", board.sample, range(10)).scores.mean(axis=1)
    assert sound > 0.4 and (flaky, dead) == pytest.approx((sound / 2, 0))
    assert {score.mean_payoff for score in board.scores} == {payoff}


@pytest.mark.parametrize("means", [(-10, -12, -15), (0.3, -0.1, -0.6), (-1, -1.5, -2)])
def test_a_role_of_costs_or_of_even_stakes_still_ranks_its_agents(means):
    found = scores(payoffs(only=dict(zip("abc", means, strict=True))))
    assert 1.2 > found["a"] > found["b"] > found["c"] >= 0


@pytest.mark.parametrize("name", FIELDS)
def test_the_intervals_of_scores_and_ranks_cover_the_truth(name):
    of_scores, of_all_ranks, width = coverage(name, max(40, 600 // FIELDS[name].agents))
    assert of_scores > 0.92 and of_all_ranks >= 0.9
    assert width < 0.9 or not FIELDS[name].spread  # Intervals that left every place open would cover too.
