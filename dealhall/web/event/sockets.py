"""Brings the site's WebSockets to the hub, so that the protocol is on the same port as the pages."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from dealhall.broker.server import Server
from dealhall.broker.transports.listener import Caller
from dealhall.broker.transports.websocket import WebSockets


class _SitePeer:
    def __init__(self, socket: WebSocket) -> None:
        self.caller: Caller = socket.state.caller
        self.queued_bytes = 0
        self._socket = socket
        self._outbox = asyncio.Queue[bytes | str | None]()  # None closes it.

    def write(self, frame: bytes, *, as_text: bool) -> None:
        self._outbox.put_nowait(data := frame.decode() if as_text else frame)
        self.queued_bytes += len(data)

    def close(self) -> None:
        self._outbox.put_nowait(None)

    async def keep_sending(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while (data := await self._outbox.get()) is not None:
                await (
                    self._socket.send_text(data) if isinstance(data, str) else self._socket.send_bytes(data)
                )
                self.queued_bytes -= len(data)
            await self._socket.close()


class SiteSockets(WebSockets):
    def __init__(self, server: Server) -> None:
        super().__init__(server, "public ws")

    async def accept(self, socket: WebSocket) -> None:
        await socket.accept()
        await self.serve(socket)

    async def serve(self, socket: WebSocket, first: bytes | None = None) -> None:
        """Return when an accepted socket is closed. `first` is a frame that was read from it already."""
        self.opened(peer := _SitePeer(socket))
        sending = asyncio.create_task(peer.keep_sending())
        try:
            with suppress(WebSocketDisconnect):
                while self.received(peer, first or await next_frame(socket)):
                    first = None
                    await asyncio.sleep(0)  # Receiving does not yield while frames are queued.
                await asyncio.sleep(0)  # The hub's last word to it is still to be queued.
                peer.close()
                await asyncio.wait([sending], timeout=1)
        finally:
            sending.cancel()
            self.lost(peer)


async def next_frame(socket: WebSocket) -> bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return bytes(message.get("bytes") or (message.get("text") or "").encode())
