"""Fixtures for every test, and the rule that CI skips nothing."""

import fcntl
import gc
import os
import re
import signal
import tomllib
from functools import partial
from importlib.util import find_spec

import pytest
from hypothesis import settings

from dealhall import run_study
from dealhall.games.duo.referee.cache import is_installed
from dealhall.runtime.confinement.sandbox import obstacle
from tests.support.commands import ROOT, program
from tests.support.studies import ours, write_study

_PYTEST = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pytest"]["ini_options"]
_NEEDS = {line.partition(":")[0] for line in _PYTEST["markers"]}
_MODULE_MARK = re.compile(r"^pytestmark = \[?\s*pytest\.mark\.(\w+)", re.MULTILINE)

# The tests start hundreds of processes, which should not each compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Nor should each start a thread for every core as it loads NumPy and SciPy, only for those to spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Under nohup they would inherit a deafness to SIGHUP, which some tests send.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
# As the command does. Otherwise it would depend on which test first ran one.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.register_profile("long", deadline=None, max_examples=20_000, database=None)
settings.load_profile("seeded")


def pytest_ignore_collect(collection_path, config):
    """The quick tier does not import a file only to leave out all of its tests."""
    if config.option.markexpr == "not needs" and collection_path.match("test_*.py"):
        return not _NEEDS.isdisjoint(_MODULE_MARK.findall(collection_path.read_text("utf-8"))) or None
    return None


def pytest_generate_tests(metafunc):
    """A page's test runs in Chromium, and in Firefox too if `-m` names it."""
    if "browsers" in metafunc.fixturenames:
        names = ["chromium"]
        once = metafunc.definition.get_closest_marker("one_browser")
        if "firefox" in metafunc.config.option.markexpr and not once:
            names.append(pytest.param("firefox", marks=pytest.mark.firefox))
        metafunc.parametrize("browsers", names, indirect=True)


def pytest_collection_finish():
    gc.freeze()  # What is loaded by now lives for good, and need not be searched for cycles again and again.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browsers" in item.fixturenames:
            item.add_marker("browser")
        if _NEEDS & {marker.name for marker in item.iter_markers()}:
            item.add_marker("needs")


def pytest_runtest_setup(item):
    if item.get_closest_marker("train") and not find_spec("stable_baselines3"):
        pytest.skip("The train extra is not installed: make train")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and "cannot confine" in str(call.excinfo and call.excinfo.value) and obstacle():
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, f"Cannot confine: {obstacle()}")
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI, where everything must be installed: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def lend_browser(tmp_path_factory):
    from tests.support.browsers import shared_browsers  # The quick tier need not load Playwright.

    with shared_browsers(tmp_path_factory.mktemp("downloads")) as lend:
        yield lend


@pytest.fixture
def browsers(request, lend_browser):
    with lend_browser(request.param) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory, worker_id):
    """Plays a study once, whichever worker asks first. Tests that change a run work on a copy."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def play(name, study, blocks=None):
        (folder := root / name).mkdir(exist_ok=True)
        with (root / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "run/report.html").exists():
                run_study(study(folder) if callable(study) else study, folder / "run", blocks=blocks)
        return folder / "run"

    return play


@pytest.fixture(scope="session")
def freight_run(shared_run):
    return shared_run("freight", "freight", 4)


@pytest.fixture(scope="session")
def designed_run(shared_run):
    """A duel beside a market, with replicates and two questions."""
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
    return shared_run(
        "designed", partial(write_study, agents=agents, conditions=conditions, questions=questions)
    )


@pytest.fixture(scope="session")
def allocation_run(shared_run):
    return shared_run("allocation", "allocation", 3)


@pytest.fixture(scope="session")
def trust_run(shared_run):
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
    top = {"game": "committee", "rules": {"rounds": 7}, "conditions": conditions}
    return shared_run("trust", partial(write_study, agents=agents, **top))


@pytest.fixture(scope="session")
def showdown():
    program("node")
    if not is_installed():
        pytest.skip("Pokémon Showdown is not installed: make showdown")


@pytest.fixture(scope="session")
def duo_run(shared_run, showdown):
    return shared_run("duo", "duo", 4)
