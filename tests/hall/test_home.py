"""A hall opens only with its own folder and its own database, and says what is wrong with any other."""

import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text

from dealhall.base.errors import UserError
from dealhall.hall.home import Settings, claim
from dealhall.hall.migrations import upgrade
from dealhall.hall.storage import database as database_module
from dealhall.hall.storage import identity
from dealhall.hall.storage.database import Unavailable
from dealhall.hall.tables import Case, Ladder, User, UserKind
from tests.support.commands import dealhall
from tests.support.postgres import PASSWORD


def opened(folder, database=None):
    return claim(Settings(data=folder, database=database))


def refusal(folder, database=None):
    with pytest.raises(UserError) as refused, opened(folder, database):
        pass
    assert PASSWORD not in str(refused.value)
    return str(refused.value)


def add_user(hall, name):
    with hall.writing() as db:
        db.add(User(name=name, name_key=name, kind=UserKind.ENTRANT))


def names(hall):
    with hall.reading() as db:
        return list(db.scalars(select(User.name).order_by(User.id)))


def test_a_hall_is_private_and_has_its_folder_and_its_database_to_itself(tmp_path):
    (folder := tmp_path / "hall").mkdir(0o755)
    with opened(folder):
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert "running" in refusal(folder)
    assert "is on SQLite" in refusal(folder, f"postgresql:///hall?host={tmp_path}")
    (folder / "hall.db").unlink()
    assert "is missing" in refusal(folder)
    assert not (folder / "hall.db").exists()


def test_a_folder_of_other_files_is_left_as_it_was(tmp_path):
    (tmp_path / "thesis.tex").touch()
    tmp_path.chmod(0o755)
    assert "is no hall" in refusal(tmp_path)
    assert "it is a file" in refusal(tmp_path / "thesis.tex")
    assert "There is no hall" in dealhall("hall", "link", "--data", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


@pytest.mark.parametrize(
    ("url", "words"),
    [
        (PASSWORD, "is no address"),
        (f"postgresql://hall:{PASSWORD}/hall", "is no address"),
        (f"mysql://hall:{PASSWORD}@127.0.0.1/hall", "PostgreSQL server"),
        (f"postgresql://hall:a@{PASSWORD}@127.0.0.1/hall", "%40"),
        (f"postgresql://hall:{PASSWORD}@127.0.0.1", "database's name"),
    ],
)
def test_a_malformed_address_is_explained_and_not_quoted(tmp_path, url, words):
    assert words in refusal(tmp_path / "hall", url)
    assert not (tmp_path / "hall").exists()


def test_odd_text_and_sums_come_back_alike_from_both_databases(tmp_path, database):
    odd = "Zoë \U0001f91d \u202e'\\%_ \0 \ud800"
    with opened(tmp_path / "hall", database) as hall:
        add_user(hall, odd)
        with hall.writing() as db:
            db.add(ladder := Ladder(game="bargain", public=True))
            db.flush()
            db.add(Case(ladder_id=ladder.id, name="", rules={odd: [odd, 2**53]}, seats={}, episodes=2**40))
        with hall.reading() as db:
            assert db.scalar(select(User.name).filter_by(name_key=odd)) == odd[:-3] + "\ufffd \ufffd"
            assert db.scalar(select(Case.rules)) == {odd: [odd, 2**53]}
            sums = db.execute(select(func.sum(Case.episodes), func.avg(Case.episodes))).one()
            assert [(type(one), one) for one in sums] == [(int, 2**40), (float, 2**40)]


def test_a_full_database_refuses_a_change_and_keeps_the_rest(tmp_path):
    with opened(tmp_path / "hall") as hall:
        add_user(hall, "Ann")
        with hall.reading() as db:
            db.execute(text("pragma max_page_count = 1"))
        with pytest.raises(Unavailable, match="disk is full"):
            add_user(hall, "Bo" * 10**5)
        assert names(hall) == ["Ann"]


@pytest.mark.postgres
def test_a_wrong_password_or_database_is_named_and_spoils_nothing(tmp_path, postgres):
    folder, url = tmp_path / "hall", postgres.new_database()
    assert "password authentication failed" in refusal(folder, url.replace(PASSWORD, f"{PASSWORD}2"))
    assert "does not exist" in refusal(folder, url.replace(f":{PASSWORD}", "") + f"x?password={PASSWORD}")
    assert "invalid connection option" in refusal(folder, url + "?colour=red")
    assert "LATIN1" in refusal(folder, postgres.new_database("encoding latin1 template template0"))
    postgres.execute((shop := postgres.new_database()).rpartition("/")[2], "create table users (id int)")
    assert "is no hall's" in refusal(folder, shop)
    with opened(folder, url) as hall:
        add_user(hall, "Ann")
    assert PASSWORD not in (folder / "hall.json").read_text()
    assert "with its password" in dealhall("hall", "link", "--data", folder, status=2).stderr


@pytest.mark.postgres
def test_a_folder_goes_only_with_its_own_database_and_a_database_with_one_hall(tmp_path, postgres):
    first, second, empty = (postgres.new_database() for _ in range(3))
    with opened(tmp_path / "first", first), opened(tmp_path / "second", second):
        shutil.copytree(tmp_path / "first", tmp_path / "copy")
        assert "Another hall is running" in refusal(tmp_path / "copy", first)
    assert "Name it with --database" in refusal(tmp_path / "first")
    assert "is empty" in refusal(tmp_path / "first", empty)
    assert "that of another hall" in refusal(tmp_path / "first", second)
    assert "in another folder" in refusal(tmp_path / "new", first)
    assert [path.name for path in (tmp_path / "first").iterdir()] == ["hall.json"]


def test_a_first_start_that_was_cut_short_is_taken_up_again(tmp_path, database, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(identity, "upgrade", lambda database: upgrade(database) or 1 / 0)
        opened(tmp_path / "hall", database).__enter__()
    with opened(tmp_path / "hall", database) as hall:
        assert names(hall) == []


@pytest.mark.postgres
def test_a_request_waits_for_a_restarting_server_and_the_database_is_held_again(
    tmp_path, postgres, monkeypatch
):
    with opened(tmp_path / "hall", url := postgres.new_database()) as hall, ThreadPoolExecutor() as thread:
        with pytest.raises(Unavailable), hall.writing() as db:
            postgres.stop(signal.SIGQUIT)
            db.add(User(name="Lost", name_key="lost", kind=UserKind.ENTRANT))
        try:
            with monkeypatch.context() as patch:
                patch.setattr(database_module, "_RESTART_SECONDS", 0)
                for work in (hall.database.hold, lambda: names(hall)):
                    with pytest.raises(Unavailable, match="does not answer"):
                        work()
            assert "refused" in refusal(tmp_path / "other", url)
            adding = thread.submit(add_user, hall, "Ann")
        finally:
            postgres.start()
        adding.result()
        assert names(hall) == ["Ann"]
        hall.database.hold()
        assert "Another hall is running" in refusal(tmp_path / "other", url)
