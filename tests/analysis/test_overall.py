"""One score over cases and roles: what counts how much, and what its interval claims."""

import numpy as np
import pytest

from dealhall.analysis.intervals import bounded_interval
from dealhall.analysis.overall import Played, overall_of


def overall(scores, blocks=1):
    """From the score of each agent, case and role."""
    played = [
        Played(agent, str(case), role, case, block, score, 0, True)
        for (agent, case, role), score in scores.items()
        for block in range(blocks)
    ]
    found = overall_of(played, (), 0.05, None)
    return found, {one.agent: one for one in found.standings}


def test_repeating_the_same_cases_adds_no_certainty():
    scores = {(a, case, "r"): 0.2 + case / 10 + (a == "a") / 10 for a in "ab" for case in range(3)}
    (once, few), (often, many) = overall(scores), overall(scores, blocks=40)
    assert many["a"].interval == pytest.approx(few["a"].interval)
    assert (often.unit, many["a"].units, many["a"].episodes) == ("case", 3, 120)
    assert once.comparisons["a", "b"].verdict == often.comparisons["a", "b"].verdict == "too_few"
    wider, _ = overall({(a, case, "r"): case / 20 + (a == "a") / 10 for a in "ab" for case in range(8)})
    assert wider.beaten_by("a") == ["b"]


def test_blocks_that_all_agree_leave_the_doubt_of_one_that_does_not():
    found, by_agent = overall({("a", "case", "r"): 1.0}, blocks=30)
    assert found.unit == "block"
    assert by_agent["a"].interval == pytest.approx((0.025 ** (1 / 30), 1))  # Clopper and Pearson's.


def test_the_interval_covers_a_score_that_rarely_collapses():
    draws = np.random.default_rng(1)
    samples = np.where(draws.random((400, 8)) < 0.1, 0, draws.uniform(0.7, 0.9, (400, 8)))
    assert np.mean([low <= 0.72 <= high for low, high in (bounded_interval(s, 0.05) for s in samples)]) > 0.95


def test_an_easy_side_or_case_is_no_advantage():
    skill, ease = {"good": 0.1, "fair": 0, "poor": -0.1}, {"easy": 0.7, "hard": 0.2}
    scores = {
        (agent, case, role): skill[agent] + ease[role] + case / 10
        for agent in skill
        for case in (0, 1)
        for role in ease
        if agent != "poor" or (case, role) == (1, "easy")
    }
    found, by_agent = overall(scores)
    assert {a: one.score for a, one in by_agent.items()} == pytest.approx({a: 0.5 + skill[a] for a in skill})
    assert (found.adjusted, by_agent["poor"].raw_score) == (["poor"], pytest.approx(0.7))
    assert found.comparisons["good", "poor"].difference == pytest.approx(0.2)


def test_agents_with_no_side_in_common_are_ranked_apart():
    found, by_agent = overall({("a", 1, "x"): 0.2, ("b", 1, "y"): 0.9, ("c", 1, "x"): 0.3})
    ranks = {agent: (one.group, one.rank) for agent, one in by_agent.items()}
    assert ranks == {"c": (1, 1), "a": (1, 2), "b": (2, 1)}
    assert set(found.comparisons) == {("a", "c"), ("c", "a")}
