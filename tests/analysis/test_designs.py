"""Duels, replicates, questions and unfamiliar inputs, worked out again from outcomes.csv."""

import re
from collections import defaultdict
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from dealhall.analysis.duel import partings
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import holm, t_test
from dealhall.journal.store import Journal
from tests.support.commands import dealhall, rows
from tests.support.studies import write_study


def by_block(folder, condition, role):
    found = defaultdict(lambda: defaultdict(list))
    for row in rows(folder / "outcomes.csv"):
        if (row["condition"], row["role"]) == (condition, role):
            found[row["agent"]][int(row["block"])].append(float(row["payoff"]))
    return {agent: {block: fmean(days) for block, days in own.items()} for agent, own in found.items()}


@pytest.mark.full_size
def test_duellists_who_never_meet_are_compared_on_the_same_markets_and_opponents(designed_run):
    means = by_block(designed_run, "duel", "carrier")
    found = [
        r
        for r in rows(designed_run / "comparisons.csv")
        if (r["condition"], r["role"]) == ("duel", "carrier")
    ]
    assert len(found) == 6
    for row in found:
        differences = [means[row["agent"]][block] - means[row["rival"]][block] for block in range(1, 13)]
        assert (float(row["difference"]), row["shared"]) == (
            pytest.approx(fmean(differences), abs=1e-6),
            "12",
        )
    sizes = {
        (r["role"], r["n"], r["blocks"])
        for r in rows(designed_run / "summary.csv")
        if r["condition"] == "duel"
    }
    assert sizes == {("carrier", "48", "12"), ("shipper", "72", "12")}


def test_a_question_is_answered_over_replicates_where_there_are_any_and_otherwise_over_blocks(designed_run):
    answers = rows(designed_run / "answers.csv")
    assert [(a["agent"], a["condition"], a["unit"], a["units"]) for a in answers] == [
        *(("bidder", "duel", "replicate", "3"), ("bidder", "market", "replicate", "3")),
        *(("rl", "duel", "block", "12"), ("rl", "market", "block", "24")),
    ]
    with Journal(designed_run) as journal:
        boards = {(board.condition, board.role): board for board in Results(journal).boards}
    for family in (answers[:2], answers[2:]):
        tests = []
        for answer in family:
            board, units = boards[answer["condition"], answer["role"]], defaultdict(list)
            for block, difference in enumerate(board.differences(answer["agent"], answer["rival"])):
                units[block % int(answer["units"])].append(difference)
            tests.append(test := stats.ttest_1samp([fmean(unit) for unit in units.values()], 0))
            ends = float(answer["ci_low"]), float(answer["ci_high"])
            low, high = test.confidence_interval()
            if answer["unit"] == "replicate":
                assert ends == pytest.approx((low, high), abs=1e-5)
            else:  # One end is moved out for skew.
                assert min(low - ends[0], ends[1] - high) == pytest.approx(0, abs=1e-5)
        for answer, p in zip(family, holm([test.pvalue for test in tests]), strict=True):
            assert float(answer["p_holm"]) == pytest.approx(p, rel=1e-4)
            sign = "better" if float(answer["difference"]) > 0 else "worse"
            assert answer["verdict"] == (sign if p <= 0.05 else "tie")


def test_a_pair_is_said_to_change_places_only_where_both_tests_show_it(designed_run):
    verdicts = {
        (r["condition"], r["agent"], r["rival"]): r["verdict"]
        for r in rows(designed_run / "comparisons.csv")
        if r["role"] == "carrier"
    }
    turned = [
        (a, b)
        for (c, a, b), v in verdicts.items()
        if (c, v, verdicts["market", a, b]) == ("duel", "better", "worse")
    ]
    with Journal(designed_run) as journal:
        (parting,) = (p for p in partings(Results(journal)) if p.role == "carrier")
    assert parting.reversals == turned == [("rl", "opt")]
    assert "rl beats opt in the duel, but is beaten here." in parting.in_words()


def test_unfamiliar_inputs_are_shares_of_an_agents_moves_and_a_lone_table_is_familiar(designed_run):
    found = {(r["condition"], r["agent"], r["input"]): r for r in rows(designed_run / "inputs.csv")}
    moves = {(r["condition"], r["agent"]): int(r["moves"]) for r in rows(designed_run / "summary.csv")}
    assert float(found["market", "rl", "outlook"]["share"]) > 0.5
    assert not {("duel", "rl", "outlook"), ("market", "bidder", "x")} & set(found)
    claim = found["market", "bidder", "'=<b>mood</b>"]
    assert (claim["moves"], float(claim["share"])) == (
        "96",
        pytest.approx(96 / moves["market", "bidder"], abs=1e-6),
    )
    assert "Verified" in dealhall("replay", designed_run, "--verify").stdout


def test_units_that_all_agree_prove_no_more_than_their_signs():
    assert [t_test(np.array(units), 0.05) for units in ([1.0], [0.1] * 3, [0.0] * 9)] == [
        (None, None),
        (None, 0.25),
        (None, 1.0),
    ]


@pytest.mark.full_size
def test_ranks_are_among_the_agents_that_played_both_the_duel_and_the_market(tmp_path):
    duel = {"name": "duel", "seats": {"shipper": 1, "carrier": 1}, "lineups": "all", "agents": ["r", "rv"]}
    study = write_study(tmp_path, ["r", "rv", "opt", "is"], conditions=[duel, {"name": "market"}])
    assert (
        "Against the ranking in the duel" in dealhall("run", study, "--blocks", 2, "--out", tmp_path).stdout
    )
    with Journal(tmp_path) as journal:
        assert {rank for p in partings(Results(journal)) for ranks in p.ranks.values() for rank in ranks} == {
            1,
            2,
        }


@pytest.mark.full_size
def test_benchmark_corrects_over_the_newcomers_own_pairs_and_gives_every_difference(tmp_path):
    said = dealhall(
        "benchmark", "r", "--role", "carrier", "--blocks", 10, "--seed", 7, "--out", tmp_path
    ).stdout
    own = [
        row
        for row in rows(tmp_path / "comparisons.csv")
        if (row["condition"], row["agent"]) == ("balanced", "r-again")
    ]
    means = {a: np.array(list(m.values())) for a, m in by_block(tmp_path, "balanced", "carrier").items()}
    tests = [stats.wilcoxon(means["r-again"] - means[row["rival"]]).pvalue for row in own]
    assert len(own) == 9 and [float(row["p_holm"]) for row in own] == pytest.approx(holm(tests), rel=1e-4)
    lines = said.split("balanced, carrier:")[1].split("carriers_scarce")[0].splitlines()
    words = {"better": "beats", "worse": "loses to", "tie": "is not shown to differ from"}
    assert {row["verdict"] for row in own} >= {"worse", "tie"}
    for row in own:
        (line,) = (line for line in lines if line.strip().startswith(words[row["verdict"]]))
        assert f" {row['rival']} {float(row['difference']):+,.2f}" in line
    assert not re.search(r"\bties?\b", said)
    assert "the pairs with r-again were a family of their own" in (tmp_path / "report.html").read_text()
