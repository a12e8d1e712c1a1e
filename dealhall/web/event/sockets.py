"""Carries the protocol on the site's own port, as one more of the hub's transports."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from typing import cast

from starlette.websockets import WebSocket, WebSocketDisconnect

from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.broker.transports import Laggards
from dealhall.broker.transports.listener import Caller
from dealhall.protocol.codec import JSON, codec_of


class _Peer:
    def __init__(self, socket: WebSocket) -> None:
        self.socket = socket
        self.caller: Caller = socket.state.caller
        self.outbox = asyncio.Queue[bytes | None]()  # None closes it.
        self.backlog = 0
        self.tasks: list[asyncio.Task[None]] = []

    async def write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while (frame := await self.outbox.get()) is not None:
                is_text = codec_of(frame) is JSON
                await (self.socket.send_text(frame.decode()) if is_text else self.socket.send_bytes(frame))
                self.backlog -= len(frame)
            await self.socket.close()


class Sockets(Transport):
    name = "public ws"

    def __init__(self, server: Server) -> None:
        self._server = server
        self._laggards = Laggards()
        self._peers: set[_Peer] = set()
        server.transports[self.name] = self

    async def attend(self, socket: WebSocket, first: bytes | None = None) -> None:
        """Return when an accepted socket is closed. `first` is a frame that was read from it already."""
        self._peers.add(peer := _Peer(socket))
        connection = Connection(self.name, peer)
        peer.tasks = [
            asyncio.create_task(peer.write()),
            asyncio.create_task(self._read(connection, socket, first)),
        ]
        try:
            await asyncio.wait(peer.tasks, return_when=asyncio.FIRST_COMPLETED)
            self._server.disconnected(connection)
            self._server.nudge()
            await asyncio.sleep(0)  # The hub's last word to it is still to be queued.
            peer.outbox.put_nowait(None)
            await asyncio.wait(peer.tasks[:1], timeout=1)
        finally:
            self.cut(peer)
            self._peers.discard(peer)
            self._laggards.forget(peer)

    async def _read(self, connection: Connection, socket: WebSocket, frame: bytes | None) -> None:
        gateway, caller = self._server.hub.gateway, cast(_Peer, connection.peer).caller
        with suppress(WebSocketDisconnect):
            while not gateway.has_expelled(connection):
                self._server.receive(connection, frame := frame or await next_frame(socket))
                caller.heard(len(frame), lambda: gateway.knows(connection))
                frame = None
                await asyncio.sleep(0)  # Receiving does not yield while frames are queued.

    def send(self, peer: Hashable, frame: bytes) -> None:
        peer = cast(_Peer, peer)
        if self._laggards.is_hopeless(peer, peer.backlog + peer.caller.unsent):
            peer.caller.cut()
        else:
            peer.backlog += len(frame)
            peer.outbox.put_nowait(frame)

    def cut(self, peer: Hashable) -> None:
        for task in cast(_Peer, peer).tasks:
            task.cancel()

    async def close(self) -> None:
        for peer in self._peers:
            peer.outbox.put_nowait(None)
        if writers := [peer.tasks[0] for peer in self._peers]:
            await asyncio.wait(writers, timeout=2)


async def next_frame(socket: WebSocket) -> bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return bytes(message.get("bytes") or (message.get("text") or "").encode())
