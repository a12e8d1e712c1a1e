"""Several hubs on one machine: how many a run gets, and that its outcomes are those of one."""

import os
import signal
from types import SimpleNamespace

import psutil
import pytest

from dealhall.analysis.verify import verify
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.runtime.cluster.sizing import hubs_for
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.machine import Machine
from dealhall.study.loading import load_study
from tests.runtime.test_cluster import study_in
from tests.support.commands import dealhall, incidents, marked, processes_marked, start, until
from tests.support.hosting import episodes_done
from tests.support.studies import write_study

GIB = 2**30
SEATS = {"seats": {"general": 2, "hard_bargainer": 2}}
FRAIL = """
import os
from dealhall import Agent

class Frail(Agent):
    def decide(self, table):
        if table.episode.number == 5:
            os._exit(1)
        return table.leave()
"""


def chosen(folder, agent="r", cores=16, gib=64, blocks=10_000, **top):
    (folder / "frail.py").write_text(FRAIL)
    loaded = load_study(write_study(folder, ["rv", agent], blocks=blocks, episodes=10, **top))
    machine = SimpleNamespace(cores=cores, free_bytes=gib * GIB)
    return hubs_for(loaded.study, loaded.folder, machine, loaded.study.episodes)


def test_hubs_follow_the_cores_the_memory_and_the_size_of_the_study(tmp_path):
    assert [chosen(tmp_path, cores=cores) for cores in (1, 2, 3, 4, 16, 256)] == [1, 1, 1, 2, 8, 32]
    assert chosen(tmp_path, gib=2) == 2
    assert [chosen(tmp_path, blocks=blocks) for blocks in (30, 300)] == [1, 4]
    assert chosen(tmp_path, rules={"pacing": "open"}) == 1


@pytest.mark.process
def test_an_outside_agent_gets_cores_and_memory_and_is_not_copied_if_copies_would_share(tmp_path):
    mine = {"use": "frail.py:Frail"}
    assert chosen(tmp_path, mine) == (1 if obstacle() else 5)
    for grant in ({"network": True}, {"files": ["/dev/null"]}, {"memory_gib": 16}):
        assert chosen(tmp_path, mine | grant) == 1
    model = {"name": "llm", "options": {"model": "any", "endpoint": "http://127.0.0.1:1/v1"}}
    assert chosen(tmp_path, model) == 1


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/jobs/mine\n",
            "sys/fs/cgroup/jobs/mine/cpu.max": "max 100000\n",
            "sys/fs/cgroup/jobs/cpu.max": "50000 100000\n",
            "sys/fs/cgroup/jobs/mine/memory.max": "3000\n",
            "sys/fs/cgroup/jobs/mine/memory.stat": "anon 1000\nfile 1500\n",
        },
        {
            "proc/self/cgroup": "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n",
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "100000\n",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n",
            "sys/fs/cgroup/memory/memory.stat": "total_rss 1000\n",
        },
    ],
)
def test_control_groups_limit_the_machine(tmp_path, files):
    for name, text in (files | {"proc/meminfo": "MemAvailable:   100 kB\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    machine = Machine(tmp_path)
    assert (machine.cores, machine.total_bytes, machine.free_bytes) == (1, 3000, 2000)


def test_a_number_of_hubs_that_cannot_be_is_refused_before_anything_is_written(tmp_path):
    for flags, words in (
        ([0], "from 1 to 256"),
        ([2, "--token-budget", 5], "token budget"),
        ([2, "--broker", "mqtt://127.0.0.1:1"], "broker"),
        ([2, "--cluster", "local"], "--cluster"),
    ):
        assert words in dealhall("run", "freight", "--hubs", *flags, status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def same_as(run, alone):
    """The events of every episode, and the files that are made from them."""
    with Journal(run) as ours, Journal(alone) as theirs:
        ours.check()
        assert verify(ours).moves == verify(theirs).moves
        for kind in (Kind.BLOCK, Kind.TURN, Kind.RECORD, Kind.OUTCOME, Kind.CLOSE, Kind.FINISH):
            assert [one[:3] for one in ours.of_kind(kind)] == [one[:3] for one in theirs.of_kind(kind)]
    assert {path.name for path in run.iterdir()} - {"logs"} == {p.name for p in alone.iterdir()} - {"logs"}
    return all((run / path.name).read_bytes() == path.read_bytes() for path in alone.glob("*.csv"))


@pytest.mark.process
@pytest.mark.process
@pytest.mark.parametrize(
    ("game", "agents", "seats", "hubs"),
    [
        ("bargain", ["boulware", "linear"], {}, 3),
        ("committee", [{"name": "general", "copies": 2}, {"name": "hard-bargainer", "copies": 2}], SEATS, 2),
    ],
)
def test_several_hubs_play_as_one_does(tmp_path, game, agents, seats, hubs):
    study = write_study(tmp_path, agents, game=game, conditions=[{"blocks": 3, "episodes": 2} | seats])
    for count in (1, hubs):
        assert "one hub" not in dealhall("run", study, "--hubs", count, "--out", tmp_path / f"{count}").stdout
    assert same_as(tmp_path / f"{hubs}", tmp_path / "1")


@pytest.mark.process
def test_a_run_is_killed_stopped_and_resumed_with_other_numbers_of_hubs(tmp_path):
    study, run = study_in(tmp_path, 6, 32), tmp_path / "run"
    slowly = "__import__('time').sleep(0.004); episode.record"  # So that no machine finishes between kills.
    (heir := tmp_path / "code/heir.py").write_text(heir.read_text().replace("episode.record", slowly))
    study.write_text(study.read_text() + "hub = { blocks_at_once = 1 }\n")  # So that each gets more batches.
    dealhall("run", study, "--out", tmp_path / "alone", "--hubs", 1)
    for hubs, number, status in ((3, signal.SIGKILL, -9), (2, signal.SIGINT, 130)):
        with start("run", study, "--out", run, "--hubs", hubs, env=marked(tmp_path)) as command:
            enough = episodes_done(run) + 10
            until(lambda: episodes_done(run) > enough)  # noqa: B023
            command.send_signal(number)
            assert "Traceback" not in command.communicate()[0]
        assert command.returncode == status
        until(lambda: not processes_marked(tmp_path))
    with start("run", study, "--out", run, "--hubs", 2) as command:
        enough = episodes_done(run) + 10
        until(lambda: episodes_done(run) > enough)
        os.kill(psutil.Process(command.pid).children()[0].pid, signal.SIGKILL)
        assert "Going on with one hub. A hub's process died." in command.communicate()[0]
    assert same_as(run, tmp_path / "alone")


@pytest.mark.process
def test_an_agent_that_crashes_is_given_up_as_one_hub_would(tmp_path):
    (tmp_path / "frail.py").write_text(FRAIL)
    agents = [{"name": "r", "roles": ["shipper"]}, {"use": "frail.py:Frail", "roles": ["carrier"]}]
    study = write_study(tmp_path, agents, blocks=2, episodes=4, hub={"restarts": 0})
    printed = dealhall("run", study, "--out", run := tmp_path / "run", "--hubs", 2).stdout
    assert "Going on with one hub. frail (carrier): It exited with status 1" in printed.replace(
        "Frail", "frail"
    )
    assert {kind: one["times"] for (_, kind), one in incidents(run).items()} == {"crashed": 1, "gave_up": 1}
