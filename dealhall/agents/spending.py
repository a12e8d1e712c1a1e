"""Keeps count of an agent's paid calls, so that a run can halt without losing one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dealhall.agents.client import Client


class Spending:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._under_way = 0
        self._halt: str | None = None

    @asynccontextmanager
    async def paying(self) -> AsyncIterator[None]:
        if self._halt:
            await asyncio.Future()  # Until the hub ends this process, or starts afresh.
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1
            self._confirm_if_idle()

    def halt(self, id: str) -> None:
        self._halt = id
        self._confirm_if_idle()

    def _confirm_if_idle(self) -> None:
        if self._halt and not self._under_way:
            self._client.reply(self._halt)
        self._client.flush()
