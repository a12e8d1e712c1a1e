"""The home page, each ladder's page, and the same standings as JSON."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from dealhall.base.errors import UserError
from dealhall.hall.archives import store_upload
from dealhall.hall.ladders import CASE_BYTES, MOST_CASES, CaseDraft, add_cases, case_names, retire_case
from dealhall.hall.ladders.access import may_see, path_of, title_of
from dealhall.hall.ladders.leaderboard import leaderboard
from dealhall.hall.ladders.results import ladder_games
from dealhall.hall.ladders.uploaded_cases import READING_SECONDS, cases_in
from dealhall.hall.tables import ALL_CASES, Case, Ladder, UserKind
from dealhall.protocol.games import listed
from dealhall.protocol.registry import manifests
from dealhall.web.hall.routing import WITH_A_FILE, Access, NotFound, Routes, Visit, go_to

routes = Routes()


def visible_ladder(db: Session, visit: Visit, id: int) -> Ladder:
    if not ((ladder := db.get(Ladder, id)) and may_see(visit.user, ladder)):
        raise NotFound
    return ladder


@routes.get("/", Access.ANYONE)
def home(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        ladders = db.scalars(select(Ladder).where(Ladder.public).order_by(Ladder.game)).all()
        return visit.page(
            "home",
            playing=[(ladder, leaderboard(db, ladder.id)) for ladder in ladders if ladder.playing],
            about={game: one.about for game, one in manifests().items()},
            paused=[ladder for ladder in ladders if not ladder.playing],
        )


@routes.get("/ladders/{ladder:int}", Access.ANYONE)
def ladder_page(visit: Visit, mistake: str = "") -> Response:
    case, before = visit.number("case"), visit.number("before")
    with visit.hall.reading() as db:
        ladder = visible_ladder(db, visit, visit.id("ladder"))
        if case not in (cases := case_names(db, ladder.id)) and case != ALL_CASES:
            raise NotFound
        is_owner = bool(visit.user and visit.user.kind is UserKind.OWNER)
        return visit.page(
            "ladder",
            mistake=mistake,
            ladder=ladder,
            title=title_of(db, ladder),
            about=path_of(db, ladder),
            cases=cases,
            case=case,
            rows=leaderboard(db, ladder.id, case),
            games=ladder_games(db, ladder.id, case, before),
            takes_cases=is_owner and _takes_cases(ladder),
            most_cases=MOST_CASES,
            case_mib=CASE_BYTES // 2**20,
        )


def _takes_cases(ladder: Ladder) -> bool:
    return ladder.public and bool(getattr(manifests().get(ladder.game), "scenarios", None))


@routes.post("/ladders/{ladder:int}/cases", Access.OWNER, WITH_A_FILE)
async def add_case(visit: Visit) -> Response:
    hall, id = visit.hall, visit.id("ladder")

    def store(folder: str) -> tuple[str, Path]:
        with hall.reading() as db:
            if not _takes_cases(ladder := visible_ladder(db, visit, id)):
                raise NotFound
        if not (file := visit.file("file")):
            raise UserError("Choose the case's file, or a zip of its folder.")
        return ladder.game, store_upload(file.file, file.filename or "", Path(folder, "case"))

    def add(cases: list[CaseDraft]) -> int:
        with hall.writing() as db:
            return add_cases(db, id, cases)[0].id

    folder = await run_in_threadpool(tempfile.mkdtemp, dir=visit.service.temporary)
    try:
        game, path = await run_in_threadpool(store, folder)
        found = await visit.service.jobs.run(READING_SECONDS, cases_in, game, str(path), {})
        case = await run_in_threadpool(add, [CaseDraft(**one) for one in found])
    except UserError as mistake:
        return await run_in_threadpool(ladder_page, visit, f"The case was not added. {mistake}")
    finally:
        await run_in_threadpool(shutil.rmtree, folder, ignore_errors=True)
    return go_to(f"/ladders/{id}?case={case}")


@routes.post("/ladders/{ladder:int}/cases/{case:int}/retire", Access.OWNER)
def take_case_off(visit: Visit) -> Response:
    with visit.hall.writing() as db:
        ladder = visible_ladder(db, visit, visit.id("ladder"))
        if not (_takes_cases(ladder) and visit.id("case") in case_names(db, ladder.id)):
            raise NotFound
        if not ladder.playing:
            raise UserError("This ladder is not playing, so its ratings could not be worked out anew.")
        retire_case(db, db.get_one(Case, visit.id("case")))
    return go_to(f"/ladders/{ladder.id}")


@routes.get("/api/ladder", Access.ANYONE)
def ladder_as_json(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        ladders = {one.game: one.id for one in db.scalars(select(Ladder).where(Ladder.public))}
        ladder, case = _chosen("game", visit.text("game"), ladders), ALL_CASES
        if name := visit.text("case"):
            case = _chosen("case", name, {name: id for id, name in case_names(db, ladder).items()})
        rows = leaderboard(db, ladder, case)
    return JSONResponse(
        [
            {"name": row.name, **row.rated._asdict(), "provisional": row.rated.provisional}
            | {"id": row.bot, "author": row.author, "version": row.version}
            for row in rows
        ]
    )


def _chosen(what: str, name: str, known: dict[str, int]) -> int:
    if name in known:
        return known[name]
    choices = f"Choose {listed(sorted(known), 'or')}." if known else "There is none."
    if not name:
        raise UserError(f"Name a {what}, with ?{what}=NAME. {choices}")
    raise HTTPException(404, f"There is no ladder for the {what} {name[:80]!r}. {choices}")
