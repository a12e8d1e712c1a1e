"""Finished games, and a version's sums over them. Nothing here reads more rows as games are added."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from dealhall.hall.tables import (
    ALL_CASES,
    EXAMINED,
    Bot,
    Case,
    FindingCount,
    Game,
    GameStatus,
    Seat,
    Tally,
    Version,
)

PAGE = 20
_LAST_ID = 2**63 - 1


class Side(NamedTuple):
    bot: int
    user: int | None
    name: str
    version: int  # Its number.
    agent: str
    role: str
    score: float
    left: bool


class Played(NamedTuple):
    id: int
    case: str
    started: float
    has_replay: bool
    sides: list[Side]


class Games(NamedTuple):
    """A page of them, the latest first."""

    games: list[Played]
    older: int | None  # What to give as `before` for the next page.


class Sums(NamedTuple):
    name: str  # Of an opponent or a case.
    detail: int | str  # The opponent's id, or the role.
    games: int
    score: float  # The mean, as is the next.
    matched: float


class Findings(NamedTuple):
    examined: int
    counts: list[FindingCount]
    private: set[str]  # The kinds of which others are shown fewer.


def ladder_games(db: Session, ladder: int, case: int = ALL_CASES, before: int | None = None) -> Games:
    column, value = (Game.ladder_id, ladder) if case == ALL_CASES else (Game.case_id, case)
    finished = select(Game.id).where(Game.status == GameStatus.FINISHED, Game.id < (before or _LAST_ID))
    # Given an equality, PostgreSQL walks back through all games by id, however old this ladder's last is.
    own = column == value if db.get_bind().dialect.name == "sqlite" else column.between(value, value)
    return _page(db, finished.where(own).order_by(column.desc(), Game.id.desc()))


def version_games(db: Session, version: int, before: int | None = None) -> Games:
    own = Seat.version_id == version, Seat.score.is_not(None), Seat.game_id < (before or _LAST_ID)
    return _page(db, select(Seat.game_id).where(*own).order_by(Seat.game_id.desc()))


def _page(db: Session, query: Select[int]) -> Games:
    ids = list(db.scalars(query.limit(PAGE + 1)))
    return Games(played(db, ids[:PAGE]), ids[PAGE - 1] if len(ids) > PAGE else None)


def played(db: Session, ids: list[int]) -> list[Played]:
    """Each must be finished."""
    rows = db.execute(
        select(Game.id, Case.name, Game.started, Game.bytes > 0).join(Case).where(Game.id.in_(ids))
    )
    games = {id: Played(id, case, started, kept, []) for id, case, started, kept in rows}
    who = Bot.id, Bot.user_id, Bot.name, Version.number
    for row in db.execute(
        select(Seat.game_id, *who, Seat.agent, Seat.role, Seat.score, Seat.left)
        .select_from(Seat)
        .join(Version, Version.id == Seat.version_id)
        .join(Bot, Bot.id == Version.bot_id)
        .where(Seat.game_id.in_(ids))
    ):
        games[row.game_id].sides.append(Side._make(row[1:]))
    for one in games.values():
        one.sides.sort(key=lambda side: side.bot)
    return [games[id] for id in ids]


def by_opponent(db: Session, version: int) -> list[Sums]:
    """Over all of each opponent's versions, those met most first."""
    query = _sums(version, Bot.name, Bot.id).join(Version, Version.id == Tally.opponent_id)
    rows = db.execute(query.join(Bot, Bot.id == Version.bot_id))
    return sorted(map(_means, rows), key=lambda one: (-one.games, one.name))


def by_role(db: Session, version: int) -> list[Sums]:
    rows = db.execute(_sums(version, Case.name, Tally.role).join(Case, Case.id == Tally.case_id))
    return sorted(map(_means, rows))


def _sums(version: int, *keys: Any) -> Select[Any]:
    sums = map(func.sum, (Tally.games, Tally.score, Tally.matched))
    return select(*keys, *sums).select_from(Tally).where(Tally.version_id == version).group_by(*keys)


def _means(row: Sequence[Any]) -> Sums:
    name, detail, games, score, matched = row
    return Sums(name, detail, games, score / games, matched / games)


def findings_of(db: Session, version: int, *, for_author: bool) -> Findings:
    rows = db.scalars(select(FindingCount).filter_by(version_id=version)).all()
    public = {row.kind: row.games for row in rows if not row.for_author}
    counts = [row for row in rows if row.for_author == for_author and row.kind != EXAMINED]
    private = {row.kind for row in counts if row.games > public.get(row.kind, 0)}
    return Findings(public.get(EXAMINED, 0), sorted(counts, key=lambda row: (-row.games, row.kind)), private)
