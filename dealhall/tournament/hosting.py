"""How a run is to be hosted, and the invitations that remote agents get."""

import shlex
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from dealhall.broker.hub import Hub
from dealhall.broker.plan import Who
from dealhall.mistake import Mistake
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE, WS_URL_VARIABLE
from dealhall.tournament.confinement.sandbox import check_confinement
from dealhall.tournament.keys import PRIVATE, Keys, write_private
from dealhall.tournament.study import Entrant, Study
from dealhall.tournament.venue import Venue

if TYPE_CHECKING:
    from dealhall.tournament.event.event import Event


# Serves a live event's pages while it is open, and gives the address of the WebSocket among them.
Front = Callable[["Event", Venue, Keys], AbstractAsyncContextManager[str]]


@dataclass(frozen=True)
class Invitation:
    who: Who
    token: str = field(repr=False)
    transport: str
    urls: dict[str, str]  # The token works at any of them.

    @property
    def variables(self) -> dict[str, str]:
        websocket = {WS_URL_VARIABLE: self.urls["ws"]} if "ws" in self.urls else {}
        return {URL_VARIABLE: self.urls[self.transport], TOKEN_VARIABLE: self.token, **websocket}

    def save(self, folder: Path) -> None:
        lines = [f"export {name}={shlex.quote(value)}" for name, value in self.variables.items()]
        lines += [f"# Also at {url}" for url in self.urls.values() if url not in self.variables.values()]
        write_private(folder / PRIVATE / f"{self.who.slug}.env", "\n".join(lines) + "\n")


@dataclass(frozen=True)
class Hosting:
    local: Venue = field(default_factory=Venue)
    public: Venue | None = None
    wait_seconds: float | None = None  # Then play starts without the remote agents that have not come.
    invite: Callable[[list[Invitation]], None] = lambda invitations: None
    watch: Callable[[Hub], None] = lambda hub: None  # Called often.
    front: Front | None = None
    trusted: bool = False  # Outside agents may run even if this system cannot confine them.

    def transport_of(self, entrant: Entrant) -> str:
        venue = self.public if entrant.remote and self.public else self.local
        usual = next(iter(venue.transports))
        return entrant.transport or ("zmq" if entrant.use and self._is_kept_off(entrant, usual) else usual)

    def _is_kept_off(self, entrant: Entrant, transport: str) -> bool:
        """On the host's own broker it would have the hub's login, and could read everybody's messages."""
        return (
            transport == "mqtt"
            and bool(self.local.broker)
            and entrant.confined
            and not entrant.grants.network
        )

    def transports(self, study: Study, *, remote: bool) -> list[str]:
        entrants = [entrant for entrant in study.programs if entrant.remote == remote]
        wanted = [self.transport_of(entrant) for entrant in entrants]
        if remote and self.public and entrants:
            wanted = [*self.public.transports, *wanted]
        # A command may be in a language with no ZeroMQ at hand, so it can always use a WebSocket.
        return list(dict.fromkeys([*wanted, *("ws" for entrant in entrants if entrant.command)]))

    def check(self, study: Study) -> None:
        self.local.check(self.transports(study, remote=False))
        if not self.trusted:
            check_confinement(study.agents)
        for entrant in study.agents:
            if self._is_kept_off(entrant, self.transport_of(entrant)):
                raise Mistake(
                    f"On your own broker, the agent {entrant.name!r} could read the others' messages. "
                    "Leave out --broker, give it another transport, or trust it with network = true."
                )
        if self.public:
            self.public.check(self.transports(study, remote=True), pages=bool(study.people))
        elif study.people:
            raise Mistake("This study seats people. Host it with `dealhall serve`.")
        elif remote := next((entrant for entrant in study.agents if entrant.remote), None):
            raise Mistake(f"The agent {remote.name!r} is remote. Host this study with `dealhall serve`.")
