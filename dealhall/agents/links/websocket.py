"""Reaches the hub over a WebSocket, in JSON."""

import asyncio
import socket
import ssl
from typing import Any

from websockets.asyncio.client import connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import WebSocketException

from dealhall.agents.links import KEEPALIVE_IDLE, KEEPALIVE_INTERVAL, KEEPALIVE_PROBES, untrusted
from dealhall.agents.links.queued import QueuedLink
from dealhall.protocol.address import is_loopback
from dealhall.protocol.codec import JSON

_KEEPALIVE = {
    "TCP_KEEPIDLE": KEEPALIVE_IDLE,
    "TCP_KEEPALIVE": KEEPALIVE_IDLE,  # Its name on macOS.
    "TCP_KEEPINTVL": KEEPALIVE_INTERVAL,
    "TCP_KEEPCNT": KEEPALIVE_PROBES,
}


def _keep_alive(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class WebSocketLink(QueuedLink):
    codec = JSON
    lossless = True
    _socket: Any = None

    async def _hold(self, up: asyncio.Event) -> None:
        try:
            async with connect(
                f"{self.address}/{self.address.path}",
                proxy=None if is_loopback(self.address.host) else True,
                max_size=None,
                compression=None,
                ping_interval=None,
                close_timeout=0.2,
            ) as self._socket:
                _keep_alive(self._socket.transport.get_extra_info("socket"))
                up.set()
                while True:
                    self._heard(await self._socket.recv(decode=False))
        except ssl.SSLCertVerificationError as error:
            raise untrusted(self.address, error) from None
        except (OSError, WebSocketException) as error:
            self.trouble = f"Last: {error}."
        finally:
            self._socket = None

    def send(self, frame: bytes) -> None:
        if self._socket:
            broadcast([self._socket], frame.decode())  # The one way to send without waiting.
