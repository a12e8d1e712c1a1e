"""Our own agents, as forks of one process."""

import asyncio
import os
import signal
import socket
import sys
from contextlib import asynccontextmanager

import psutil
import pytest

from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE
from dealhall.runtime.launcher import Launcher
from dealhall.runtime.processes import Processes
from tests.support.commands import incidents, marked, processes_marked, rows, start, until
from tests.support.hosting import episodes_done
from tests.support.studies import write_study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the launcher")


@asynccontextmanager
async def launching(folder):
    """Gives a function that starts an agent, which waits for a hub that never answers."""
    launcher = Launcher(processes := Processes(), folder, folder / "launcher.log")
    silent = socket.create_server(("127.0.0.1", 0))

    async def launch(use, url=None):
        url = url or f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        return await launcher.start([use], {URL_VARIABLE: url, TOKEN_VARIABLE: "t"}, folder / f"{use}.log")

    try:
        yield launch
    finally:
        await launcher.close()
        await processes.close()
        silent.close()


def test_each_agent_has_its_own_process_log_and_ending(tmp_path):
    async def play():
        async with launching(tmp_path) as launch:
            lost, killed, left = await asyncio.gather(launch("r", "nowhere"), launch("rv"), launch("is"))
            assert [os.getpgid(one.pid) for one in (killed, left)] == [killed.pid, left.pid]
            assert (await lost.ending()).startswith("It exited with status 2. It printed: That is not a hub")
            killed.kill()
            assert (await killed.ending()).startswith("It was killed by signal 9")
            assert not left.exited.done()
        assert not psutil.pid_exists(left.pid)

    asyncio.run(play())
    assert "That is not a hub" in (tmp_path / "r.log").read_text()
    assert not (tmp_path / "launcher.log").exists()


@pytest.mark.process
def test_a_run_outlives_an_agent_and_then_the_launcher_itself(tmp_path):
    run = tmp_path / "run"
    study = write_study(tmp_path, ["r"], blocks=1, episodes=150, hub={"move_seconds": 100})
    with start("run", study, "--out", run, env=marked(tmp_path)) as hub:
        until(lambda: episodes_done(run))
        (launcher,) = (one for one in psutil.Process(hub.pid).children() if one.children())
        first, second = launcher.children()
        second.suspend()  # So that the run cannot end meanwhile.
        first.send_signal(signal.SIGKILL)
        until(lambda: set(launcher.children()) - {first, second})
        launcher.kill()
        assert hub.wait(200) == 0
    assert [row["defaults"] for row in rows(run / "outcomes.csv")] == ["0"] * 2 * 150
    assert {kind for _, kind in incidents(run)} == {"crashed"}
    assert processes_marked(tmp_path) == []
