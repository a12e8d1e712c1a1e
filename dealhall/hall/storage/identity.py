"""Keeps a hall's folder and its database together. Either is wrong without the other."""

import secrets
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import inspect, select, text

from dealhall.base.errors import UserError
from dealhall.base.files import atomic_text, read_bytes
from dealhall.hall.migrations import revision_of, upgrade
from dealhall.hall.storage.database import Database
from dealhall.hall.tables import Home

FILE = "hall.json"
_NOT_CONTENT = {"lost+found", ".DS_Store", f".{FILE}.new"}


class Label(BaseModel):
    """What a folder says of its database."""

    hall: str = Field(default_factory=lambda: secrets.token_hex(16))
    postgres: str | None = None  # Its last address, with no password.
    made: bool = False  # Until then, a first start may have been killed before the database had any tables.

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        try:
            return (
                cls.model_validate_json(read_bytes(path, 2**16)) if (path := folder / FILE).exists() else None
            )
        except ValidationError:
            raise UserError(f"{folder / FILE} is damaged. Put back a copy, or restore a backup.") from None
        except OSError as error:
            raise UserError(f"Cannot read {folder}: {error.strerror}.") from None

    def save(self, folder: Path, database: Database, *, made: bool) -> None:
        self.postgres, self.made = None if database.is_sqlite else database.address, made
        if self != self.of(folder):  # So that a hall can start on a full disk.
            with atomic_text(folder / FILE, private=True) as file:
                file.write(self.model_dump_json(indent=1))


def is_empty(folder: Path) -> bool:
    return all(path.name in _NOT_CONTENT for path in folder.iterdir())


def hall_in(database: Database) -> str | None:
    """None if it is empty, or has only the tables."""
    with database.reading() as db:
        if not database.is_sqlite and (encoding := db.scalar(text("show server_encoding"))) != "UTF8":
            raise UserError(
                f"The database {database.address} is in {encoding}, which cannot hold every name. "
                "Make one with: createdb --encoding UTF8 --template template0 NAME"
            )
        if not (tables := inspect(db.connection()).get_table_names()):
            return None
        if not revision_of(db.connection(), f"The database {database.address}"):
            raise UserError(
                f"The database {database.address} is no hall's, and has tables such as {tables[0]!r}. "
                "A new hall needs an empty one."
            )
        return db.scalar(select(Home.hall))


def check_kind(folder: Path, label: Label | None, database: Database) -> None:
    """Before anything connects, since to open SQLite's file is to make it."""
    if not (label and label.made):
        return
    if label.postgres and database.is_sqlite:
        raise UserError(
            f"The hall in {folder} keeps its database at {label.postgres}. Name it with --database."
        )
    if not label.postgres and not database.is_sqlite:
        raise UserError(
            f"The hall in {folder} is on SQLite, so leave out --database. To move it to PostgreSQL, "
            "make a backup and restore that."
        )
    if database.is_sqlite and not Path(database.address).exists():
        raise UserError(f"{database.address} is missing. Put it back, or restore a backup.")


def check_pair(folder: Path, label: Label | None, database: Database) -> None:
    """A new folder goes with an empty database."""
    found = hall_in(database)
    if label and label.made and found != label.hall:
        last = f" It was last at {label.postgres}." if label.postgres not in (None, database.address) else ""
        raise UserError(
            f"The database {database.address} is {'that of another hall' if found else 'empty'}, "
            f"and not that of the hall in {folder}.{last}"
        )
    if found and found != (label and label.hall):
        raise UserError(
            f"The database {database.address} belongs to a hall in another folder than {folder}. "
            "Name that folder with --data, or name an empty database."
        )


def pair(folder: Path, label: Label | None, database: Database) -> None:
    """Make the tables, or bring them up to date. It may be killed at any point."""
    check_kind(folder, label, database)
    database.hold()
    check_pair(folder, label, database)
    label = label or Label()
    if not label.made:
        label.save(folder, database, made=False)
    upgrade(database)
    with database.writing() as db:
        if not db.get(Home, label.hall):
            db.add(Home(hall=label.hall))
    label.save(folder, database, made=True)
