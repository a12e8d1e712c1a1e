"""Sees one launched agent through a run: starts it, starts it again if it dies, or gives it up."""

import asyncio
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dealhall import log
from dealhall.broker.member import Member
from dealhall.broker.plan import Settings
from dealhall.broker.server import Halted, Server
from dealhall.protocol import REFEREE
from dealhall.tournament.processes import Child, Processes
from dealhall.tournament.study import Entrant

_LOOK_SECONDS = 0.25


@dataclass
class Launcher:
    server: Server
    processes: Processes
    settings: Settings
    folder: Path
    logs: Path

    async def keep(self, entrant: Entrant, variables: Mapping[str, str]) -> None:
        """Return when the agent has ended for good."""
        hub, member = self.server.hub, self.server.hub.members[entrant.who]
        # -P keeps a file in the study's folder, say a random.py, from shadowing a module.
        command = entrant.command or [sys.executable, "-P", "-m", "dealhall.agents", entrant.use or ""]
        command = [*command, *([str(entrant.capacity)] if entrant.capacity else [])]
        log_file = self.logs / f"{entrant.who.slug}.log"
        for restarts in range(self.settings.restarts + 1):
            try:
                child = await self.processes.start(command, self.folder, variables, log_file)
            except OSError as error:
                self._give_up(member, "never_joined", f"It could not be started: {error.strerror}.")
                return
            log.info("started", agent=str(entrant.who), pid=child.pid)
            if not await self._watch(child, member):
                child.kill()
                return
            if not self.server.done.done():
                hub.restarting(member)
            ending = await child.ending()
            if self.server.done.done():
                return
            hub.incident(member, "crashed", ending, self.server.now())
            if restarts == self.settings.restarts:
                kind = "gave_up" if member.stream else "never_joined"
                self._give_up(member, kind, f"It was started {restarts + 1} times, and then left out.")

    async def _watch(self, child: Child, member: Member) -> bool:
        """Return True when the process ends by itself, or False when it should be ended."""
        hub, since, awaited = self.server.hub, self.server.now(), len(self.server.hub.members)
        while not member.presence.gone:
            if (await asyncio.wait([child.exited], timeout=_LOOK_SECONDS))[0]:
                return not member.presence.gone
            if (member.stream is None or member.restarting) and not member.cut_off:
                # While others are still arriving, the machine is merely busy starting them all.
                if hub.awaited < awaited:
                    since, awaited = self.server.now(), hub.awaited
                elif self.server.now() - since > self.settings.join_seconds:
                    seconds = self.settings.join_seconds
                    self._give_up(member, "never_joined", f"It did not say hello within {seconds:g} seconds.")
        return False

    def _give_up(self, member: Member, kind: str, detail: str) -> None:
        if member.who.role == REFEREE:  # Without it, every episode would be void.
            self.server.fail(Halted(f"The referee cannot play on. {detail} See {self.logs}."))
            return
        self.server.hub.retire(member, kind, detail, self.server.now())
        self.server.nudge()
