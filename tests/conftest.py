"""Fixtures for every test, and the rule that CI skips nothing."""

import os

import pytest
from hypothesis import settings

from tests.support.commands import dealhall
from tests.support.studies import ours, write_study

# The tests start hundreds of processes, which should not each compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI, where everything must be installed: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def freight_run(tmp_path_factory):
    """The built-in study, cut to four blocks. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("freight") / "run"
    dealhall("run", "freight", "--blocks", 4, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def designed_run(tmp_path_factory):
    """A duel beside a market, with replicates and two questions."""
    folder = tmp_path_factory.mktemp("designed")
    agents = [
        *({"name": name, "roles": ["carrier"]} for name in ("r", "opt", "rl")),
        {"name": "opt2", "roles": ["shipper"]},
        ours("Bidder", "shipper", replicates=[{"share": share} for share in (0.98, 1.0, 1.02)]),
    ]
    conditions = [
        {
            "name": "duel",
            "seats": {"shipper": 1, "carrier": 1},
            "lineups": "all",
            "blocks": 12,
            "episodes": 2,
        },
        {"name": "market", "blocks": 24, "episodes": 4},
    ]
    questions = [{"agent": "bidder", "rival": "opt2", "title": "<i>Well?</i>"}, {"agent": "RL", "rival": "r"}]
    dealhall(
        "run",
        write_study(folder, agents, conditions=conditions, questions=questions),
        "--out",
        folder / "run",
    )
    return folder / "run"
