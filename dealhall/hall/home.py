"""A hall as each of its processes has it: the settings, the folder and the database."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

from dealhall.base.errors import UserError
from dealhall.hall.storage.database import Database, database_url
from dealhall.hall.storage.identity import Label, check_kind, check_pair, is_empty, pair
from dealhall.journal.sqlite_files import check_local

_VARIABLE = "DEALHALL_HALL"  # Not an argument, since other users can read those, and it may hold a password.
_GAMES_A_FOLDER = 1000
RESERVE_BYTES = 200 * 10**6  # Ladders leave this much of the disk for accounts and live events.


class Settings(BaseModel):
    data: Path
    database: str | None = Field(default=None, repr=False)
    games: list[str] = []  # Whose public ladders play. Empty means all that can.
    rest_seconds: float = 10
    games_at_once: int = 32
    disk_gb: float = 10
    cluster: str | None = None  # For competitions' finals.
    trusted: bool = False  # Uploads may run even if this system cannot confine them.


class Hall:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.data.resolve()
        self.settings = settings.model_copy(update={"data": self.folder})
        self.database = Database(database_url(self.folder, settings.database))
        self.reading, self.writing = self.database.reading, self.database.writing

    @property
    def variables(self) -> dict[str, str]:
        """For a process that is to call `inherited`."""
        return {_VARIABLE: self.settings.model_dump_json()}

    @classmethod
    def inherited(cls) -> Self:
        return cls(Settings.model_validate_json(os.environ.pop(_VARIABLE)))

    def game_folder(self, game: int) -> Path:
        return self.folder / "games" / str(game // _GAMES_A_FOLDER) / str(game)

    def has_room(self, reserve: int = RESERVE_BYTES) -> bool:
        """For more games of bots."""
        return shutil.disk_usage(self.folder).free >= reserve

    def close(self) -> None:
        self.database.close()


@contextmanager
def own_folder(folder: Path) -> Iterator[None]:
    """Make it if it is new, and hold it against other halls."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise _unusable(folder, error) from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"A hall is running in {folder} already.") from None
        if cause := _on_network(folder):
            raise UserError(f"{cause} Name a folder on a local disk with --data.")
        yield
    finally:
        os.close(handle)


@contextmanager
def claim(settings: Settings) -> Iterator[Hall]:
    """Make the hall if it is new, bring its database up to date, and hold it against other halls."""
    folder = settings.data
    with closing(Hall(settings)) as hall, own_folder(folder):
        if not (label := Label.of(folder)) and not is_empty(folder):
            raise UserError(f"{folder} has other files in it, and is no hall. Name a new or empty folder.")
        try:
            folder.chmod(0o700)
            with hall.database.opening():
                pair(folder, label, hall.database)
        except OSError as error:
            raise _unusable(folder, error) from None
        yield hall


@contextmanager
def look_into(folder: Path, database: str | None) -> Iterator[Hall]:
    """For a command beside a hall that may be running. Its database may be that of an earlier release."""
    if not ((label := Label.of(folder)) and label.made):
        raise UserError(f"There is no hall in {folder}. Name its folder with --data.")
    with closing(Hall(Settings(data=folder, database=database or label.postgres))) as hall:
        check_kind(folder, label, hall.database)
        try:
            with hall.database.opening():
                check_pair(folder, label, hall.database)
        except UserError as error:
            if database or "password" not in str(error):
                raise
            raise UserError(f"{error}. Give the whole address, with its password, in --database.") from None
        with hall.database.opening():
            yield hall


def _unusable(folder: Path, error: OSError) -> UserError:
    cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
    return UserError(f"Cannot keep the hall in {folder}: {cause}. Name another with --data.")


def _on_network(folder: Path) -> str | None:
    try:
        check_local(folder)
    except UserError as error:
        return str(error).partition(" Play in")[0]  # Its advice is for a run.
    return None
