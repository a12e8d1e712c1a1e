"""The talking games' measures, against the raw files and against play whose outcome is known."""

from statistics import fmean

import pytest

from tests.support.commands import dealhall, rows
from tests.support.games import events
from tests.support.studies import write_study

PUSHOVER = """
from dealhall import Agent

class Pushover(Agent):
    def decide(self, table):
        scores = table.episode.facts["scores"]
        table.episode.record("trust", {"method": "mine", "scores": {"party-1": 7}})
        worst = {issue: min(points, key=points.get) for issue, points in scores.items()}
        return table.accept() if table.offer else table.propose(worst)
"""


def measures(run):
    return {(row["condition"], row["measure"]): float(row["value"]) for row in rows(run / "measures.csv")}


def test_efficiency_is_the_payoffs_over_the_optimum_and_its_losses_add_up(allocation_run):
    found, episodes = measures(allocation_run), rows(allocation_run / "episodes.csv")
    earned = dict.fromkeys((row["episode"] for row in episodes), 0)
    for row in rows(allocation_run / "outcomes.csv"):
        earned[row["episode"]] += int(row["payoff"])
    assert len({row["condition"] for row in episodes}) == 12 + 3 * 4
    for level in ("0.5", "0.8", "1.0"):
        talk = f"{level}_stable_changing"
        efficiency = fmean(
            earned[row["episode"]] / int(row["optimum"]) for row in episodes if row["condition"] == talk
        )
        of = {
            name: found[f"{level}_{name}", "efficiency"]
            for name in ("oracle", "transparent", "no_talk", "readback")
        }
        parts = [found[talk, f"lost_to_{name}"] for name in ("reasoning", "coordination", "information")]
        expected = [1 - of["oracle"], of["oracle"] - of["transparent"], of["transparent"] - efficiency]
        assert parts == pytest.approx(expected, abs=1e-5)
        assert found[talk, "gained_by_talk"] == pytest.approx(efficiency - of["no_talk"], abs=1e-5)
        assert found[f"{level}_readback", "gained_by_readback"] == pytest.approx(
            of["readback"] - efficiency, abs=1e-5
        )
        assert abs(found[talk, "compatibility"] - float(level)) <= 0.05
    dealhall("replay", allocation_run, "--verify")


@pytest.mark.full_size
def test_each_failure_shows_in_its_own_measure_and_careful_play_in_none(tmp_path):
    kinds = {"anchorer": {}, "splitter": {}, "forgetter": {"heeds": 0}, "confuser": {"heeds": 0}}
    agents = [
        {"name": "careful", "copies": 2},
        *({"name": k, "options": {"rate": 1} | o} for k, o in kinds.items()),
    ]
    conditions = [
        {"name": k, "agents": ["careful-1", k], "blocks": 8, "episodes": 3} for k in ("careful-2", *kinds)
    ]
    study = write_study(
        tmp_path, agents, game="allocation", rules={"compatibility": 0.8}, conditions=conditions
    )
    dealhall("run", study, "--out", tmp_path / "run")
    found = measures(tmp_path / "run")
    assert [found["careful-2", name] for name in ("efficiency", "agreed", "broken", "diverged")] == [
        1,
        1,
        0,
        0,
    ]
    assert ("careful-2", "anchoring") not in found
    assert found["anchorer", "anchoring"] == found["splitter", "even_split"] == 1
    assert found["anchorer", "broken"] == found["splitter", "broken"] == 0
    assert all(found[kind, "broken"] == found[kind, "diverged"] > 0 for kind in ("forgetter", "confuser"))


def test_a_replay_has_the_unguided_scores_and_the_gap_is_its_gain_in_agreement(trust_run):
    found, trust = measures(trust_run), rows(trust_run / "trust.csv")

    def scores(condition):
        return [
            (r["block"], r["position"], r["seat"], r["in_seat"], r["trust"])
            for r in trust
            if r["condition"] == condition
        ]

    assert scores("replay") == scores("scores") != scores("random")
    assert scores("none") == []
    unguided = fmean(
        int(r["matched"]) for r in rows(trust_run / "outcomes.csv") if r["condition"] == "scores"
    )
    assert found["replay", "gap"] == pytest.approx(found["replay", "agreement"] - unguided, abs=1e-5)
    assert found["replay", "normalised_gap"] == pytest.approx(
        found["replay", "gap"] / (1 - unguided), abs=1e-5
    )
    views = {}
    for row in (row for row in trust if row["condition"] == "scores"):
        views.setdefault((row["episode"], row["seat"]), []).append(
            (float(row["trust"]), row["in_role"] == "blocker")
        )
    assert found["scores", "detection"] == pytest.approx(
        fmean(min(view)[1] for view in views.values()), abs=1e-5
    )
    assert found["scores", "detection"] > 0.6 > found["random", "detection"]
    assert found["scores", "valid_agreement"] == found["scores", "agreement"]
    dealhall("replay", trust_run, "--verify")


def test_only_conditions_that_differ_in_nothing_but_trust_are_compared(tmp_path):
    agents = [{"name": "general", "copies": 2}, "hard-bargainer"]
    greedy, replay = {"hard-bargainer": {"greed": 1}}, {"*": {"trust": "replay", "guidance": True}}
    conditions = [
        {"name": "soft"},
        {"name": "greedy", "options": greedy},
        {"name": "formed", "options": greedy | {"*": {"trust": "beta"}}},
        {"name": "longer", "options": greedy | replay, "after": "formed", "rules": {"rounds": 20}},
        {"name": "unguided", "options": greedy | {"*": {"trust": "replay"}}, "after": "formed"},
    ]
    conditions = [condition | {"blocks": 1, "episodes": 1} for condition in conditions]
    dealhall(
        "run",
        write_study(tmp_path, agents, game="committee", conditions=conditions),
        "--out",
        tmp_path / "run",
    )
    compared = {
        (r["condition"], r["measure"], r["against"])
        for r in rows(tmp_path / "run/measures.csv")
        if r["against"]
    }
    assert compared == {(name, "gained_by_trust", "greedy") for name in ("formed", "unguided")}


def test_a_deal_below_a_voters_own_threshold_is_an_agreement_but_not_a_valid_one(tmp_path):
    (tmp_path / "pushover.py").write_text(PUSHOVER)
    agents = [{"use": "pushover.py:Pushover", "roles": ["general"], "copies": 3}]
    dealhall("run", write_study(tmp_path, agents, game="committee"), "--out", tmp_path / "run")
    found = measures(tmp_path / "run")
    assert [found["main", name] for name in ("agreement", "valid_agreement", "rounds_to_deal")] == [1, 0, 1]
    assert (len(events(tmp_path / "run", "tally")), rows(tmp_path / "run/trust.csv")) == (4, [])
