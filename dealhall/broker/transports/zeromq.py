"""The embedded broker: one ZeroMQ ROUTER socket.

libzmq takes any number of connections, holds a message of any number of parts, and cannot hang up. So the
port is a `Listener`'s, and each connection is relayed. Only built-in agents come straight, by a Unix socket.
"""

import asyncio
import socket
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import cast

import zmq

from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.broker.transports import CUT_OFF_BYTES, Laggards
from dealhall.broker.transports.listener import LAST_WORD_SECONDS, PART_BYTES, Caller, Listener, bind_socket
from dealhall.broker.transports.relay import Relay, socket_folder

_SECONDS_A_PASS = 0.01  # Then timers and other transports get their turn, however hard anyone floods.
_RETRY_SECONDS = 0.02
_NOWAIT, _MORE, _EVENTS, _READABLE = int(zmq.DONTWAIT), int(zmq.SNDMORE), int(zmq.EVENTS), int(zmq.POLLIN)
_GREETING = (10, 1, 53)  # Its signature, major version and rest. A peer waits for ours after each.
_LONG = 0x02  # The flag of a part whose length has eight bytes.


class _Relay(Relay):
    """It knows ZMTP 3's framing, which CURVE leaves in the clear. What it passes is held until it is read."""

    def __init__(self, caller: Caller, transport: "ZeroMQ", peer: bytes) -> None:
        super().__init__(caller)
        self._transport = transport
        self._peer = peer
        self._packets = 0

    def packet_size(self, start: bytearray) -> int | None:
        if self._packets < len(_GREETING):
            size = _GREETING[self._packets]
            if len(start) >= size and not (
                start[0] == 0xFF and start[9] & 1 if size == 10 else start[0] >= 3
            ):
                raise ValueError  # libzmq would take it for an older ZMTP, whose framing differs.
            return size
        header = 9 if start and start[0] & _LONG else 2
        if len(start) < header:
            return None
        if (length := int.from_bytes(start[1:header], "big")) > CUT_OFF_BYTES:
            raise ValueError
        return header + length

    def passed(self, size: int) -> None:
        self._packets += 1
        self.caller.hold(PART_BYTES)

    async def connect(self, inner: Callable[[], asyncio.Protocol]) -> None:
        accepted = await self._transport.call_back(self._peer, self)
        await asyncio.get_running_loop().connect_accepted_socket(inner, accepted)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._transport.lost(self._peer)


class ZeroMQ(Transport):
    def __init__(self, server: Server, name: str, host: str, port: int, curve_key: bytes | None) -> None:
        """With CURVE's secret key, any client may connect, encrypted. It is still a token that admits one."""
        self._loop = asyncio.get_running_loop()
        bound, numbers = bind_socket(host, port), count()
        self._folder = socket_folder()
        self.direct = Path(self._folder.name, "zmq")
        self._context = zmq.Context()
        self._socket = router = self._context.socket(zmq.ROUTER)
        router.router_mandatory = True  # By default a full queue drops frames in silence.
        router.maxmsgsize = CUT_OFF_BYTES
        router.rcvhwm = 32
        router.linger = 1000  # Time for the last frames to leave.
        router.backlog = 1024
        router.reconnect_ivl = -1
        if curve_key:
            router.curve_secretkey, router.curve_server = curve_key, True
        router.bind(f"ipc://{self.direct}")
        self._relays: dict[Hashable, _Relay] = {}
        self._listener = Listener(bound, lambda caller: _Relay(caller, self, b"relay-%d" % next(numbers)))
        self.port = self._listener.port
        self._backlog: dict[Hashable, deque[bytes]] = {}
        self._backlog_bytes: dict[Hashable, int] = {}
        self._laggards = Laggards()
        self._will_read = False
        self._loop.add_reader(router.fileno(), self._read)
        self._read_soon()
        super().__init__(server, name)

    async def call_back(self, peer: bytes, relay: _Relay) -> socket.socket:
        """Have the ROUTER connect to the relay. The routing id is then ours, whatever the client asks for."""
        if self._socket.closed:
            raise ConnectionError
        path = self._path(peer)
        with socket.socket(socket.AF_UNIX) as waiting:
            waiting.bind(str(path))
            try:
                waiting.listen(1)
                waiting.setblocking(False)
                self._relays[peer] = relay
                self._socket.setsockopt(zmq.CONNECT_ROUTING_ID, peer)
                self._socket.connect(f"ipc://{path}")
                self._read_soon()
                return (await self._loop.sock_accept(waiting))[0]
            finally:
                self._loop.remove_reader(waiting)
                path.unlink(missing_ok=True)

    def _path(self, peer: bytes) -> Path:
        return Path(self._folder.name, peer.decode())

    def lost(self, peer: bytes) -> None:
        if peer in self._relays:
            self._loop.call_later(LAST_WORD_SECONDS, self._forget, peer)  # Its last frames may be unread.

    def _forget(self, peer: bytes) -> None:
        del self._relays[peer]
        self.server.disconnected(Connection(self.name, peer))
        if not self._socket.closed:
            with suppress(zmq.ZMQError):
                self._socket.disconnect(f"ipc://{self._path(peer)}")
            self._read_soon()

    def _read_soon(self) -> None:
        # The descriptor signals edges, and any use of the socket can swallow one: look after each use.
        if not self._will_read:
            self._will_read = True
            self._loop.call_soon(self._read)

    def _read(self) -> None:
        self._will_read = False
        router, until = self._socket, self._loop.time() + _SECONDS_A_PASS
        while self._loop.time() < until:
            if router.closed or not router.getsockopt(_EVENTS) & _READABLE:  # type: ignore[operator]
                return
            peer, last = router.recv(), router.recv(copy=False)
            frame = last.bytes
            size = len(frame)
            while last.more:  # Parts after the first are no part of the protocol.
                frame, last = b"\xc1", router.recv(copy=False)
                size += PART_BYTES + len(last)
            if peer[0] == 0:  # An id that ZeroMQ made up, for a built-in agent.
                self.server.receive(Connection(self.name, peer), frame)
            elif relay := self._relays.get(peer):
                relay.caller.pass_on(self.server, Connection(self.name, peer), frame, PART_BYTES + size)
        self._read_soon()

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
            self.cut(peer)
            self.server.disconnected(Connection(self.name, peer))

    def cut(self, peer: Hashable) -> None:
        if relay := self._relays.get(peer):
            relay.caller.cut()

    def _try(self, peer: Hashable, frame: bytes) -> bool:
        """Return False if the peer's queue is full."""
        try:
            self._socket.send(cast(bytes, peer), _NOWAIT | _MORE)
            self._socket.send(frame, _NOWAIT)
        except zmq.Again:
            return False
        except zmq.ZMQError:
            self.server.disconnected(Connection(self.name, peer))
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
        self._listener.stop_accepting()
        self._socket.close()
        await asyncio.to_thread(self._context.term)  # The last frames leave through the relays.
        await self._listener.close(1)
        self._folder.cleanup()
