"""A backup is whole, private and faithful, and a damaged one is refused. test_killing.py makes live ones."""

import gzip
import io
import os
import shutil
import sqlite3
import stat
import tarfile
from contextlib import closing

import pytest
from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.hall.home import Settings, claim
from dealhall.hall.storage import backup
from dealhall.hall.storage.restore import restore
from dealhall.hall.tables import Case, Event, Game, GameStatus, Home, Ladder, Row, User, UserKind
from tests.support.commands import dealhall

pytestmark = pytest.mark.process

FILES = {
    "uploads/a1/Zoë/journal.db": b"an entrant's own file",
    "uploads/a1/Zoë/data.db-wal": b"and another",
    f"uploads/a1/Zoë/{'long ' * 40}.py": b"",
    "competitions/c1/cases/hidden.csv": b"issue,option",
    "competitions/c1/run/journal.db": b"damaged" * 100,
    "events/e1/run/private/keys.json": b"{}",
    "games/0/1/journal.db": b"finished",
}


def make_hall(folder, database=None):
    with claim(Settings(data=folder, database=database)) as hall, hall.writing() as db:
        for row in (
            User(name="Zoë \U0001f91d", name_key="zoë", kind=UserKind.HOST, created=0.1 + 0.2),
            Ladder(game="bargain", public=True),
            Case(ladder_id=1, name="one", rules={"b": "\0", "a": [1.0, None]}, seats={}, episodes=2**40),
            Game(ladder_id=1, case_id=1, status=GameStatus.FINISHED, bytes=8),
        ):
            db.add(row)
            db.flush()
    for name, content in (FILES | {"games/0/2/journal.db": b"begun after the moment of the backup"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def contents(folder, database=None):
    with claim(Settings(data=folder, database=database)) as hall, hall.reading() as db:
        tables = (table for table in Row.metadata.sorted_tables if table is not Home.__table__)
        return repr({table.name: db.execute(select(table)).all() for table in tables})


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = make_hall(tmp_path_factory.mktemp("backup") / "hall")
    dealhall("hall", "backup", "--data", folder, file := folder.with_name("backup.tar.gz"))
    return folder, file


def test_a_backup_is_private_and_gives_back_every_row_and_file(made, tmp_path):
    folder, file = made
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    dealhall("hall", "restore", file, "--data", new := tmp_path / "new")
    assert {str(p.relative_to(new)): p.read_bytes() for p in new.glob("*/**/*") if p.is_file()} == FILES
    assert [stat.S_IMODE(path.stat().st_mode) for path in (new, new / "hall.db")] == [0o700, 0o600]
    assert contents(new) == contents(folder)
    assert "not empty" in dealhall("hall", "restore", file, "--data", new, status=2).stderr


def test_a_restored_hall_is_on_the_disk_before_its_label_says_that_it_is_whole(made, tmp_path, monkeypatch):
    new, synced = tmp_path / "new", []
    monkeypatch.setattr("os.fsync", lambda handle: synced.append(os.fstat(handle).st_ino))
    restore(made[1], new, None)
    label = synced.index((new / "hall.json").stat().st_ino)
    unsynced = [path.name for path in (new, *new.rglob("*")) if path.stat().st_ino not in synced[:label]]
    assert unsynced == ["hall.json"]
    assert synced[-1] == new.stat().st_ino


@pytest.mark.postgres
def test_a_hall_moves_to_postgres_and_back_and_numbers_its_new_rows_on(made, tmp_path, postgres):
    folder, file = made
    there = "--data", tmp_path / "there", "--database", (url := postgres.new_database())
    dealhall("hall", "restore", file, *there)
    dealhall("hall", "backup", tmp_path / "second", *there)
    dealhall("hall", "restore", tmp_path / "second", "--data", tmp_path / "back")
    assert contents(folder) == contents(tmp_path / "there", url) == contents(tmp_path / "back")
    with claim(Settings(data=tmp_path / "there", database=url)) as hall, hall.writing() as db:
        db.add(game := Game(ladder_id=1, case_id=1))
    assert game.id == 2
    again = dealhall("hall", "restore", file, "--data", tmp_path / "again", "--database", url, status=2)
    assert "holds a hall" in again.stderr


def test_open_journals_and_peoples_files_are_copied_with_what_is_in_their_logs(made, tmp_path):
    dealhall("hall", "restore", made[1], "--data", folder := tmp_path / "hall")
    names = "events/e1/run/journal.db", "events/e1/run/private/people.db"
    writers = [sqlite3.connect(folder / name, isolation_level=None) for name in names]
    for db in writers:
        db.executescript(
            "pragma journal_mode = wal; pragma synchronous = off; create table said as select 1;"
        )
        db.executescript("begin; insert into said values (2);")
    dealhall("hall", "backup", "--data", folder, tmp_path / "file")
    dealhall("hall", "restore", tmp_path / "file", "--data", tmp_path / "new")
    assert not list(tmp_path.glob("new/events/**/*.db-*"))
    for name, writer in zip(names, writers, strict=True):
        with closing(writer), closing(sqlite3.connect(tmp_path / "new" / name)) as db:
            assert db.execute("select * from said").fetchall() == [(1,)]


def test_an_event_that_is_edited_during_a_backup_keeps_its_folder(made, tmp_path, monkeypatch):
    def edited_first(path):
        if (old := hall.folder / "events/e1").exists():
            shutil.copytree(old, old.with_name("e2"))
            with hall.writing() as db:
                db.get_one(Event, 1).folder = "events/e2"
            shutil.rmtree(old)
        return walk(path)

    restore(made[1], tmp_path / "hall", None)
    with claim(Settings(data=tmp_path / "hall")) as hall:
        with hall.writing() as db:
            db.add(Event(user_id=1, game="bargain", title="", folder="events/e1", outline={}))
        walk = backup._walk
        monkeypatch.setattr(backup, "_walk", edited_first)
        backup.back_up(hall, tmp_path / "file")
    restore(tmp_path / "file", tmp_path / "new", None)
    assert "events/e2" in contents(tmp_path / "new")
    assert (tmp_path / "new/events/e2/run/private/keys.json").exists()


def test_a_backup_that_fails_leaves_the_last_one_and_no_other_file_is_replaced(made, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    folder, file = made
    before = file.read_bytes(), sorted(file.parent.iterdir())
    monkeypatch.setattr(backup.os, "fsync", full)
    for target, words in {
        file: "No space",
        folder / "backup": "inside the hall's folder",
        file.parent: "is no backup",
        file.parent / "nowhere/backup": "No such file",
    }.items():
        assert words in dealhall("hall", "backup", "--data", folder, target, status=2).stderr
    assert (file.read_bytes(), sorted(file.parent.iterdir())) == before


def with_member(data, name):
    with tarfile.open(None, "a", archive := io.BytesIO(gzip.decompress(data))) as tar:
        tar.addfile(tarfile.TarInfo(name))
    return gzip.compress(archive.getvalue())


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "is no backup"),
        (lambda data: gzip.compress(b"a letter"), "is no backup"),
        (lambda data: data[:-4], "damaged or cut short"),
        (lambda data: data[:-8] + bytes(4) + data[-4:], "damaged or cut short"),
        (lambda data: with_member(data, "../../outside"), "has no place in a hall"),
    ],
)
def test_a_damaged_backup_restores_nothing(made, tmp_path, spoil, words):
    (file := tmp_path / "file").write_bytes(spoil(made[1].read_bytes()))
    with pytest.raises(UserError, match=words):
        restore(file, tmp_path / "new", None)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "new"]
