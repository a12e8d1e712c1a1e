"""A ladder's bots in order, from its stored ratings alone."""

from typing import NamedTuple

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from dealhall.hall.tables import ALL_CASES, Bot, BotKind, Rating, User, Version
from dealhall.hall.tables.ratings import UNRATED

_WIDEST_SURE = 400  # Of an interval, in points.


class Rated(NamedTuple):
    rating: float
    low: float
    high: float
    games: int

    @property
    def provisional(self) -> bool:
        return not self.games or self.high - self.low > _WIDEST_SURE


class Standing(NamedTuple):
    bot: int
    name: str
    author: str | None  # None for a house bot.
    kind: BotKind
    version: int  # Its number.
    rated: Rated


def rated(row: Rating | None) -> Rated:
    return Rated(row.rating, row.low, row.high, row.games) if row else Rated(*UNRATED, 0)


def leaderboard(db: Session, ladder: int, case: int = ALL_CASES) -> list[Standing]:
    """The current version of each bot that may play, best first."""
    its_rating = and_(Rating.ladder_id == ladder, Rating.case_id == case, Rating.version_id == Version.id)
    rows = db.execute(
        select(Bot.id, Bot.name, User.name, Bot.kind, Version.number, Rating)
        .select_from(Bot)
        .join(Version, Version.id == Bot.version_id)
        .outerjoin(User, User.id == Bot.user_id)
        .outerjoin(Rating, its_rating)
        .where(Bot.ladder_id == ladder, ~Bot.retired, User.disabled.is_not(True))
    )
    standings = [Standing(*row[:5], rated(row.Rating)) for row in rows]
    return sorted(standings, key=lambda one: (-one.rated.rating, -one.rated.games, one.bot))
