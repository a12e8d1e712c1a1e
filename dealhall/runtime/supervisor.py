"""Sees one launched agent through a run: starts it, and again if it dies or must forget, or gives it up."""

import asyncio
import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from dealhall.base import log
from dealhall.base.errors import Halted
from dealhall.broker.server import Server
from dealhall.broker.session import Session
from dealhall.broker.status import Status
from dealhall.journal.settings import HubSettings
from dealhall.journal.study import Entrant
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import is_own
from dealhall.runtime.confinement.layout import CANNOT_CONFINE
from dealhall.runtime.confinement.sandbox import Sandboxes, obstacle
from dealhall.runtime.launcher import Launcher
from dealhall.runtime.processes import Child, Processes

_POLL_SECONDS = 0.25


class _Ending(Enum):
    DIED = auto()
    MUST_FORGET = auto()  # See `broker.memory`.
    OUT = auto()  # For the rest of the run.


@dataclass
class Supervisor:
    server: Server
    processes: Processes
    launcher: Launcher
    sandboxes: Sandboxes
    settings: HubSettings
    folder: Path
    logs: Path
    _counted: tuple[float, int] = field(default=(-math.inf, 0), init=False)

    async def supervise(self, entrant: Entrant, variables: Mapping[str, str]) -> None:
        """Return when the agent has ended for good."""
        hub, session, deaths = self.server.hub, self.server.hub.sessions[entrant.who], 0
        while True:
            try:
                child = await self.start(entrant, variables)
            except OSError as error:
                self._give_up(session, "never_joined", f"It could not be started: {error.strerror}.")
                return
            log.info("started", agent=str(entrant.who), pid=child.pid)
            why = await self._watch(child, session)
            child.kill()
            if why is _Ending.OUT or self.server.done.done():
                return
            hub.restarting(session)
            if why is _Ending.MUST_FORGET:
                # At once, so that play goes on while the next one starts.
                hub.memories[entrant.who].process_ended()
                self.server.nudge()
            ending = await child.ending()
            if self.server.done.done():
                return
            if entrant.confined and child.exited.result() == CANNOT_CONFINE and not obstacle():
                raise Halted(f"The sandbox of {entrant.who} could not be made. {ending}")
            if why is _Ending.MUST_FORGET:
                hub.restarting(session)  # Again, in case its last hello was still on the way.
                continue
            hub.incident(session, "crashed", ending, self.server.now(), hub.first_owed(session))
            if (deaths := deaths + 1) > self.settings.restarts:
                kind = "gave_up" if session.stream else "never_joined"
                self._give_up(
                    session, kind, f"It was started {deaths} time{'s' * (deaths > 1)}, and left out."
                )
                return

    async def start(self, entrant: Entrant, variables: Mapping[str, str]) -> Child:
        # -P keeps a file in the study's folder, say a random.py, from shadowing a module.
        command = entrant.command or [sys.executable, "-P", "-m", "dealhall.agents", entrant.use or ""]
        command = [*command, *(capacity := [str(entrant.capacity)] if entrant.capacity else [])]
        log_file = self.logs / f"{entrant.who.slug}.log"
        if entrant.confined:
            start = self.sandboxes.start(entrant, command, variables)
            return await self.processes.start(*start, log_file, inherit=False)
        if is_own(entrant.use) and not entrant.command:
            arguments = [entrant.use or "", *capacity]
            if child := await self.launcher.start(arguments, variables, log_file):
                return child
        return await self.processes.start(command, self.folder, variables, log_file)

    async def _watch(self, child: Child, session: Session) -> _Ending:
        hub, since, awaited = self.server.hub, self.server.now(), len(self.server.hub.sessions)
        memory = hub.memories.get(session.who)
        while not session.status.out:
            if memory and memory.must_be_replaced:
                return _Ending.MUST_FORGET
            soon = memory and memory.is_short_lived
            if (await asyncio.wait([child.exited], timeout=_POLL_SECONDS / (10 if soon else 1)))[0]:
                return _Ending.OUT if session.status.out else _Ending.DIED
            if session.status is Status.EXPECTED or session.status.restarting:
                # While others are still arriving, the machine is merely busy starting them all.
                if (still := self._awaited()) < awaited:
                    since, awaited = self.server.now(), still
                elif self.server.now() - since > self.settings.join_seconds:
                    seconds = self.settings.join_seconds
                    self._give_up(
                        session, "never_joined", f"It did not say hello within {seconds:g} seconds."
                    )
        return _Ending.OUT

    def _awaited(self) -> int:
        """Counted once for all who watch, since each count looks at every agent."""
        if (now := self.server.now()) - self._counted[0] >= _POLL_SECONDS:
            self._counted = now, self.server.hub.awaited
        return self._counted[1]

    def _give_up(self, session: Session, kind: str, detail: str) -> None:
        if session.who.role == REFEREE:  # Without it, every episode would be void.
            self.server.fail(Halted(f"The referee cannot play on. {detail} See {self.logs}."))
            return
        self.server.hub.incident(session, kind, detail, self.server.now())
        self.server.hub.retire(session)
        self.server.nudge()
