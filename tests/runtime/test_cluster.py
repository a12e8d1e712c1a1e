"""Real Dask clusters, on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.runtime.cluster.bundle import for_workers, pack, unpack
from dealhall.runtime.mosquitto import free_port
from dealhall.study.loading import load_study
from tests.support.commands import dealhall, marked, processes_marked, rows, start, until
from tests.support.hosting import episodes_done
from tests.support.studies import write_study

AGENT = """
from dealhall import Agent
from manners.greed import SHARE

class Heir(Agent):
    capacity = 8

    def end(self, episode):
        episode.record("left", episode.payoff)

    def decide(self, table):
        if table.offer and "accept" in table.legal and table.turns_left < 5 + len(table.episode.handed):
            return table.accept()
        return table.propose(price=table.limits.clamp(SHARE * table.facts["lane_price"]))
"""


def study_in(folder, blocks, episodes):
    """Its agent is outside the study's folder, imports a package, and plays by the records handed to it."""
    (package := folder / "code/manners").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "greed.py").write_text("SHARE = 1.05")
    (folder / "code/heir.py").write_text(AGENT)
    (folder / "code/secret.env").write_text("KEY=1")
    (folder / "study").mkdir()
    agents = [{"name": "r", "roles": ["shipper"]}, {"use": "../code/heir.py:Heir", "roles": ["carrier"]}]
    size = {"blocks": blocks, "episodes": episodes}
    return write_study(
        folder / "study", agents, conditions=[{"name": "a"} | size, {"name": "b", "after": "a"} | size]
    )


def test_only_an_agents_code_is_sent_and_it_stays_inside_the_workers_folder(tmp_path):
    bundle = pack(load_study(study_in(tmp_path, 1, 1)))
    assert list(bundle) == ["../code/heir.py", "../code/manners/__init__.py", "../code/manners/greed.py"]
    folder = unpack(bundle, tmp_path / "worker")
    assert (folder / "../code/heir.py").resolve().is_relative_to(tmp_path / "worker")


def test_a_worker_is_told_to_hide_the_study_and_the_run(tmp_path):
    study = study_in(tmp_path, 1, 1)
    hidden = for_workers(load_study(study), tmp_path / "run").secrets
    assert set(hidden) == {study, study.parent, tmp_path / "run"}


def test_what_a_cluster_cannot_do_is_refused_before_anything_is_written(tmp_path):
    for flags, words in (
        (["--token-budget", 5], "token budget"),
        (["--broker", "mqtt://127.0.0.1:1"], "--broker"),
    ):
        assert (
            words in dealhall("run", "freight", "--cluster", "local", *flags, status=2, cwd=tmp_path).stderr
        )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.cluster
def test_a_local_cluster_finishes_a_run_that_one_machine_began_with_the_same_outcomes(tmp_path):
    study = study_in(tmp_path, 4, 60)
    dealhall("run", study, "--out", tmp_path / "alone")
    with start("run", study, "--out", run := tmp_path / "run") as hub:
        until(lambda: episodes_done(run) > 20)
        hub.kill()
    assert episodes_done(run) < 480
    dealhall("run", study, "--out", run, "--cluster", "local")
    assert (run / "outcomes.csv").read_bytes() == (tmp_path / "alone/outcomes.csv").read_bytes()
    assert "480 episodes" in dealhall("replay", run, "--verify").stdout


@pytest.mark.cluster
def test_a_killed_workers_blocks_are_played_again_and_counted_once(tmp_path):
    study, address = study_in(tmp_path, 4, 50), f"tcp://127.0.0.1:{free_port('127.0.0.1')}"
    dealhall("run", study, "--out", tmp_path / "alone")
    private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def dask(*words, mark):
            (home := tmp_path / mark).mkdir()
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            env = marked(home) | {"TMPDIR": str(home)}
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *private], cwd=home, env=env, **quiet
            )
            stack.callback(stack.enter_context(process).kill)
            return process

        dask("scheduler", "--port", address.rpartition(":")[2], mark="scheduler")
        doomed = dask("worker", address, "--nthreads", "1", "--no-nanny", mark="doomed")
        hub = stack.enter_context(start("run", study, "--out", run := tmp_path / "run", "--cluster", address))
        stack.callback(hub.kill)
        until(lambda: any(episodes_done(path) for path in (tmp_path / "doomed").glob("dealhall-*/run")))
        os.kill(doomed.pid, signal.SIGKILL)
        until(lambda: not processes_marked(tmp_path / "doomed"))
        Path(tmp_path / "code").rename(tmp_path / "gone")  # So that a worker can have only what it is sent.
        dask("worker", address, "--nthreads", "1", "--no-nanny", mark="heir")
        assert hub.wait(120) == 0, hub.stdout.read()
    assert rows(run / "outcomes.csv") == rows(tmp_path / "alone/outcomes.csv")
    with Journal(run) as journal:
        assert [journal.count(kind) for kind in (Kind.BLOCK, Kind.CLOSE, Kind.RECORD)] == [8, 8, 400]
    dealhall("replay", run, "--verify")
