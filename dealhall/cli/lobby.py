"""Shows the host each remote agent's invitation, and who has come."""

import time
from pathlib import Path

from rich.console import Console

from dealhall.broker.hub import Hub
from dealhall.broker.session import Connection
from dealhall.journal.plan import AgentId, is_stand_in_copy
from dealhall.runtime.host_options import Invitation
from dealhall.runtime.keys import PRIVATE
from dealhall.runtime.run import RunObserver

_SECONDS_AN_AGENT = 0.003  # Between looks at who has come, so that a crowd costs no more than a few.


class Lobby(RunObserver):
    def __init__(self, console: Console, folder: Path) -> None:
        self._console = console
        self._folder = folder
        self._present: dict[AgentId, Connection | None] = {}
        self._started = False
        self._next_look = 0.0

    def listening(self, invitations: list[Invitation]) -> None:
        if not invitations:
            return
        for invitation in invitations:
            self._present[invitation.who] = None
            self._say(f"\n{invitation.who}\n  token    {invitation.token}")
            for url in dict.fromkeys([invitation.urls[invitation.transport], *invitation.urls.values()]):
                self._say(f"  address  {url}")
        self._say(
            f"\nGive each agent its own token and an address, or its .env file from {self._folder / PRIVATE}."
        )
        self._say("In Python it joins with: DEALHALL_TOKEN=TOKEN dealhall agent USE --connect ADDRESS\n")
        self._say(self._waiting())

    def _waiting(self) -> str:
        absent = (who for who, connection in self._present.items() if not connection)
        missing = [str(who) for who in absent if not is_stand_in_copy(who.agent)]  # Play waits for none.
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        return f"Waiting for {', '.join(missing[:5])}{more}." if missing and not self._started else ""

    def advanced(self, hub: Hub) -> None:
        if (now := time.monotonic()) < self._next_look and hub.started == self._started:
            return
        self._next_look = now + _SECONDS_AN_AGENT * len(self._present)
        for who, was in self._present.items():
            connection = hub.sessions[who].connection
            if connection != was and not hub.finished:
                self._present[who] = connection
                news = (
                    f"joined over {connection.transport.removeprefix('public ')}" if connection else "dropped"
                )
                self._say(f"{who} {news}. {self._waiting()}".strip())
        if hub.started and not self._started and self._present:
            self._started = True
            self._say("Play has begun.")

    def _say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)
