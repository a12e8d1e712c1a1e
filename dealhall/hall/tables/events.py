"""Live events. What is played in one is in its folder, as with `dealhall serve`."""

from enum import StrEnum, auto
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Now, Row


class EventStatus(StrEnum):
    DRAFT = auto()
    OPEN = auto()
    ASLEEP = auto()  # Open, but out of memory until somebody comes.
    FAILED = auto()  # Until its host resumes it.
    CLOSING = auto()  # Its results are still to be written.
    CLOSED = auto()


class Event(Row):
    __tablename__ = "events"
    __table_args__ = ({"sqlite_autoincrement": True},)  # A deleted event's links never lead to another.

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    game: Mapped[str]
    title: Mapped[str]
    status: Mapped[EventStatus] = mapped_column(default=EventStatus.DRAFT, index=True)
    problem: Mapped[str] = mapped_column(default="")  # Why it failed, or why its results did.
    folder: Mapped[str]  # Under the hall's. Each edit makes a new one.
    outline: Mapped[dict[str, Any]]  # An `Outline` of its study.
    created: Mapped[Now]
