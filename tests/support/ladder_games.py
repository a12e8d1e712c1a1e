"""Plays a ladder's game in the test's own process, and plants things in its journal."""

import asyncio

from sqlalchemy import select

from dealhall.hall.play.game import LadderGame, study_of
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.recording import begin_game
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import Bot, BotKind, Case, Ladder
from dealhall.journal.entries import EVENT_KINDS, Entry, Kind
from dealhall.journal.store import FILE, Journal, Writer

SEED = 8_675_309_123


class _NobodyConnected:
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
        async with LadderGame(
            hall, number, pairing, study_of(hall, pairing, setting), _NobodyConnected()
        ) as game:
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


def shifted(value):
    """Other numbers, in the same shape."""
    if isinstance(value, dict):
        return {key: shifted(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(shifted, value))
    return 3 * value + 1 if type(value) in (int, float) else value


def plant(folder, seats, *, truly=False, mark="SECRET"):
    """Put a secret, which names its seat, in all that these seats keep private. `truly` alters briefs."""

    def planted(event):
        seat, kind = event.get("seat"), event["type"]
        if kind == "truth":
            yield shifted(event) | {"scenario": f"{mark}-truth"}
        elif kind == "team" and event["owner"] in seats and set(event["to"]) <= seats:
            yield event | {"moves": {f"{mark}-{event['owner']}": {}}}
        elif seat not in seats:
            yield event
        elif kind == "brief":
            alter = shifted if truly else dict
            tables = [table | {"facts": alter(table["facts"])} for table in event["tables"]]
            facts = alter(event["facts"]) | {"planted": f"{mark}-{seat}"}
            yield event | {"seed": SEED, "facts": facts, "tables": tables}
        elif kind in ("offer", "accept", "reject", "say", "leave", "commit"):
            own = {"to": [seat], "seat": seat, "table": event["table"], "turn": event["turn"]}
            yield {"type": "refused", "code": "bad_terms", "message": f"{mark}-{seat}", "move": {}} | own
            yield {"type": "defaulted", "cause": "failed", "reason": f"{mark}-{seat}"} | own
            yield event | {"note": f"{mark}-{seat}", "belief": {f"{mark}-{seat}": {}}}
        else:
            yield event

    def change(entry):
        if entry.kind == Kind.BLOCK:
            entry = entry._replace(body=entry.body | {"seed": SEED})
        elif entry.kind in EVENT_KINDS:
            entry = entry._replace(body=[new for event in entry.body for new in planted(event)])
        yield entry
        for seat in seats if entry.kind == Kind.BRIEF else ():
            record = {"seat": seat, "id": "planted", "kind": "trust", "data": f"{mark}-{seat}"}
            yield Entry(Kind.RECORD, entry.episode, record)

    def reseeded(header):
        return header.model_copy(update={"study": header.study.model_copy(update={"seed": SEED})})

    rewrite_journal(folder, change, reseeded)
