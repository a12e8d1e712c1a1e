"""What the links that read in a background task have in common."""

import asyncio
from abc import abstractmethod
from contextlib import suppress

from dealhall.agents.links import Link
from dealhall.protocol.address import Address


class QueuedLink(Link):
    def __init__(self, address: Address, token: str) -> None:
        super().__init__(address, token)
        self._frames: list[bytes] = []
        self._news = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @abstractmethod
    async def _hold(self, up: asyncio.Event) -> None:
        """Connect, set `up`, and pass frames to `_heard`. Return when the connection is lost."""

    def _heard(self, frame: bytes) -> None:
        self._frames.append(frame)
        self._news.set()

    async def connect(self) -> None:
        await self.close()
        up = asyncio.Event()

        def ended(task: "asyncio.Task[None]") -> None:
            self.broken = True
            up.set()
            self._news.set()

        self.broken = False
        self._task = asyncio.create_task(self._hold(up))
        self._task.add_done_callback(ended)
        await up.wait()

    async def receive(self, seconds: float) -> list[bytes]:
        if self._task and self._task.done():
            self._task.result()  # Raises what no retry can mend, such as a certificate that is not trusted.
        if not self._frames:
            self._news.clear()
            timer = asyncio.get_running_loop().call_later(
                min(seconds, 0.2) if self.broken else seconds, self._news.set
            )
            await self._news.wait()
            timer.cancel()
        frames, self._frames = self._frames, []
        return frames

    async def close(self) -> None:
        if self._task and not self._task.done():
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task
        elif self._task and not self._task.cancelled():
            task, self._task = self._task, None
            task.result()
