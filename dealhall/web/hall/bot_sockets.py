"""Passes bots' WebSockets on to the ladders' process, which checks their tokens."""

import asyncio
from contextlib import suppress
from pathlib import Path

from starlette.websockets import WebSocket, WebSocketDisconnect

from dealhall.broker.transports.listener import Caller
from dealhall.hall.play import wire
from dealhall.protocol.codec import JSON, codec_of
from dealhall.web.event.sockets import next_frame


async def relay(path: Path, socket: WebSocket) -> None:
    """While that process is starting, a bot finds the connection closed, and tries again."""
    caller: Caller = socket.state.caller
    await socket.accept()
    with suppress(WebSocketDisconnect, RuntimeError, OSError):
        reader, writer = await asyncio.open_unix_connection(path)

        async def inward() -> None:
            with suppress(WebSocketDisconnect, OSError):
                while True:
                    wire.write_frame(writer, frame := await next_frame(socket))
                    await writer.drain()
                    caller.release(len(frame))
                    await asyncio.sleep(0)  # Receiving does not yield while frames are queued.
            writer.close()

        reading = asyncio.create_task(inward())
        try:
            while (frame := await wire.read_frame(reader)) is not None:
                if frame == wire.ADMITTED:
                    caller.admit(lambda: not writer.is_closing())
                elif codec_of(frame) is JSON:
                    await socket.send_text(frame.decode())
                else:
                    await socket.send_bytes(frame)
        finally:
            reading.cancel()
            writer.close()
        await socket.close()
