"""Sees one launched agent through a run: starts it, and again if it dies or must forget, or gives it up."""

import asyncio
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from dealhall import log
from dealhall.broker.member import Member
from dealhall.broker.plan import Settings
from dealhall.broker.server import Halted, Server
from dealhall.protocol import REFEREE
from dealhall.tournament.confinement.layout import CANNOT_CONFINE
from dealhall.tournament.confinement.sandbox import Sandboxes, obstacle
from dealhall.tournament.processes import Child, Processes
from dealhall.tournament.study import Entrant

_LOOK_SECONDS = 0.25


class _Ending(Enum):
    DIED = auto()
    MUST_FORGET = auto()  # Its next block is a market that it has met.
    OUT = auto()  # For the rest of the run.


@dataclass
class Launcher:
    server: Server
    processes: Processes
    sandboxes: Sandboxes
    settings: Settings
    folder: Path
    logs: Path

    async def keep(self, entrant: Entrant, variables: Mapping[str, str]) -> None:
        """Return when the agent has ended for good."""
        hub, member, deaths = self.server.hub, self.server.hub.members[entrant.who], 0
        while True:
            try:
                child = await self._start(entrant, variables)
            except OSError as error:
                self._give_up(member, "never_joined", f"It could not be started: {error.strerror}.")
                return
            log.info("started", agent=str(entrant.who), pid=child.pid)
            why = await self._watch(child, member)
            child.kill()
            if why is _Ending.OUT or self.server.done.done():
                return
            hub.restarting(member)
            if why is _Ending.MUST_FORGET and member.memory:
                member.memory.clear()  # At once: a block that starts from here on is the next process's.
            ending = await child.ending()
            if self.server.done.done():
                return
            if entrant.confined and child.exited.result() == CANNOT_CONFINE and not obstacle():
                raise Halted(f"The sandbox of {entrant.who} could not be made. {ending}")
            if why is _Ending.MUST_FORGET:
                hub.restarting(member)  # Again, in case its last hello was still on the way.
                continue
            hub.incident(member, "crashed", ending, self.server.now())
            if (deaths := deaths + 1) > self.settings.restarts:
                kind = "gave_up" if member.stream else "never_joined"
                self._give_up(member, kind, f"It was started {deaths} times, and then left out.")
                return

    async def _start(self, entrant: Entrant, variables: Mapping[str, str]) -> Child:
        # -P keeps a file in the study's folder, say a random.py, from shadowing a module.
        command = entrant.command or [sys.executable, "-P", "-m", "dealhall.agents", entrant.use or ""]
        command = [*command, *([str(entrant.capacity)] if entrant.capacity else [])]
        log_file = self.logs / f"{entrant.who.slug}.log"
        if entrant.confined:
            start = self.sandboxes.start(entrant, command, variables)
            return await self.processes.start(*start, log_file, inherit=False)
        return await self.processes.start(command, self.folder, variables, log_file)

    async def _watch(self, child: Child, member: Member) -> _Ending:
        hub, since, awaited = self.server.hub, self.server.now(), len(self.server.hub.members)
        while not member.presence.gone:
            held_up = member.memory and member.memory.holds_up_play
            if held_up and not member.seats:
                return _Ending.MUST_FORGET
            if (await asyncio.wait([child.exited], timeout=_LOOK_SECONDS / (10 if held_up else 1)))[0]:
                return _Ending.OUT if member.presence.gone else _Ending.DIED
            if (member.stream is None or member.restarting) and not member.cut_off:
                # While others are still arriving, the machine is merely busy starting them all.
                if hub.awaited < awaited:
                    since, awaited = self.server.now(), hub.awaited
                elif self.server.now() - since > self.settings.join_seconds:
                    seconds = self.settings.join_seconds
                    self._give_up(member, "never_joined", f"It did not say hello within {seconds:g} seconds.")
        return _Ending.OUT

    def _give_up(self, member: Member, kind: str, detail: str) -> None:
        if member.who.role == REFEREE:  # Without it, every episode would be void.
            self.server.fail(Halted(f"The referee cannot play on. {detail} See {self.logs}."))
            return
        self.server.hub.retire(member, kind, detail, self.server.now())
        self.server.nudge()
