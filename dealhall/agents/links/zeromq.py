"""Reaches the hub through a ZeroMQ DEALER socket."""

import asyncio
from contextlib import suppress
from itertools import count

import zmq

from dealhall.agents.links import KEEPALIVE_IDLE, KEEPALIVE_INTERVAL, KEEPALIVE_PROBES, Link
from dealhall.base.errors import UserError
from dealhall.protocol.address import Address

_NOWAIT, _EVENTS, _READABLE = int(zmq.DONTWAIT), int(zmq.EVENTS), int(zmq.POLLIN)
_FRAMES_AT_ONCE = 1000
_BLOCK_MS = (
    20  # For so long `receive` may wait without the event loop, which gets a turn every ten times that.
)
_numbers = count()


class ZeroMQLink(Link):
    """A plain socket on the event loop: zmq.asyncio costs eight times as much for each frame."""

    lossless = True

    def __init__(self, address: Address, token: str) -> None:
        super().__init__(address, token)
        self._loop = asyncio.get_running_loop()
        self._context = zmq.Context()
        self._socket: zmq.Socket[bytes] | None = None
        self._monitor: zmq.Socket[bytes] | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._heard = self._dropped = False  # On this socket.
        self._block_until = 0.0

    async def connect(self) -> None:
        self._drop()
        self._socket = socket = self._context.socket(zmq.DEALER)
        self.broken = self._heard = self._dropped = False
        socket.linger, socket.rcvtimeo = 0, _BLOCK_MS
        socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, KEEPALIVE_IDLE
        socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = KEEPALIVE_INTERVAL, KEEPALIVE_PROBES
        socket.ipv6 = ":" in self.address.host
        if self.address.curve_key:  # Any key pair will do for ours: it is the token that says who we are.
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
            socket.curve_serverkey = self.address.curve_key
        self._loop.add_reader(socket.fileno(), self._wake)
        # ZeroMQ reconnects in silence, as somebody whom the hub does not know.
        self._monitor = socket.get_monitor_socket(zmq.EVENT_DISCONNECTED, f"inproc://{next(_numbers)}")
        self._loop.add_reader(self._monitor.fileno(), self._disconnected)
        self._disconnected()
        try:
            socket.connect(f"ipc://{self.address.socket}" if self.address.socket else str(self.address))
        except zmq.ZMQError as error:
            raise UserError(f"Cannot connect to {self.address}: {error.strerror}.") from None

    def _disconnected(self) -> None:
        assert self._monitor
        with suppress(zmq.Again):
            while self._monitor.recv_multipart(_NOWAIT):
                self._dropped = True

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
        else:
            self._readable()  # Reading the events clears the descriptor, which would otherwise spin.

    def _readable(self) -> bool:
        assert self._socket
        return bool(self._socket.getsockopt(_EVENTS) & _READABLE)  # type: ignore[operator]

    def send(self, frame: bytes) -> None:
        assert self._socket
        with suppress(zmq.Again):
            self._socket.send(frame, _NOWAIT)
        if self._waiter and self._readable():  # Sending can swallow the edge that a receiver waits for.
            self._wake()

    async def receive(self, seconds: float) -> list[bytes]:
        assert self._socket
        now, frames = self._loop.time(), []
        if self.may_block and now < self._block_until:  # A turn of the loop costs as much as ten moves.
            with suppress(zmq.Again):
                frames.append(self._socket.recv())
        elif self.may_block:
            await asyncio.sleep(0)
            self._block_until = now + 10 * _BLOCK_MS / 1000
        if not frames:
            await self._wait(now + seconds)
        while len(frames) < _FRAMES_AT_ONCE and self._readable():
            frames.append(self._socket.recv())
        self._heard |= bool(frames)
        self.broken = self._heard and self._dropped  # One that has heard nothing says hello every second.
        return frames

    async def _wait(self, until: float) -> None:
        while not self._readable() and self._loop.time() < until:
            self._waiter = self._loop.create_future()
            timer = self._loop.call_at(until, self._wake)
            try:
                await self._waiter
            finally:
                self._waiter = None
                timer.cancel()

    def _drop(self) -> None:
        if self._socket and self._monitor:
            self._socket.disable_monitor()
            for socket in (self._socket, self._monitor):
                self._loop.remove_reader(socket.fileno())
                socket.close(0)

    async def close(self) -> None:
        self._drop()
        self._context.term()
