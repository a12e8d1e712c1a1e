"""Starts dealhall's own agents as forks of one process, so that a run imports their modules only once."""

import asyncio
import json
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from dealhall.runtime.processes import Child, Processes

# -P keeps a file in the study's folder from shadowing a module.
_COMMAND = (sys.executable, "-P", "-m", "dealhall.runtime.launcher_process")


class Launcher:
    def __init__(self, processes: Processes, folder: Path, log: Path) -> None:
        self._processes = processes
        self._folder = folder
        self._log = log
        self._loop = asyncio.get_running_loop()
        self._usable = sys.platform == "linux"  # The libraries of macOS do not survive a fork.
        self._channel: socket.socket | None = None
        self._one_at_a_time = asyncio.Lock()
        self._starting: tuple[Child, asyncio.Future[bool]] | None = None
        self._living: dict[int, Child] = {}

    async def start(self, arguments: Sequence[str], variables: Mapping[str, str], log: Path) -> Child | None:
        """As `python -m dealhall.agents ARGUMENTS`. None if there is no launcher, or it was killed."""
        async with self._one_at_a_time:
            if self._starting:  # Whoever asked for it was cancelled, so the run is ending.
                return None
            channel = (self._channel or await self._open()) if self._usable else None
            if not channel:
                return None
            reading, writing = os.pipe()
            with open(writing, "wb", buffering=0):
                pipe = open(reading, "rb", buffering=0)  # noqa: SIM115  The child closes it.
                _, child = await self._loop.connect_read_pipe(lambda: Child(log), pipe)
                try:
                    socket.send_fds(channel, [json.dumps([arguments, dict(variables)]).encode()], [writing])
                except OSError:
                    return None
            self._starting = child, (started := self._loop.create_future())
            return child if await asyncio.shield(started) else None

    async def _open(self) -> socket.socket:
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._channel = ours
        self._loop.add_reader(ours, self._hear, ours)
        with theirs:
            await self._processes.start(_COMMAND, self._folder, {}, self._log, stdin=theirs.fileno())
        return ours

    def _hear(self, channel: socket.socket) -> None:
        try:
            message = channel.recv(64)
        except ConnectionError:
            message = b""
        if not message:
            self._let_go()
            return
        pid, status = json.loads(message)
        if status is None and self._starting:
            (child, started), self._starting = self._starting, None
            child.pid, self._living[pid] = pid, child
            self._processes.adopt(child)
            started.set_result(True)
        elif pid in self._living:
            self._living.pop(pid).ended(status)

    def _let_go(self) -> None:
        """Without the launcher, nobody would hear of an agent's death. So they end, to be started again."""
        if self._usable and self._channel:
            self._loop.remove_reader(self._channel)
            self._channel.close()
        self._usable = False
        if self._starting:
            (child, started), self._starting = self._starting, None
            child.close()
            started.set_result(False)
        while self._living:
            self._living.popitem()[1].ended(-signal.SIGKILL)

    async def close(self) -> None:
        """Its agents end first, so that it is still there to collect them."""
        for child in self._living.values():
            child.kill()
        if self._living:
            await asyncio.wait([child.exited for child in self._living.values()], timeout=5)
        self._let_go()
