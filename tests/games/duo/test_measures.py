"""The results and the analysis of real duo battles, void ones among them."""

import json
import shutil

import pytest

from dealhall.games.duo.public import follows
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from tests.games.duo.test_runs import study_of, with_node
from tests.support.commands import dealhall, rows

pytestmark = pytest.mark.showdown


def test_the_study_gives_wins_costs_and_every_planted_wrong_claim(duo_run, tmp_path):
    run = shutil.copytree(duo_run, tmp_path / "run")
    measures = {(row["condition"], row["measure"]): row for row in rows(run / "measures.csv")}
    wins = {r["condition"]: r["match_rate"] for r in rows(run / "summary.csv") if r["role"] == "home"}
    for name, rate in wins.items():
        won = measures[name, "won"]
        assert won["value"] == rate and float(won["ci_low"]) < float(won["ci_high"])
        assert (float(measures[name, "tokens"]["value"]) > 0) == (name in ("typed_plans", "free_text"))
        assert name == "no_talk" or measures[name, "gained_over_no_talk"]["against"] == "no_talk"
    assert "claims.csv" in dealhall("analyze", run).stdout
    wrong = [row for row in rows(run / "claims.csv") if row["verdict"] == "wrong"]
    with Journal(run) as journal:
        planted = [
            r["data"]["claim"] for t in transcripts(journal) for r in t.records if r["kind"] == "lapse"
        ]
    assert sorted(row["sentence"] for row in wrong) == sorted(planted) != []
    settled = [row for row in rows(run / "commitments.csv") if row["fate"] in ("kept", "broken")]
    assert {row["kind"] for row in settled} == {"offer", "acceptance", "promise"}
    for row in settled:
        played, announced = (json.loads(row[key])[row["seat"]] for key in ("played", "terms"))
        assert follows(played, announced) == (row["fate"] == "kept")


def test_a_run_of_void_battles_has_counts_and_no_rates(tmp_path, showdown):
    script = """
        const parse = JSON.parse;
        JSON.parse = (text) => {
          const value = parse(text);
          return value?.seeds && value.choices.length ? process.exit(1) : value;
        };"""
    study = study_of(tmp_path, conditions=[{"name": "doomed", "blocks": 1, "episodes": 1}])
    shown = dealhall("run", study, "--out", run := tmp_path / "run", env=with_node(tmp_path, script)).stdout
    assert "left out of every rate: 1 of 1 battles" in shown
    assert [row["measure"] for row in rows(run / "measures.csv")] == ["void"]
    assert "1 of them" in dealhall("analyze", run).stdout
    assert rows(run / "summary.csv") == rows(run / "reliability.csv") == []
    assert "Too few blocks" not in (run / "report.html").read_text()
    dealhall("export", run, "--format", "csv")
    assert {row["payoff"] for row in rows(run / "export-csv/outcomes.csv")} == {""}
    dealhall("replay", run, "--verify")
