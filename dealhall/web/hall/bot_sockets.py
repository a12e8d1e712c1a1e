"""Passes bots' connections on to the ladders' process, which checks their tokens."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from starlette.websockets import WebSocket, WebSocketDisconnect

from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.session import UNIT_BYTES
from dealhall.broker.transports.listener import Caller
from dealhall.broker.transports.mqtt_client import MQTTClient
from dealhall.hall.play import wire
from dealhall.hall.service import Service
from dealhall.protocol.codec import JSON, codec_of
from dealhall.web.event.sockets import next_frame

_SECONDS_TO_READ = 30  # For one frame, once the buffers on the way are full.
_SECONDS_TO_START = 4
# A bot that sends more is read more slowly, since people share this process.
_UNITS_A_SECOND, _UNITS_AT_ONCE = 500, 2000
# A stopping server cancels those that are stuck, and would report that as a fault.
_GONE = (WebSocketDisconnect, RuntimeError, OSError, EOFError, asyncio.CancelledError)


async def relay(service: Service, socket: WebSocket) -> None:
    def send(frame: bytes) -> Awaitable[None]:
        return socket.send_text(frame.decode()) if codec_of(frame) is JSON else socket.send_bytes(frame)

    with suppress(*_GONE):
        await socket.accept()
        await _carry(service, socket.state.caller, partial(next_frame, socket), send)
        await socket.close()


def mqtt_relay(service: Service, caller: Caller) -> asyncio.Protocol:
    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = MQTTClient(caller, reader, writer)
        with suppress(*_GONE):
            await client.accept()
            await _carry(service, caller, client.receive, client.send)
        writer.close()

    return asyncio.StreamReaderProtocol(asyncio.StreamReader(), attend)


async def _reach_ladders(service: Service) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Their process may be starting. If that takes long, the bot is hung up on, and tries again."""
    async with asyncio.timeout(_SECONDS_TO_START):
        while True:
            with suppress(OSError):
                return await asyncio.open_unix_connection(service.bot_socket)
            await asyncio.sleep(0.2)


async def _carry(
    service: Service,
    caller: Caller,
    receive: Callable[[], Awaitable[bytes]],
    send: Callable[[bytes], Awaitable[None]],
) -> None:
    reader, writer = await _reach_ladders(service)

    async def inward() -> None:
        allowance = RateLimit(_UNITS_A_SECOND, _UNITS_AT_ONCE)
        with suppress(*_GONE):
            while True:
                wire.write_frame(writer, frame := await receive())
                await writer.drain()
                caller.release(len(frame))
                allowance.adjust(-1 - len(frame) // UNIT_BYTES)
                await asyncio.sleep(0)  # Receiving does not yield while frames are queued.
                while not allowance.spend(0, time.monotonic()):
                    await asyncio.sleep(0.02)
        writer.close()

    reading, bot = asyncio.create_task(inward()), 0
    try:
        while (frame := await wire.read_frame(reader)) is not None:
            if frame.startswith(wire.ADMITTED):
                service.connected[bot := int(frame[1:])] += 1
                caller.admit(lambda: not writer.is_closing())
            elif caller.unsent:
                async with asyncio.timeout(_SECONDS_TO_READ):
                    await send(frame)
            else:
                await send(frame)
    except TimeoutError:
        caller.cut()
    finally:
        if bot:
            service.connected[bot] -= 1
        reading.cancel()
        writer.transport.abort()
