import sys

import pytest

from dealhall.study.authoring import authoring_of
from dealhall.study.benchmark import load_benchmark
from tests.support.authors import plays_cleanly
from tests.support.commands import ROOT, TEST_AGENTS, dealhall, program, rows


@pytest.mark.full_size
def test_it_says_whom_an_agent_beats(tmp_path):
    flags = "--game", "allocation", "--seed", 7, "--blocks", 12, "--out", tmp_path
    said = dealhall("benchmark", "Anchorer", *flags).stdout
    compared = [row for row in rows(tmp_path / "comparisons.csv") if row["agent"] == "anchorer-again"]
    wins = {row["rival"] for row in compared if row["verdict"] == "better"}
    beaten = said.partition("as_buyer, buyer:")[2].splitlines()[1].removeprefix("    beats ")
    assert {part.split()[0] for part in beaten.split(", ")} == wins
    assert len(compared) == 5 and "anchorer" not in wins


def test_in_freight_it_adds_a_seat_to_each_market_and_plays_whole_cycles_of_line_ups():
    study = load_benchmark(authoring_of("freight"), ["RL"], None, ["carrier"], {}).study
    assert (study.focus, len(study.agents)) == ("rl-again", 19)
    assert [(c.name, *c.seats.values(), c.blocks, c.episodes) for c in study.conditions] == [
        ("balanced", 9, 10, 40, 12),
        ("carriers_scarce", 9, 8, 45, 12),
        ("shippers_scarce", 7, 10, 72, 12),
    ]


@pytest.mark.mosquitto
def test_it_finds_a_commands_transport(tmp_path):
    program("mosquitto")
    flags = "--blocks", 1, "--role", "carrier", "--out", tmp_path
    dealhall("benchmark", *flags, "--", sys.executable, ROOT / "examples/mqtt_agent.py")
    plays_cleanly(tmp_path, "mqtt_agent")


@pytest.mark.process
def test_an_agent_that_cannot_play_has_no_rank(tmp_path):
    done = dealhall(
        "benchmark", "--game", "allocation", "--blocks", 1, f"{TEST_AGENTS}:Raiser", status=1, cwd=tmp_path
    )
    assert "ZeroDivisionError" in done.stdout
    assert "no rank" in done.stderr
