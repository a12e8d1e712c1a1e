"""Accepts connections on a port, and limits how many there are and what they make the hub hold.

A connection is a stranger's until it has shown a token, and a token holds one connection. So it is the
strangers that need a limit. A newcomer is never refused, or idle connections could keep everybody out. It
takes the place of the oldest stranger from the address that has most. No address has a limit of its own,
since a whole class may share one.
"""

import asyncio
import resource
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dealhall.broker.server import Server
from dealhall.broker.session import Connection
from dealhall.broker.transports import CUT_OFF_BYTES, FRAMES_BEFORE_HELLO, HELLO_SECONDS

STRANGERS = 1024
STRANGER_BYTES = 2 * 2**20  # Above the web site's largest request.
ALL_STRANGERS_BYTES = 32 * 2**20
ALL_KNOWN_BYTES = 256 * 2**20
PART_BYTES = 256  # What each part of a message counts for, besides its length. Even an empty one takes room.

LAST_WORD_SECONDS = 0.2  # For the frames that are on their way when a connection is to end.

_OPEN_FILES = 65_536
_FILES_A_STRANGER = 16  # A hub may have six ports, and a relayed connection takes three files.
_ACCEPTS_A_PASS = 16  # So a flood takes many passes of the loop to push a newcomer out.
_READ_BYTES = 2**16  # So each connection takes little of a pass.
_SWEEP_SECONDS = 1.0
_SWEEPS_TO_CHECK_ALL = 10  # For a token that was revoked, or has moved to another port.


def bind_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=4096)


def make_room_for_files() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (_OPEN_FILES, hard, 10_000):  # macOS has a ceiling that it does not report.
        if 0 <= soft < wanted <= _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return wanted
    return soft if soft > 0 else _OPEN_FILES


class _Pool:
    """The connections of one standing, with the bytes that each has sent and the hub has not yet taken."""

    def __init__(self, each: int, together: int) -> None:
        self.callers: dict[Caller, None] = {}
        self._each = each
        self._together = together
        self._held = 0

    def add(self, caller: "Caller") -> None:
        self.callers[caller] = None
        self._held += caller.held

    def remove(self, caller: "Caller") -> None:
        del self.callers[caller]
        self._held -= caller.held

    def grew(self, caller: "Caller", count: int) -> None:
        self._held += count
        if caller.held > self._each:
            caller.cut()
        while self._held > self._together:
            max(self.callers, key=lambda caller: caller.held).cut()

    def shrank(self, count: int) -> None:
        self._held -= count


class Caller(socket.socket):
    """An accepted socket. It counts what asyncio reads from it, whatever protocol is then fed."""

    def __init__(self, accepted: socket.socket, origin: bytes, listener: "Listener") -> None:
        super().__init__(accepted.family, accepted.type, socket.IPPROTO_TCP, accepted.detach())
        self.origin = origin
        self.held = 0
        self.read_bytes = _READ_BYTES
        self._transport: asyncio.Transport | None = None  # None during a TLS handshake.
        self._opening: asyncio.Task[None] | None = None
        self._pool: _Pool | None = None  # None once it is closed, or cut.
        self._since = 0.0  # When it became a stranger's.
        self._was_unsent = 0  # At the last sweep.
        self._still_known: Callable[[], object] | None = None
        self._frames = 0
        self._listener = listener
        self._enter(None)

    @property
    def is_open(self) -> bool:
        return self._pool is not None

    async def open(
        self, make_protocol: Callable[["Caller"], asyncio.BaseProtocol], tls: ssl.SSLContext | None
    ) -> None:
        self._opening = asyncio.current_task()
        if not self._pool:
            self.close()
            return
        with suppress(OSError):
            self._transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: make_protocol(self), self, ssl=tls
            )

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        data = super().recv(self.read_bytes, flags)
        self.hold(len(data))
        return data

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        self.hold(count := super().recv_into(buffer, min(len(buffer), self.read_bytes), flags))
        return count

    def hold(self, count: int) -> None:
        if self._pool:
            self.held += count
            self._pool.grew(self, count)

    def release(self, count: int) -> None:
        """The hub has taken so many bytes. The headers that TLS and WebSocket put around them go too."""
        if self._pool:
            count = min(self.held, count + count // 16 + 64)
            self.held -= count
            self._pool.shrank(count)

    def pass_on(self, server: Server, connection: Connection, frame: bytes, size: int) -> bool:
        """Give the hub a frame that was held as `size` bytes. Return False if no more need be read."""
        gateway = server.hub.gateway
        if not (expelled := gateway.has_expelled(connection)):
            server.receive(connection, frame)
            if expelled := gateway.has_expelled(connection):
                asyncio.get_running_loop().call_later(LAST_WORD_SECONDS, self.cut)
        self.release(size)
        if self._still_known is None:
            self._frames += 1
            if gateway.knows(connection):
                self.admit(lambda: gateway.knows(connection))
            elif self._frames >= FRAMES_BEFORE_HELLO:
                self.cut()
        return not expelled and self._pool is not None

    def admit(self, still_known: Callable[[], object]) -> None:
        if self._leave():
            self._enter(still_known)

    def start_over(self) -> None:
        """It is a stranger's again, and the newest."""
        if self._leave():
            self._enter(None)

    def sweep(self, now: float) -> None:
        if self._still_known is not None:
            if not self._still_known():
                self.start_over()
            return
        if (unsent := self.unsent) < self._was_unsent:  # A long download that is getting on.
            self._since = now
        self._was_unsent = unsent
        if now - self._since > HELLO_SECONDS:
            self.cut()

    def cut(self) -> None:
        if self._leave():
            with suppress(OSError):
                self.shutdown(socket.SHUT_RDWR)  # This also ends a polite close that the peer draws out.
            if self._transport and not self._transport.is_closing():
                self._transport.abort()
            elif self._opening:
                self._opening.cancel()

    @property
    def unsent(self) -> int:
        with suppress(AttributeError):  # There is no transport yet, or TLS has taken it apart.
            return self._transport.get_write_buffer_size()  # type: ignore[union-attr]
        return 0

    def close(self) -> None:
        self._leave()
        # Or its buffers would wait for the collector.
        self._transport = self._opening = self._still_known = None
        super().close()

    def _enter(self, still_known: Callable[[], object] | None) -> None:
        self._still_known, self._since = still_known, time.monotonic()
        self._pool = self._listener.add(self, known=still_known is not None)

    def _leave(self) -> bool:
        """Return whether it was open."""
        pool, self._pool = self._pool, None
        if pool:
            self._listener.remove(self, pool)
        return pool is not None


class Listener:
    def __init__(
        self,
        bound: socket.socket,
        make_protocol: Callable[[Caller], asyncio.BaseProtocol],
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.port: int = bound.getsockname()[1]
        self._bound = bound
        self._make_protocol = make_protocol
        self._tls = tls
        self._loop = asyncio.get_running_loop()
        self._most_strangers = min(STRANGERS, make_room_for_files() // _FILES_A_STRANGER)
        self._strangers = _Pool(STRANGER_BYTES, ALL_STRANGERS_BYTES)
        self._known = _Pool(CUT_OFF_BYTES + CUT_OFF_BYTES // 16, ALL_KNOWN_BYTES)
        self._by_origin: dict[bytes, dict[Caller, None]] = {}  # Strangers, oldest first.
        self._opening: set[asyncio.Task[None]] = set()
        self._sweeps_to_check_all = 0
        bound.setblocking(False)
        self._sweep()

    def _accept(self) -> None:
        for _ in range(_ACCEPTS_A_PASS):
            try:
                accepted, address = self._bound.accept()
            except (BlockingIOError, ConnectionError):
                return
            except OSError:  # Out of files. The next sweep listens again.
                self._loop.remove_reader(self._bound)
                return
            # One IPv6 customer has a whole /64.
            origin = socket.inet_pton(accepted.family, address[0].partition("%")[0])[:8]
            opening = Caller(accepted, origin, self).open(self._make_protocol, self._tls)
            self._opening.add(task := self._loop.create_task(opening))
            task.add_done_callback(self._opening.discard)

    def add(self, caller: Caller, *, known: bool) -> _Pool:
        if known:  # It may have taken another connection's token.
            self._sweeps_to_check_all = 0
        else:
            if len(self._strangers.callers) >= self._most_strangers:
                most = max(self._by_origin.values(), key=len)
                next(iter(most)).cut()
            self._by_origin.setdefault(caller.origin, {})[caller] = None
        pool = self._known if known else self._strangers
        pool.add(caller)
        return pool

    def remove(self, caller: Caller, pool: _Pool) -> None:
        pool.remove(caller)
        if pool is self._strangers:
            del self._by_origin[caller.origin][caller]
            if not self._by_origin[caller.origin]:
                del self._by_origin[caller.origin]

    def _sweep(self) -> None:
        self._timer = self._loop.call_later(_SWEEP_SECONDS, self._sweep)
        self._loop.add_reader(self._bound, self._accept)
        callers, now = list(self._strangers.callers), time.monotonic()
        self._sweeps_to_check_all -= 1
        if self._sweeps_to_check_all <= 0:
            self._sweeps_to_check_all = _SWEEPS_TO_CHECK_ALL
            callers += self._known.callers
        for caller in callers:
            caller.sweep(now)

    def stop_accepting(self) -> None:
        self._timer.cancel()
        if self._bound.fileno() >= 0:
            self._loop.remove_reader(self._bound)
            self._bound.close()

    async def close(self, seconds: float = 0) -> None:
        """Connections that hold a token get so long to end by themselves."""
        self.stop_accepting()
        until = time.monotonic() + seconds
        while self._known.callers and time.monotonic() < until:
            await asyncio.sleep(0.005)
        for caller in [*self._strangers.callers, *self._known.callers]:
            caller.cut()
        await asyncio.sleep(0)  # A transport closes its socket in the next pass.
