"""Opens the site of a live event: its pages, its reception and the protocol, all on one port."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from dealhall.hosted.live_event import LiveEvent
from dealhall.protocol.address import is_loopback, join_host
from dealhall.runtime.keys import Keys
from dealhall.runtime.listen_config import ListenConfig
from dealhall.web.event.api import Links, Reception
from dealhall.web.event.sockets import Sockets
from dealhall.web.site import bind, page, serving, site


@asynccontextmanager
async def front(
    show: Callable[[LiveEvent, Links], None], event: LiveEvent, listen: ListenConfig, keys: Keys
) -> AsyncIterator[str]:
    """With `show` given, this is a `Front`."""
    with bind(listen.host, listen.ports.get("ws") or keys.ports.get("ws", 0)) as bound:
        keys.ports["ws"] = port = bound.getsockname()[1]
        keys.save(event.folder)
        tls = listen.tls()
        base = listen.public_url or f"{'https' if tls else 'http'}://{join_host(listen.name, port)}"
        reception, sockets = Reception(event, keys, base), Sockets(event.server)

        async def attend(socket: WebSocket) -> None:
            await socket.accept()
            await sockets.attend(socket)

        pages = (
            page("/", "play/index.html"),
            page("/host", "host/index.html"),
            page("/watch", "watch/index.html"),
        )
        routes = [*pages, WebSocketRoute("/ws", attend), *reception.routes()]
        names = [urlsplit(base).hostname or ""] if is_loopback(listen.host) else None
        async with serving(site(routes, names), bound, tls):
            show(event, reception.links)
            try:
                yield f"ws{base.removeprefix('http')}/ws"
            finally:
                await sockets.close()
