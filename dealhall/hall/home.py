"""A hall as each of its processes has it: the settings, the folder and the database."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from dealhall.base.errors import UserError
from dealhall.hall.database import Database, database_url
from dealhall.journal.sqlite_files import check_local

_VARIABLE = "DEALHALL_HALL"  # Not an argument, since other users can read those, and it may hold a password.
_GAMES_A_FOLDER = 1000


class Settings(BaseModel):
    data: Path
    database: str | None = None
    games: list[str] = []  # Whose public ladders play. Empty means all that can.
    rest_seconds: float = 10
    games_at_once: int = 32
    disk_gb: float = 10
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

    def close(self) -> None:
        self.database.close()


@contextmanager
def claim(settings: Settings) -> Iterator[Hall]:
    """Make the hall if it is new, bring its database up to date, and hold it against other halls."""
    folder = settings.data
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "hall.lock").open("w")
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UserError(f"Cannot keep the hall in {folder}: {cause}. Name another with --data.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"A hall is running in {folder} already.") from None
        check_local(folder)
        with closing(Hall(settings)) as hall:
            hall.database.upgrade()
            yield hall
