"""Competitions' pages, their hosts' controls, and the files of their finals."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session, defer
from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall.bots import latest_version
from dealhall.hall.competitions import control, deadlines, results
from dealhall.hall.competitions.design import Plan
from dealhall.hall.competitions.entries import entrants_of, unchecked
from dealhall.hall.ladders.access import why_closed
from dealhall.hall.ladders.leaderboard import leaderboard
from dealhall.hall.tables import BotKind, Competition, CompetitionStatus, Entry, Ladder, User
from dealhall.protocol.registry import short_name
from dealhall.web.hall import downloads
from dealhall.web.hall.routing import Access, NotFound, Routes, Visit, go_to

routes = Routes()

_MOST_LISTED = 200


@routes.get("/competitions", Access.MEMBERS)
def listing(visit: Visit) -> Response:
    query = (
        select(Competition, Ladder.game, User.name)
        .join(Ladder, Ladder.id == Competition.ladder_id)
        .join(User, User.id == Competition.host_id)
        .options(defer(Competition.standings), defer(Competition.plan))
        .order_by(Competition.deadline.desc())
    )
    with visit.hall.reading() as db:
        rows = db.execute(query.limit(_MOST_LISTED)).all()
        now_open = [row for row in reversed(rows) if row[0].is_open()]
        closed = [row for row in rows if row not in now_open]
        return visit.page("competitions", now_open=now_open, closed=closed, deadlines=deadlines)


@routes.get("/competitions/{competition:int}", Access.MEMBERS)
def show(visit: Visit, mistake: str = "") -> Response:
    with visit.hall.reading() as db:
        competition, user = _competition(db, visit), visit.member
        plan, ladder = Plan(**competition.plan), db.get_one(Ladder, competition.ladder_id)
        hosts, hidden = control.hosts(user, competition), plan.case_names(hidden=True)
        entrants = entrants_of(db, competition)
        own = next((one for one in entrants if one.user.id == user.id), None)
        playing = competition.status is CompetitionStatus.PLAYING
        folder = visit.hall.folder / competition.folder
        return visit.page(
            "competition",
            mistake=mistake,
            competition=competition,
            ladder=ladder,
            host=db.get_one(User, competition.host_id).name,
            hosts=hosts,
            manages=control.manages(user, competition),
            size=plan.size,
            fixed_cases=plan.fixed_cases,
            house=[short_name(use) for use in plan.house],
            open_cases=plan.case_names(hidden=False),
            hidden_cases=hidden if hosts or competition.status is CompetitionStatus.FINISHED else [],
            hidden_count=len(hidden),
            entered=sum(bool(one.version) for one in entrants),
            entrants=entrants if hosts else [],
            own=own,
            latest=own and own.bot.kind is BotKind.UPLOADED and latest_version(db, own.bot),
            closed=why_closed(db, user, ladder, new_bot=True),
            unchecked=unchecked(db, competition),
            progress=playing and results.read_progress(folder),
            has_report=(folder / results.REPORT).exists(),
            has_bundle=own and own.bundle and (folder / results.BUNDLES / own.bundle).exists(),
            has_games=results.has_games(folder),
            practice=leaderboard(db, ladder.id),
            deadlines=deadlines,
        )


def _competition(db: Session, visit: Visit) -> Competition:
    if not (competition := db.get(Competition, visit.id("competition"))):
        raise NotFound
    return competition


def _change(visit: Visit, change: Callable[[Session, Competition], None]) -> Response:
    try:
        with visit.hall.writing() as db:
            if not control.manages(visit.user, competition := _competition(db, visit)):
                raise NotFound
            change(db, competition)
    except UserError as mistake:
        return show(visit, str(mistake))
    return go_to(f"/competitions/{competition.id}")


@routes.post("/competitions/{competition:int}/deadline", Access.HOSTS)
def move_deadline(visit: Visit) -> Response:
    def move(_: Session, competition: Competition) -> None:
        zone = visit.text("zone") or competition.zone
        control.move_deadline(competition, deadlines.read_deadline(visit.text("deadline"), zone), zone)

    return _change(visit, move)


@routes.post("/competitions/{competition:int}/close", Access.HOSTS)
def close_now(visit: Visit) -> Response:
    return _change(visit, lambda _, competition: control.close_now(competition))


@routes.post("/competitions/{competition:int}/cancel", Access.HOSTS)
def cancel(visit: Visit) -> Response:
    return _change(visit, control.cancel)


@routes.post("/competitions/{competition:int}/retry", Access.HOSTS)
def try_again(visit: Visit) -> Response:
    return _change(visit, lambda _, competition: control.try_again(competition))


@routes.post("/competitions/{competition:int}/delete-games", Access.HOSTS)
def delete_games(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        if not control.hosts(visit.user, competition := _competition(db, visit)):
            raise NotFound
    if not competition.is_over():
        return show(visit, "The games of a final stay until it is finished or cancelled.")
    results.delete_games(visit.hall.folder / competition.folder)
    return go_to(f"/competitions/{competition.id}")


def _result(visit: Visit, competition: Competition, name: str) -> Path:
    path = visit.hall.folder / competition.folder / name
    if not (competition.status is CompetitionStatus.FINISHED and path.is_file()):
        raise NotFound
    return path


def _for_the_host(visit: Visit, name: str) -> Path:
    with visit.hall.reading() as db:
        if not control.hosts(visit.user, competition := _competition(db, visit)):
            raise NotFound
        return _result(visit, competition, name)


def _download(visit: Visit, path: Path) -> Response:
    return downloads.download(path, f"competition-{visit.id('competition')}-{path.name}")


@routes.get("/competitions/{competition:int}/report", Access.HOSTS)
def report(visit: Visit) -> Response:
    return downloads.report(_for_the_host(visit, results.REPORT))


@routes.get("/competitions/{competition:int}/grades.csv", Access.HOSTS)
def grade_sheet(visit: Visit) -> Response:
    return _download(visit, _for_the_host(visit, results.GRADE_SHEET))


@routes.get("/competitions/{competition:int}/study.zip", Access.HOSTS)
def study(visit: Visit) -> Response:
    return _download(visit, _for_the_host(visit, results.STUDY_ZIP))


@routes.get("/competitions/{competition:int}/bundle.zip", Access.MEMBERS)
def bundle(visit: Visit) -> Response:
    """The address names no entrant, so there is none of another's to try."""
    with visit.hall.reading() as db:
        competition = _competition(db, visit)
        if not ((entry := db.get(Entry, (competition.id, visit.member.id))) and entry.bundle):
            raise NotFound
        return _download(visit, _result(visit, competition, f"{results.BUNDLES}/{entry.bundle}"))
