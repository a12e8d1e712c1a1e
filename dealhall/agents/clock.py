"""An agent's clock. Like the hub's, it stands still while the process is suspended."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")

_TICK = 0.25
_SUSPENDED_SECONDS = 1.0


class _RunningClock:
    """A thread notes the time. A gap in its notes, in which the process did no work, is a suspension."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._noted, self._worked = time.monotonic(), time.process_time()
        self._suspended = 0.0
        threading.Thread(target=self._keep_noting, name="dealhall clock", daemon=True).start()

    def now(self) -> float:
        if (now := time.monotonic()) - self._noted > _SUSPENDED_SECONDS:
            self._note()
        return now - self._suspended

    def _keep_noting(self) -> None:
        while True:
            time.sleep(_TICK)
            self._note()

    def _note(self) -> None:
        with self._lock:
            now, worked = time.monotonic(), time.process_time()
            if (idle := now - self._noted - (worked - self._worked)) > _SUSPENDED_SECONDS:
                self._suspended += idle
            self._noted, self._worked = now, worked


@cache
def running_clock() -> Callable[[], float]:
    """By any other clock, an agent would give up on requests that the hub is still waiting for."""
    return _RunningClock().now


async def in_time(work: Awaitable[Result], clock: Callable[[], float], deadline: float) -> Result:
    """Raise TimeoutError once `clock` has reached the deadline."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def check() -> None:
        nonlocal timer
        if (left := deadline - clock()) > 0:
            timer = loop.call_later(left, check)
        else:
            limit.reschedule(loop.time())

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(deadline - clock(), check)
        try:
            return await work
        finally:
            timer.cancel()
