"""How a run is to be hosted, and the invitations that remote agents get."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.journal.plan import AgentId
from dealhall.journal.study import Entrant, Study
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE, WS_URL_VARIABLE
from dealhall.runtime.confinement.sandbox import check_confinement
from dealhall.runtime.keys import PRIVATE, write_private
from dealhall.runtime.listen_config import ListenConfig


@dataclass(frozen=True)
class Invitation:
    who: AgentId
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
class HostOptions:
    local: ListenConfig = field(default_factory=ListenConfig)
    public: ListenConfig | None = None
    wait_seconds: float | None = None  # Then play starts without the remote agents that have not come.
    trusted: bool = False  # Outside agents may run even if this system cannot confine them.

    def transport_of(self, entrant: Entrant) -> str:
        listen = self.public if entrant.remote and self.public else self.local
        usual = next(iter(listen.transports))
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
                raise UserError(
                    f"On your own broker, the agent {entrant.name!r} could read the others' messages. "
                    "Leave out --broker, give it another transport, or trust it with network = true."
                )
        if self.public:
            self.public.check(self.transports(study, remote=True), pages=bool(study.people))
        elif study.people:
            raise UserError("This study seats people. Host it with `dealhall serve`.")
        elif remote := next((entrant for entrant in study.agents if entrant.remote), None):
            raise UserError(f"The agent {remote.name!r} is remote. Host this study with `dealhall serve`.")
