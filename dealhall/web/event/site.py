"""Opens the site of a live event: its pages, its API and the protocol, all on one port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from dealhall.broker.server import Server
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.run import EventRun
from dealhall.journal.store import Journal
from dealhall.protocol.address import is_loopback, join_host
from dealhall.runtime.listeners import Listeners
from dealhall.web.event.api import EventApi, Links
from dealhall.web.event.sockets import Sockets
from dealhall.web.game_files import game_routes
from dealhall.web.site import bind, page, serving, site


class ServedEvent(EventRun):
    links: Links  # Once it is listening.

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        async with super()._beside_the_hub(server, journal, public), self._site(self.event, public):
            yield

    @asynccontextmanager
    async def _site(self, event: LiveEvent, public: Listeners) -> AsyncIterator[None]:
        listen, keys = self.options.public or self.options.local, public.keys
        with bind(listen.host, listen.ports.get("ws") or keys.ports.get("ws", 0)) as bound:
            keys.ports["ws"] = port = bound.getsockname()[1]
            keys.save(event.folder)
            tls = listen.tls()
            base = listen.public_url or f"{'https' if tls else 'http'}://{join_host(listen.name, port)}"
            api, sockets = EventApi(event, keys, base), Sockets(event.server)

            async def attend(socket: WebSocket) -> None:
                await socket.accept()
                await sockets.attend(socket)

            pages = page("/", "play"), page("/host", "host"), page("/watch", "watch")
            routes = [*pages, *game_routes(self.study.game), WebSocketRoute("/ws", attend), *api.routes()]
            names = [urlsplit(base).hostname or ""] if is_loopback(listen.host) else None
            async with serving(site(routes, names), bound, tls):
                self.links = api.links
                public.share(f"ws{base.removeprefix('http')}/ws")
                try:
                    yield
                finally:
                    await sockets.close()
