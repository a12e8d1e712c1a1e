"""Who may sign in. Every secret is kept as a hash."""

from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dealhall.hall.tables.base import Id, Now, Row


class UserKind(StrEnum):
    OWNER = auto()
    HOST = auto()
    ENTRANT = auto()


class User(Row):
    __tablename__ = "users"

    id: Mapped[Id]
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[UserKind]
    password_hash: Mapped[str | None]
    disabled: Mapped[bool] = mapped_column(default=False)
    invited_as: Mapped[str] = mapped_column(default="")  # The label of the link.
    created: Mapped[Now]


class NameOutline(Row):
    """Names that share an outline look alike."""

    __tablename__ = "name_outlines"

    outline: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))


class Link(Row):
    """It signs `user_id` in, or else makes accounts of a `kind`."""

    __tablename__ = "links"

    id: Mapped[Id]
    hash: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    kind: Mapped[UserKind | None]
    label: Mapped[str] = mapped_column(default="")
    made_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # None if the hall printed it.
    places: Mapped[int] = mapped_column(default=1)
    uses: Mapped[int] = mapped_column(default=0)
    last_used: Mapped[float | None]
    created: Mapped[Now]
    expires: Mapped[float]


class SignIn(Row):
    """A browser that is signed in."""

    __tablename__ = "sign_ins"

    hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    expires: Mapped[float]
