"""Brings a hall's database up to date with Alembic, whole or not at all.

After a change to `hall.tables`:

1. Run `python -m dealhall.hall.migrations "Add colours"`. It drafts the next file in `versions/`.
2. Read it. Alembic takes a new name for a drop and an add, and a new column that is not null needs a
   `server_default`. Import no tables there, since they will change again.
3. Run tests/hall/test_migrations.py, which tries it on both databases.
4. Run `python -m tests.halls.make`. It keeps a hall with the new tables, which every later release must open.

A migration that has been released never changes. There is no way back but a backup.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, column, inspect, select, table

from dealhall.base.errors import UserError
from dealhall.base.version import VERSION
from dealhall.hall.storage.database import Database

if TYPE_CHECKING:
    from alembic.config import Config

FOLDER = Path(__file__).parent
VERSION_TABLE = "hall_version"


def revisions() -> list[str]:
    """In order. The files' names tell, so a hall that is up to date need not load Alembic."""
    return sorted(path.name[:4] for path in FOLDER.glob("versions/[0-9]*.py"))


def revision_of(connection: Connection, name: str) -> str | None:
    """None if it is no hall's. `name` is for the error, if it is from a later release."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found and found not in revisions():
        raise UserError(f"{name} is from a later release than this one, {VERSION}. Upgrade dealhall.")
    return found


def config_for(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config


def upgrade(database: Database, to: str | None = None) -> None:
    to = to or revisions()[-1]
    with database.reading() as db:
        if revision_of(db.connection(), f"The database {database.address}") == to:
            return
    from alembic import command

    with _altering(database) as connection:
        command.upgrade(config_for(connection), to)


@contextmanager
def _altering(database: Database) -> Iterator[Connection]:
    if not database.is_sqlite:
        with database.writing() as db:
            yield db.connection()
        return
    # SQLite alters a table by making it anew, which those that refer to it must allow for a moment.
    with database.engine.connect().execution_options(writes=True) as connection:
        connection.connection.cursor().execute("pragma foreign_keys = off")
        connection.detach()
        with connection.begin():
            yield connection
            if broken := connection.exec_driver_sql("pragma foreign_key_check").first():
                raise UserError(
                    f"{database.address} was left as it was, since an upgrade would leave rows of "
                    f"{broken[0]} without their {broken[2]}."
                )
