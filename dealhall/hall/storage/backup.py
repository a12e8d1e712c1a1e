"""Writes a hall to one file, also while it runs.

The file is a gzipped tar: a manifest, the database in SQLite, and then the folders. The database is copied
first, as of one moment. A hall writes files before the rows that name them, so all of those are there.
"""

import gzip
import io
import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import JSON, MetaData, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.base.version import VERSION
from dealhall.hall.home import Hall
from dealhall.hall.migrations import VERSION_TABLE, revision_of, upgrade
from dealhall.hall.storage.database import FILE as DATABASE
from dealhall.hall.storage.database import Database, database_url
from dealhall.hall.storage.disk_budget import replays_kept
from dealhall.hall.tables import Event, Game, GameStatus
from dealhall.hosted.participants import FILE as PEOPLE
from dealhall.journal.store import FILE as JOURNAL
from dealhall.runtime import reaper
from dealhall.runtime.keys import KEYS, PRIVATE, new_secret

MANIFEST = "dealhall-backup.json"
FORMAT = 1
UNREADABLE = (OSError, EOFError, tarfile.TarError, zlib.error)

_APART = (f"{DATABASE}*", "hall.json", "games", "events", "*.lock", "*.log", ".*", "lost+found")
_USERS_OWN = {"uploads", "entries", "case", "cases"}  # Whatever is in these is copied byte for byte.
_PASSING = ("*.db-wal", "*.db-shm", "*.db-journal", ".*.new*")  # Logs and drafts.
# A run that is damaged, or that a kill has left in mid-change, must not cost the backup of all else.
_AS_THEY_ARE = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_READONLY_ROLLBACK")
_ROWS_AT_ONCE = 1000
_TRIES = 5


def back_up(hall: Hall, file: Path) -> None:
    """It takes the place of an earlier backup, and of no other file."""
    if (place := file.resolve()).is_relative_to(hall.folder):
        raise UserError(f"{file} is inside the hall's folder, and would be lost with it. Name another place.")
    try:
        if place.exists() and not (place.is_file() and _is_backup(place)):
            raise UserError(f"{file} is there already, and is no backup. Name a new file.")
        with scratch_in(place.parent) as scratch, replays_kept(hall):
            (draft := scratch / "backup").touch(0o600)
            if not any(_try_packing(hall, draft) for _ in range(_TRIES)):
                raise UserError(f"No backup was written to {file}, since events kept changing. Try again.")
            draft.replace(place)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        about = (
            f" ({name})" if str(name := getattr(error, "filename", "")).startswith(f"{hall.folder}/") else ""
        )
        raise UserError(f"No backup was written to {file}: {cause}{about}.") from None


def _try_packing(hall: Hall, draft: Path) -> bool:
    with draft.open("wb") as raw:
        with gzip.GzipFile("", "wb", 3, raw) as zipped, tarfile.open(None, "w|", zipped) as tar:
            is_whole = _Packer(hall, tar, draft.parent).pack()
        raw.flush()
        os.fsync(raw)
    return is_whole


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A private folder on the same disk, which goes even if this process is killed."""
    scratch = Path(tempfile.mkdtemp(prefix=".dealhall-", dir=folder))
    command = [sys.executable, "-I", "-S", reaper.__file__, new_secret(), str(scratch)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def copy_rows(source: Session, target: Session) -> None:
    """Into the same tables, empty. They are read from the databases, which may be of an earlier release."""
    here, there = MetaData(), MetaData()
    here.reflect(source.connection())
    there.reflect(target.connection())
    for table in (one for one in there.sorted_tables if one.name != VERSION_TABLE):
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
        query = select(own := here.tables[table.name]).order_by(*own.primary_key)
        for rows in source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])


def _is_backup(file: Path) -> bool:
    with suppress(*UNREADABLE), tarfile.open(file, "r|gz") as tar:
        return bool((first := tar.next()) and first.name == MANIFEST)
    return False


def _snapshot(path: Path, copy: Path) -> None:
    """Of one moment, with whatever is in its log, however it is being written."""
    copy.unlink(missing_ok=True)
    with (
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)) as source,
        closing(sqlite3.connect(copy)) as target,
    ):
        target.execute("pragma synchronous = off")
        source.backup(target)
        target.execute("pragma journal_mode = delete")


class _Packer:
    def __init__(self, hall: Hall, tar: tarfile.TarFile, scratch: Path) -> None:
        self._hall = hall
        self._tar = tar
        self._scratch = scratch

    def pack(self) -> bool:
        """False if an event was edited or deleted meanwhile, which removes its folder at once."""
        folder = self._hall.folder
        manifest = json.dumps({"format": FORMAT, "dealhall": VERSION, "made": time.time()}).encode()
        self._write(folder / MANIFEST, 0o600, io.BytesIO(manifest))
        games, events = self._add_database()
        self._add_tree(folder / "events")
        with self._hall.reading() as db:
            if not events <= set(db.scalars(select(Event.folder))):
                return False
        for path in sorted(folder.iterdir()):
            if not any(path.match(pattern) for pattern in _APART):
                self._add_tree(path)
        # Not games that began later: the restored hall will give their numbers to others.
        for game, status in games:
            self._add_tree(self._hall.game_folder(game), settled=status is not GameStatus.PLAYING)
        return True

    def _add_database(self) -> tuple[list[tuple[int, GameStatus]], set[str]]:
        """Return the games that have folders, and the folders of events."""
        file, own = self._scratch / DATABASE, self._hall.database
        with closing(Database(database_url(self._scratch, None))) as copy:
            if own.is_sqlite:
                _snapshot(Path(own.address), file)
            else:
                with own.reading() as source:
                    upgrade(copy, revision_of(source.connection(), own.address))
                    with copy.writing() as target:
                        copy_rows(source, target)
            with copy.reading() as db:
                wanted = (Game.bytes > 0) | (Game.status == GameStatus.PLAYING)
                games = db.execute(select(Game.id, Game.status).where(wanted).order_by(Game.id)).all()
                events = set(db.scalars(select(Event.folder)))
        self._add(self._hall.folder / DATABASE, file)  # Closing it has folded its log in.
        file.unlink()
        return [(game, status) for game, status in games], events

    def _add_tree(self, top: Path, *, settled: bool = False) -> None:
        """An event resumes only if its tables are no newer than its journal, nor that than its people."""
        paths = list(_walk(top))
        ours = {one for one in paths if _USERS_OWN.isdisjoint(one.relative_to(self._hall.folder).parts)}
        journals = sorted(one for one in ours if one.name == JOURNAL)
        last = {*journals, *(one.parent / PRIVATE / name for one in journals for name in (PEOPLE, KEYS))}
        for path in paths:
            if path not in last and not (path in ours and any(map(path.match, _PASSING))):
                self._add(path)
        for journal in journals:
            if settled and not Path(f"{journal}-wal").exists():
                self._add(journal)
                continue
            self._add_live(journal)
            self._add_live(journal.parent / PRIVATE / PEOPLE)
            self._add(journal.parent / PRIVATE / KEYS)

    def _add_live(self, path: Path) -> None:
        copy = self._scratch / "snapshot"
        for tries_left in (2, 1, 0):  # A writer that is closing may put another file in its place.
            try:
                if path.exists():
                    _snapshot(path, copy)
                    copy.chmod(0o600)
                    self._add(path, copy)
                return
            except sqlite3.Error as error:
                if not tries_left and not error.sqlite_errorname.startswith(_AS_THEY_ARE):
                    raise
        for ending in ("", "-wal", "-journal"):
            self._add(Path(f"{path}{ending}"))

    def _add(self, path: Path, content: Path | None = None) -> None:
        """What has gone meanwhile is left out."""
        with suppress(FileNotFoundError):
            mode = (content := content or path).stat().st_mode
            if stat.S_ISDIR(mode):
                self._write(path, mode, None)
            elif stat.S_ISREG(mode):
                with content.open("rb") as file:
                    self._write(path, mode, file)

    def _write(self, path: Path, mode: int, content: BinaryIO | None) -> None:
        member = tarfile.TarInfo(str(path.relative_to(self._hall.folder)))
        member.mode, member.mtime = mode & 0o777, int(time.time())
        if content:
            member.size = content.seek(0, os.SEEK_END)
            content.seek(0)
        else:
            member.type = tarfile.DIRTYPE
        self._tar.addfile(member, content)
        forget_members(self._tar)


def forget_members(tar: tarfile.TarFile) -> None:
    """It lists every one in memory, and a hall may have millions."""
    tar.members.clear()  # type: ignore[attr-defined]


def _walk(path: Path) -> Iterator[Path]:
    """Unlike the library's, it does not pass over a folder that it may not read."""
    yield path
    with suppress(FileNotFoundError, NotADirectoryError):
        for inner in sorted(path.iterdir()):
            yield from _walk(inner)
