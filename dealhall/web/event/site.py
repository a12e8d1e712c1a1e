"""Opens the site of a live event: its pages, its API and the protocol, all on one port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from urllib.parse import urlsplit

from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute

from dealhall.broker.server import Server
from dealhall.hosted.run import EventRun
from dealhall.journal.store import Journal
from dealhall.protocol.address import is_loopback, join_host
from dealhall.runtime.listen_config import socket_url
from dealhall.runtime.listeners import Listeners
from dealhall.web.event.api import EventApi, Links
from dealhall.web.event.sockets import SiteSockets
from dealhall.web.game_files import game_routes
from dealhall.web.site import POLICY, STATIC, bind, page, serving, site

# With no-referrer, a browser names no origin for a form that it sends.
WITH_FORMS = {
    "content-security-policy": POLICY.replace("form-action 'none'", "form-action 'self'"),
    "referrer-policy": "same-origin",
}


def event_routes(api: EventApi, sockets: SiteSockets, *, forms: bool = False) -> list[BaseRoute]:
    """They work under any prefix. With `forms`, the player's page may send one to the site around it."""
    headers = WITH_FORMS if forms else None
    return [
        Route("/", lambda request: FileResponse(STATIC / "play/index.html", headers=headers)),
        page("/host", "host"),
        page("/watch", "watch"),
        WebSocketRoute("/ws", sockets.accept),
        *api.routes(),
    ]


class ServedEvent(EventRun):
    links: Links  # Once it is listening.

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        event, listen, keys = self.event, self.options.public or self.options.local, public.keys
        with closing(event), bind(listen.host, listen.ports.get("ws") or keys.ports.get("ws", 0)) as bound:
            keys.ports["ws"] = port = bound.getsockname()[1]
            keys.save(event.folder)
            tls = listen.tls()
            base = listen.public_url or f"{'https' if tls else 'http'}://{join_host(listen.name, port)}"
            api, sockets = EventApi(event, keys, base), SiteSockets(event.server)
            routes = [*event_routes(api, sockets), *game_routes(self.study.game)]
            names = [urlsplit(base).hostname or ""] if is_loopback(listen.host) else None
            async with serving(site(routes, names, listen.public_url), bound, tls):
                self.links = api.links
                public.share(socket_url(base))
                try:
                    yield
                finally:
                    await sockets.close()
