"""The example of docs/games.md, as a package of its own."""

import os
import shutil
import subprocess
import sys

from tests.support.commands import ROOT, dealhall, rows


def test_the_guides_game_installs_from_its_own_package_and_plays(tmp_path):
    source = shutil.copytree(ROOT / "examples/ultimatum", tmp_path / "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", source], check=True, capture_output=True)
    assert "There is no game" in dealhall("run", source / "study.toml", status=2, cwd=tmp_path).stderr
    paths = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    installed = {"env": os.environ | {"PYTHONPATH": os.pathsep.join(paths)}}
    dealhall("run", source / "study.toml", "--out", run := tmp_path / "run", **installed)
    rates = {(row["role"], row["agent"]): float(row["match_rate"]) for row in rows(run / "summary.csv")}
    assert (
        rates["proposer", "fair"] == rates["responder", "modest"] == 1 and rates["proposer", "modest"] < 0.6
    )
    assert (
        "100 episodes and 200 moves"
        in dealhall("replay", run, "--verify", "--episode", 1, **installed).stdout
    )
    dealhall("analyze", run, **installed)
    assert {"kept", "expired"} == {row["fate"] for row in rows(run / "commitments.csv")}
    dealhall("export", run, "--format", "csv", **installed)
    dealhall(
        "fork",
        run,
        "--episode",
        1,
        "--turn",
        2,
        "--seat",
        "responder-1",
        "--use",
        "fair",
        "--out",
        tmp_path / "f",
        **installed,
    )
