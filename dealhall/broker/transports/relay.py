"""Passes a connection on to libzmq or Mosquitto, neither of which can limit what a stranger makes it hold."""

import asyncio
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import cast

from dealhall.broker.transports.listener import Caller

_LONGEST_FOLDER = 60  # A Unix socket's whole path may have 103 bytes on macOS, and 107 on Linux.


def socket_folder() -> "tempfile.TemporaryDirectory[str]":
    """A place for Unix sockets that no other user can reach."""
    usable = len(tempfile.gettempdir().encode()) <= _LONGEST_FOLDER
    return tempfile.TemporaryDirectory(prefix="dealhall-", dir=None if usable else "/tmp")


class Relay(asyncio.Protocol, ABC):
    """Only whole packets go inward, so that a length in a header sets no memory aside."""

    _outer: asyncio.Transport

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._inner: asyncio.Transport | None = None
        self._opening: asyncio.Task[None] | None = None
        self._buffer = bytearray()
        self._whole = 0  # So many of its bytes are whole packets.

    @abstractmethod
    def packet_size(self, start: bytearray) -> int | None:
        """From a packet's first bytes, or None if they are too few. Raise ValueError to hang up."""

    @abstractmethod
    async def connect(self, inner: Callable[[], asyncio.Protocol]) -> None: ...

    def passed(self, size: int) -> None:
        """A packet is on its way inward."""

    def answered(self, data: bytes) -> None:
        self._outer.write(data)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._outer = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        try:
            while self.caller.is_open and (size := self.packet_size(buffer[self._whole : self._whole + 11])):
                if self._whole + size > len(buffer):
                    break
                self._whole += size
                self.passed(size)
        except ValueError:
            self.caller.cut()
        if self._whole and self.caller.is_open:
            self._forward()

    def _forward(self) -> None:
        if self._inner:
            packets, self._buffer = self._buffer[: self._whole], self._buffer[self._whole :]
            self._whole = 0
            self._inner.write(packets)
        elif not self._opening:
            self._outer.pause_reading()
            self._opening = asyncio.create_task(self._open())

    async def _open(self) -> None:
        try:
            await self.connect(lambda: _Inner(self, self._outer))
        except OSError:
            self.caller.cut()

    def joined(self, inner: asyncio.Transport) -> None:
        if self._outer.is_closing():
            inner.abort()
            return
        self._inner = inner
        self._outer.resume_reading()
        self._forward()

    def inner_lost(self) -> None:
        self._inner = None
        if not self._outer.is_closing():
            self._outer.close()

    def pause_writing(self) -> None:
        if self._inner:
            self._inner.pause_reading()

    def resume_writing(self) -> None:
        if self._inner:
            self._inner.resume_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._buffer = bytearray()
        if self._opening:
            self._opening.cancel()
        if self._inner:
            self._inner.abort()
        self._inner = self._opening = None


class _Inner(asyncio.Protocol):
    def __init__(self, relay: Relay, outer: asyncio.Transport) -> None:
        self._relay = relay
        self._outer = outer

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._relay.joined(cast(asyncio.Transport, transport))

    def data_received(self, data: bytes) -> None:
        if not self._outer.is_closing():
            self._relay.answered(data)

    def pause_writing(self) -> None:
        if not self._outer.is_closing():
            self._outer.pause_reading()

    def resume_writing(self) -> None:
        if not self._outer.is_closing():
            self._outer.resume_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._relay.inner_lost()
