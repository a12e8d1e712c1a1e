"""Events whose pages are a part of the hall's site, and which stop by themselves when nobody is there."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from pathlib import Path

from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from dealhall.base.errors import Stopped
from dealhall.broker.hub import Hub
from dealhall.broker.server import Server
from dealhall.broker.session import token_hash
from dealhall.hall.events.folders import OPTIONS
from dealhall.hosted.admission import join
from dealhall.hosted.run import EventRun
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.runtime.keys import new_secret
from dealhall.runtime.listeners import Listeners
from dealhall.runtime.run import RunObserver
from dealhall.study.loading import LoadedStudy
from dealhall.web.event.api import EventApi
from dealhall.web.event.host_view import View
from dealhall.web.event.rules_view import rules_view, sample_block
from dealhall.web.event.site import event_routes
from dealhall.web.event.sockets import SiteSockets

_CASES_WARMED = 8


class Mount:
    """One event's place in the site. It is there from before the event is loaded until all of it is gone."""

    task: "asyncio.Task[None]"

    def __init__(self, url: str, in_hall: View, idle_seconds: float, most_seconds: float = math.inf) -> None:
        """`in_hall` is what its pages are told of the hall around them."""
        self.url, self.in_hall, self.idle_seconds = url, in_hall, idle_seconds
        self.router: Router | None = None  # While it plays.
        self.settled = asyncio.Event()  # It plays, or it never will.
        self.ends_at = time.monotonic() + most_seconds
        self.token = ""  # Of a person who was seated as it began.
        self.is_lost = False  # How it ended could not be stored.
        self._users = 0
        self._used = time.monotonic()

    @property
    def unused_seconds(self) -> float:
        return 0 if self._users or not self.router else time.monotonic() - self._used

    @property
    def is_due_to_stop(self) -> bool:
        return self.unused_seconds > self.idle_seconds or time.monotonic() > self.ends_at

    def open(self, router: Router) -> None:
        self.router, self._used = router, time.monotonic()
        self.settled.set()

    async def stop(self) -> None:
        self.ends_at = -math.inf
        await asyncio.wait([self.task])

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        assert self.router
        self._users += 1
        try:
            await self.router(scope, receive, send)
        finally:
            self._users -= 1
            self._used = time.monotonic()


def _warm_up(study: Study) -> None:
    """A large case is slow to rank. That is then cached, for the hub and for bots in its process."""
    game = rules_half(study.game)
    for condition in (one for one in study.conditions[:_CASES_WARMED] if one.rules.get("scenarios")):
        if game.round_robin and max(condition.seats.values()) == 1:
            play = sample_block(study.game, condition, 0).next_episode()
            for table in play.tables.values():
                for seat in table.seats:
                    play.ask(seat, table)


class MountedEvent(EventRun):
    def __init__(self, loaded: LoadedStudy, out: Path, mount: Mount) -> None:
        super().__init__(loaded, out, OPTIONS)
        self._mount = mount

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        mount = self._mount
        with closing(self.event):
            await asyncio.to_thread(rules_view, self.event)  # It deals some games, once.
            await asyncio.to_thread(_warm_up, self.study)
            sockets = SiteSockets(server)
            api = await asyncio.to_thread(EventApi, self.event, public.keys, mount.url, mount.in_hall)
            self._before_people_come()
            mount.open(Router(event_routes(api, sockets, forms=True)))
            try:
                yield
            finally:
                mount.router = None
                await sockets.close()

    def _before_people_come(self) -> None:
        return

    def _after_each(self, hub: Hub, observer: RunObserver) -> None:
        """Only its host closes an event, since people may still come for their codes."""
        if self._mount.is_due_to_stop and not hub.finished:
            raise Stopped
        super()._after_each(hub, observer)


class VisitorsGame(MountedEvent):
    """Its one person is seated already, and its bots need no process."""

    def _to_host(self) -> Study:
        return self.study.model_copy(update={"agents": [one for one in self.study.agents if one.human]})

    def _other_token_hashes(self) -> Mapping[AgentId, str]:
        self._tokens = {one.who: new_secret() for one in self.study.programs}
        return {who: token_hash(token) for who, token in self._tokens.items()}

    def _before_people_come(self) -> None:
        bots = self.event.seating.stand_ins.in_process
        for one in self.study.programs:
            bots.start(one.use or "", self._tokens[one.who])
        visitor = join(self.event, "Visitor", None, consent=False)
        self.event.seat([visitor], fill=True)
        self._mount.token = visitor.token
