"""Starts programs, keeps a bounded log of what each prints, and leaves none of them behind."""

import asyncio
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from dealhall.protocol import BROKER_VARIABLE, TOKEN_VARIABLE, URL_VARIABLE, WS_URL_VARIABLE
from dealhall.runtime import reaper

LOG_BYTES = 8 * 2**20


def inherited() -> dict[str, str]:
    """The environment, without the addresses and tokens of this hub or of any other."""
    secret = (TOKEN_VARIABLE, URL_VARIABLE, WS_URL_VARIABLE, BROKER_VARIABLE)
    return {name: value for name, value in os.environ.items() if not name.startswith(secret)}


class Child(asyncio.Protocol):
    """A process that leads its own group. It reads the pipe to which the process prints."""

    pid: int

    def __init__(self, log: Path, log_bytes: int = LOG_BYTES) -> None:
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[int] = self._loop.create_future()
        self.drained: asyncio.Future[None] = self._loop.create_future()
        self.on_output: Callable[[bytes], None] = lambda data: (
            None
        )  # It hears all, also once the log is full.
        self._log = log
        self._room = log_bytes - (log.stat().st_size if log.exists() else 0)
        self._tail = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.pipe = cast(asyncio.ReadTransport, transport)

    def data_received(self, data: bytes) -> None:
        self.on_output(data)
        self._tail = (self._tail + data)[-2000:]
        if self._room > 0:
            self._room -= len(data)
            with suppress(OSError):  # A full disk is the journal's to report.
                self._log.parent.mkdir(exist_ok=True)
                with self._log.open("ab") as file:
                    file.write(data if self._room > 0 else data + b"\n[The log is full.]\n")
        # Reading in sips means that a program that prints without end slows only itself.
        self.pipe.pause_reading()
        self._loop.call_later(0.005, self.pipe.resume_reading)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def ended(self, status: int) -> None:
        reaper.kill_group(self.pid)
        self.exited.set_result(status)

    def close(self) -> None:
        self.pipe.close()

    def kill(self) -> None:
        if not self.exited.done():
            reaper.kill_group(self.pid)

    async def ending(self) -> str:
        """Wait for the program to end, and say how it did."""
        status = await asyncio.shield(self.exited)
        await asyncio.wait([self.drained], timeout=0.5)
        how = f"It exited with status {status}"
        if status < 0:
            how = f"It was killed by signal {-status} ({signal.strsignal(-status)})"
        lines = self._tail.decode(errors="replace").strip().splitlines()
        # Node signs off with its version, some lines below the error.
        telling = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b", line)] or lines
        return f"{how}. It printed: {telling[-1][-300:]}" if lines else f"{how}."


class _Subprocess(Child, asyncio.SubprocessProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.pid = self._transport.get_pid()
        self.pipe = cast(asyncio.ReadTransport, self._transport.get_pipe_transport(1))

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        self.data_received(cast(bytes, data))

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        """Here it is the whole process's, and comes after the pipe's."""

    def process_exited(self) -> None:
        self.ended(cast(int, self._transport.get_returncode()))

    def close(self) -> None:
        self._transport.close()


class Processes:
    """It costs nothing until it is first used."""

    def __init__(self, log_bytes: int = LOG_BYTES) -> None:
        self._log_bytes = log_bytes
        self._mark = secrets.token_hex(16)
        self._children: set[Child] = set()
        self._reaper: subprocess.Popen[bytes] | None = None

    @cached_property
    def temporary(self) -> Path:
        """A folder that goes when the processes do."""
        folder = Path(tempfile.mkdtemp(prefix="dealhall-"))
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__, self._mark, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # With the mark of whatever started this process, it would be killed before its work was done.
            env={name: value for name, value in os.environ.items() if name != reaper.MARK_VARIABLE},
            start_new_session=True,
        )
        return folder

    async def start(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        log: Path,
        *,
        inherit: bool = True,
        stdin: int = subprocess.DEVNULL,
    ) -> Child:
        variables = {**(inherited() if inherit else {}), **variables}
        assert self.temporary  # The reaper must be there first.
        _, child = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Subprocess(log, self._log_bytes),
            *command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={**variables, "PYTHONUNBUFFERED": "1", reaper.MARK_VARIABLE: self._mark},
            start_new_session=True,
        )
        self.adopt(child)
        return child

    def adopt(self, child: Child) -> None:
        """See that it ends with the others."""
        self._children.add(child)
        self._tell_reaper(f"+{child.pid}")
        child.exited.add_done_callback(lambda _: self._tell_reaper(f"-{child.pid}"))
        child.drained.add_done_callback(
            lambda _: child.exited.add_done_callback(lambda _: self._forget(child))
        )

    def _forget(self, child: Child) -> None:
        self._children.discard(child)
        child.close()

    def _tell_reaper(self, line: str) -> None:
        assert self._reaper and self._reaper.stdin
        with suppress(OSError, ValueError):
            self._reaper.stdin.write(f"{line}\n".encode())

    async def close(self) -> None:
        for child in self._children:
            child.kill()
        if self._children:
            await asyncio.wait([child.exited for child in self._children], timeout=5)
        if self._reaper and self._reaper.stdin:
            self._reaper.stdin.close()
            await asyncio.to_thread(self._reaper.wait)
        for child in self._children:
            child.close()
