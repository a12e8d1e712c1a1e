"""One game of a ladder, as an ordinary run of one block. Only uploads and referees need processes."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.base.sources import ArgumentSource
from dealhall.broker.server import Appender, Server
from dealhall.broker.session import token_hash
from dealhall.hall.home import Hall
from dealhall.hall.play.desk import Desk
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import BotKind, Case
from dealhall.hosted.in_process import InProcess
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.keys import new_secret
from dealhall.runtime.listeners import Listeners
from dealhall.runtime.run import Run
from dealhall.runtime.workload import Workload
from dealhall.study.agents import own_agents
from dealhall.study.loading import LoadedStudy, resolve_study

# A game's folder is small whatever its bots write, and one that keeps crashing is soon given up.
_HUB = {"journal_mb": 1, "restarts": 1, "catch_up_seconds": 20}
_UPLOAD_GRANTS = {"memory_gib": 1, "processes": 64}


def study_of(hall: Hall, pairing: Pairing, case: Case) -> LoadedStudy:
    """Its seed is secret, and its own. Any seat beyond the pairing's two gets the game's usual stand-in."""
    game = rules_half(name := pairing.seats[0][0].game)
    agents = [_agent(player) | {"roles": [role]} for player, role in pairing.seats]
    for role, count in (Counter(case.seats) - Counter(role for _, role in pairing.seats)).items():
        use = game.stand_ins.get(role) or own_agents(game.public, role)[0]
        agents += ({"name": f"house ({role} {n + 1})", "use": use, "roles": [role]} for n in range(count))
    condition = {"name": case.name, "blocks": 1, "episodes": case.episodes, "seats": case.seats}
    title = " and ".join(player.name for player, _ in pairing.seats)
    tables = {"game": name, "title": title, "rules": case.rules, "hub": _HUB, "agents": agents}
    return resolve_study(ArgumentSource(Path("game"), tables | {"conditions": [condition]}), hall.folder)


def _agent(player: Player) -> dict[str, Any]:
    if player.kind is BotKind.UPLOADED:
        return {"name": "(upload)" + player.name, "entries": player.upload, **_UPLOAD_GRANTS}
    return {"name": player.name} | ({"use": player.use} if player.use else {"remote": True})


class LadderGame(Run):
    def __init__(self, hall: Hall, number: int, pairing: Pairing, loaded: LoadedStudy, desk: Desk) -> None:
        super().__init__(loaded, hall.game_folder(number), HostOptions(trusted=hall.settings.trusted))
        self._number = number
        self._desk = desk
        self._connected = {
            AgentId(p.name, role): p for p, role in pairing.seats if p.kind is BotKind.CONNECTED
        }
        house = (one for one in self.study.agents if one.built_in and one.role != REFEREE)
        self._house = {one.who: (one.use or "", new_secret()) for one in house}

    def _to_host(self) -> Study:
        rest = [one for one in self.study.agents if not (one.remote or one.who in self._house)]
        return self.study.model_copy(update={"agents": rest})

    def _workload(self, journal: Journal) -> Workload:
        workload = super()._workload(journal)
        return workload._replace(past=replace(workload.past, starts=self._number - 1))  # See `desk`.

    def _start_server(
        self,
        journal: Journal,
        workload: Workload,
        hashes: Mapping[AgentId, str],
        writer: Appender,
        after_each: Callable[[], None],
    ) -> Server:
        own = {who: token_hash(token) for who, (_, token) in self._house.items()}
        own |= {who: player.token_hash or "" for who, player in self._connected.items()}
        server = super()._start_server(journal, workload, {**hashes, **own}, writer, after_each)
        for who in self._connected:  # Once it is paired, hanging up does not spare a bot the game.
            server.hub.sessions[who].is_needed = False
        return server

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        in_process = InProcess(server)
        for use, token in self._house.values():
            in_process.start(use, token)
        for player in self._connected.values():
            self._desk.seat(player, server, self._number)
        try:
            yield
        finally:
            for who, player in self._connected.items():
                self._desk.unseat(player, silent=server.hub.sessions[who].status.absent)
