"""Built-in agents that play in the hub's own process. They speak the protocol like any other."""

import asyncio
from collections.abc import Hashable
from typing import cast

from dealhall.agents.client import Client
from dealhall.agents.dispatch import Dispatcher
from dealhall.agents.loading import load_agent
from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.protocol.codec import MSGPACK

Inbox = asyncio.Queue[bytes]


class InProcess(Transport):
    """They are the last resort for a seat, so they depend on no process and no port."""

    def __init__(self, server: Server) -> None:
        super().__init__(server, "in process")

    def start(self, use: str, token: str) -> "asyncio.Task[None]":
        return self.server.spawn(self._play(use, token))

    async def _play(self, use: str, token: str) -> None:
        kind, server = load_agent(use), self.server
        connection = Connection(self.name, inbox := Inbox())
        client = Client(token, 1, MSGPACK, lambda frame: server.receive(connection, frame), server.now)
        dispatcher = Dispatcher(kind, client)
        client.hello()
        try:
            while not client.finished:
                await dispatcher.take([await inbox.get()])
        finally:
            dispatcher.stop()

    def send(self, peer: Hashable, frame: bytes) -> None:
        cast(Inbox, peer).put_nowait(frame)
