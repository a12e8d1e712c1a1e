"""Agents on WebSockets: JSON in text messages, or msgpack in binary ones."""

import asyncio
import logging
import ssl
from collections.abc import Hashable
from contextlib import suppress
from typing import cast

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

from dealhall.broker.member import Connection
from dealhall.broker.server import Server, Transport
from dealhall.broker.transports import CUT_OFF_BYTES, FRAMES_BEFORE_HELLO, HELLO_SECONDS, Laggards
from dealhall.protocol.codec import JSON, codec_of

_quiet = logging.getLogger("dealhall.websockets")
_quiet.setLevel(logging.CRITICAL)


class WebSocket(Transport):
    port: int

    def __init__(self, server: Server, name: str) -> None:
        self.name = name
        self._server = server
        self._laggards = Laggards()

    async def open(self, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        # Pings keep routers from forgetting a quiet connection. A busy agent need not answer them.
        self._listener = await serve(
            self._attend,
            host,
            port,
            ssl=tls,
            max_size=CUT_OFF_BYTES,
            max_queue=4,
            compression=None,
            ping_timeout=None,
            close_timeout=0.5,
            backlog=1024,
            logger=_quiet,
        )
        self.port = next(iter(self._listener.sockets)).getsockname()[1]
        self._server.transports[self.name] = self

    async def _attend(self, socket: ServerConnection) -> None:
        connection, gate, strange = Connection(self.name, socket), self._server.hub.gate, 0
        timer = asyncio.get_running_loop().call_later(HELLO_SECONDS, socket.transport.abort)
        try:
            with suppress(ConnectionClosed):
                while strange < FRAMES_BEFORE_HELLO and not gate.has_expelled(connection):
                    self._server.receive(connection, await socket.recv(decode=False))
                    if gate.knows(connection):
                        timer.cancel()
                    else:
                        strange += 1
                    await asyncio.sleep(0)  # Receiving does not yield while frames are queued.
        finally:
            timer.cancel()
            self._laggards.forget(socket)
            self._server.disconnected(connection)
            socket.transport.close()  # A polite close would go on reading a flood.

    def send(self, peer: Hashable, frame: bytes) -> None:
        socket = cast(ServerConnection, peer)
        if self._laggards.is_hopeless(peer, socket.transport.get_write_buffer_size()):
            self.cut(peer)
        elif not socket.transport.is_closing():
            broadcast([socket], frame.decode() if codec_of(frame) is JSON else frame)  # It never waits.

    def cut(self, peer: Hashable) -> None:
        cast(ServerConnection, peer).transport.abort()

    async def close(self) -> None:
        self._listener.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._listener.wait_closed(), 2)
