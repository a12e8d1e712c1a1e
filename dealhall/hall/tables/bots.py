"""Who plays."""

from enum import StrEnum, auto

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Now, Row


class BotKind(StrEnum):
    HOUSE = auto()
    CONNECTED = auto()
    UPLOADED = auto()


class VersionStatus(StrEnum):
    CHECKING = auto()
    READY = auto()
    FAILED = auto()


class Bot(Row):
    __tablename__ = "bots"
    __table_args__ = (UniqueConstraint("ladder_id", "name_key"),)

    id: Mapped[Id]
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)  # None for a house bot.
    name: Mapped[str]
    name_key: Mapped[str]
    kind: Mapped[BotKind]
    use: Mapped[str | None]  # Of a house bot.
    roles: Mapped[list[str]] = mapped_column(default=list)  # Empty means all.
    token_hash: Mapped[str | None] = mapped_column(unique=True)
    version_id: Mapped[int | None]  # The one that plays.
    retired: Mapped[bool] = mapped_column(default=False)
    created: Mapped[Now]


class Version(Row):
    """Ratings are of versions."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    id: Mapped[Id]
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    status: Mapped[VersionStatus] = mapped_column(index=True)
    problem: Mapped[str] = mapped_column(default="")  # Why it failed, or else its errors in the trial.
    output: Mapped[str] = mapped_column(default="")  # In the trial. Only its author may read it.
    upload: Mapped[str | None]  # A folder under the hall's, which holds one entry named as the bot.
    bytes: Mapped[int] = mapped_column(default=0)  # Of that folder.
    created: Mapped[Now]
