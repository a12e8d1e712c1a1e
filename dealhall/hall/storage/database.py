"""Opens the hall's database, in SQLite or PostgreSQL, and makes both behave alike."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Dialect, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError

FILE = "hall.db"
DISK_FULL = "The hall's disk is full, so that was not done. Nothing that was saved earlier is lost."
OUT_OF_REACH = "The hall's database does not answer. Try again in a minute."

_WAIT_SECONDS = 30
_RESTART_SECONDS = 10
_WRITER_LOCK = int.from_bytes(b"deal", "big")
_HALL_LOCK = int.from_bytes(b"hall", "big")
_EXAMPLE = "as in postgresql://USER:PASSWORD@HOST/NAME"
# Each end notices within a minute that the other's machine has gone, and the server then frees its locks.
_CLIENT = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_SERVER = (
    f"set lock_timeout = '{_WAIT_SECONDS}s'; set client_encoding = utf8;"
    "set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10; set tcp_keepalives_count = 3"
)


class Unavailable(Exception):
    """It is nobody's mistake, and may work later. Anybody may read its words, but not its `detail`."""

    def __init__(self, words: str, detail: str = "") -> None:
        super().__init__(words)
        self.detail = detail


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Unavailable(DISK_FULL, str(error)) from None


def database_url(folder: Path, given: str | None) -> URL:
    """No error quotes what was given, since any part of a malformed address may be the password."""
    if not given:
        return URL.create("sqlite", database=str(folder / FILE))
    try:
        url = make_url(given.strip())
    except (ArgumentError, ValueError):
        raise UserError(f"--database is no address. Write it {_EXAMPLE}.") from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError(f"--database names a PostgreSQL server, {_EXAMPLE}. For SQLite, leave it out.")
    if given.count("@") > 1:
        raise UserError("--database has more than one @. In a name or a password, write it as %40.")
    if not url.database:
        raise UserError(f"--database must end in the database's name, {_EXAMPLE}.")
    return url.set(drivername="postgresql+psycopg")


class Database:
    """A reader sees one moment throughout. Writers take turns, so what one has read stays true for it."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        public = {key: value for key, value in url.query.items() if "password" not in key}
        bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database, public)
        self.address = str(url.database) if self.is_sqlite else bare.render_as_string()  # With no password.
        usual = {"timeout": _WAIT_SECONDS} if self.is_sqlite else _CLIENT
        try:
            self.engine = create_engine(
                url,
                connect_args={key: value for key, value in usual.items() if key not in url.query},
                pool_pre_ping=not self.is_sqlite,
                hide_parameters=True,
            )
        except ImportError:
            raise UserError("PostgreSQL needs the postgres extra: pip install '.[postgres]'") from None
        except ArgumentError:
            raise UserError(f"--database is no address. Write it {_EXAMPLE}.") from None
        if self.is_sqlite:
            event.listen(self.engine, "do_connect", self._make_private)
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            event.listen(self.engine, "do_connect", self._connect_postgres)
        snapshot = {} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        latest = {} if self.is_sqlite else {"isolation_level": "READ COMMITTED"}
        self._reader = self.engine.execution_options(**snapshot)
        self._writer = self.engine.execution_options(writes=True, **latest)
        self._has_answered = False
        self._holder: Connection | None = None

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self._reader, autoflush=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """All is committed, or nothing. Do no slow work inside, since every other writer waits."""
        with self._explained(), Session(self._writer, expire_on_commit=False) as session, session.begin():
            if self.is_sqlite:
                session.connection()
            else:
                session.execute(text(f"select pg_advisory_xact_lock({_WRITER_LOCK})"))
            yield session

    @contextmanager
    def opening(self) -> Iterator[None]:
        """For a command, whose user is told the whole cause of a failure."""
        try:
            yield
        except (DBAPIError, Unavailable) as error:
            cause = error.detail if isinstance(error, Unavailable) else _cause(error)
            raise UserError(f"Cannot use the database {self.address}: {cause}") from None

    def hold(self) -> None:
        """Against a hall in a copy of the folder. Call it now and then, since a restarted server forgets."""
        if self.is_sqlite:
            return
        if self._holder:
            with suppress(DBAPIError):
                self._holder.execute(text("select"))
                return
            self._let_go()
        try:
            with self._explained():
                self._holder = holder = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                for _ in range(20):  # The server may not yet have noticed that the last one was killed.
                    if holder.scalar(text(f"select pg_try_advisory_lock({_HALL_LOCK})")):
                        return
                    time.sleep(0.05)
            raise UserError(f"Another hall is running on the database {self.address}.")
        except BaseException:
            self._let_go()
            raise

    def close(self) -> None:
        self._let_go()
        self.engine.dispose()

    def _let_go(self) -> None:
        holder, self._holder = self._holder, None
        if holder:
            holder.invalidate()
            holder.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with full_disk_explained():
                yield
        except PoolTimeout:
            raise Unavailable(OUT_OF_REACH, "Every connection is in use.") from None
        except DBAPIError as error:
            code = (
                getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
            )
            if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"):
                raise Unavailable(DISK_FULL, _cause(error)) from None
            passing = ("SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_CANTOPEN", "08", "53", "55P03", "57", "58")
            unconnected = not (self.is_sqlite or code or error.statement)
            if code.startswith(passing) or error.connection_invalidated or unconnected:
                raise Unavailable(OUT_OF_REACH, _cause(error)) from None
            raise

    def _make_private(self, *_: object) -> None:
        """Only if it is new: to close a file is to drop every lock that this process has on it."""
        with suppress(FileExistsError, FileNotFoundError, PermissionError):
            os.close(os.open(self.address, os.O_CREAT | os.O_EXCL, 0o600))

    def _connect_postgres(self, dialect: Dialect, _: object, args: Any, options: Any) -> Any:
        """A server that has answered before is given time to restart."""
        limit = time.monotonic() + _RESTART_SECONDS * self._has_answered
        while True:
            try:
                connection = dialect.connect(*args, **options)
                break
            except dialect.loaded_dbapi.OperationalError:
                if time.monotonic() >= limit:
                    raise
                time.sleep(0.2)
        self._has_answered = True
        _set_up_postgres(connection)
        return connection


def _cause(error: DBAPIError) -> str:
    return " ".join(str(error.orig).split())


def _set_up_postgres(connection: Any) -> None:
    from psycopg.adapt import Loader

    class Number(Loader):
        """A sum or a mean of integers would be a Decimal, which mixes with neither floats nor JSON."""

        def load(self, data: Any) -> float:
            return int(digits) if (digits := bytes(data)).lstrip(b"-").isdigit() else float(digits)

    connection.adapters.register_loader("numeric", Number)
    connection.execute(_SERVER)
    connection.commit()


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # Python's driver would begin a transaction only at the first write.
    for pragma in ("journal_mode = wal", "synchronous = full", "foreign_keys = on"):
        connection.execute(f"pragma {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql(
        "begin immediate" if connection.get_execution_options().get("writes") else "begin"
    )
