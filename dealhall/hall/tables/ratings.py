"""Sums over finished games, and the ratings that follow from them. No page need read the games."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Row

ALL_CASES = 0
HOUSE_RATING = 1500  # The mean of the house bots.
UNRATED = 600.0, 600.0, 2400.0  # About the rating, low and high of an entrant before its first game.


class Tally(Row):
    """One version's games against another, in one case and one pair of roles."""

    __tablename__ = "tallies"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    opponent_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), primary_key=True, index=True)
    role: Mapped[str] = mapped_column(primary_key=True)
    opponent_role: Mapped[str] = mapped_column(primary_key=True)
    games: Mapped[int]
    matched: Mapped[float]
    score: Mapped[float]
    score_squared: Mapped[float]
    stake: Mapped[float]  # What the seat was dealt, in a game that has `luck`.
    stake_squared: Mapped[float]
    stake_by_score: Mapped[float]


class Rating(Row):
    __tablename__ = "ratings"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    case_id: Mapped[int] = mapped_column(primary_key=True)  # Or ALL_CASES.
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    rating: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    games: Mapped[int]
