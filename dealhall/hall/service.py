"""A running hall, apart from its site: the processes and tasks that it keeps going."""

import asyncio
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from dealhall.base import log
from dealhall.hall.home import Hall
from dealhall.hall.jobs import Jobs
from dealhall.runtime.processes import Processes

_SECONDS_TO_RETRY = 1


class Service:
    def __init__(self, hall: Hall, processes: Processes) -> None:
        self.hall = hall
        self.jobs = Jobs(hall, processes)
        self.bot_socket = processes.temporary / "bots"  # Where the ladders' process takes connected bots.
        self._processes = processes
        self._tasks: list[asyncio.Task[None]] = []

    def keep(self, work: Callable[["Service"], Awaitable[None]], every: float) -> None:
        """Call it again and again, so many seconds after it last ended or failed, until the hall stops."""

        async def repeat() -> None:
            while True:
                try:
                    await work(self)
                except Exception:
                    log.warning("task failed", task=work.__name__, cause=traceback.format_exc())
                    await asyncio.sleep(_SECONDS_TO_RETRY)
                await asyncio.sleep(every)

        self._tasks.append(asyncio.create_task(repeat()))

    async def play_ladders(self) -> None:
        """They have a process of their own, so that no bot can delay a person."""
        command = sys.executable, "-P", "-m", "dealhall.hall.play", str(self.bot_socket)
        hall = self.hall
        (file := hall.folder / "ladders.log").unlink(missing_ok=True)
        child = await self._processes.start(command, hall.folder, hall.variables, file)
        log.warning("the ladders' process ended, and is started again", cause=await child.ending())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._processes.close()


@asynccontextmanager
async def running(hall: Hall) -> AsyncIterator[Service]:
    service = Service(hall, Processes())
    try:
        service.keep(Service.play_ladders, every=_SECONDS_TO_RETRY)
        yield service
    finally:
        await service.close()
