"""The larger built-in studies give the findings that the manual reports."""

import json

import pytest
from scipy.stats import spearmanr

from benchmarks.published import ENGINES, PAYOFFS
from tests.support.commands import dealhall, rows

pytestmark = [pytest.mark.full_size, pytest.mark.patient]

CONDITIONS = "balanced", "carriers_scarce", "shippers_scarce"


def play(folder, *words):
    dealhall("run", *words, "--out", folder)
    facts = json.loads((folder / "run.json").read_text())
    assert facts["incidents"] == []
    return facts, {(row["condition"], row["role"], row["agent"]): row for row in rows(folder / "summary.csv")}


def test_the_published_tournament_gives_the_published_findings(tmp_path):
    facts, summary = play(tmp_path, "freight-paper")
    assert (facts["episodes"], facts["study"]["statistics"]["unit"]) == (400 + 432 + 432, "episode")
    assert {summary[c, "carrier", engine]["n"] for c in CONDITIONS for engine in ENGINES} == {
        "400",
        "336",
        "432",
    }
    payoff = {cell: [float(summary[*cell, engine]["mean_payoff"]) for engine in ENGINES] for cell in PAYOFFS}
    for condition in CONDITIONS:
        assert spearmanr(payoff[condition, "carrier"], PAYOFFS[condition, "carrier"]).statistic >= 0.75
        assert float(summary[condition, "carrier", "rl2"]["match_rate"]) > 0.85
    assert len({payoffs.index(max(payoffs)) for payoffs in payoff.values()}) > 1
    rates = [float(summary[c, "carrier", "rl"]["match_rate"]) for c in ("balanced", "shippers_scarce")]
    assert rates[0] > 0.5 > 0.25 > rates[1]
    assert min(payoff["balanced", "shipper"]) == payoff["balanced", "shipper"][ENGINES.index("rl2")]


def test_the_champion_leads_every_rival_in_every_condition_and_role(tmp_path):
    play(tmp_path, "freight-champion", "--blocks", 45)
    own = [
        float(row["difference"]) for row in rows(tmp_path / "comparisons.csv") if row["agent"] == "champion"
    ]
    assert len(own) == 3 * 2 * 9
    assert min(own) > 0


def test_the_champion_is_strong_under_our_rules_too(tmp_path):
    dealhall("benchmark", "champion", "--seed", 7, "--out", tmp_path)
    own = [row for row in rows(tmp_path / "comparisons.csv") if row["agent"] == "champion"]
    assert "worse" not in {row["verdict"] for row in own}
    assert sum(row["verdict"] == "better" for row in own) > 2 / 3 * len(own)


def test_the_open_question_is_answered_over_every_training_seed(tmp_path):
    facts, _ = play(tmp_path, "freight-rl2", "--blocks", 10)
    files = [
        name
        for agent in facts["study"]["agents"]
        if agent["name"] == "rl2-fixed"
        for name in agent["sources"]
    ]
    answers = rows(tmp_path / "answers.csv")
    assert [(a["agent"], a["rival"], a["unit"]) for a in answers] == [("rl2-fixed", "rl2", "replicate")] * 6
    assert int(answers[0]["units"]) == len(files) / 2 >= 3
    assert float(answers[0]["ci_low"]) < float(answers[0]["difference"]) < float(answers[0]["ci_high"])


def test_the_trust_study_has_every_condition_in_both_populations_and_finds_the_blocker(tmp_path):
    facts, _ = play(tmp_path, "trust", "--blocks", 3)
    found = {
        (row["condition"], row["measure"]): float(row["value"]) for row in rows(tmp_path / "measures.csv")
    }
    assert facts["episodes"] == 2 * (3 + 3 * 3) * 3 * 20
    for population in ("two_hard", "one_hard"):
        assert found[f"{population}_fixed", "agreement"] == found[f"{population}_none", "agreement"]
        assert 0.15 < found[f"{population}_random", "detection"] < 0.35
        for method in ("beta", "rubric", "freeform"):
            assert found[f"{population}_{method}", "detection"] > 0.8
            assert (f"{population}_{method}_replay", "gap") in found
