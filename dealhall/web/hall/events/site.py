"""The live parts of the hall's site: open events under /events/ID/live/, and temporary games under /play/."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from dealhall.hall.events.records import remove_orphans
from dealhall.hall.service import Service
from dealhall.web.hall.events.live_events import LiveEvents
from dealhall.web.hall.events.temporary_games import TemporaryGames


class Live(NamedTuple):
    events: LiveEvents
    games: TemporaryGames


live_in: dict[Service, Live] = {}


def _with_slash(request: Request) -> Response:
    """As people type it from the projector. It names no host, since a proxy may stand before this one."""
    return RedirectResponse(f"live/?{request.url.query}".rstrip("?"))


async def _tidy(service: Service) -> None:
    await asyncio.to_thread(remove_orphans, service.hall)


@asynccontextmanager
async def live_routes(service: Service, base: str) -> AsyncIterator[list[BaseRoute]]:
    events, games = LiveEvents(service, base), TemporaryGames(service, base, service.temporary)
    live_in[service] = Live(events, games)
    service.keep(events.resume, every=60)
    service.keep(events.stop_hostless, every=2)
    service.keep(events.write_results, every=1)
    service.keep(_tidy, every=3600)
    try:
        yield [
            Route("/events/{event:int}/live", _with_slash),
            Mount("/events/{event:int}/live", events),
            Mount("/play/{key}", games),
        ]
    finally:
        await asyncio.gather(events.close(), games.close())
        del live_in[service]
