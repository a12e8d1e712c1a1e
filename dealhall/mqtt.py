"""A two-way channel over a pair of MQTT topics. The hub and the SDK each hold one end."""

import asyncio
import logging
import secrets
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aiomqtt

from dealhall.protocol.address import Address

_BAD_LOGIN = {4, 5, 134, 135}  # MQTT 3's codes, and MQTT 5's.
_MOST_QUEUED = 10_000

_quiet = logging.getLogger("dealhall.paho")
_quiet.setLevel(logging.CRITICAL)


class Down(Exception):
    """The broker cannot be reached, or has dropped us."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(str(error))
        code = getattr(error, "rc", None)
        self.bad_login = getattr(code, "value", code) in _BAD_LOGIN


def _heed_cancellation() -> None:
    """aiomqtt waits with `wait_for`, which in Python 3.11 can swallow a cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


class _Client(aiomqtt.Client):
    def _on_disconnect(self, *arguments: Any, **named: Any) -> None:
        # If connecting was cancelled, aiomqtt raises that again in this callback, which prints a traceback.
        with suppress(asyncio.CancelledError):
            super()._on_disconnect(*arguments, **named)


class Channel:
    """Quality of service 0: the protocol's own numbering mends loss, and would have to at any level."""

    def __init__(self, address: Address, hears: str, speaks: str, on_frame: Callable[[bytes], None]) -> None:
        self._address = address
        self._hears, self._speaks = address.topic(hears), address.topic(speaks)
        self._on_frame = on_frame
        self._outbox: asyncio.Queue[bytes] | None = None

    def send(self, frame: bytes) -> None:
        if self._outbox and self._outbox.qsize() < _MOST_QUEUED:
            self._outbox.put_nowait(frame)

    async def drain(self) -> None:
        if self._outbox:
            await self._outbox.join()

    async def hold(self, on_up: Callable[[], None]) -> None:
        """Connect and carry frames until cancelled, or raise Down."""
        _heed_cancellation()
        address, on_frame = self._address, self._on_frame

        class Straight(asyncio.Queue[aiomqtt.Message]):
            """aiomqtt's own queue fills faster than its iterator empties it, without end in a flood."""

            def put_nowait(self, message: aiomqtt.Message) -> None:
                if not message.retain:  # A retained frame is a stale one, replayed at each subscription.
                    on_frame(bytes(message.payload))

        client = _Client(
            address.host,
            address.port,
            username=address.user,
            password=address.password if address.user else None,
            identifier=f"dh{secrets.token_hex(10)}",  # Whoever guessed it could knock us off some brokers.
            tls_context=ssl.create_default_context() if address.tls else None,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],  # Or a round trip takes 88 ms.
            queue_type=Straight,
            logger=_quiet,
            timeout=5,
        )
        outbox = asyncio.Queue[bytes]()
        try:
            async with client, asyncio.TaskGroup() as group:
                await client.subscribe(self._hears)
                self._outbox = outbox
                group.create_task(self._speak(client, outbox))
                on_up()
                _heed_cancellation()
                # No message ever comes this way. It raises when the connection is lost.
                await anext(client.messages)
        except* aiomqtt.MqttError as errors:
            raise Down(errors.exceptions[0]) from None
        finally:
            self._outbox = None
            while not outbox.empty():
                outbox.get_nowait()
                outbox.task_done()

    async def _speak(self, client: aiomqtt.Client, outbox: "asyncio.Queue[bytes]") -> None:
        while True:
            _heed_cancellation()
            frame = await outbox.get()
            try:
                await client.publish(self._speaks, frame)
            finally:
                outbox.task_done()
