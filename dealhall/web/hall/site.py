"""Opens a hall's site: its pages, its API and the protocol, all on one port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

from starlette.routing import BaseRoute, WebSocketRoute

from dealhall.hall.bots.checks import keep_checking
from dealhall.hall.competitions.schedule import keep_competitions
from dealhall.hall.home import Hall
from dealhall.hall.service import Service, running
from dealhall.protocol.address import is_loopback, join_host
from dealhall.runtime.listen_config import ListenConfig
from dealhall.web.game_files import all_game_routes
from dealhall.web.hall import (
    account_pages,
    bot_pages,
    bot_result_pages,
    competition_form,
    competition_pages,
    ladder_pages,
    people_pages,
    replay_pages,
)
from dealhall.web.hall.bot_sockets import mqtt_relay, relay
from dealhall.web.hall.events import forms as event_forms
from dealhall.web.hall.events import pages as event_pages
from dealhall.web.hall.events.site import live_routes
from dealhall.web.hall.routing import Elsewhere, as_route
from dealhall.web.site import bind, serving, site

ENDPOINTS = [
    *account_pages.routes,
    *people_pages.routes,
    *bot_pages.routes,
    *ladder_pages.routes,
    *replay_pages.routes,
    *bot_result_pages.routes,
    *event_forms.routes,
    *event_pages.routes,
    *competition_form.routes,
    *competition_pages.routes,
]


def all_routes(service: Service, base: str, live: list[BaseRoute], *, proxied: bool) -> list[BaseRoute]:
    """tests/web/hall/test_every_route.py must say who may use each."""
    routes: list[BaseRoute] = [as_route(one, service, base, proxied=proxied) for one in ENDPOINTS]
    routes += [WebSocketRoute("/ws", partial(relay, service)), *all_game_routes(), *live]
    return [*routes, Elsewhere(routes, service, base)]


@asynccontextmanager
async def served(hall: Hall, listen: ListenConfig) -> AsyncIterator[str]:
    """Inside, the hall is open at the address given."""
    with bind(listen.host, listen.ports["ws"]) as bound:
        tls, port = listen.tls(), bound.getsockname()[1]
        base = listen.public_url or f"{'https' if tls else 'http'}://{join_host(listen.name, port)}"
        async with running(hall) as service, live_routes(service, base) as live:
            service.keep(account_pages.forget_expired, every=3600)
            keep_checking(service)
            keep_competitions(service)
            routes = all_routes(service, base, live, proxied=bool(listen.public_url))
            names = [urlsplit(base).hostname or ""] if is_loopback(listen.host) else None
            async with serving(
                site(routes, names, listen.public_url), bound, tls, partial(mqtt_relay, service)
            ):
                yield base
