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
from aiomqtt.exceptions import MqttConnectError

from dealhall.protocol.address import Address

_BAD_LOGIN = {134, 135}  # In a CONNACK. paho gives MQTT 3's 4 and 5 as these, which are MQTT 5's.
_FAILURE = 128  # In a SUBACK, this code and those above.
_MOST_QUEUED = 10_000

_quiet = logging.getLogger("dealhall.paho")
_quiet.setLevel(logging.CRITICAL)


class Down(Exception):
    """The broker cannot be reached, or has dropped us."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(str(error))
        # Other errors have an `rc` too, from another list: there 4 only means that there is no connection.
        code = error.rc if isinstance(error, MqttConnectError) else None
        self.bad_login = getattr(code, "value", code) in _BAD_LOGIN
        self.denied = isinstance(error, _Denied)


class _Denied(aiomqtt.MqttError):
    pass


def _heed_cancellation() -> None:
    """aiomqtt waits with `wait_for`, which in Python 3.11 can swallow a cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


class _Client(aiomqtt.Client):
    largest_packet: int | None = None

    def __init__(self, address: Address, **options: Any) -> None:
        no_delay = (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a round trip takes 88 ms.
        super().__init__(
            address.socket or address.host,
            address.port,
            transport="unix" if address.socket else "tcp",
            username=address.user,
            password=address.password if address.user else None,
            identifier=f"dh{secrets.token_hex(10)}",  # Whoever guessed it could knock us off some brokers.
            tls_context=ssl.create_default_context() if address.tls and not address.socket else None,
            socket_options=[] if address.socket else [no_delay],
            logger=_quiet,
            timeout=5,
            **options,
        )

    def _on_connect(self, *arguments: Any, **named: Any) -> None:
        # aiomqtt drops the CONNACK's properties, which come last.
        self.largest_packet = getattr(arguments[-1], "MaximumPacketSize", None)
        super()._on_connect(*arguments, **named)

    def _on_disconnect(self, *arguments: Any, **named: Any) -> None:
        # If connecting was cancelled, aiomqtt raises that again in this callback, which prints a traceback.
        with suppress(asyncio.CancelledError):
            super()._on_disconnect(*arguments, **named)


async def largest_packet(address: Address) -> int | None:
    """The broker's limit, if it states one. Only MQTT 5 can, and a channel speaks the commoner 3.1.1."""
    client = _Client(address, protocol=aiomqtt.ProtocolVersion.V5)
    with suppress(aiomqtt.MqttError):
        async with client:
            pass
    _heed_cancellation()
    return client.largest_packet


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

        client = _Client(address, queue_type=Straight)
        outbox = asyncio.Queue[bytes]()
        cause = None
        try:
            async with client, asyncio.TaskGroup() as group:
                if any(
                    getattr(code, "value", code) >= _FAILURE for code in await client.subscribe(self._hears)
                ):
                    raise _Denied(f"it denied the subscription to {self._hears}")
                self._outbox = outbox
                group.create_task(self._speak(client, outbox))
                on_up()
                _heed_cancellation()
                # No message ever comes this way. It raises when the connection is lost.
                await anext(client.messages)
        except* aiomqtt.MqttError as errors:
            cause = errors.exceptions[0]  # Before Python 3.11.4, what is raised here is put in a group.
        finally:
            self._outbox = None
            while not outbox.empty():
                outbox.get_nowait()
                outbox.task_done()
        if cause:
            raise Down(cause)

    async def _speak(self, client: aiomqtt.Client, outbox: "asyncio.Queue[bytes]") -> None:
        while True:
            _heed_cancellation()
            frame = await outbox.get()
            try:
                await client.publish(self._speaks, frame)
            finally:
                outbox.task_done()
