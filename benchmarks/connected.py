"""A thousand remote agents, each on its own socket: what they and the hub use when idle, and then a run."""

import argparse
import asyncio
import json
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dealhall.agents.client import LONGEST_REST
from dealhall.agents.connect import play
from dealhall.analysis.verify import verify
from dealhall.games.freight.agents.r import R
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """game = "freight"
seed = 1
agents = [{{ name = "guest", remote = true, copies = {side} }}]
conditions = [{{ seats = {{ shipper = 10, carrier = 10 }}, blocks = {side}, episodes = 1 }}]
"""
IDLE_SECONDS = LONGEST_REST + 5  # So that every agent's ping is counted.


def attend(invitations: list[Path], scheme: str) -> None:
    """Many agents share a process, since a thousand Pythons would not fit this machine."""

    async def everybody() -> None:
        texts = [path.read_text() for path in invitations]
        found = [(re.search(rf"{scheme}://[^\s']+", t)[0], re.search(r"TOKEN=(\S+)", t)[1]) for t in texts]
        await asyncio.gather(*(play(R, url, token, patience=300) for url, token in found))

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    asyncio.run(everybody())


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wait_for(log: Path, words: str, times: int) -> None:
    until = time.monotonic() + 300
    while log.read_text().count(words) < times:
        assert time.monotonic() < until, log.read_text()[-2000:]
        time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1000, help="an even number, and 20 at least")
    parser.add_argument("--scheme", choices=["ws", "tcp"], default="ws", help="tcp is ZeroMQ")
    parser.add_argument("--idle-only", action="store_true", help="stop before the run")
    options, spawn = parser.parse_args(), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch:
        study, folder, log = (Path(scratch, name) for name in ("study.toml", "run", "log"))
        study.write_text(STUDY.format(side=options.agents // 2))
        command = [sys.executable, "-m", "dealhall", "serve", study, "--out", folder]
        with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as hub:
            try:
                wait_for(log, "it joins with", 1)
                last, *others = sorted(folder.glob("private/*.env"))
                groups = (others[1:], others[:1], [last])
                guests = [spawn.Process(target=attend, args=(g, options.scheme), daemon=True) for g in groups]
                for guest in guests[:2]:
                    guest.start()
                wait_for(log, " joined over", len(others))
                watched = {f"the hub, with {len(others)} agents in": hub.pid, "one agent": guests[1].pid}
                before = {name: cpu_seconds(pid) for name, pid in watched.items()}
                time.sleep(IDLE_SECONDS)
                for name, pid in watched.items():
                    print(f"Idle, {name}: {(cpu_seconds(pid) - before[name]) / IDLE_SECONDS:.2%} of a core")
                if options.idle_only:
                    return
                guests[2].start()
                _, status, used = os.wait4(hub.pid, 0)
                assert status == 0, log.read_text()[-2000:]
            finally:
                hub.terminate()
        with Journal(folder) as journal:
            ended = next(journal.of_kind(Kind.FINISH)).time
            playing, results = ended - next(journal.of_kind(Kind.BLOCK)).time, time.time() - ended
            moves = verify(journal).moves
        incidents = json.loads((folder / "run.json").read_text())["incidents"]
        report = (folder / "report.html").stat().st_size / 1e6
    print(f"{options.agents:,} agents: {moves:,} moves verify, with {len(incidents)} incidents")
    print(f"{playing:.0f} s of play, {results:.0f} s of results, {used.ru_maxrss / 1024:.0f} MB at most")
    print(f"The report has {report:.0f} MB.")


if __name__ == "__main__":
    main()
