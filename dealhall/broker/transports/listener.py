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

from dealhall.broker.transports import CUT_OFF_BYTES, FRAMES_BEFORE_HELLO, HELLO_SECONDS

STRANGERS = 1024
STRANGER_BYTES = 2 * 2**20  # Above the web site's largest request.
ALL_STRANGERS_BYTES = 32 * 2**20
ALL_KNOWN_BYTES = 256 * 2**20
PART_BYTES = 256  # What each part of a message counts for, besides its length. Even an empty one takes room.

_OPEN_FILES = 65_536
_FILES_A_STRANGER = 16  # A hub may have six ports, and a relayed connection takes three files.
_ACCEPTS_A_PASS = 16  # So a flood takes many passes of the loop to push a newcomer out.
_READ_BYTES = 2**16  # So each connection takes little of a pass.
_SWEEP_SECONDS = 1.0


def bind_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=4096)


def _make_room_for_files() -> int:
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
        self.each = each
        self.together = together
        self.held = 0


class Caller(socket.socket):
    """An accepted socket. It counts what asyncio reads from it, whatever protocol is then fed."""

    def __init__(self, accepted: socket.socket, origin: bytes, listener: "Listener") -> None:
        super().__init__(accepted.family, accepted.type, socket.IPPROTO_TCP, accepted.detach())
        self.origin = origin
        self.transport: asyncio.Transport | None = None  # None during a TLS handshake.
        self.opening: asyncio.Task[None] | None = None
        self.pool: _Pool | None = None  # None once it is closed, or cut.
        self.held = 0
        self.since = 0.0  # When it became a stranger's.
        self.was_unsent = 0  # At the last sweep.
        self.still_known: Callable[[], object] | None = None
        self._frames = 0
        self._listener = listener

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        data = super().recv(_READ_BYTES, flags)
        self.hold(len(data))
        return data

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        self.hold(count := super().recv_into(buffer, min(len(buffer), _READ_BYTES), flags))
        return count

    def hold(self, count: int) -> None:
        if pool := self.pool:
            self.held += count
            pool.held += count
            if self.held > pool.each:
                self.cut()
            while pool.held > pool.together:
                max(pool.callers, key=lambda caller: caller.held).cut()

    def release(self, count: int) -> None:
        """The hub has taken so many bytes. The headers that TLS and WebSocket put around them go too."""
        if pool := self.pool:
            count = min(self.held, count + count // 16 + 64)
            self.held -= count
            pool.held -= count

    def heard(self, count: int, known: Callable[[], object]) -> None:
        """The hub has taken a frame of so many bytes. `known` says whether the sender holds a token."""
        self.release(count)
        if self.still_known is not None:
            return
        if known():
            self.admit(known)
        elif (frames := self._frames + 1) < FRAMES_BEFORE_HELLO:
            self._frames = frames
        else:
            self.cut()

    def admit(self, still_known: Callable[[], object]) -> None:
        self._listener.place(self, still_known)

    def start_over(self) -> None:
        """It is a stranger's again, and the newest."""
        self._listener.place(self, None)

    def cut(self) -> None:
        if self.pool:
            self._listener.forget(self)
            with suppress(OSError):
                self.shutdown(socket.SHUT_RDWR)  # This also ends a polite close that the peer draws out.
            if self.transport and not self.transport.is_closing():
                self.transport.abort()
            elif self.opening:
                self.opening.cancel()

    @property
    def unsent(self) -> int:
        with suppress(AttributeError):  # There is no transport yet, or TLS has taken it apart.
            return self.transport.get_write_buffer_size()  # type: ignore[union-attr]
        return 0

    def close(self) -> None:
        self._listener.forget(self)
        # Or its buffers would wait for the collector.
        self.transport = self.opening = self.still_known = None
        super().close()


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
        self._most_strangers = min(STRANGERS, _make_room_for_files() // _FILES_A_STRANGER)
        self._strangers = _Pool(STRANGER_BYTES, ALL_STRANGERS_BYTES)
        self._known = _Pool(CUT_OFF_BYTES + CUT_OFF_BYTES // 16, ALL_KNOWN_BYTES)
        self._by_origin: dict[bytes, dict[Caller, None]] = {}  # Strangers, oldest first.
        self._opening: set[asyncio.Task[None]] = set()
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
            caller = Caller(accepted, origin, self)
            self._enter(caller, None)
            self._opening.add(task := self._loop.create_task(self._open(caller)))
            task.add_done_callback(self._opening.discard)

    async def _open(self, caller: Caller) -> None:
        caller.opening = asyncio.current_task()
        if not caller.pool:
            caller.close()
            return
        with suppress(OSError):
            transport, _ = await self._loop.connect_accepted_socket(
                lambda: self._make_protocol(caller), caller, ssl=self._tls
            )
            caller.transport = transport

    def place(self, caller: Caller, still_known: Callable[[], object] | None) -> None:
        if caller.pool:
            self.forget(caller)
            self._enter(caller, still_known)

    def _enter(self, caller: Caller, still_known: Callable[[], object] | None) -> None:
        caller.still_known = still_known
        if still_known is None:
            if len(self._strangers.callers) >= self._most_strangers:
                most = max(self._by_origin.values(), key=len)
                next(iter(most)).cut()
            self._by_origin.setdefault(caller.origin, {})[caller] = None
            caller.since = time.monotonic()
        caller.pool = pool = self._strangers if still_known is None else self._known
        pool.callers[caller] = None
        pool.held += caller.held

    def forget(self, caller: Caller) -> None:
        pool, caller.pool = caller.pool, None
        if pool:
            del pool.callers[caller]
            pool.held -= caller.held
        if pool is self._strangers:
            del self._by_origin[caller.origin][caller]
            if not self._by_origin[caller.origin]:
                del self._by_origin[caller.origin]

    def _sweep(self) -> None:
        self._timer = self._loop.call_later(_SWEEP_SECONDS, self._sweep)
        self._loop.add_reader(self._bound, self._accept)
        for caller in list(self._known.callers):
            if caller.still_known and not caller.still_known():
                caller.start_over()
        now = time.monotonic()
        for caller in list(self._strangers.callers):
            if (unsent := caller.unsent) < caller.was_unsent:  # A long download that is getting on.
                caller.since = now
            caller.was_unsent = unsent
            if now - caller.since > HELLO_SECONDS:
                caller.cut()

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
