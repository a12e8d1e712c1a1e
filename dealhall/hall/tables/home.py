"""What the database knows of the hall's folder."""

from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session, mapped_column

from dealhall.hall.tables.base import Row


class Home(Row):
    """It has one row."""

    __tablename__ = "home"

    hall: Mapped[str] = mapped_column(primary_key=True)  # As in the folder that belongs to this database.
    address: Mapped[str] = mapped_column(default="")  # Where it was last open.
    replay_bytes: Mapped[int] = mapped_column(default=0)  # Of the games up to `counted_to`, which are over.
    large_bytes: Mapped[int] = mapped_column(default=0)  # Of the unusually large among those.
    counted_to: Mapped[int] = mapped_column(default=0)
    removed_to: Mapped[int] = mapped_column(default=0)  # No game up to this one has a replay.
    large_removed_to: Mapped[int] = mapped_column(default=0)  # Nor up to this one a large replay.
    removing: Mapped[list[int]] = mapped_column(default=list)  # Games whose folders may still be there.

    @classmethod
    def of(cls, db: Session) -> Self:
        return db.scalars(select(cls)).one()
