"""The pages of a bot's author: their bots, a new one, and the care of one."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.responses import JSONResponse, Response

from dealhall.base.errors import UserError
from dealhall.hall.bots import latest_version, own_bots, reports, uploads
from dealhall.hall.ladders.access import path_of, title_of
from dealhall.hall.tables import ALL_CASES, Bot, BotKind, Ladder, Rating, Version, VersionStatus
from dealhall.web.hall.downloads import download_open
from dealhall.web.hall.ladder_pages import visible_ladder
from dealhall.web.hall.routing import FORM_BYTES, WITH_A_FILE, Access, NotFound, Routes, Visit, go_to

routes = Routes()

_MOST_SHOWN = 200  # Of a user's bots, and of a bot's versions.
_SUFFIXES = ",".join(uploads.SUFFIXES)


@routes.get("/bots", Access.MEMBERS)
def my_bots(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        own = select(Bot, Ladder).join(Ladder).where(Bot.user_id == visit.member.id)
        bots = []
        for bot, ladder in db.execute(own.order_by(Bot.retired, Bot.id.desc()).limit(_MOST_SHOWN)):
            rating = db.get(Rating, (ladder.id, ALL_CASES, bot.version_id or 0))
            bots.append((bot, ladder, title_of(db, ladder), latest_version(db, bot), rating))
        playing = db.scalars(select(Ladder).where(Ladder.public, Ladder.playing).order_by(Ladder.game))
        return visit.page(
            "bots/list",
            bots=bots,
            ladders=playing.all(),
            connected=visit.service.connected,
            stored=own_bots.stored_bytes(db, visit.member),
            room=own_bots.STORED_BYTES,
        )


@routes.get("/bots/new", Access.MEMBERS)
def new_bot(visit: Visit, mistake: str = "") -> Response:
    if not visit.text("ladder"):
        return go_to("/bots")
    with visit.hall.reading() as db:
        ladder, kinds = _ladder(visit, db), (BotKind.UPLOADED, BotKind.CONNECTED)
        closed = {kind: own_bots.why_not(db, visit.member, ladder, kind, new_bot=True) for kind in kinds}
        own = select(Bot).filter_by(ladder_id=ladder.id, user_id=visit.member.id, retired=False)
        facts: dict[str, Any] = {"own": db.scalars(own).all(), **_about(db, ladder)}
    closed[BotKind.UPLOADED] = closed[BotKind.UPLOADED] or uploads.why_no_uploads(visit.hall)
    facts |= {"closed": closed, "roles": own_bots.roles_to_choose(ladder), "suffixes": _SUFFIXES}
    return visit.page("bots/new", mistake=mistake, **facts)


@routes.post("/bots/new", Access.MEMBERS, WITH_A_FILE)
def add_bot(visit: Visit) -> Response:
    arrived = time.time()
    with visit.hall.reading() as db:
        ladder = _ladder(visit, db)
    given = visit.hall, visit.member, ladder, visit.text("name"), list(map(str, visit.form.getlist("roles")))
    try:
        if visit.text("kind") != BotKind.CONNECTED:
            return go_to(f"/bots/{own_bots.upload_bot(*given, _sent(visit, arrived)).id}/manage")
        if visit.file("file"):
            raise UserError("You chose a file, and a connected bot has none. Press Upload, or leave it out.")
        bot, token = own_bots.connect_bot(*given)
    except UserError as mistake:
        return new_bot(visit, str(mistake))
    return _manage(visit, bot.id, token=token)


@routes.get("/bots/{bot:int}/manage", Access.MEMBERS)
def manage(visit: Visit) -> Response:
    return _manage(visit, visit.id("bot"))


@routes.get("/api/bots/{bot:int}/checking", Access.MEMBERS)
def checking(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        waiting = Version.bot_id == _own(visit, db).id, Version.status == VersionStatus.CHECKING
        return JSONResponse(db.scalar(select(func.count(Version.id)).where(*waiting)))


@routes.get("/bots/{bot:int}/versions/{number:int}/download", Access.MEMBERS)
def download(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        version = _version(visit, db, bot := _own(visit, db))
    if not version.upload:
        raise NotFound
    return download_open(*uploads.packed(visit.hall.folder / version.upload / bot.name))


def _changes(action: str, most_bytes: int = FORM_BYTES) -> Callable[[Callable[[Visit], str | None]], Any]:
    """A form of the manage page. Its handler returns a token, if it has made one."""

    def add(change: Callable[[Visit], str | None]) -> Any:
        @routes.post(f"/bots/{{bot:int}}/{action}", Access.MEMBERS, most_bytes)
        @wraps(change)
        def respond(visit: Visit) -> Response:
            bot = visit.id("bot")
            try:
                token = change(visit)
            except UserError as mistake:
                return _manage(visit, bot, mistake=str(mistake))
            return _manage(visit, bot, token=token) if token else go_to(f"/bots/{bot}/manage")

        return respond

    return add


@_changes("upload", WITH_A_FILE)
def upload(visit: Visit) -> None:
    arrived = time.time()
    with visit.hall.reading() as db:
        bot = _own(visit, db, BotKind.UPLOADED)
    own_bots.upload_version(visit.hall, visit.member, bot, _sent(visit, arrived))


@_changes("versions")
def start_version(visit: Visit) -> None:
    with visit.hall.writing() as db:
        own_bots.start_version(db, visit.member, _own(visit, db, BotKind.CONNECTED))


@_changes("versions/{number:int}/play")
def go_back(visit: Visit) -> None:
    with visit.hall.writing() as db:
        bot = _own(visit, db, BotKind.UPLOADED)
        own_bots.go_back(db, visit.member, bot, _version(visit, db, bot))


@_changes("versions/{number:int}/delete")
def delete_files(visit: Visit) -> None:
    with visit.hall.writing() as db:
        bot = _own(visit, db, BotKind.UPLOADED)
        own_bots.delete_files(visit.hall, db, bot, _version(visit, db, bot))


@_changes("token")
def replace_token(visit: Visit) -> str:
    with visit.hall.writing() as db:
        return own_bots.replace_token(db, visit.member, _own(visit, db, BotKind.CONNECTED))


@_changes("revoke")
def revoke_token(visit: Visit) -> None:
    """Also on a closed ladder, since a token may leak at any time."""
    with visit.hall.writing() as db:
        _own(visit, db, BotKind.CONNECTED).token_hash = None


@_changes("retire")
def retire(visit: Visit) -> None:
    with visit.hall.writing() as db:
        own_bots.set_retired(db, visit.member, _own(visit, db), True)


@_changes("bring-back")
def bring_back(visit: Visit) -> None:
    with visit.hall.writing() as db:
        own_bots.set_retired(db, visit.member, _own(visit, db), False)


def _manage(visit: Visit, bot_id: int, *, token: str = "", mistake: str = "") -> Response:
    hall = visit.hall
    with hall.reading() as db:
        bot = _own(visit, db, bot_id=bot_id)
        ladder, playing = db.get_one(Ladder, bot.ladder_id), bot.version_id or 0
        rated = (Rating.version_id == Version.id) & (Rating.case_id == ALL_CASES)
        own = select(Version, Rating).outerjoin(Rating, rated & (Rating.ladder_id == ladder.id))
        own = own.where(Version.bot_id == bot.id).order_by(Version.number.desc())
        seats = reports.recent_seats(db, playing)
        facts = {
            **_about(db, ladder),
            "closed": own_bots.why_not(db, visit.member, ladder, bot.kind, new_bot=False),
            "in_use": own_bots.version_in_use(db, bot),
            "playing": db.get(Version, playing),
            "versions": db.execute(own.limit(_MOST_SHOWN)).all(),
            "errors": reports.recent_errors(hall, db, playing),
        }
    return visit.page(
        "bots/manage",
        bot=bot,
        connected=bool(visit.service.connected[bot.id]),
        last_game=seats[0][0] if seats else None,
        outputs=reports.outputs(hall, seats) if bot.kind is BotKind.UPLOADED else [],
        socket=f"ws{visit.base.removeprefix('http').rstrip('/')}/ws",
        token=token,
        mistake=mistake,
        **facts,
        suffixes=_SUFFIXES,
    )


def _about(db: Session, ladder: Ladder) -> dict[str, Any]:
    return {"ladder": ladder, "title": title_of(db, ladder), "path": path_of(db, ladder)}


def _ladder(visit: Visit, db: Session) -> Ladder:
    given = visit.text("ladder")
    return visible_ladder(db, visit, int(given) if given.isdecimal() and len(given) < 18 else 0)


def _own(visit: Visit, db: Session, kind: BotKind | None = None, *, bot_id: int | None = None) -> Bot:
    bot = db.get(Bot, bot_id or visit.id("bot"))
    if not bot or bot.user_id != visit.member.id or kind not in (None, bot.kind):
        raise NotFound
    return bot


def _version(visit: Visit, db: Session, bot: Bot) -> Version:
    if not (version := db.scalar(select(Version).filter_by(bot_id=bot.id, number=visit.id("number")))):
        raise NotFound
    return version


def _sent(visit: Visit, arrived: float) -> own_bots.Sent:
    if not (file := visit.file("file")):
        raise UserError("Choose a file to upload.")
    return own_bots.Sent(file.file, file.filename or "", arrived)
