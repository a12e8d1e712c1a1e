"""The methods paragraph says what a run did, and following it repeats the run."""

import hashlib
import re
import shlex
import shutil
from contextlib import chdir

import pytest

from dealhall import UserError, open_run
from tests.support.commands import ROOT, dealhall
from tests.support.studies import write_study

KEPT = ROOT / "tests/journals/format-1"
AGENT = """
from dealhall import Agent

class Mine(Agent):
    def __init__(self, wait=1):
        self.wait = wait

    def decide(self, table):
        if table.offer and table.turn > self.wait and table.payoff(table.offer) > 0:
            return table.accept()
        return table.propose(price=table.limits.best)
"""


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


@pytest.mark.process
def test_its_command_repeats_a_run_that_had_a_secret_seed_and_other_blocks(tmp_path):
    (first := tmp_path / "first").mkdir()
    (first / "mine.py").write_text(AGENT)
    agents = ["r", {"name": "mine", "use": "mine.py:Mine", "roles": ["carrier"], "options": {"wait": 2}}]
    conditions = [{"name": "long", "episodes": 1}, {"name": "short", "episodes": 1, "rules": {"turns": 4}}]
    study = write_study(
        first, agents, file="my study.toml", seed=None, rules={"lanes": 3}, conditions=conditions
    )
    elsewhere = shutil.copytree(first, tmp_path / "elsewhere")
    dealhall("run", study, "--blocks", 6, "--out", run := tmp_path / "run")
    methods = open_run(run).methods
    assert (run / "methods.txt").read_text() == methods + "\n"
    for words in (
        "freight game, with lanes = 3, and otherwise its default rules",
        f"mine (as carrier; mine.py:Mine; SHA-256 of mine.py: {digest(first / 'mine.py')}; wait = 2)",
        "short (1 shipper and 2 carriers; turns = 4) each had 6 blocks of 1 episode",
        "Wilcoxon",
        f"the study file (SHA-256 {digest(study)})",
    ):
        assert words in methods
    assert (
        not re.search("Planned comparisons|Mann|cannot be repeated", methods) and str(tmp_path) not in methods
    )
    with chdir(elsewhere):
        dealhall(*shlex.split(re.search("run “dealhall (.*?)”", methods)[1]))
    for name in ("outcomes.csv", "summary.csv", "methods.txt"):
        assert (elsewhere / "again" / name).read_text() == (run / name).read_text()


@pytest.mark.process
def test_it_names_who_dropped_out_and_counts_no_deadline_for_them(tmp_path):
    (tmp_path / "mine.py").write_text(
        AGENT.replace("        if table.offer", "        __import__('os')._exit(1)\n        if table.offer")
    )
    agents = ["r", {"name": "mine", "use": "mine.py:Mine", "roles": ["carrier"]}]
    study = write_study(tmp_path, agents, blocks=1, episodes=2, hub={"restarts": 0})
    dealhall("run", study, "--out", tmp_path / "run")
    run = open_run(tmp_path / "run")
    assert run.summary["missed"].sum() and "The agent mine dropped out after crashing." in run.methods
    assert not re.search("deadline|cannot be repeated", run.methods)


def test_it_names_only_the_tests_that_a_run_used(designed_run):
    assert "t-tests of paired differences, by block or replicate" in open_run(designed_run).methods
    assert not re.search("Wilcoxon|t-test", few := open_run(KEPT / "freight").methods)
    assert "No two agents shared enough blocks" in few
    with pytest.raises(UserError, match="has no methods paragraph"):
        _ = open_run(KEPT / "imported").methods


def test_it_says_that_people_cannot_be_repeated():
    assert "cannot be repeated exactly, since people played" in (methods := open_run(KEPT / "event").methods)
    assert "We seated 1 person. Seats that no person played went to a stand-in (" in methods
    assert "The unit of analysis was the market" in methods and "dealhall run" not in methods


@pytest.mark.process
def test_it_says_that_an_open_floor_cannot_be_repeated(tmp_path):
    study = write_study(
        tmp_path, ["r"], blocks=1, episodes=1, rules={"pacing": "open"}, hub={"floor_seconds": 0.5}
    )
    dealhall("run", study, "--out", tmp_path / "run")
    methods = open_run(tmp_path / "run").methods
    assert "cannot be repeated exactly, since moves on an open floor" in methods
    assert "To play the same design again" in methods and "will be the same" not in methods
