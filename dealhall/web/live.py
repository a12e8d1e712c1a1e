"""Opens the site of a live event: its pages, its reception and the protocol, all on one port."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from dealhall.protocol.address import is_loopback, join_host
from dealhall.tournament.event.event import Event
from dealhall.tournament.keys import Keys
from dealhall.tournament.venue import Venue
from dealhall.web.reception import Links, Reception
from dealhall.web.site import bind, page, serving, site
from dealhall.web.sockets import Sockets


@asynccontextmanager
async def front(
    show: Callable[[Event, Links], None], event: Event, venue: Venue, keys: Keys
) -> AsyncIterator[str]:
    """With `show` given, this is a `Front`."""
    with bind(venue.host, venue.ports.get("ws") or keys.ports.get("ws", 0)) as bound:
        keys.ports["ws"] = port = bound.getsockname()[1]
        keys.save(event.folder)
        tls = venue.tls()
        base = venue.public_url or f"{'https' if tls else 'http'}://{join_host(venue.name, port)}"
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
        names = [urlsplit(base).hostname or ""] if is_loopback(venue.host) else None
        async with serving(site(routes, names), bound, tls):
            show(event, reception.links)
            try:
                yield f"ws{base.removeprefix('http')}/ws"
            finally:
                await sockets.close()
