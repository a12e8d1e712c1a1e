"""Nothing is lost: killed hubs, agents and brokers, a full disk, and two hubs, with real processes."""

import json
import os
import resource
import signal
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random

import pytest

from tests.support.commands import dealhall, incidents, marked, processes_marked, program, rows, start, until
from tests.support.hosting import episodes_done
from tests.support.studies import one_death, ours, write_study

pytestmark = pytest.mark.process


def study_in(folder, move_seconds=60, **keys):
    field = ["opt", ours("Remembering", "shipper"), ours("DiesOnce", **keys)]
    return write_study(folder, field, blocks=24, episodes=10, hub={"move_seconds": move_seconds})


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    dealhall("run", study_in(folder), "--out", folder / "run")
    return (folder / "run/outcomes.csv").read_bytes()


@contextmanager
def playing(folder, *flags, episodes=1, move_seconds=60, **options):
    """A run that has got some episodes further than it was."""
    before = episodes_done(folder / "run")
    with start("run", study_in(folder, move_seconds), "--out", folder / "run", *flags, **options) as process:
        try:
            until(lambda: episodes_done(folder / "run") >= before + episodes)
            yield process
        finally:
            process.kill()


def ends_undisturbed(folder, undisturbed):
    dealhall("run", folder / "study.toml", "--out", folder / "run")
    assert (folder / "run/outcomes.csv").read_bytes() == undisturbed
    assert "Verified: 240 episodes" in dealhall("replay", folder / "run", "--verify").stdout


def test_a_run_that_is_killed_or_interrupted_again_and_again_ends_as_an_undisturbed_one(
    tmp_path, undisturbed
):
    draws = Random(0)
    with start("run", study_in(tmp_path), "--out", tmp_path / "run") as process:
        until((tmp_path / "run").exists)
        process.kill()
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        with playing(tmp_path, episodes=draws.randint(1, 15)) as process:
            process.send_signal(number)
            assert process.wait(30) == (130 if number == signal.SIGINT else -9)
    assert "unfinished" in dealhall("replay", tmp_path / "run", "--verify").stdout
    ends_undisturbed(tmp_path, undisturbed)
    assert json.loads((tmp_path / "run/run.json").read_text())["starts"] >= 5


def test_a_launched_agent_that_dies_is_restarted_and_brought_up_to_date(tmp_path, undisturbed):
    with one_death(tmp_path) as keys:
        study_in(tmp_path, **keys)
        ends_undisturbed(tmp_path, undisturbed)
    found = incidents(tmp_path / "run")
    assert {kind for _, kind in found} == {"crashed", "refused"}  # These agents make bad moves on purpose.
    assert found["diesonce", "crashed"]["times"] == 1


def test_a_suspended_run_charges_nobody_and_keeps_a_second_hub_out(tmp_path):
    field = [{"name": "opt", "roles": ["shipper"], "copies": 3}, ours("Napper"), ours("AsyncNapper")]
    study, run = write_study(tmp_path, field, blocks=1, hub={"move_seconds": 3}), tmp_path / "run"
    with start("run", study, "--out", run, env=marked(tmp_path)) as process:
        until(lambda: sum("napping" in log.read_text() for log in run.glob("logs/*napper*")) == 2)
        everyone = processes_marked(tmp_path)
        for pid in everyone:
            os.kill(pid, signal.SIGSTOP)
        try:
            second = dealhall("run", study, "--out", run, status=2)
            time.sleep(3.2)  # Longer than an allowance.
        finally:
            for pid in everyone:
                os.kill(pid, signal.SIGCONT)
        assert process.wait(120) == 0
    assert "Another dealhall" in second.stderr
    assert [row["defaults"] for row in rows(run / "outcomes.csv")] == ["0"] * 10


@pytest.mark.mosquitto
def test_a_broker_restart_loses_nothing_and_its_downtime_is_not_charged(tmp_path, undisturbed):
    slow_start = tmp_path / "slow-mosquitto"
    slow_start.write_text(
        f'#!/bin/sh\ntest -e "$0.ran" && sleep 3\ntouch "$0.ran"\nexec {program("mosquitto")} "$@"\n'
    )
    slow_start.chmod(0o755)
    environment = marked(tmp_path) | {"DEALHALL_MOSQUITTO": str(slow_start)}
    with playing(tmp_path, "--transport", "mqtt", move_seconds=2, env=environment) as process:
        (broker,) = (
            pid
            for pid in processes_marked(tmp_path)
            if Path(f"/proc/{pid}/comm").read_text() == "mosquitto\n"
        )
        os.kill(broker, signal.SIGKILL)
        assert episodes_done(tmp_path / "run") < 240
        assert process.wait(120) == 0
    assert (tmp_path / "run/outcomes.csv").read_bytes() == undisturbed


@pytest.mark.parametrize("room", [10_000, 600_000], ids=["at the start", "in play"])
def test_a_full_disk_stops_the_run_cleanly_and_resumably(tmp_path, undisturbed, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = dealhall(
        "run", study_in(tmp_path), "--out", tmp_path / "run", status=1, preexec_fn=limit, env=marked(tmp_path)
    )
    assert "disk" in done.stderr
    assert "resumes" in done.stderr
    assert processes_marked(tmp_path) == []
    ends_undisturbed(tmp_path, undisturbed)
