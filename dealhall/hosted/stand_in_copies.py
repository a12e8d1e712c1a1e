"""The copies of a study's own stand-in: which may take a seat, and the processes of those that are launched.

A launched copy plays one seat for one round, and is then ended, so that no process ever holds the secrets of
two. A few are kept running with no seat. A remote copy cannot be ended, so it never has two seats in a round.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from dealhall.broker.event_hub import EventHub
from dealhall.broker.server import Server
from dealhall.broker.session import AgentKind, Session
from dealhall.journal.plan import AgentId
from dealhall.journal.study import Entrant, StandIn
from dealhall.runtime.processes import Child

Launch = Callable[[Entrant], Awaitable[Child]]

_SPARES = 2
_SECONDS_TO_RECONNECT = 3.0


@dataclass(eq=False)
class Copy:
    entrant: Entrant
    session: Session
    due_by: float  # While it is not connected, when it is no longer waited for.
    process: "asyncio.Task[None] | None" = None  # Until a launched copy's process is gone.
    used: bool = False  # That process has been given a seat.
    done: asyncio.Event = field(default_factory=asyncio.Event)  # And is to be ended.
    ending: str | None = None  # How it ended by itself.
    failed_at: float = -math.inf


class Copies:
    def __init__(
        self, stand_in: StandIn, server: Server, hub: EventHub, tokens: Mapping[AgentId, str], launch: Launch
    ) -> None:
        """`tokens` holds the hash of each copy's."""
        self.agent = stand_in.agent
        self.trouble: str | None = None  # The latest.
        self._server = server
        self._hub = hub
        self._launch = launch
        self._false_starts = 0  # Processes in a row that ended, or never came, without playing.
        self.by_session: dict[Session, Copy] = {}
        for entrant in stand_in.entrants:
            session = hub.admit(entrant.who, tokens[entrant.who], AgentKind.STAND_IN)
            session.options, session.built_in, session.replaceable = stand_in.options, entrant.built_in, True
            self.by_session[session] = Copy(entrant, session, server.now() + hub.state.settings.join_seconds)

    @property
    def given_up(self) -> bool:
        return self._false_starts > self._hub.state.settings.restarts

    @property
    def ready(self) -> bool:
        return any(copy.session.connection for copy in self.by_session.values())

    def free(self, barred: Collection[str]) -> Session | None:
        """One that can take a seat now. `barred` names those that have had another in the same round."""
        if self.agent.remote:
            able = [c for c in self.by_session.values() if c.entrant.name not in barred and self._has_room(c)]
        else:
            able = self._spares() or self._start_one()
        if not able:
            return None
        copy = min(able, key=lambda copy: (not copy.session.connection, len(copy.session.seats)))
        copy.used = True
        return copy.session

    def fault_of(self, session: Session) -> tuple[str, str] | None:
        """The incident for which a copy can keep none of its seats, if there is one."""
        copy = self.by_session[session]
        if copy.ending:
            return "crashed", copy.ending
        if session.status.out or session.status.absent or self._is_overdue(copy):
            return (
                "absent",
                "It did not say hello in time." if session.status.restarting else "It is not connected.",
            )
        return None

    def note_failure(self, session: Session, kind: str, detail: str) -> None:
        self._hub.incident(session, kind, detail, self._server.now())
        self.trouble = detail
        if kind == "absent":
            self.by_session[session].failed_at = self._server.now()

    def review(self) -> None:
        """Call this often, once every seat has been taken from the copies that are at fault."""
        for session, copy in self.by_session.items():
            if session.connection:
                copy.due_by = self._server.now() + _SECONDS_TO_RECONNECT
            if session.status.absent and not session.status.out and not session.seats:
                self._hub.welcome_back(session)
            if copy.process and not session.seats and not copy.done.is_set():
                self._review_process(copy)
        while not self.agent.remote and len(self._spares()) < _SPARES and self._start_one():
            pass

    def _review_process(self, copy: Copy) -> None:
        fault = self.fault_of(copy.session)
        if fault and not copy.used:
            self.note_failure(copy.session, *fault)
        if fault and (not copy.used or copy.session.status.restarting):
            self._false_starts += 1
        elif copy.used and not fault and not self.given_up:
            self._false_starts = 0
        if fault or copy.used:
            copy.done.set()

    def _is_overdue(self, copy: Copy) -> bool:
        return not copy.session.connection and self._server.now() > copy.due_by

    def _has_room(self, copy: Copy) -> bool:
        """One that has not come yet is awaited for a while, since after a restart it is on its way."""
        session = copy.session
        there = session.heard_at > copy.failed_at if session.connection else not session.stream
        room = not session.connection or len(session.seats) < session.capacity
        return there and room and not self.fault_of(session)

    def _spares(self) -> list[Copy]:
        running = (copy for copy in self.by_session.values() if copy.process and not copy.done.is_set())
        return [copy for copy in running if not copy.used and not self.fault_of(copy.session)]

    def _start_one(self) -> list[Copy]:
        idle = (copy for copy in self.by_session.values() if not copy.process and not copy.session.status.out)
        if self.given_up or not (copy := next(idle, None)):
            return []
        copy.used, copy.ending = False, None
        copy.due_by = self._server.now() + self._hub.state.settings.join_seconds
        copy.done.clear()
        self._hub.restarting(copy.session)  # Its clock stands still until it says hello.
        copy.process = self._server.spawn(self._run(copy))
        return [copy]

    async def _run(self, copy: Copy) -> None:
        try:
            child = await self._launch(copy.entrant)
        except OSError as error:
            copy.ending = f"It could not be started: {error.strerror}."
            await copy.done.wait()
        else:
            await self._watch(copy, child)
        self._hub.restarting(copy.session)
        copy.process = None

    async def _watch(self, copy: Copy, child: Child) -> None:
        done: asyncio.Future[Any] = self._server.spawn(_wait(copy.done))
        await asyncio.wait([done, child.exited], return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            copy.ending = await child.ending()
        await done
        child.kill()
        await child.ending()


async def _wait(event: asyncio.Event) -> None:
    await event.wait()
