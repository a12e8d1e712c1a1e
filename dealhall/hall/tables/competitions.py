"""Competitions, and who was in each at its deadline."""

import time
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Now, Row


class CompetitionStatus(StrEnum):
    OPEN = auto()  # Also past the deadline, until the last uploads have been checked.
    FROZEN = auto()  # Its final waits for its turn.
    PLAYING = auto()
    FAILED = auto()
    FINISHED = auto()
    CANCELLED = auto()


class Competition(Row):
    __tablename__ = "competitions"

    id: Mapped[Id]
    host_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), unique=True)
    title: Mapped[str]
    description: Mapped[str]
    deadline: Mapped[float]
    zone: Mapped[str]  # The host's.
    plan: Mapped[dict[str, Any]]  # Of its final. It names the hidden cases.
    most_entrants: Mapped[int]
    folder: Mapped[str]  # Under the hall's.
    status: Mapped[CompetitionStatus] = mapped_column(default=CompetitionStatus.OPEN, index=True)
    deaths: Mapped[int] = mapped_column(default=0)  # Of its final's process.
    problem: Mapped[str] = mapped_column(default="")  # Why its final failed. Only the host may read it.
    standings: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    created: Mapped[Now]

    def is_open(self, at: float | None = None) -> bool:
        return self.status is CompetitionStatus.OPEN and (at or time.time()) <= self.deadline

    def is_over(self) -> bool:
        """Nothing of it will be played again."""
        return self.status in (CompetitionStatus.FINISHED, CompetitionStatus.CANCELLED)


class Entry(Row):
    """A member who had any bot in a competition when it was frozen."""

    __tablename__ = "entries"

    competition_id: Mapped[int] = mapped_column(ForeignKey("competitions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))  # None if none counts.
    reason: Mapped[str] = mapped_column(default="")  # Why it is left out. For its author and the host.
    bundle: Mapped[str | None]  # A file's name.
