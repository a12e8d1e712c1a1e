"""The oldest replays go, and nothing else does."""

import shutil

import pytest
from sqlalchemy import func, insert, select, text

from dealhall.hall.home import Settings, claim
from dealhall.hall.storage.disk_budget import remove_old_replays, replays_kept
from dealhall.hall.tables import (
    Bot,
    BotKind,
    Case,
    Game,
    GameStatus,
    Ladder,
    Seat,
    Trouble,
    Version,
    VersionStatus,
)

USUAL = 10**6


@pytest.fixture
def hall(tmp_path, database):
    with claim(Settings(data=tmp_path / "hall", database=database, disk_gb=0.003)) as hall:
        with hall.writing() as db:
            for row in (
                Ladder(game="bargain", public=True),
                Case(ladder_id=1, name="one", rules={}, seats={}, episodes=1),
                Bot(ladder_id=1, name="Ann", name_key="ann", kind=BotKind.CONNECTED),
                Version(bot_id=1, number=1, status=VersionStatus.READY),
            ):
                db.add(row)
                db.flush()
        yield hall


def play(hall, *numbers, status=GameStatus.FINISHED, size=USUAL):
    with hall.writing() as db:
        for number in numbers:
            db.add(Game(id=number, ladder_id=1, case_id=1, status=status, bytes=size))
            db.flush()
            db.add(Seat(game_id=number, version_id=1, agent="Ann", role="buyer", score=0.5))
            db.add(Trouble(version_id=1, game_id=number, kind="refused", times=1, detail=""))
            hall.game_folder(number).mkdir(parents=True)


def kept(hall):
    while remove_old_replays(hall):
        pass
    on_disk = sorted(int(path.name) for path in hall.folder.glob("games/*/*"))
    with hall.reading() as db:
        promised = select(Game.id).where((Game.bytes > 0) | (Game.status == GameStatus.PLAYING))
        assert sorted(db.scalars(promised)) == sorted(db.scalars(select(Trouble.game_id))) == on_disk
    return on_disk


def test_the_oldest_go_with_their_troubles_even_past_a_game_that_is_slow_to_end(hall, monkeypatch):
    play(hall, 997, 998)
    play(hall, 999, status=GameStatus.PLAYING, size=0)
    assert kept(hall) == [997, 998, 999]
    play(hall, 1000, 1001, 1002, 1003)
    with replays_kept(hall):
        assert len(kept(hall)) == 7
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # As if it were killed there.
        patch.setattr(shutil, "rmtree", lambda *_, **__: 1 / 0)
        remove_old_replays(hall)
    assert kept(hall) == [999, 1001, 1002, 1003]
    with hall.writing() as db:
        db.merge(Game(id=999, status=GameStatus.FINISHED, bytes=USUAL))
    assert kept(hall) == [1001, 1002, 1003]
    assert not (hall.folder / "games/0").exists()
    hall.settings.disk_gb = 0
    assert kept(hall) == []
    with hall.reading() as db:
        assert db.scalar(select(func.sum(Seat.score))) == 3.5


@pytest.mark.parametrize("database", [None])
def test_large_replays_push_out_no_more_than_half_of_the_others(hall):
    hall.settings.disk_gb = 0.008
    play(hall, 1, 2, 3, 4, 5, 6)
    play(hall, 7, 8, 9, 10, size=2 * USUAL)
    assert kept(hall) == [3, 4, 5, 6, 9, 10]
    play(hall, 11, 12, 13, 14, 15)
    assert kept(hall) == [10, 11, 12, 13, 14, 15]


@pytest.mark.parametrize("database", [None])
def test_its_work_does_not_grow_with_the_number_of_games(hall):
    def steps_after(numbers):
        with hall.writing() as db:
            game = {"ladder_id": 1, "case_id": 1, "status": GameStatus.FINISHED}
            db.execute(insert(Game), [game | {"id": n, "bytes": n % 2} for n in numbers])
        remove_old_replays(hall)
        play(hall, *range(numbers.stop, numbers.stop + 2))
        steps = []
        with hall.reading() as db:
            db.execute(text("select 1"))
            db.connection().connection.set_progress_handler(lambda: steps.append(1), 10)
        remove_old_replays(hall)
        return len(steps)

    hall.settings.disk_gb = 100
    few = steps_after(range(1, 10))
    assert 0 < steps_after(range(20, 2000)) < 1.5 * few
