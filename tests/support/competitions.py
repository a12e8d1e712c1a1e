"""Competitions and their entries, put straight into a hall."""

import secrets
import time

from sqlalchemy import select

from dealhall.hall.bots import add_bot, add_version
from dealhall.hall.competitions.design import Part, Plan
from dealhall.hall.competitions.entries import GRACE_SECONDS, freeze_those_due
from dealhall.hall.competitions.setting_up import Request, open_competition
from dealhall.hall.tables import Bot, BotKind, Competition, Ladder, User, UserKind, VersionStatus
from dealhall.study.authoring import authoring_of

CASE = "issue,option,Buyer,Seller\nPrice,low,9,1\n,fair,5,6\n,high,1,9\nNo deal,,2,2\n"


def member(db, name, kind=UserKind.ENTRANT):
    if not (user := db.scalar(select(User).filter_by(name=name))):
        db.add(user := User(name=name, name_key=name.casefold(), kind=kind))
        db.flush()
    return user


def set_up(hall, game="bargain", cases=(None,), house=(), size=2, expected=1, hidden=None):
    """Each case is None for drawn ones, or the name of a built-in one. Return its number.

    `hidden` is the name and the text of a file.
    """
    with hall.writing() as db:
        host = member(db, "Host", UserKind.HOST).id
    parts = [Part(name=name or "drawn", hidden=False, scenarios=name) for name in cases]
    place = f"competitions/{secrets.token_hex(8)}"
    if hidden:
        (file := hall.folder / place / "cases/1" / hidden[0]).parent.mkdir(parents=True)
        file.write_text(hidden[1])
        parts.append(Part(name=file.name, hidden=True, scenarios=f"cases/1/{file.name}"))
    request = Request(
        host=host,
        title="Cup",
        description="",
        deadline=time.time() + 3600,
        zone="UTC",
        plan=Plan(game=game, parts=parts, size=size, house=list(house)),
        expected=expected,
        practice=True,
    )
    return open_competition(hall, place, request.model_dump())


def enter(hall, number, author, name, code=None, status=VersionStatus.READY, problem=""):
    """A version, as its check left it. With no `code`, it is the game's starter."""
    with hall.writing() as db:
        ladder = db.get_one(Ladder, db.get_one(Competition, number).ladder_id)
        bot = db.scalar(select(Bot).filter_by(ladder_id=ladder.id, name=name))
        bot = bot or add_bot(db, ladder, member(db, author), name, BotKind.UPLOADED)
        version = add_version(db, bot, upload := f"uploads/{secrets.token_hex(8)}")
        version.status, version.problem = status, problem
        if status is VersionStatus.READY:
            bot.version_id = version.id
        (home := hall.folder / upload / name).mkdir(parents=True)
        (home / "agent.py").write_text(code or authoring_of(ladder.game).starter_text("agent.py"))
    return version


def pass_deadline(hall, number):
    with hall.writing() as db:
        db.get_one(Competition, number).deadline = time.time() - GRACE_SECONDS - 1
    freeze_those_due(hall)


def stored(hall, number):
    with hall.reading() as db:
        return db.get_one(Competition, number)
