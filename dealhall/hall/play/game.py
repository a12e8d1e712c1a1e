"""One game of a ladder, as an ordinary run of one block. Only uploads and referees need processes."""

import asyncio
import shutil
import traceback
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.base.sources import ArgumentSource
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, RunningTime, Server
from dealhall.broker.session import Session, token_hash
from dealhall.hall.home import Hall
from dealhall.hall.play.connected_bots import ConnectedBots
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.numbering import NumberedHub
from dealhall.hall.play.roster import Player
from dealhall.hall.play.unsynced import UnsyncedWriter, create_journal, sync_journal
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
from dealhall.runtime.run import Run, RunObserver
from dealhall.runtime.workload import Workload
from dealhall.study.agents import own_agents
from dealhall.study.loading import LoadedStudy, resolve_study

SECONDS_A_GAME = 300.0  # For all of one bot's moves together, so that it cannot hold a rival for long.

# A game's folder is small whatever its bots write, and one that keeps crashing is soon given up.
_HUB = {"journal_mb": 1, "restarts": 1, "catch_up_seconds": 20}
_UPLOAD_GRANTS = {"memory_gib": 1, "processes": 64}
_LONGEST_STEP = 0.3  # A server reads its clock four times a second, unless the process is busy.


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


class _FairTime(RunningTime):
    """While other games keep the process busy, this one's frames wait, and its bots are not charged."""

    def now(self, longest: float = _LONGEST_STEP) -> float:
        before = self._elapsed
        self._elapsed = min(super().now(float("inf")), before + longest)
        return self._elapsed


class _House(InProcess):
    """A house bot that breaks is left out like any other, or a rival could void a game by breaking it."""

    def seat(self, session: Session, use: str, token: str) -> None:
        async def play() -> None:
            try:
                await self._play(use, token)
            except Exception as error:
                traceback.print_exc()
                _leave_out(self.server, session, f"It failed with {type(error).__name__}.")

        self.server.spawn(play())


def _leave_out(server: Server, session: Session, why: str) -> None:
    server.hub.incident(session, "gave_up", why, server.now())
    server.hub.retire(session)
    server.nudge()


class LadderGame(Run):
    log_bytes = 2**18
    writer_type = UnsyncedWriter
    _server: Server

    def __init__(
        self, hall: Hall, number: int, pairing: Pairing, loaded: LoadedStudy, connected_bots: ConnectedBots
    ) -> None:
        super().__init__(loaded, hall.game_folder(number), HostOptions(trusted=hall.settings.trusted))
        self.was_finished = False
        self.seconds_used = defaultdict[Player, float](float)
        self.absent: set[Player] = set()  # At the end.
        self._number = number
        self._connected_bots = connected_bots
        self._players = {AgentId(player.name, role): player for player, role in pairing.seats}
        self._connected = {who: p for who, p in self._players.items() if p.kind is BotKind.CONNECTED}
        house = (one for one in self.study.agents if one.built_in and one.role != REFEREE)
        self._house = {one.who: (one.use or "", new_secret()) for one in house}
        self._owing: list[AgentId] = []
        self._owing_since = 0.0

    async def play(self, observer: RunObserver | None = None) -> None:
        await super().play(observer)
        await asyncio.to_thread(sync_journal, self.folder)

    def _to_host(self) -> Study:
        rest = [one for one in self.study.agents if not (one.remote or one.who in self._house)]
        return self.study.model_copy(update={"agents": rest})

    def _claim(self) -> None:
        """The hall holds the folder. A game that a database from a backup has forgotten may have left one."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        create_journal(self.folder, self._header())

    def _workload(self, journal: Journal) -> Workload:
        workload = super()._workload(journal)
        past = replace(workload.past, starts=self._number - 1)  # See `connected_bots`.
        return workload._replace(past=past)

    def _make_hub(self, *arguments: Any) -> Hub:
        return NumberedHub(self._number, self._connected, *arguments)

    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        self._server = Server(hub, writer, after_each, _FairTime())
        return self._server

    def _other_token_hashes(self) -> Mapping[AgentId, str]:
        house = {who: token_hash(token) for who, (_, token) in self._house.items()}
        return house | {who: player.token_hash or "" for who, player in self._connected.items()}

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        house, sessions = _House(server), server.hub.sessions
        for who in self._connected:  # Once it is paired, hanging up does not spare a bot the game.
            sessions[who].is_needed = False
        for who, (use, token) in self._house.items():
            house.seat(sessions[who], use, token)
        for who, player in self._connected.items():
            self._connected_bots.seat(player, server, sessions[who], self._number)
        try:
            yield
        finally:
            for who, player in self._players.items():
                if sessions[who].status.absent or (sessions[who].late and not sessions[who].connection):
                    self.absent.add(player)
                self._connected_bots.unseat(player)

    def _after_each(self, hub: Hub, observer: RunObserver) -> None:
        super()._after_each(hub, observer)
        now, sessions = self._server.now(), hub.sessions
        for who in self._owing:
            self.seconds_used[player := self._players[who]] += now - self._owing_since
            if self.seconds_used[player] > SECONDS_A_GAME and sessions[who].requests:
                why = f"Its moves took over {SECONDS_A_GAME:g} seconds in one game."
                _leave_out(self._server, sessions[who], why)
        self._owing_since = now
        self._owing = [
            who
            for who in self._players
            if who not in self._house and sessions[who].requests and not sessions[who].status.clock_stopped
        ]
