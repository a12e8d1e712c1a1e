"""Agents on WebSockets: JSON in text messages, or msgpack in binary ones.

`WebSockets` is what happens on a connection, whoever accepted it. `WebSocketPort` accepts them on a port of
its own, and a web site can bring it others.
"""

import asyncio
import logging
import ssl
from collections.abc import Hashable
from typing import Protocol, cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.broker.transports import CUT_OFF_BYTES, Laggards
from dealhall.broker.transports.listener import Caller, Listener, bind_socket
from dealhall.protocol.codec import JSON, codec_of

_HEARTBEAT_SECONDS = 20  # It keeps routers from forgetting a quiet connection.
_CLOSING_SECONDS = 1.0
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)

_quiet = logging.getLogger("dealhall.websockets")
_quiet.setLevel(logging.CRITICAL)


class Peer(Hashable, Protocol):
    """An open WebSocket. None of its methods waits or raises."""

    caller: Caller
    queued_bytes: int  # Written, and not yet handed to the caller's socket.

    def write(self, frame: bytes, *, as_text: bool) -> None: ...

    def close(self) -> None:
        """After all that has been written."""


class WebSockets(Transport):
    """For each peer, call `opened`, then `received` until that returns False, and in the end `lost`."""

    def __init__(self, server: Server, name: str) -> None:
        super().__init__(server, name)
        self._peers: dict[Peer, Connection] = {}
        self._laggards = Laggards()

    def opened(self, peer: Peer) -> None:
        self._peers[peer] = Connection(self.name, peer)

    def received(self, peer: Peer, frame: bytes) -> bool:
        return peer.caller.pass_on(self.server, self._peers[peer], frame, len(frame))

    def lost(self, peer: Peer) -> None:
        if connection := self._peers.pop(peer, None):
            self._laggards.forget(peer)
            self.server.disconnected(connection)

    def send(self, peer: Hashable, frame: bytes) -> None:
        if (to := cast(Peer, peer)) not in self._peers:
            return
        if self._laggards.is_hopeless(to, to.queued_bytes + to.caller.unsent):
            self.cut(to)
        else:
            to.write(frame, as_text=codec_of(frame) is JSON)

    def cut(self, peer: Hashable) -> None:
        cast(Peer, peer).caller.cut()

    async def close(self) -> None:
        for peer in self._peers:
            peer.close()
        clock = asyncio.get_running_loop().time
        until = clock() + _CLOSING_SECONDS
        while self._peers and clock() < until:
            await asyncio.sleep(0.005)
        for peer in list(self._peers):
            self.cut(peer)


class _DirectPeer(asyncio.Protocol):
    """One connection, on the library's core that does no I/O. Its asyncio server would own the port."""

    _transport: asyncio.Transport

    def __init__(self, caller: Caller, owner: WebSockets) -> None:
        self.caller = caller
        self.queued_bytes = 0
        self._wire = ServerProtocol(max_size=CUT_OFF_BYTES, logger=_quiet)
        self._owner = owner
        self._parts = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._wire.receive_data(data)
        for event in self._wire.events_received():
            if not self.caller.is_open:
                return
            if not isinstance(event, Frame):
                self._wire.send_response(self._wire.accept(event))  # type: ignore[arg-type]
                self._owner.opened(self)
            elif event.opcode in _DATA and not event.fin:
                self._parts += event.data
            elif event.opcode in _DATA:
                frame = bytes(self._parts + event.data if self._parts else event.data)
                self._parts.clear()
                if not self._owner.received(self, frame):
                    self._transport.pause_reading()
                    break
        self._flush()

    def write(self, frame: bytes, *, as_text: bool) -> None:
        if self._wire.state is OPEN:
            (self._wire.send_text if as_text else self._wire.send_binary)(frame)
            self._flush()

    def heartbeat(self) -> None:
        if self._wire.state is OPEN:
            self._wire.send_pong(b"")  # Unlike a ping, it gets no answer that would have to be read.
            self._flush()

    def close(self) -> None:
        if self._wire.state is OPEN:
            self._wire.send_close(CloseCode.GOING_AWAY)
            self._flush()

    def _flush(self) -> None:
        for data in self._wire.data_to_send():
            if self._transport.is_closing():
                return
            if data:
                self._transport.write(data)
            else:
                self._transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self._owner.lost(self)
        self._wire.receive_eof()
        # The library's parser is a cycle of references, and would keep these until the collector came.
        self._wire.reader.buffer.clear()
        self._parts.clear()


class WebSocketPort(WebSockets):
    def __init__(self, server: Server, name: str, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        self._listener = Listener(bind_socket(host, port), lambda caller: _DirectPeer(caller, self), tls)
        self.port = self._listener.port
        super().__init__(server, name)
        server.spawn(self._beat())

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            for peer in self._peers:
                cast(_DirectPeer, peer).heartbeat()

    async def close(self) -> None:
        self._listener.stop_accepting()
        await super().close()
        await self._listener.close()
