"""The benchmarks take minutes, so no test runs them. They must at least fit the code as it is."""

import runpy

import pytest

from tests.support.commands import ROOT

SCRIPTS = [path for path in sorted(ROOT.glob("benchmarks/*.py")) if "def main(" in path.read_text()]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_benchmark_loads(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    assert callable(runpy.run_path(script)["main"])
