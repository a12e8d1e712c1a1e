"""Tells the host what goes wrong in a running hall, without flooding the terminal or the disk."""

import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from dealhall.base import log

LOG_BYTES = 2**20
_QUIET_SECONDS = 60
_TAIL_BYTES = 2**14
_SECONDS_TO_FINISH_PRINTING = 0.5


class Warnings:
    """Each is given at most once a minute."""

    def __init__(self) -> None:
        self._quiet_until: dict[str, float] = {}

    def give(self, event: str, **fields: object) -> None:
        if (now := time.monotonic()) >= self._quiet_until.get(event, 0):
            self._quiet_until[event] = now + _QUIET_SECONDS
            log.warning(event, **fields)


class LaddersLog:
    """The ladders' process prints only its faults. A full log is moved aside, over the one before it."""

    def __init__(self, folder: Path, warnings: Warnings) -> None:
        self.path = folder / "ladders.log"
        self.crash = folder / "ladders.crash.log"
        self._warnings = warnings
        self._tail = b""
        self._telling: asyncio.TimerHandle | None = None
        self._disk = ThreadPoolExecutor(1)

    def add(self, data: bytes) -> None:
        if not self._telling:
            data = _stamp() + data
            self._telling = asyncio.get_running_loop().call_later(_SECONDS_TO_FINISH_PRINTING, self._tell)
        self._tail = (self._tail + data)[-_TAIL_BYTES:]
        self._disk.submit(self._append, data)

    def crashed(self, ending: str) -> None:
        """Its last words get a file of their own, which no later fault pushes out."""
        self._disk.submit(self.crash.write_bytes, self._tail + _stamp() + f"{ending}\n".encode())
        self._tail = b""
        self._stop_telling()

    def close(self) -> None:
        self._stop_telling()
        self._disk.shutdown()

    def _stop_telling(self) -> None:
        if self._telling:
            self._telling.cancel()
        self._telling = None

    def _tell(self) -> None:
        self._telling = None
        latest = self._tail.decode(errors="replace").rpartition("\n--- ")[2].strip().splitlines()
        errors = [line for line in latest if re.match(r"[\w.]+: ", line)] or latest or [""]
        self._warnings.give("the ladders had a fault", cause=errors[-1][:300], log=str(self.path))

    def _append(self, data: bytes) -> None:
        with suppress(OSError):
            if self.path.exists() and self.path.stat().st_size + len(data) > LOG_BYTES:
                self.path.replace(self.path.with_suffix(".old.log"))
            with self.path.open("ab") as file:
                file.write(data)


def _stamp() -> bytes:
    return f"\n--- {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC\n".encode()
