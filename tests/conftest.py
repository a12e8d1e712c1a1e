"""Fixtures for every test, and the rule that CI skips nothing."""

import os

import pytest
from hypothesis import settings

from tests.support.commands import dealhall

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
    """The built-in study, cut to ten blocks. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("freight") / "run"
    dealhall("run", "freight", "--blocks", 10, "--out", folder)
    return folder
