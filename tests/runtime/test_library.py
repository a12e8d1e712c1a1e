"""Runs from Python: `run_study`, and several `Run`s in one event loop."""

import asyncio
import gc
import signal

import pytest

from dealhall import UserError, run_study
from dealhall.base.errors import Stopped
from dealhall.runtime.run import Run, RunObserver
from dealhall.study.loading import load_study

STUDY = {
    "game": "freight",
    "seed": 5,
    "agents": [{"name": "r"}],
    "conditions": [{"blocks": 3, "episodes": 40}],
}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    run_study(STUDY, folder := tmp_path_factory.mktemp("alone"))
    return (folder / "outcomes.csv").read_bytes()


def test_it_plays_where_a_loop_is_running_already_and_leaves_the_process_as_it_was(tmp_path, monkeypatch):
    async def notebook_cell():
        return run_study(STUDY, seed=6, blocks=1)

    monkeypatch.chdir(tmp_path)
    before = gc.get_threshold(), signal.getsignal(signal.SIGTERM)
    run = asyncio.run(notebook_cell())
    assert (run.study["seed"], len(run.outcomes)) == (6, 2 * 40)
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 1
    assert (gc.get_threshold(), signal.getsignal(signal.SIGTERM)) == before


def test_runs_in_one_loop_play_at_once_and_stopping_one_leaves_the_other(tmp_path, alone):
    order = []

    class Watching(RunObserver):
        def __init__(self, run, stop_at):
            self.run, self.stop_at = run, stop_at

        def advanced(self, hub):
            order.append(self.run.folder.name)
            if hub.episodes >= self.stop_at:
                self.run.stop(Stopped())

    async def play(name, stop_at):
        async with Run(load_study(STUDY), tmp_path / name) as run:
            await run.play(Watching(run, stop_at))
            return run.write_results().header.episodes

    async def both():
        return await asyncio.gather(play("whole", 1000), play("cut", 10), return_exceptions=True)

    whole, cut = asyncio.run(both())
    assert (whole, type(cut)) == (120, Stopped)
    assert "wholecut" in "".join(order) and "cutwhole" in "".join(order)
    run_study(STUDY, tmp_path / "cut")
    assert [(tmp_path / name / "outcomes.csv").read_bytes() for name in ("whole", "cut")] == [alone] * 2


@pytest.mark.parametrize(
    ("study", "keywords", "cause"),
    [
        ("frieght", {}, "Did you mean 'freight'"),
        (STUDY | {"agents": [{"name": "opt3"}]}, {}, "no agent called 'opt3'"),
        (STUDY, {"blocks": 0}, "blocks must be a whole number"),
        (STUDY, {"seed": "7"}, "seed must be a whole number"),
        ("freight-live", {}, "dealhall serve"),
    ],
)
def test_a_mistake_is_raised_with_its_cause_and_nothing_is_written(tmp_path, study, keywords, cause):
    with pytest.raises(UserError, match=cause):
        run_study(study, tmp_path / "run", **keywords)
    assert not list(tmp_path.iterdir())
