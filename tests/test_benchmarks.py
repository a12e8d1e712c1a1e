"""The benchmarks take minutes, so tests run few of them. All must at least fit the code as it is."""

import runpy
import subprocess
import sys

import pytest

from tests.support.commands import ROOT, program

SCRIPTS = [path for path in sorted(ROOT.glob("benchmarks/*.py")) if "def main(" in path.read_text()]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_benchmark_loads(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    assert callable(runpy.run_path(script)["main"])


@pytest.mark.mosquitto
def test_a_short_soak_loses_no_move():
    program("mosquitto")
    size = "--blocks", "2", "--period", "600", "--rounds", "1"
    command = [sys.executable, ROOT / "benchmarks/soak.py", *size]
    assert "0 episodes differ" in subprocess.check_output(command, text=True, timeout=300)
