"""The bargain game beside NegMAS: its negotiators in our seats, and our time-based agents against its own."""

import json
import subprocess
import sys

import pytest

from tests.support.authors import plays_cleanly
from tests.support.commands import ROOT, dealhall

PYTHON = ROOT / ".venv-negmas/bin/python"
NEGOTIATORS = [
    "negmas.sao:AspirationNegotiator",
    "negmas.sao:NaiveTitForTatNegotiator",
    "negmas.sao:RandomNegotiator",
    "negmas_genius_agents:CUHKAgent",
    "negmas_negolog:Atlas3Agent",
]
pytestmark = [
    pytest.mark.negmas,
    pytest.mark.skipif(not PYTHON.exists(), reason="NegMAS is not installed: make negmas"),
]


def test_negotiators_play_through_the_adapter_as_in_their_own_loop():
    printed = subprocess.check_output([PYTHON, "-m", "tests.support.negmas_twins", *NEGOTIATORS], cwd=ROOT)
    results = [json.loads(line) for line in printed.splitlines()]
    assert len(results) == 3 * len(NEGOTIATORS)
    assert [result for result in results if not result[-1]] == []


def test_the_example_study_plays(tmp_path):
    dealhall("run", ROOT / "examples/negmas-bargain.toml", "--blocks", 1, "--out", tmp_path)
    plays_cleanly(tmp_path, "cuhk", "tit-for-tat")


def test_the_time_based_agents_reach_the_agreements_that_negmas_does():
    small = ["--turns", "15", "--blocks", "1", "--seconds", "0"]
    printed = subprocess.check_output([sys.executable, ROOT / "benchmarks/bargain_speed.py", PYTHON, *small])
    assert b"48 of 48 pairings end on NegMAS's terms and round" in printed
