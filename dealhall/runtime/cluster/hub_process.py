"""A hub in a process of its own, as whoever starts it sees it. `worker` is the process.

It is sent a Setup, any number of batches, and None. It sends reports, of which the last has `ended`. It stops
when its input closes, as that does however its starter dies. Each message is a length and then a pickle.
"""

import asyncio
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dealhall.journal.header import Header
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Stored
from dealhall.runtime.cluster.batches import Batch
from dealhall.runtime.host_options import HostOptions
from dealhall.study.loading import LoadedStudy

LENGTH_BYTES = 8
_COMMAND = (sys.executable, "-P", "-m", "dealhall.runtime.cluster.worker")
_SECONDS_TO_END = 10


class Setup(NamedTuple):
    header: Header
    loaded: LoadedStudy
    options: HostOptions
    expelled: Collection[AgentId]
    logs: Path
    scratch: Path | None = None  # Where it keeps its own journal, if not among temporary files.
    log_level: str | None = None


class Report(NamedTuple):
    rows: list[Stored]  # Whole commits, since the last report.
    ended: bool = False
    halted: str | None = None  # Why it stopped short. What it played until then is sound.


class HubDied(Exception):
    pass


def framed(message: Setup | Batch | Report | None) -> bytes:
    return len(data := pickle.dumps(message)).to_bytes(LENGTH_BYTES) + data


class HubProcess:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._listening = True

    def send(self, message: Setup | Batch | None) -> None:
        if self._listening and not self._writer.is_closing():
            self._writer.write(framed(message))

    def stop(self) -> None:
        """It still reports what it has played."""
        self._listening = False
        with suppress(OSError):
            self._writer.write_eof()

    async def reports(self) -> AsyncIterator[Report]:
        report = Report([])
        while not report.ended:
            try:
                length = int.from_bytes(await self._reader.readexactly(LENGTH_BYTES))
                report = pickle.loads(await self._reader.readexactly(length))
            except (asyncio.IncompleteReadError, ConnectionError):
                raise HubDied("A hub's process died.") from None
            yield report


@asynccontextmanager
async def hub_process(setup: Setup) -> AsyncIterator[HubProcess]:
    """On leaving, the hub and its agents have ended."""
    ours, theirs = socket.socketpair()
    with theirs:
        # In a session of its own, so that Ctrl-C reaches only its starter.
        process = subprocess.Popen(
            _COMMAND, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
        )
    try:
        reader, writer = await asyncio.open_unix_connection(sock=ours, limit=2**20)
        try:
            (hub := HubProcess(reader, writer)).send(setup)
            yield hub
        finally:
            writer.transport.abort()
    finally:
        with suppress(OSError):
            ours.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(process.wait, _SECONDS_TO_END)
        process.kill()
        process.wait()
