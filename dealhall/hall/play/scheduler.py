"""Keeps the ladders playing: it starts games for the bots that are due one, and has their ratings renewed."""

import asyncio
import gc
import random
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import func, select

from dealhall.broker.transports import HELLO_SECONDS
from dealhall.hall.home import Hall
from dealhall.hall.play.availability import Availability, pause_after
from dealhall.hall.play.connected_bots import ConnectedBots
from dealhall.hall.play.game import LadderGame, study_of
from dealhall.hall.play.matchmaking import Matchmaker, Pairing
from dealhall.hall.play.recording import begin_game, end_game, games_in_play
from dealhall.hall.play.roster import Player, Roster, read_roster
from dealhall.hall.play.standings import rate_ladder
from dealhall.hall.storage.database import Unavailable
from dealhall.hall.tables import Case, Game

_LOOK_SECONDS = 1.0
_SOONEST_LOOK = 0.1  # For a token that is not known yet.
_RATING_SHARE = 0.1  # Of the process's time, at most.
_GAMES_TO_COLLECTION = 200  # Games are cycles of references, and the collector waits long for old ones.


class Scheduler:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._roster = Roster()
        self._availability = Availability(hall.settings.games_at_once, hall.settings.rest_seconds)
        self._has_room = False
        self._matchmakers = defaultdict[int, Matchmaker](lambda: Matchmaker(random.Random()))
        self._unrated: set[int] = set()  # Ladders.
        # Always the same one, since each thread keeps the memory of the largest fit that it has made.
        self._rating_thread = ThreadPoolExecutor(1)
        self._unsettled: dict[int, tuple[int, float]] = {}  # By game: the tries so far, and when the next is.
        self._changed = asyncio.Event()
        self._look_now = asyncio.Event()
        self._askers: set[asyncio.Event] = set()  # They wait for the next roster.
        with hall.reading() as db:
            self._connected_bots = ConnectedBots(
                self._find, db.scalar(select(func.max(Game.id))) or 0, self._changed.set
            )

    async def run(self, socket: Path) -> None:
        for number in games_in_play(self._hall):  # Of a process that was killed.
            await self._settle(number)
        await self._read_roster()
        await self._rate()
        server = await asyncio.start_unix_server(self._connected_bots.serve, socket, backlog=1024)
        async with server, asyncio.TaskGroup() as tasks:
            for work in (self._keep_reading(), self._keep_rating(), self._keep_pairing(tasks)):
                tasks.create_task(work)

    async def _keep_reading(self) -> None:
        while True:
            await asyncio.sleep(_SOONEST_LOOK)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._look_now.wait(), _LOOK_SECONDS - _SOONEST_LOOK)
            with suppress(Unavailable):
                await self._read_roster()

    async def _read_roster(self) -> None:
        def read() -> tuple[Roster, bool]:
            with self._hall.reading() as db:
                return read_roster(db, self._roster), self._hall.has_room()

        self._look_now.clear()
        askers = list(self._askers)  # Any that comes later could have a newer token than is read here.
        before, (self._roster, self._has_room) = self._roster, await asyncio.to_thread(read)
        for asker in askers:
            asker.set()
        if (roster := self._roster) is not before:
            self._unrated.update(one.ladder for one in set(roster.players) ^ set(before.players))
            self._unrated.update(one for one, its in roster.seats.items() if its != before.seats.get(one))
            self._availability.update(roster.players)
            for ladder in self._matchmakers.keys() - roster.seats.keys():
                del self._matchmakers[ladder]
        self._connected_bots.keep_only(roster.by_token, roster.seats)
        self._changed.set()

    async def _find(self, token_hash: str) -> Player | None:
        """Raise TimeoutError if the database is out of reach, since a refusal would be for good."""
        if token_hash not in self._roster.by_token:  # It may be a moment old.
            self._look_now.set()
            self._askers.add(read := asyncio.Event())
            try:
                await asyncio.wait_for(read.wait(), HELLO_SECONDS)
            finally:
                self._askers.remove(read)
        return self._roster.by_token.get(token_hash)

    async def _keep_rating(self) -> None:
        while True:
            for number, (_, when) in list(self._unsettled.items()):
                if when <= time.monotonic() and await self._settle(number):
                    self._unrated.update(self._roster.seats)
            began = time.monotonic()
            await self._rate()
            await asyncio.sleep(max(_LOOK_SECONDS, (time.monotonic() - began) / _RATING_SHARE))

    async def _rate(self) -> None:
        ladders, self._unrated = self._unrated, set()
        for ladder in ladders:
            with _survived():
                try:
                    rating = self._rating_thread.submit(rate_ladder, self._hall, ladder)
                    self._matchmakers[ladder].update(await asyncio.wrap_future(rating))
                except Unavailable:
                    self._unrated.add(ladder)

    async def _keep_pairing(self, tasks: asyncio.TaskGroup) -> None:
        while True:
            await self._changed.wait()
            self._changed.clear()
            while self._has_room and (pairing := self._pair()):
                self._availability.began(pairing)
                tasks.create_task(self._play(pairing, self._roster.cases[pairing.case]))
                await asyncio.sleep(0)

    def _pair(self) -> Pairing | None:
        for due, free in self._availability.choices(self._connected_bots.guests, time.monotonic()):
            ladder = due[0].ladder
            if pairing := self._matchmakers[ladder].choose(due, free, self._roster.seats.get(ladder, {})):
                return pairing
        return None

    async def _play(self, pairing: Pairing, case: Case) -> None:
        hall, number, players = self._hall, 0, [player for player, _ in pairing.seats]
        try:
            loaded = await asyncio.to_thread(study_of, hall, pairing, case)
            number = await asyncio.to_thread(begin_game, hall, pairing)
            async with LadderGame(hall, number, pairing, loaded, self._connected_bots) as game:
                await game.play()
            for one in players:
                self._availability.report(
                    one, game.seconds_used[one], time.monotonic(), failed=one in game.absent
                )
        except Unavailable:
            await asyncio.sleep(_LOOK_SECONDS)
        except Exception:
            traceback.print_exc()
            for one in players:  # The next game of the one that is not to blame clears it.
                self._availability.report(one, 0, time.monotonic(), failed=True)
        if number:
            await self._settle(number)
            if number % _GAMES_TO_COLLECTION == 0:
                gc.collect()
        matchmaker = self._matchmakers[case.ladder_id]
        self._availability.ended(pairing, {one: matchmaker.rest_of(one) for one in players}, time.monotonic())
        self._unrated.add(case.ladder_id)
        self._changed.set()

    async def _settle(self, number: int) -> bool:
        """Count it or void it. If that fails, it is tried again, ever more seldom."""
        tries = 1 + self._unsettled.pop(number, (0, 0))[0]
        with _survived():
            await asyncio.to_thread(end_game, self._hall, number)
            return True
        self._unsettled[number] = tries, time.monotonic() + pause_after(tries)
        return False


@contextmanager
def _survived() -> Iterator[None]:
    try:
        yield
    except Unavailable:
        pass  # The main process tells the host.
    except Exception:
        traceback.print_exc()
