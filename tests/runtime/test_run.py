"""`dealhall run` with real processes and sockets."""

import json
import shutil
from statistics import fmean

import pytest

from tests.support.commands import dealhall, dealhall_process, rows
from tests.support.studies import write_study

FILES = [
    "outcomes.csv",
    "summary.csv",
    "comparisons.csv",
    "overall.csv",
    "overall_comparisons.csv",
    "overall_parts.csv",
    "answers.csv",
    "inputs.csv",
    "incidents.csv",
    "run.json",
    "methods.txt",
    "report.html",
]


def test_the_built_in_study_fills_every_result_file(freight_run):
    assert sorted(path.name for path in freight_run.iterdir()) == sorted(["journal.db", *FILES])
    outcomes, facts = rows(freight_run / "outcomes.csv"), json.loads((freight_run / "run.json").read_text())
    assert list(outcomes[0])[:7] == ["condition", "block", "episode", "role", "agent", "matched", "payoff"]
    assert len(outcomes) == 12 * (18 + 16 + 16) + 4 * 81 * 2
    order = list(
        dict.fromkeys((row["condition"], int(row["block"]), int(row["episode"])) for row in outcomes)
    )
    days = {"balanced": 3, "carriers_scarce": 3, "shippers_scarce": 3, "duel": 81}
    expected = [(name, block) for name, count in days.items() for block in (1, 2, 3, 4) for _ in range(count)]
    assert order == [(*day, number) for number, day in enumerate(expected, start=1)]
    assert (facts["episodes"], facts["seed"], facts["incidents"]) == (360, 7, [])
    assert facts["moves"] == sum(int(row["moves"]) for row in rows(freight_run / "summary.csv"))


def test_the_summary_and_comparisons_can_be_recomputed_from_the_outcomes(freight_run):
    payoffs, matches = {}, {}
    for row in rows(freight_run / "outcomes.csv"):
        key = row["condition"], row["role"], row["agent"]
        payoffs.setdefault(key, {}).setdefault(row["block"], []).append(float(row["payoff"]))
        matches.setdefault(key, []).append(int(row["matched"]))
    summary, comparisons = rows(freight_run / "summary.csv"), rows(freight_run / "comparisons.csv")
    assert (len(summary), len(comparisons)) == (8 * 9, 8 * 72)
    for row in summary:
        key = row["condition"], row["role"], row["agent"]
        days = [payoff for block in payoffs[key].values() for payoff in block]
        assert (int(row["n"]), int(row["blocks"])) == (len(days), len(payoffs[key]))
        assert float(row["raw_mean_payoff"]) == pytest.approx(fmean(days), abs=1e-6)
        assert float(row["match_rate"]) == pytest.approx(fmean(matches[key]), abs=1e-6)
        assert float(row["ci_low"]) < float(row["mean_payoff"]) < float(row["ci_high"])
    for row in comparisons:
        own, rival = (payoffs[row["condition"], row["role"], row[side]] for side in ("agent", "rival"))
        difference = fmean(fmean(own[block]) - fmean(rival[block]) for block in own.keys() & rival.keys())
        assert float(row["raw_difference"]) == pytest.approx(difference, abs=1e-6)
        assert row["verdict"] != ("worse" if float(row["difference"]) > 0 else "better")


def test_a_finished_run_only_gets_its_missing_files_back(freight_run, tmp_path):
    folder = shutil.copytree(freight_run, tmp_path / "run")
    for name in FILES[1:]:
        (folder / name).unlink()
    kept = (folder / "outcomes.csv").stat().st_mtime_ns
    done = dealhall("run", "FREIGHT", "--blocks", 4, "--out", folder)
    assert "already finished" in done.stdout
    assert (folder / "outcomes.csv").stat().st_mtime_ns == kept
    assert all(
        (folder / name).read_bytes() == (freight_run / name).read_bytes() for name in ["journal.db", *FILES]
    )


def test_a_different_run_is_never_overwritten(freight_run, tmp_path):
    before = (freight_run / "journal.db").read_bytes()
    folder = shutil.copytree(freight_run, tmp_path / "run")
    done = dealhall("run", "freight", "--blocks", 4, "--seed", 8, "--out", folder, status=2)
    assert "its seed is 7, and this one's is 8" in done.stderr
    assert (folder / "journal.db").read_bytes() == before
    (folder / "journal.db").unlink()
    assert "outcomes.csv" in dealhall("run", "freight", "--out", folder, status=2).stderr
    assert "it is a file" in dealhall("run", "freight", "--out", folder / "run.json", status=2).stderr


def test_old_results_are_not_passed_off_as_those_of_an_edited_agent(tmp_path):
    (tmp_path / "home").mkdir()
    agent = tmp_path / "home/random.py"  # A name that must not shadow the standard library's.
    agent.write_text("import dealhall\nclass Mine(dealhall.Agent):\n def decide(self, t): return t.leave()\n")
    study = write_study(tmp_path / "home", ["r", {"use": "random.py:Mine"}])
    dealhall("run", study, cwd=tmp_path)
    (folder,) = (tmp_path / "runs").iterdir()
    assert {row["defaults"] for row in rows(folder / "outcomes.csv")} == {"0"}
    agent.write_text(agent.read_text() + "# changed\n")
    assert "random.py has changed" in dealhall("run", study, "--out", folder, status=2).stderr


def test_outcomes_do_not_depend_on_how_many_blocks_run_at_once(tmp_path):
    for at_once in (1, 32):
        study = write_study(tmp_path, ["is", "opt2"], blocks=8, hub={"blocks_at_once": at_once})
        done = dealhall("run", study, "--out", tmp_path / str(at_once))
    assert (tmp_path / "1/outcomes.csv").read_bytes() == (tmp_path / "32/outcomes.csv").read_bytes()
    assert done.stderr.count("\n") == 1  # Quiet, but for the progress bar.
    assert dealhall("run", study, "--out", tmp_path / "1").stdout  # So it is the same run.


def test_verbose_logs_are_structured(tmp_path):
    done = dealhall_process("--verbose", "run", write_study(tmp_path, ["r"]), "--out", tmp_path / "run")
    assert "agent='r (carrier)'" in done.stderr
