"""The games of ladders. Each is a run with a folder of its own."""

from enum import StrEnum, auto

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Now, Row

EXAMINED = ""  # The kind of finding that counts every game that was examined.


class GameStatus(StrEnum):
    PLAYING = auto()
    FINISHED = auto()
    VOID = auto()  # The hall was stopped in it, or failed. Nothing that a bot does can cause that.


class Game(Row):
    __tablename__ = "games"
    __table_args__ = (
        Index(None, "status", "id"),
        Index(None, "ladder_id", "status", "id"),
        Index(None, "case_id", "status", "id"),
    )

    id: Mapped[Id]
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    status: Mapped[GameStatus] = mapped_column(default=GameStatus.PLAYING)
    started: Mapped[Now]
    bytes: Mapped[int] = mapped_column(default=0)  # Of its folder. 0 once that is gone.


class Seat(Row):
    """One of a game's two rated seats. Its results are None until the game is finished."""

    __tablename__ = "seats"
    __table_args__ = (Index(None, "version_id", "game_id"),)

    game_id: Mapped[int] = mapped_column(ForeignKey("games.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    agent: Mapped[str]  # Its name in the journal.
    role: Mapped[str]
    score: Mapped[float | None]
    matched: Mapped[float | None]  # The share of its episodes.
    left: Mapped[bool] = mapped_column(default=False)


class FindingCount(Row):
    """The games in which a version had one kind of grounding finding, as anybody or its author may know."""

    __tablename__ = "finding_counts"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    for_author: Mapped[bool] = mapped_column(primary_key=True)
    games: Mapped[int]
    examples: Mapped[list[list[int]]] = mapped_column(JSON)  # The latest few, as game, episode and move.


class Trouble(Row):
    """One kind of incident that a bot had in a game. Only its author may read it."""

    __tablename__ = "troubles"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    game_id: Mapped[int] = mapped_column(ForeignKey("games.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    times: Mapped[int]
    detail: Mapped[str]
