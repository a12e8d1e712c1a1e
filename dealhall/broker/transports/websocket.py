"""Agents on WebSockets: JSON in text messages, or msgpack in binary ones."""

import asyncio
import logging
import ssl
from collections.abc import Hashable
from typing import cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.broker.transports import CUT_OFF_BYTES, Laggards
from dealhall.broker.transports.listener import Caller, Listener, bind_socket
from dealhall.protocol.codec import JSON, codec_of

_PING_SECONDS = 20  # Pings keep routers from forgetting a quiet connection. A busy agent need not answer.
_LAST_WORD_SECONDS = 0.2
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)

_quiet = logging.getLogger("dealhall.websockets")
_quiet.setLevel(logging.CRITICAL)


class _Peer(asyncio.Protocol):
    """One connection, on the library's core that does no I/O. Its asyncio server would own the port."""

    transport: asyncio.Transport

    def __init__(self, caller: Caller, server: Server, owner: "WebSocket") -> None:
        self.caller = caller
        self.wire = ServerProtocol(max_size=CUT_OFF_BYTES, logger=_quiet)
        self._server = server
        self._gate = server.hub.gateway
        self._owner = owner
        self._connection = Connection(owner.name, self)
        self._parts = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._owner.peers.add(self)

    def data_received(self, data: bytes) -> None:
        self.wire.receive_data(data)
        for event in self.wire.events_received():
            if not self.caller.pool or self._gate.has_expelled(self._connection):
                return
            if not isinstance(event, Frame):
                self.wire.send_response(self.wire.accept(event))  # type: ignore[arg-type]
            elif event.opcode in _DATA and not event.fin:
                self._parts += event.data
            elif event.opcode in _DATA:
                self._take(bytes(self._parts + event.data if self._parts else event.data))
        self.flush()

    def _take(self, frame: bytes) -> None:
        self._parts.clear()
        self._server.receive(self._connection, frame)
        self.caller.heard(len(frame), self._is_known)
        if self._gate.has_expelled(self._connection):
            self.transport.pause_reading()
            asyncio.get_running_loop().call_later(_LAST_WORD_SECONDS, self.caller.cut)

    def _is_known(self) -> object:
        return self._gate.knows(self._connection)

    def flush(self) -> None:
        for data in self.wire.data_to_send():
            if self.transport.is_closing():
                return
            if data:
                self.transport.write(data)
            else:
                self.transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self._owner.lost(self)
        self._server.disconnected(self._connection)
        self.wire.receive_eof()
        # The library's parser is a cycle of references, and would keep these until the collector came.
        self.wire.reader.buffer.clear()
        self._parts.clear()


class WebSocket(Transport):
    def __init__(self, server: Server, name: str, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        self.name = name
        self.peers: set[_Peer] = set()
        self._laggards = Laggards()
        self._listener = Listener(bind_socket(host, port), lambda caller: _Peer(caller, server, self), tls)
        self.port = self._listener.port
        server.transports[name] = self
        server.spawn(self._ping())

    async def _ping(self) -> None:
        while True:
            await asyncio.sleep(_PING_SECONDS)
            for peer in self._open():
                peer.wire.send_ping(b"")
                peer.flush()

    def _open(self) -> list[_Peer]:
        return [peer for peer in self.peers if peer.wire.state is OPEN]

    def lost(self, peer: _Peer) -> None:
        self.peers.discard(peer)
        self._laggards.forget(peer)

    def send(self, peer: Hashable, frame: bytes) -> None:
        peer = cast(_Peer, peer)
        if peer.wire.state is not OPEN or peer.transport.is_closing():
            return
        if self._laggards.is_hopeless(peer, peer.caller.unsent):
            self.cut(peer)
        else:
            (peer.wire.send_text if codec_of(frame) is JSON else peer.wire.send_binary)(frame)
            peer.flush()

    def cut(self, peer: Hashable) -> None:
        cast(_Peer, peer).caller.cut()

    async def close(self) -> None:
        for peer in self._open():
            peer.wire.send_close(CloseCode.GOING_AWAY)
            peer.flush()
        await self._listener.close(0.5)
