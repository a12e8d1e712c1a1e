"""Installs dealhall into new environments, away from the checkout."""

import subprocess
import sys

import pytest

from tests.support.commands import ROOT, program, rows

pytestmark = [pytest.mark.packaging, pytest.mark.patient]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return str(next(folder.glob("*.whl")))


def git_url(folder):
    program("git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_built_in_study_runs_from_an_installed_copy(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    # Compiling every module of SciPy and the rest would take longer than all else. The run compiles its own.
    subprocess.run(
        [tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile", source(tmp_path)], check=True
    )
    subprocess.run(
        [tmp_path / "env/bin/dealhall", "run", "freight", "--blocks", "2"], cwd=tmp_path, check=True
    )
    (run,) = (tmp_path / "runs").iterdir()
    assert {row["defaults"] for row in rows(run / "outcomes.csv")} == {"0"}
    report = (run / "report.html").read_text()
    assert "Plotly.react" in report and "* plotly.js v" in report
    assert not list((tmp_path / "env").glob("lib/*/site-packages/plotly"))
