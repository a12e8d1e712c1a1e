"""Joins the hub's core to its transports, its journal and a clock."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Hashable, Sequence
from typing import Any, Protocol

from dealhall.base.errors import Halted
from dealhall.broker.hub import Hub
from dealhall.broker.session import Connection
from dealhall.journal.entries import Entry

_TICK = 0.25
_FROZEN_SECONDS = 1.0
_LONG_WORK = 0.02  # While the hub works on one thing it reads nobody, so long work is not charged either.


class Transport(ABC):
    """Carries bytes, and says who sent them through `Server.receive`."""

    def __init__(self, server: "Server", name: str) -> None:
        """From here on the server sends through it, and will close it."""
        self.server = server
        self.name = name
        server.add_transport(self)

    @abstractmethod
    def send(self, peer: Hashable, frame: bytes) -> None:
        """Never blocks and never raises."""

    def cut(self, peer: Hashable) -> None:
        """Close one peer's connection, where the transport can."""
        return

    async def close(self) -> None:
        """Send what can be sent at once, then let go of everything."""
        return


class Appender(Protocol):
    def append(self, entries: Sequence[Entry]) -> None: ...


class RunningTime:
    """Time for which the hub was running. A suspended or frozen hub charges nobody for the gap."""

    def __init__(self) -> None:
        self._elapsed = 0.0
        self._last = time.monotonic()

    def now(self, longest: float = _FROZEN_SECONDS) -> float:
        """A gap of `longest` or more since the last reading is not counted."""
        previous, self._last = self._last, time.monotonic()
        gap = self._last - previous
        self._elapsed += gap if gap < longest else 0
        return self._elapsed


class Server:
    def __init__(
        self,
        hub: Hub,
        writer: Appender,
        after_each: Callable[[], object] = lambda: None,
        clock: RunningTime | None = None,
    ) -> None:
        self.hub = hub
        self.now = (clock or RunningTime()).now
        self.transports: dict[str, Transport] = {}
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._writer = writer
        self._after_each = after_each
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._soon = False
        self._timer_at = math.inf
        self._timer: asyncio.TimerHandle | None = None
        self.nudge()

    def add_transport(self, transport: Transport) -> None:
        self.transports[transport.name] = transport

    def receive(self, connection: Connection, frame: bytes) -> None:
        if not self.done.done():
            try:
                self.hub.gateway.receive(connection, frame, self.now())
            except Exception as error:  # A fault of our own. Stopping beats playing on in an unknown state.
                self.fail(error)
            self.now(_LONG_WORK)
            self.nudge()

    def disconnected(self, connection: Connection) -> None:
        self.hub.gateway.disconnected(connection)

    def outage(self, connection: Connection, *, over: bool) -> None:
        """The hub's own way to an agent has failed, or is mended."""
        if session := self.hub.gateway.knows(connection):
            self.hub.outage(session, self.now(), over=over)

    def fail(self, error: BaseException) -> None:
        if not self.done.done():
            self.done.set_exception(error)

    def spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Run something beside the hub. If it fails, the hub stops with its error."""
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    def _task_ended(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)

    def nudge(self) -> None:
        """Advance the hub once the frames that have already arrived are in."""
        if not self._soon:
            self._soon = True
            self._loop.call_soon(self._advance)

    def _advance(self) -> None:
        self._soon = False
        if self.done.done():
            return
        try:
            now = self.now()
            entries, frames = self.hub.advance(now)
            if entries:
                self.commit(entries)
            for connection, frame in frames:
                self.deliver(connection, frame)
            self._after_each()
            self.now(_LONG_WORK)
        except Exception as error:
            self.fail(error)
            return
        if self.hub.finished:
            self.done.set_result(None)
        elif self.hub.halted:
            self.fail(Halted(self.hub.halted))
        elif (wake := min(self.hub.wake, now + _TICK)) <= now:
            self.nudge()
        elif wake < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer_at, self._timer = wake, self._loop.call_later(wake - now, self._wake)

    def commit(self, entries: list[Entry]) -> None:
        self._writer.append(entries)

    def deliver(self, connection: Connection, frame: bytes) -> None:
        self.transports[connection.transport].send(connection.peer, frame)

    def _wake(self) -> None:
        self._timer_at = math.inf
        self.nudge()

    async def close(self) -> None:
        if not self.done.cancel() and not self.done.cancelled():
            self.done.exception()  # Whatever else went wrong first has been raised already.
        for transport in self.transports.values():
            await transport.close()
        for task in self._tasks:
            task.cancel()
