"""A running hall, apart from its site: the processes and tasks that it keeps going."""

import asyncio
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from dealhall.base import log
from dealhall.hall.faults import LaddersLog, Warnings
from dealhall.hall.home import RESERVE_BYTES, Hall
from dealhall.hall.jobs import Jobs
from dealhall.hall.storage.database import Unavailable, full_disk_explained
from dealhall.hall.storage.disk_budget import remove_old_replays
from dealhall.runtime.processes import Processes

_DISK_SECONDS = 2
_HOLD_SECONDS = 1


class BackOff:
    """The wait doubles with each failure in a row, and starts over after a try that lasted."""

    FIRST, LONGEST = 0.5, 30

    def __init__(self) -> None:
        self._wait = 0.0

    def after(self, lasted: float) -> float:
        self._wait = self.FIRST if lasted > self.LONGEST else min(2 * self._wait or self.FIRST, self.LONGEST)
        return self._wait


class Service:
    def __init__(self, hall: Hall, processes: Processes) -> None:
        self.hall = hall
        self.jobs = Jobs(hall, processes)
        self.temporary = processes.temporary  # It goes even if the hall is killed.
        self.bot_socket = self.temporary / "bots"  # Where the ladders' process takes connected bots.
        self.connected = Counter[int]()  # The connections that each bot has open, by its id.
        self._processes = processes
        self._tasks: list[asyncio.Task[None]] = []
        self._warnings = Warnings()
        self._log = LaddersLog(hall.folder, self._warnings)
        self._restarts = BackOff()

    def keep(self, work: Callable[["Service"], Awaitable[None]], every: float) -> None:
        """Call it again and again, so many seconds after it last ended or failed, until the hall stops."""

        async def repeat() -> None:
            retries, name = BackOff(), getattr(work, "__name__", "a task")
            while True:
                began = time.monotonic()
                try:
                    with full_disk_explained():
                        await work(self)
                    retries = BackOff()
                except Unavailable as error:
                    self._warnings.give(str(error), cause=error.detail)
                    await asyncio.sleep(BackOff.FIRST)
                except Exception:
                    self._warnings.give(
                        f"{name} failed, and is tried again", exception=traceback.format_exc()
                    )
                    await asyncio.sleep(retries.after(time.monotonic() - began))
                await asyncio.sleep(every)

        self._tasks.append(asyncio.create_task(repeat()))

    async def play_ladders(self) -> None:
        """They have a process of their own, so that no bot can delay a person."""
        command = sys.executable, "-P", "-m", "dealhall.hall.play", str(self.bot_socket)
        variables = self.hall.variables | {"TMPDIR": str(self.temporary)}
        began = time.monotonic()
        child = await self._processes.start(command, self.hall.folder, variables, Path(os.devnull))
        child.on_output = self._log.add
        self._log.crashed(ending := await child.ending())
        wait = self._restarts.after(time.monotonic() - began)
        log.warning(f"the ladders stopped, and go on in {wait:g} s", cause=ending, log=str(self._log.crash))
        await asyncio.sleep(wait)

    async def watch_disk(self) -> None:
        if not await asyncio.to_thread(self.hall.has_room):
            words = f"the disk has under {RESERVE_BYTES // 10**6} MB left, so no ladder game is started"
            self._warnings.give(words, advice="Make room, or lower --disk-gb.")
        while await asyncio.to_thread(remove_old_replays, self.hall):
            await asyncio.sleep(0.1)  # For other writers.

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._processes.close()
        self._log.close()


@asynccontextmanager
async def running(hall: Hall) -> AsyncIterator[Service]:
    service = Service(hall, Processes())
    try:
        service.keep(Service.play_ladders, every=0)
        service.keep(Service.watch_disk, every=_DISK_SECONDS)
        yield service
    finally:
        await service.close()


async def hold_database(hall: Hall, stop: asyncio.Event) -> None:
    """Until `stop`. Raise UserError if another hall took it while its server was restarting."""
    while not stop.is_set():
        with suppress(Unavailable):
            await asyncio.to_thread(hall.database.hold)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), _HOLD_SECONDS)
