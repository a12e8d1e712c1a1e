"""Fixtures for every test, and the rule that CI skips nothing."""

import os
import signal

import pytest
from hypothesis import settings

from dealhall.games.duo.referee.installing import is_installed
from tests.support.commands import dealhall, program
from tests.support.studies import ours, write_study

# The tests start hundreds of processes, which should not each compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Under nohup they would inherit a deafness to SIGHUP, which some tests send.
signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.register_profile("long", deadline=None, max_examples=20_000, database=None)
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


@pytest.fixture(scope="session")
def allocation_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("allocation") / "run"
    dealhall("run", "allocation", "--blocks", 3, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def trust_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trust")
    agents = [{"name": "general", "copies": 2}, {"name": "hard-bargainer", "copies": 2}, "blocker"]
    methods = {"none": "none", "random": "random", "scores": "beta", "replay": "replay"}
    conditions = [
        {
            "name": name,
            "blocks": 3,
            "episodes": 5,
            "options": {"*": {"trust": method, "guidance": name != "scores"}},
        }
        for name, method in methods.items()
    ]
    conditions[-1]["after"] = "scores"
    study = write_study(folder, agents, game="committee", rules={"rounds": 7}, conditions=conditions)
    dealhall("run", study, "--out", folder / "run")
    return folder / "run"


@pytest.fixture(scope="session")
def showdown():
    program("node")
    if not is_installed():
        pytest.skip("Pokémon Showdown is not installed: make showdown")


@pytest.fixture(scope="session")
def duo_run(tmp_path_factory, showdown):
    folder = tmp_path_factory.mktemp("duo") / "run"
    dealhall("run", "duo", "--blocks", 4, "--out", folder)
    return folder
