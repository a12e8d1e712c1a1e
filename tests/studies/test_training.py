"""`dealhall train`, very briefly, for each engine. Then its weights play."""

import json

import pytest

from dealhall.training.trainers import TRAINERS
from tests.support.commands import dealhall, rows
from tests.test_docs import blocks

pytestmark = pytest.mark.train


def plays_cleanly(folder, agents):
    (folder / "study.toml").write_text(f'game = "freight"\n[[agents]]\nname = "opt"\n{agents}')
    dealhall("run", folder / "study.toml", "--blocks", 2, "--out", folder / "run")
    own = [row for row in rows(folder / "run/summary.csv") if row["agent"] != "opt"]
    assert {(int(row["moves"]) > 0, row["refused"], row["failed"]) for row in own} == {(True, "0", "0")}
    return own


@pytest.mark.parametrize("engine", TRAINERS)
def test_a_seed_decides_the_weights_and_they_play_as_the_command_says(tmp_path, engine):
    said = dealhall("train", engine.upper(), "--scale", 0.002, cwd=tmp_path).stdout
    assert len(plays_cleanly(tmp_path, said[said.index("[[agents]]") :])) == 2
    first = tmp_path / f"weights/{engine}-1/carrier.npz"
    command = json.loads(first.with_suffix(".json").read_text())["command"].split()
    dealhall(*command[1:], "--out", tmp_path / "again")
    assert (tmp_path / "again/carrier.npz").read_bytes() == first.read_bytes()


def test_another_seed_gives_other_weights(tmp_path):
    for seed in (1, 2):
        dealhall("train", "ml", "--scale", 0.01, "--role", "carrier", "--seed", seed, cwd=tmp_path)
    assert len({path.read_bytes() for path in tmp_path.glob("weights/*/carrier.npz")}) == 2


def test_the_guides_own_policy_trains_and_plays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("docs/guides/training.md", "python")[:2]:  # Those of freight.
        exec(code.replace("100_000", "100"), {})
    assert len(plays_cleanly(tmp_path, blocks("docs/guides/training.md", "toml")[0])) == 1
