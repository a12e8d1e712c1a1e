"""What is played."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Row


class Ladder(Row):
    """A game's own ladder, which is `public`, or a competition's practice ladder."""

    __tablename__ = "ladders"

    id: Mapped[Id]
    game: Mapped[str]
    public: Mapped[bool]
    playing: Mapped[bool] = mapped_column(default=True)


class Case(Row):
    """One setting in which a ladder's games are played. Its rules hold every side's secrets."""

    __tablename__ = "cases"
    __table_args__ = (UniqueConstraint("ladder_id", "name"),)

    id: Mapped[Id]
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    name: Mapped[str]
    rules: Mapped[dict[str, Any]]  # As a study's [rules], with any scenario read in.
    seats: Mapped[dict[str, int]]
    episodes: Mapped[int]
    retired: Mapped[bool] = mapped_column(default=False)  # It is played no more, and counts in no rating.
