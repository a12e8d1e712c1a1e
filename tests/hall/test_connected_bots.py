"""The ladders' process, here in the test's own, with a scripted bot against one house bot."""

import asyncio
import shutil
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import select, update

from dealhall.agents.view import Episode
from dealhall.analysis.verify import verify
from dealhall.broker.transports.relay import socket_folder
from dealhall.hall.bots import add_bot, new_token
from dealhall.hall.home import Settings, claim
from dealhall.hall.ladders import open_public_ladders
from dealhall.hall.play import game, scheduler, wire
from dealhall.hall.tables import Bot, BotKind, Game, GameStatus, Ladder, Seat, Trouble, User, UserKind
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.protocol.codec import JSON, MSGPACK

pytestmark = pytest.mark.process


class Script:
    def __init__(self, hall, socket, token):
        self.hall, self.socket, self.token, self.codec = hall, socket, token, JSON
        self.messages, self.errors = [], []

    async def connect(self):
        while not self.socket.exists():
            await asyncio.sleep(0.01)
        self.reader, self.writer = await asyncio.open_unix_connection(self.socket)
        self.send(type="hello", protocol=1, token=self.token)

    def send(self, **frame):
        wire.write_frame(self.writer, self.codec.encode(frame))

    async def read(self):
        """Return whether it is still connected."""
        if (data := await wire.read_frame(self.reader)) and not data.startswith(wire.ADMITTED):
            frame = self.codec.parse(data)
            self.messages += frame.get("messages", ())
            self.errors += [frame["code"]] if frame["type"] == "error" else []
        return data is not None

    async def next(self, *kinds):
        while True:
            while not self.messages:
                assert await self.read()
            if (message := self.messages.pop(0))["type"] in kinds:
                return message

    async def hung_up_on(self):
        while await self.read():
            pass

    def leave(self, request):
        moves = [{"type": "leave", "table": ask["table"]} for ask in request["tables"]]
        self.send(type="replies", replies=[{"request": request["id"], "moves": moves}])

    async def play_out(self, request=None):
        while (request := request or await self.next("request", "end"))["type"] == "request":
            self.leave(request)
            request = None

    async def ended(self, number=1):
        """Its status, and the kinds of trouble that each bot had."""
        while True:
            with self.hall.reading() as db:
                if (row := db.get(Game, number)) and row.status is not GameStatus.PLAYING:
                    query = select(Seat.agent, Trouble.kind).where(Seat.game_id == number)
                    same = (Trouble.game_id == number) & (Trouble.version_id == Seat.version_id)
                    return row.status, set(map(tuple, db.execute(query.join(Trouble, same))))
            await asyncio.sleep(0.01)


@asynccontextmanager
async def scripted(folder):
    with claim(Settings(data=folder, games=["freight"], rest_seconds=0)) as hall, socket_folder() as place:
        open_public_ladders(hall)
        with hall.writing() as db:
            db.execute(update(Bot).where(Bot.name != "r").values(retired=True))
            db.add(user := User(name="Ada", name_key="ada", kind=UserKind.ENTRANT))
            db.flush()
            token = new_token(add_bot(db, db.scalar(select(Ladder)), user, "mine", BotKind.CONNECTED))
        bot = Script(hall, Path(place, "bots"), token)
        running = asyncio.create_task(scheduler.Scheduler(hall).run(bot.socket))
        try:
            async with asyncio.timeout(60):
                await bot.connect()
                yield bot
        finally:
            bot.writer.close()
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running


@pytest.fixture
def play(tmp_path):
    async def playing(script):
        async with scripted(tmp_path) as bot:
            await script(bot)

    return lambda script: asyncio.run(playing(script))


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setitem(game._HUB, "move_seconds", 0.3)


def test_a_record_or_a_reply_of_one_game_is_not_taken_for_the_next(play):
    async def script(bot):
        await bot.play_out(old := await bot.next("request"))
        new = await bot.next("request")
        bot.leave(old)
        records = [
            {"id": name, "episode": request["episode"], "kind": "thought", "data": name}
            for name, request in (("old", old), ("new", new))
        ]
        bot.send(type="replies", replies=[], records=records)
        receipts = [await bot.next("recorded", "request") for _ in records]
        assert [(r["episode"], r["kept"]) for r in receipts] == [
            (old["episode"], False),
            (new["episode"], True),
        ]
        await bot.play_out(new)
        assert await bot.ended(2) == (GameStatus.FINISHED, set())
        with Journal(bot.hall.game_folder(2)) as journal:
            assert [entry.body["data"] for entry in journal.of_kind(Kind.RECORD)] == ["new"]
            assert verify(journal).moves

    play(script)


def test_a_bot_comes_back_to_its_game_even_in_another_encoding(play):
    async def script(bot):
        first = await bot.next("request")
        bot.writer.close()
        bot.codec = MSGPACK
        await bot.connect()
        again = await bot.next("request")
        assert (again["episode"], again["tables"]) == (first["episode"], first["tables"])
        await bot.play_out(again)
        assert await bot.ended() == (GameStatus.FINISHED, set())

    play(script)


def test_a_replaced_token_is_cut_off_and_its_game_still_counts(play, monkeypatch):
    monkeypatch.setitem(game._HUB, "move_seconds", 0.5)

    async def script(bot):
        await bot.next("request")
        with bot.hall.writing() as db:
            bot.token = new_token(db.scalar(select(Bot).filter_by(name="mine")))
        old, still_open = bot.reader, bot.writer
        await bot.connect()
        assert b"bad_token" in await old.read()
        still_open.close()
        status, troubles = await bot.ended()
        assert status is GameStatus.FINISHED
        assert ("mine", "absent") in troubles
        assert (await bot.next("request"))["id"].startswith("2.")

    play(script)


def test_a_bot_that_hangs_is_hung_up_on_and_its_game_counts(play, hurried):
    async def script(bot):
        await bot.hung_up_on()
        assert await bot.ended() == (GameStatus.FINISHED, {("mine", "missed"), ("mine", "absent")})
        assert not bot.errors  # So it may connect again.

    play(script)


def test_a_bot_that_uses_up_its_time_for_the_game_is_left_out_of_that_one_only(play, monkeypatch):
    monkeypatch.setattr(game, "SECONDS_A_GAME", 0.3)

    async def script(bot):
        await bot.next("request")
        assert await bot.ended() == (GameStatus.FINISHED, {("mine", "gave_up")})
        assert (await bot.next("request"))["id"].startswith("2.")

    play(script)


def test_a_flooder_is_expelled_and_its_game_counts(play):
    async def script(bot):
        await bot.next("request")
        for frame in [b"\xc1" * 4_000_000] + [b"x"] * 30_000:
            wire.write_frame(bot.writer, frame)
        status, troubles = await bot.ended()
        assert status is GameStatus.FINISHED
        assert ("mine", "expelled") in troubles
        await bot.hung_up_on()

    play(script)


def test_a_house_bot_that_breaks_voids_no_game(play, monkeypatch):
    monkeypatch.setattr(Episode, "see", None)

    async def script(bot):
        await bot.play_out()
        assert await bot.ended() == (GameStatus.FINISHED, {("r", "gave_up")})

    play(script)


def test_a_game_that_cannot_be_counted_at_first_is_counted_later(play, monkeypatch):
    faults, end_game = [OSError()], scheduler.end_game

    def failing_once(hall, number):
        if faults:
            raise faults.pop()
        end_game(hall, number)

    monkeypatch.setattr(scheduler, "end_game", failing_once)

    async def script(bot):
        await bot.play_out()
        assert await bot.ended() == (GameStatus.FINISHED, set())
        assert not faults

    play(script)


def test_time_in_which_the_process_is_busy_is_hardly_charged(monkeypatch):
    readings = iter([0, 0.25, 1.15, 60])
    with monkeypatch.context() as patch:
        patch.setattr("time.monotonic", lambda: next(readings))
        clock = game._FairTime()
        times = [clock.now() for _ in range(3)]
    assert times == pytest.approx([0.25, 0.55, 0.85])


def test_a_folder_that_the_database_has_forgotten_is_not_taken_for_the_new_game(play):
    async def script(bot):
        await bot.play_out()
        await bot.ended()
        shutil.copytree(bot.hall.game_folder(1), bot.hall.game_folder(3))
        await bot.play_out()
        request = await bot.next("request")
        assert request["id"].startswith("3.")
        await bot.play_out(request)
        assert await bot.ended(3) == (GameStatus.FINISHED, set())

    play(script)
