"""The embedded broker: one ZeroMQ ROUTER socket."""

import asyncio
from collections import deque
from collections.abc import Hashable
from typing import cast

import zmq

from dealhall.broker.member import Connection
from dealhall.broker.server import Server, Transport
from dealhall.broker.transports import CUT_OFF_BYTES, Laggards
from dealhall.protocol.address import join_host
from dealhall.protocol.codec import codec_of
from dealhall.protocol.errors import Code

_SECONDS_A_PASS = 0.01  # Then timers and other transports get their turn, however hard anyone floods.
_RETRY_SECONDS = 0.02
_NOWAIT, _MORE, _EVENTS, _READABLE = int(zmq.DONTWAIT), int(zmq.SNDMORE), int(zmq.EVENTS), int(zmq.POLLIN)


class ZeroMQ(Transport):
    def __init__(self, server: Server, name: str, host: str, port: int, curve_key: bytes | None) -> None:
        """With CURVE's secret key, any client may connect, encrypted. It is still a token that admits one."""
        self.name = name
        self._server = server
        self._loop = asyncio.get_running_loop()
        self._context = zmq.Context()
        self._socket = socket = self._context.socket(zmq.ROUTER)
        socket.router_mandatory = True  # By default a full queue drops frames in silence.
        socket.maxmsgsize = CUT_OFF_BYTES
        socket.rcvhwm = 32
        socket.linger = 1000  # Time for the last frames to leave.
        socket.backlog = 1024
        socket.ipv6 = ":" in host
        if curve_key:
            socket.curve_secretkey, socket.curve_server = curve_key, True
        try:
            socket.bind(f"tcp://{join_host(host, port)}")
        except zmq.ZMQError:
            self._context.destroy(linger=0)
            raise
        self.port = int(socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
        self._backlog: dict[Hashable, deque[bytes]] = {}
        self._backlog_bytes: dict[Hashable, int] = {}
        self._laggards = Laggards()
        self._will_read = False
        self._loop.add_reader(socket.fileno(), self._read)
        self._read_soon()
        server.transports[self.name] = self

    def _read_soon(self) -> None:
        # The descriptor signals edges, and any use of the socket can swallow one: look after each use.
        if not self._will_read:
            self._will_read = True
            self._loop.call_soon(self._read)

    def _read(self) -> None:
        self._will_read = False
        socket, until = self._socket, self._loop.time() + _SECONDS_A_PASS
        while self._loop.time() < until:
            if socket.closed or not socket.getsockopt(_EVENTS) & _READABLE:  # type: ignore[operator]
                return
            peer, last = socket.recv(), socket.recv(copy=False)
            frame = last.bytes
            while last.more:  # Parts after the first are no part of the protocol.
                frame, last = b"\xc1", socket.recv(copy=False)
            if len(peer) == 5 and peer[0] == 0:
                self._server.receive(Connection(self.name, peer), frame)
            else:
                self._turn_away(peer, frame)
        self._read_soon()

    def _turn_away(self, peer: bytes, frame: bytes) -> None:
        # Whoever guessed a chosen routing id could take it while its owner was away, and read their updates.
        error = {"type": "error", "code": Code.BAD_CONNECTION.value, "fatal": True}
        self._try(peer, codec_of(frame).encode(error | {"message": "Do not set a routing id on the socket."}))

    def send(self, peer: Hashable, frame: bytes) -> None:
        self._read_soon()
        if peer not in self._backlog:
            if self._try(peer, frame):
                return
            self._backlog[peer], self._backlog_bytes[peer] = deque(), 0
            self._loop.call_later(_RETRY_SECONDS, self._retry, peer)
        self._backlog[peer].append(frame)
        self._backlog_bytes[peer] += len(frame)
        if self._laggards.is_hopeless(peer, self._backlog_bytes[peer]):
            self._backlog[peer].clear()
            self._backlog_bytes[peer] = 0
            self._server.disconnected(Connection(self.name, peer))

    def _try(self, peer: Hashable, frame: bytes) -> bool:
        """Return False if the peer's queue is full."""
        try:
            self._socket.send(cast(bytes, peer), _NOWAIT | _MORE)
            self._socket.send(frame, _NOWAIT)
        except zmq.Again:
            return False
        except zmq.ZMQError:
            self._server.disconnected(Connection(self.name, peer))
        return True

    def _retry(self, peer: Hashable) -> None:
        if self._socket.closed:
            return
        frames = self._backlog[peer]
        while frames and self._try(peer, frames[0]):
            self._backlog_bytes[peer] -= len(frames.popleft())
        if frames:
            self._loop.call_later(_RETRY_SECONDS, self._retry, peer)
        else:
            del self._backlog[peer], self._backlog_bytes[peer]
            self._laggards.forget(peer)
        self._read_soon()

    async def close(self) -> None:
        self._loop.remove_reader(self._socket.fileno())
        self._socket.close()
        self._context.term()
