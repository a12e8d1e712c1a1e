"""Plays a ladder's game in the test's own process, and plants things in its journal."""

import asyncio

from sqlalchemy import select

from dealhall.hall.play.game import LadderGame, study_of
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.recording import begin_game
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import Bot, BotKind, Case, Ladder
from dealhall.journal.entries import Kind
from dealhall.journal.store import FILE, Journal, Writer


class _NoDesk:
    def unseat(self, player):
        pass


def ladder_of(hall, game):
    with hall.reading() as db:
        return db.scalars(select(Ladder).filter_by(game=game, public=True)).one()


def house_bot(hall, game, name):
    with hall.reading() as db:
        return db.scalars(select(Bot).filter_by(ladder_id=ladder_of(hall, game).id, name=name)).one()


def play_game(hall, *sides, case="drawn"):
    """Each side is a bot, its role, and the built-in agent that moves for it. The caller ends the game."""
    with hall.reading() as db:
        ladder = db.get_one(Ladder, sides[0][0].ladder_id)
        setting = db.scalars(select(Case).filter_by(ladder_id=ladder.id, name=case)).one()
    seats = tuple(
        (Player(bot.id, bot.version_id, ladder.id, ladder.game, bot.name, BotKind.HOUSE, None, use=use), role)
        for bot, role, use in sides
    )
    number = begin_game(hall, pairing := Pairing(setting.id, seats))

    async def play():
        async with LadderGame(hall, number, pairing, study_of(hall, pairing, setting), _NoDesk()) as game:
            await game.play()

    asyncio.run(play())
    return number


def rewrite_journal(folder, change, change_header=lambda header: header):
    """`change` is given each entry after the first, and gives those that take its place."""
    with Journal(folder) as journal:
        header = change_header(journal.header)
        old = [entry for entry in journal.of_episodes(range(2**31)) if entry.kind != Kind.RUN]
    entries = [new for entry in old for new in change(entry)]
    for file in folder.glob(f"{FILE}*"):
        file.unlink()
    Writer.create(folder / FILE, header, sorted(entries, key=lambda entry: entry.kind == Kind.FINISH))
