"""As much of an MQTT broker, in 3.1.1 and 5, as one agent needs. Nothing passes between clients.

Any login will do, since it is the token in a hello that admits an agent. Whoever publishes to
PREFIX/up/NAME is answered on PREFIX/down/NAME.
"""

import asyncio
from io import BytesIO
from typing import Any

from paho.mqtt import properties
from paho.mqtt.client import CONNACK, PINGREQ, PINGRESP, PUBACK, PUBLISH, SUBACK, SUBSCRIBE
from paho.mqtt.packettypes import PacketTypes

from dealhall.broker.transports import CUT_OFF_BYTES
from dealhall.broker.transports.listener import Caller

_codecs: Any = properties  # They have no types.

_LEVELS = (4, 5)  # Of 3.1.1 and 5.
_WRONG_LEVEL = b"\0\1"
_MOST_FILTERS = 100
_SECONDS_AFTER_CONTROL = 0.01  # So that pings without end cost little.


class _Fields(BytesIO):
    """A packet's body. One that ends too soon raises EOFError, like a connection that does."""

    def take(self, count: int) -> bytes:
        if len(data := self.read(count)) < count:
            raise EOFError
        return data

    def string(self) -> bytes:
        return self.take(int.from_bytes(self.take(2)))

    def length(self) -> int:
        """Seven bits to a byte, lowest first. paho's reader would go on for as long as a sender liked."""
        length = 0
        for place in range(4):
            length |= ((byte := self.take(1)[0]) & 0x7F) << 7 * place
            if byte < 0x80:
                return length
        raise EOFError


class MQTTClient:
    """Its methods raise EOFError once the client has gone, or has sent what is not understood."""

    def __init__(self, caller: Caller, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._caller = caller
        self._reader = reader
        self._writer = writer
        self._is_5 = False
        self._down = b""

    async def accept(self) -> None:
        _, body = await self._read()
        body.string()  # The protocol's name.
        if (level := body.take(1)[0]) not in _LEVELS:
            await self._write(CONNACK, _WRONG_LEVEL)
            raise EOFError
        self._is_5 = level == 5
        properties = _codecs.Properties(PacketTypes.CONNACK)
        properties.MaximumQoS, properties.MaximumPacketSize = 1, CUT_OFF_BYTES
        await self._write(CONNACK, b"\0\0" + properties.pack() * self._is_5)

    async def receive(self) -> bytes:
        while True:
            first, body = await self._read()
            if first & 0xF0 == PUBLISH and (qos := first >> 1 & 3) < 2:
                return await self._published(body, qos)
            if first & 0xF0 == SUBSCRIBE:
                await self._subscribe(body)
            elif first == PINGREQ:
                await self._write(PINGRESP, b"")
            else:  # DISCONNECT, above all.
                raise EOFError
            self._caller.release(body.tell())
            await asyncio.sleep(_SECONDS_AFTER_CONTROL)

    async def send(self, frame: bytes) -> None:
        await self._write(PUBLISH, len(self._down).to_bytes(2) + self._down + b"\0" * self._is_5 + frame)

    async def _published(self, body: _Fields, qos: int) -> bytes:
        prefix, up, name = body.string().rpartition(b"/up/")
        if not up or len(down := prefix + b"/down/" + name) >= 2**16:
            raise EOFError
        self._down, id = down, body.take(2 * qos)
        self._skip_properties(body)
        if id:
            await self._write(PUBACK, id)
        self._caller.release(body.tell())
        return body.read()

    async def _subscribe(self, body: _Fields) -> None:
        id, filters, size = body.take(2), 0, len(body.getvalue())
        self._skip_properties(body)
        while body.tell() < size:
            body.string()
            body.take(1)
            if (filters := filters + 1) > _MOST_FILTERS:
                raise EOFError
        await self._write(SUBACK, id + b"\0" * self._is_5 + bytes(filters))  # Each is granted, at QoS 0.

    def _skip_properties(self, body: _Fields) -> None:
        if self._is_5:
            body.take(body.length())

    async def _read(self) -> tuple[int, _Fields]:
        head = await self._reader.readexactly(2)
        while head[-1] & 0x80 and len(head) < 5:
            head += await self._reader.readexactly(1)
        if (length := _Fields(head[1:]).length()) > CUT_OFF_BYTES:
            raise EOFError
        return head[0], _Fields(await self._reader.readexactly(length))

    async def _write(self, kind: int, body: bytes) -> None:
        if self._writer.is_closing():
            raise EOFError
        self._writer.write(bytes([kind]) + _codecs.VariableByteIntegers.encode(len(body)) + body)
        await self._writer.drain()
