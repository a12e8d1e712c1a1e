"""Makes a new hall from a backup, on either database."""

import gzip
import json
import shutil
import tarfile
from contextlib import closing
from pathlib import Path, PurePosixPath

from sqlalchemy import func, select, update

from dealhall.base.errors import UserError
from dealhall.base.files import sync_to_disk
from dealhall.hall.home import own_folder
from dealhall.hall.migrations import revision_of, upgrade
from dealhall.hall.storage.backup import FORMAT, MANIFEST, UNREADABLE, copy_rows, forget_members, scratch_in
from dealhall.hall.storage.database import FILE as DATABASE
from dealhall.hall.storage.database import Database, database_url
from dealhall.hall.storage.identity import Label, hall_in, is_empty
from dealhall.hall.tables import Home, Row


def restore(file: Path, folder: Path, url: str | None) -> None:
    """The hall gets an identity of its own, so that its halves cannot be mixed with those of the original."""
    if not file.is_file():
        raise UserError(f"There is no backup at {file}.")
    with closing(Database(database_url(folder.resolve(), url))) as database, own_folder(folder):
        if not is_empty(folder):
            raise UserError(f"{folder} is not empty. Restore into a new folder.")
        with database.opening():
            database.hold()
            if not database.is_sqlite and hall_in(database):
                raise UserError(f"The database {database.address} holds a hall. Name an empty one.")
        try:
            folder.chmod(0o700)
            with scratch_in(folder) as scratch:
                _unpack(file, scratch)
                label = _restore_database(file, scratch, database)
                sync_to_disk(scratch.rglob("*"))
                for path in scratch.iterdir():
                    path.rename(folder / path.name)
            sync_to_disk([folder])  # The label comes last, since it says that the hall is whole.
            label.save(folder, database, made=True)
            sync_to_disk([folder])
        except OSError as error:
            raise UserError(f"Cannot restore {file} into {folder}: {error.strerror}.") from None


def _unpack(file: Path, folder: Path) -> None:
    known = False
    try:
        with gzip.open(file) as zipped, tarfile.open(None, "r|", zipped) as tar:
            _check_manifest(tar, file)
            known = True
            while member := tar.next():
                _extract(tar, member, folder)
                forget_members(tar)
            while zipped.read(2**20):  # Its checksum is at the very end.
                pass
        if not (folder / DATABASE).is_file():
            raise ValueError("it has no database")
    except (*UNREADABLE, ValueError, KeyError, TypeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise UserError(
            f"{file} is damaged or cut short: {error}." if known else f"{file} is no backup of a hall."
        ) from None


def _check_manifest(tar: tarfile.TarFile, file: Path) -> None:
    if not ((first := tar.next()) and first.name == MANIFEST and (content := tar.extractfile(first))):
        raise KeyError(MANIFEST)
    if json.loads(content.read(2**16))["format"] > FORMAT:
        raise UserError(f"{file} is from a later release than this one. Upgrade dealhall.")


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
        raise ValueError(f"{member.name!r:.80} has no place in a hall")
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if content := tar.extractfile(member):
        with path.open("xb") as copy:
            shutil.copyfileobj(content, copy)
        path.chmod(member.mode & 0o777)
    else:
        path.mkdir(member.mode & 0o777 | 0o700, exist_ok=True)


def _restore_database(file: Path, scratch: Path, database: Database) -> Label:
    label = Label()
    (scratch / DATABASE).chmod(0o600)
    with closing(Database(database_url(scratch, None))) as copy, copy.opening():
        with copy.reading() as db:
            revision_of(db.connection(), str(file))
        upgrade(copy)
        with copy.writing() as db:
            db.execute(update(Home).values(hall=label.hall))
        if not database.is_sqlite:
            with database.opening():
                _fill_postgres(copy, database)
    if not database.is_sqlite:
        (scratch / DATABASE).unlink()
    return label


def _fill_postgres(copy: Database, database: Database) -> None:
    upgrade(database)
    with copy.reading() as source, database.writing() as target:
        copy_rows(source, target)
        for table in Row.metadata.tables.values():
            if (key := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(f'"{table.name}"', key.name)
                target.execute(select(func.setval(sequence, func.max(key))))
