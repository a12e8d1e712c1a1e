"""Keeps the ladders playing: it starts games for the bots that are due one, and has their ratings renewed."""

import asyncio
import random
import time
import traceback
from collections import Counter, defaultdict
from pathlib import Path

from sqlalchemy import func, select

from dealhall.hall.home import Hall
from dealhall.hall.play.desk import Desk
from dealhall.hall.play.game import LadderGame, study_of
from dealhall.hall.play.matchmaking import Matchmaker, Pairing
from dealhall.hall.play.recording import begin_game, end_game, games_in_play
from dealhall.hall.play.roster import Player, Roster, read_roster
from dealhall.hall.play.standings import rate_ladder
from dealhall.hall.tables import BotKind, Case, Game
from dealhall.protocol.games import public_half

_LOOK_SECONDS = 0.5
_GAMES_TO_FULL_REST = 100
_SECONDS_AFTER_A_FAULT = 30
_RATING_SHARE = 0.1  # Of the process's time, at most.
_WITH_PROCESSES = 4  # Games at once that start any.
_SHARE_OF_ONE_OWNER = 0.25  # Of the games in play, so that one's slow bots cannot fill them.


class Scheduler:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._roster = Roster()
        self._by_token: dict[str, Player] = {}
        self._matchmakers = defaultdict[int, Matchmaker](lambda: Matchmaker(random.Random()))
        self._games: dict[asyncio.Task[None], Pairing] = {}
        self._due_at: dict[int, float] = {}  # By bot, as is the next.
        self._barred_until: dict[int, float] = {}
        self._unrated: set[int] = set()  # Ladders.
        self._unsettled: set[int] = set()  # Games.
        self._changed = asyncio.Event()
        self._roster_read = asyncio.Event()
        with hall.reading() as db:
            self._desk = Desk(self._find, db.scalar(select(func.max(Game.id))) or 0, self._changed.set)

    async def run(self, socket: Path) -> None:
        self._unsettled.update(games_in_play(self._hall))
        await self._settle()
        await self._read_roster()
        await self._rate()
        async with await asyncio.start_unix_server(self._desk.serve, socket, backlog=1024):
            await asyncio.gather(self._keep_pairing(), self._keep_reading(), self._keep_rating())

    async def _keep_reading(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            await self._read_roster()
            await self._settle()

    async def _read_roster(self) -> None:
        def read() -> Roster:
            with self._hall.reading() as db:
                return read_roster(db, self._roster)

        waiting, self._roster_read = self._roster_read, asyncio.Event()
        before, self._roster = self._roster, await asyncio.to_thread(read)
        players = self._roster.players
        self._by_token = {one.token_hash: one for one in players.values() if one.token_hash}
        for one in set(players.values()) ^ set(before.players.values()):
            self._unrated.add(one.ladder)
            self._due_at.pop(one.bot, None)
        self._desk.keep_only(players)
        waiting.set()
        self._changed.set()

    async def _find(self, token_hash: str) -> Player | None:
        if token_hash not in self._by_token:  # It may be a moment old.
            await self._roster_read.wait()
        return self._by_token.get(token_hash)

    async def _keep_rating(self) -> None:
        while True:
            began = time.monotonic()
            await self._rate()
            await asyncio.sleep(max(_LOOK_SECONDS, (time.monotonic() - began) / _RATING_SHARE))

    async def _rate(self) -> None:
        ladders, self._unrated = self._unrated, set()
        for ladder in ladders:
            try:
                self._matchmakers[ladder].update(await asyncio.to_thread(rate_ladder, self._hall, ladder))
            except Exception:
                traceback.print_exc()

    async def _keep_pairing(self) -> None:
        while True:
            await self._changed.wait()
            self._changed.clear()
            cases = defaultdict[int, dict[int, dict[str, int]]](dict)
            for case in self._roster.cases.values():
                cases[case.ladder_id][case.id] = case.seats
            turns = random.sample(list(cases), len(cases))
            while turns and len(self._games) < self._hall.settings.games_at_once:
                if pairing := self._pair(ladder := turns.pop(0), cases[ladder]):
                    task = asyncio.create_task(self._play(pairing, self._roster.cases[pairing.case]))
                    self._games[task] = pairing
                    task.add_done_callback(self._ended)
                    turns.append(ladder)
            await asyncio.sleep(0.01)

    def _pair(self, ladder: int, cases: dict[int, dict[str, int]]) -> Pairing | None:
        """A house bot can play any number of games at once, and is due no more while it plays one."""
        now, most = time.monotonic(), max(1, _SHARE_OF_ONE_OWNER * self._hall.settings.games_at_once)
        seated = [player for pairing in self._games.values() for player, _ in pairing.seats]
        busy, owners = {one.bot for one in seated}, Counter(one.owner for one in seated)
        heavy = sum(
            any(_starts_processes(one) for one, _ in pairing.seats) for pairing in self._games.values()
        )
        free = [
            one
            for one in self._roster.players.values()
            if one.ladder == ladder and self._barred_until.get(one.bot, 0) <= now
            if heavy < _WITH_PROCESSES or not _starts_processes(one)
            if one.kind is BotKind.HOUSE or (one.bot not in busy and owners[one.owner] < most)
            if one.kind is not BotKind.CONNECTED or one.bot in self._desk.guests
        ]
        due = [one for one in free if one.bot not in busy and self._due_at.get(one.bot, 0) <= now]
        return self._matchmakers[ladder].choose(due, free, cases) if due else None

    async def _play(self, pairing: Pairing, case: Case) -> None:
        hall, number = self._hall, 0
        try:
            loaded = await asyncio.to_thread(study_of, hall, pairing, case)
            number = await asyncio.to_thread(begin_game, hall, pairing)
            async with LadderGame(hall, number, pairing, loaded, self._desk) as game:
                await game.play()
        except Exception:
            traceback.print_exc()
            players = [player for player, _ in pairing.seats]
            for player in [one for one in players if one.kind is BotKind.UPLOADED] or players[:1]:
                self._barred_until[player.bot] = time.monotonic() + _SECONDS_AFTER_A_FAULT
        if number and not await self._end(number):
            self._unsettled.add(number)

    async def _end(self, number: int) -> bool:
        try:
            await asyncio.to_thread(end_game, self._hall, number)
        except Exception:
            traceback.print_exc()
            return False
        return True

    async def _settle(self) -> None:
        """The games of a process that was killed, or that ended while the database was out of reach."""
        for number in list(self._unsettled):
            if await self._end(number):
                self._unsettled.discard(number)
                self._unrated.update(one.ladder for one in self._roster.players.values())

    def _ended(self, task: "asyncio.Task[None]") -> None:
        for player, _ in self._games.pop(task).seats:
            self._due_at[player.bot] = time.monotonic() + self._rest(player)
            self._unrated.add(player.ladder)
        self._changed.set()

    def _rest(self, player: Player) -> float:
        """It grows with a version's games, so a quiet hall does little. A connected bot's has a limit."""
        share = (self._matchmakers[player.ladder].games_of(player) / _GAMES_TO_FULL_REST) ** 2
        return self._hall.settings.rest_seconds * (
            min(share, 1) if player.kind is BotKind.CONNECTED else share
        )


def _starts_processes(player: Player) -> bool:
    return player.kind is BotKind.UPLOADED or bool(public_half(player.game).referee)
