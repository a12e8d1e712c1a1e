"""Scores are net of what a seat was dealt, and of the opponents that it was spared."""

import csv
import shutil
from itertools import product

import numpy as np
import pytest

from dealhall.analysis.boards import Scoring, Sums
from dealhall.analysis.files import has_raw_scores, write_results
from dealhall.analysis.headlines import caveats, headline
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import t_test
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.games.freight.analysis.luck import is_replication
from dealhall.journal.outcomes import Outcome
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition, Entrant, Study
from tests.support.commands import ROOT, dealhall, rows
from tests.support.studies import write_study


def board_of(plays, agents, blocks, opponents=1):
    """Each play is a block, an agent, its payoff, its stake and its opponent."""
    sums = Sums(agents, blocks, 1, opponents)
    for block, agent, payoff, stake, opponent in plays:
        outcome = Outcome("main", block + 1, 0, "shipper", agent, "seat", True, payoff, 1, 0, 0, 0, 0)
        sums.add(outcome, 0, stake, opponent)
    return sums.board("main", "shipper", Scoring(0.05, 1))


def means(board):
    return {score.agent: score.mean_payoff for score in board.scores}


def test_an_agent_that_pays_less_leads_whatever_it_is_dealt_and_whichever_blocks_it_sits_out():
    draws, pays = np.random.default_rng(0), {"a": 10, "b": 20, "c": 30}
    plays = []
    for block, agent, _ in product(range(9), pays, range(4)):
        stake = 100 * block + draws.integers(1000) + 500 * (agent == "c")
        plays += [(block, agent, stake - pays[agent], stake, 0)] * (block // 3 != "cba".index(agent))
    board, mean_stake = board_of(plays, pays, 9), np.mean([play[3] for play in plays])
    assert means(board) == pytest.approx({agent: mean_stake - paid for agent, paid in pays.items()})
    assert max(board.scores, key=lambda score: score.raw_mean_payoff).agent == "c"
    assert board.comparisons["a", "c"].difference == pytest.approx(20)


@pytest.mark.full_size
def test_net_scores_are_unbiased_and_covered_with_few_blocks():
    """One agent ships half of its loads, one ships all, and one none."""
    draws, ships, found = np.random.default_rng(1), {"half": 0.5, "all": 1, "none": 0}, []
    for _ in range(400):
        markets = draws.gamma(8, 1 / 8, size=6)
        plays = [
            (block, agent, stake * (draws.random() < share), stake, 0)
            for (block, market), (agent, share) in product(enumerate(markets), ships.items())
            for stake in 1000 * market * draws.exponential(size=3)
        ]
        found.append({score.agent: score for score in board_of(plays, ships, 6).scores})
    for agent, share in ships.items():
        estimates = [scores[agent].mean_payoff for scores in found]
        assert abs(np.mean(estimates) - 1000 * share) <= 3 * np.std(estimates) / 20
    for agent in ("half", "all"):
        spans = [scores[agent].payoff_interval for scores in found]
        assert np.mean([low <= 1000 * ships[agent] <= high for low, high in spans]) >= 0.93


def test_an_entrant_gains_no_rank_by_being_a_hard_opponent_that_it_never_faces():
    skill, hardness = {"x": 0, "a": 5, "b": 10}, {"x": 900, "a": 0, "b": 30}
    plays = [
        (block, agent, 1000 + block + skill[agent] - hardness[other], 0, list(skill).index(other))
        for block, agent, other in product(range(8), skill, skill)
        if agent != other
    ]
    board = board_of(plays, skill, 8, opponents=3)
    assert board.uneven_opponents
    assert means(board) == pytest.approx({agent: 1003.5 + own - 310 for agent, own in skill.items()})
    assert max(board.scores, key=lambda score: score.raw_mean_payoff).agent == "x"
    assert (board.comparisons["x", "b"].difference, board.comparisons["x", "b"].verdict) == (-10, "worse")


def test_two_who_share_no_opponent_are_not_compared():
    plays = [(block, agent, block + 100 * n, 0, 1 - n) for block in range(9) for n, agent in enumerate("ab")]
    board = board_of(plays, "ab", 9, opponents=2)
    found = board.comparisons["a", "b"]
    assert (found.shared, found.difference, found.verdict, board.unlinked) == (0, None, "too_few", True)


def test_a_hard_opponent_is_allowed_for_where_one_pairing_plays_each_block():
    skill, hardness = {"x": 0, "a": 5, "b": 10}, {"x": 900, "a": 0, "b": 30}
    pairings = [pair for pair in product(skill, skill) if pair != ("x", "x")] * 3
    plays = [
        (block, agent, 1000 + skill[agent] - hardness[other], 0, list(skill).index(other))
        for block, (agent, other) in enumerate(pairings[:-1])
    ]
    board = board_of(plays, skill, len(plays), opponents=3)
    assert means(board) == pytest.approx({agent: 1000 + own - 310 for agent, own in skill.items()})


@pytest.mark.parametrize("all_play", [True, False])
@pytest.mark.full_size
def test_scores_that_allow_for_opponents_are_covered(all_play):
    draws, hits, hardness = np.random.default_rng(2), [], [300, 0, 30]
    pairings = [pair for pair in product(range(3), range(3)) if pair != (0, 0)]
    blocks = 6 if all_play else 32
    for _ in range(300):
        plays = [
            (block, "xab"[agent], 1000 + draws.normal(scale=200) - hardness[other], 0, other)
            for block in range(blocks)
            for agent, other in (pairings if all_play else [pairings[block % 8]])
        ]
        spans = {score.agent: score.payoff_interval for score in board_of(plays, "xab", blocks, 3).scores}
        hits.append([low <= 890 <= high for low, high in map(spans.get, "xab")])
    assert np.mean(hits, axis=0).min() >= 0.925


def test_student_covers_the_mean_of_a_few_replicates():
    draws = np.random.default_rng(3)
    means = draws.normal(size=(2000, 5)) + draws.exponential(size=(2000, 5, 8)).mean(axis=2)
    assert np.mean([low <= 1 <= high for (low, high), _ in (t_test(one, 0.05) for one in means)]) >= 0.94


@pytest.mark.full_size
def test_the_results_say_where_an_outside_agent_was_kept_from_itself_and_from_known_markets(tmp_path):
    (tmp_path / "bot.py").write_text("from dealhall.games.freight.agents.r import R\nclass Bot(R): pass\n")
    conditions = [
        {"name": "market", "blocks": 2, "episodes": 1},
        {"name": "duel", "blocks": 2, "episodes": 1, "seats": {"shipper": 1, "carrier": 1}, "lineups": "all"},
    ]
    agents = [{"name": "bot", "use": "bot.py:Bot", "network": True}, "rv", "opt"]
    run = tmp_path / "run"
    printed = dealhall("run", write_study(tmp_path, agents, conditions=conditions), "--out", run).stdout
    printed = " ".join(printed.split())
    for words in (
        "In duel, line-ups played different markets",
        "The conditions did not all play the same markets",
        "In market, an outside agent had no table with itself",
        "In duel, no outside agent faced itself",
    ):
        assert words in printed and words in (run / "report.html").read_text()
    assert {row["shared"] for row in rows(run / "comparisons.csv")} == {"2"}
    assert not rows(run / "incidents.csv")
    dealhall("analyze", run)
    dealhall("replay", run, "--verify")


def test_a_lead_that_is_not_shown_is_given_and_is_not_called_a_tie():
    plays = [(b, agent, n * (50 * (-1) ** b + 7), 0, 0) for b in range(10) for n, agent in enumerate("ab")]
    words = headline(board_of(plays, "ab", 10))
    assert "not shown to beat anyone. Against a, the difference is +7.00 (-" in words


@pytest.mark.full_size
@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_the_best_and_the_worst_of_five_sound_shippers_are_the_same_on_every_seed(tmp_path, seed):
    study = write_study(tmp_path, ["rv", "is", "opt", "opt2", "r"], blocks=20, episodes=6, seed=seed)
    run = tmp_path / "run"
    assert "net of that luck" in dealhall("run", study, "--out", run).stdout
    shippers = [row for row in rows(run / "summary.csv") if row["role"] == "shipper"]
    assert (shippers[0]["agent"], shippers[-1]["agent"]) == ("r", "rv")
    net, raw = (np.mean([float(row[key]) for row in shippers]) for key in ("mean_payoff", "raw_mean_payoff"))
    assert net == pytest.approx(raw, abs=3)
    verdicts = {(r["role"], r["agent"], r["rival"]): r["verdict"] for r in rows(run / "comparisons.csv")}
    assert verdicts["shipper", "r", "rv"] == "better"
    assert "met the same markets" not in (run / "report.html").read_text()


def test_only_those_who_were_dealt_different_loads_are_adjusted(freight_run):
    adjusted = {
        (row["condition"], row["role"])
        for row in rows(freight_run / "summary.csv")
        if abs(float(row["mean_payoff"]) - float(row["raw_mean_payoff"])) > 1e-5
    }
    assert adjusted == {(name, "shipper") for name in ("balanced", "carriers_scarce", "shippers_scarce")}
    with Journal(freight_run) as journal:
        (caveat,) = caveats(Results(journal))
    assert caveat.startswith("Shippers were dealt different loads")


@pytest.mark.parametrize(
    ("agent", "preset", "raw"),
    [
        ({"use": "opt"}, "published", True),
        ({"use": "opt"}, "default", False),
        ({"use": "bot.py:Bot"}, "published", False),
        ({"use": "installed", "owner": "installed"}, "published", False),
        ({"use": None, "remote": True}, "published", False),
    ],
)
def test_luck_is_left_in_only_for_the_papers_market_among_built_in_engines(agent, preset, raw):
    study = Study.model_construct(
        agents=[Entrant(name="a", role="shipper", **one) for one in ({"use": "r"}, agent)]
    )
    assert is_replication(study, Condition.model_construct(rules={"preset": preset})) == raw


def test_tables_that_still_have_luck_in_them_verify_and_are_then_written_again(tmp_path):
    run = shutil.copytree(ROOT / "tests/journals/format-1/freight", tmp_path / "run")
    with Journal(run) as journal:
        write_results(Results(journal, raw=True), replace=True)
        for name in ("summary.csv", "comparisons.csv"):
            older = [cells[:-1] for cells in csv.reader((run / name).read_text().splitlines())]
            (run / name).write_text("".join(",".join(cells) + "\n" for cells in older))
        before = rows(run / "summary.csv")
        assert verify(journal).finished and has_raw_scores(run)
        assert {"summary.csv", "comparisons.csv"} <= set(write_results(Results(journal), replace=False))
        after = rows(run / "summary.csv")
        assert sorted(row["raw_mean_payoff"] for row in after) == sorted(row["mean_payoff"] for row in before)
        assert sorted(row["mean_payoff"] for row in after) != sorted(row["mean_payoff"] for row in before)
        assert verify(journal).finished and not has_raw_scores(run)
        summary = run / "summary.csv"
        summary.write_text(summary.read_text().replace(after[0]["raw_mean_payoff"], "0.123"))
        with pytest.raises(UserError, match="mean_payoff"):
            verify(journal)
