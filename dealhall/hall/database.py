"""Opens the hall's database, in SQLite or PostgreSQL, and makes both behave alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.hall.tables import Row

FILE = "hall.db"
_WAIT_SECONDS = 30
_WRITER_LOCK = int.from_bytes(b"deal", "big")
_EXAMPLE = "as in postgresql://USER:PASSWORD@HOST/NAME"


def database_url(folder: Path, given: str | None) -> URL:
    if not given:
        return URL.create("sqlite", database=str(folder / FILE))
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        raise UserError(f"--database is no address. Write it {_EXAMPLE}.") from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError(f"--database names a PostgreSQL server, {_EXAMPLE}. For SQLite, leave it out.")
    return url.set(drivername="postgresql+psycopg")


class Database:
    """A reader sees one moment throughout. Writers take turns, so what one has read stays true for it."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        waiting = {"timeout": _WAIT_SECONDS} if self.is_sqlite else {"connect_timeout": _WAIT_SECONDS}
        try:
            self.engine = create_engine(
                url, connect_args=waiting, pool_pre_ping=not self.is_sqlite, hide_parameters=True
            )
        except ImportError:
            raise UserError("PostgreSQL needs the postgres extra: pip install '.[postgres]'") from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        snapshot = {} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        self._reader = self.engine.execution_options(**snapshot)
        self._writer = self.engine.execution_options(writes=True)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self._reader, autoflush=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """All is committed, or nothing. Do no slow work inside, since every other writer waits."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            if not self.is_sqlite:
                session.execute(text(f"select pg_advisory_xact_lock({_WRITER_LOCK})"))
            yield session

    def upgrade(self) -> None:
        try:
            with self.writing() as session:
                Row.metadata.create_all(session.connection())
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            raise UserError(f"Cannot open the database {self.engine.url}: {cause}") from None

    def close(self) -> None:
        self.engine.dispose()


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # Python's driver would begin a transaction only at the first write.
    for pragma in ("journal_mode = wal", "synchronous = full", "foreign_keys = on"):
        connection.execute(f"pragma {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql(
        "begin immediate" if connection.get_execution_options().get("writes") else "begin"
    )
