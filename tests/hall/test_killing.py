"""A hall is killed at random moments while people sign up and upload, and bots play. Nothing is lost."""

import os
import random
import shutil
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from itertools import count

import httpx
import psutil
import pytest
from sqlalchemy import select

from dealhall.analysis.verify import verify
from dealhall.hall.accounts.links import invite
from dealhall.hall.home import Hall, Settings
from dealhall.hall.play.recording import read_results
from dealhall.hall.tables import Bot, Game, GameStatus, Seat, Tally, User, UserKind, Version
from dealhall.journal.store import Journal
from dealhall.runtime.folder import is_finished
from tests.support.commands import dealhall, marked, processes_marked, until
from tests.support.halls import running_hall

pytestmark = pytest.mark.process

KILLS = int(os.environ.get("TEST_KILLS", 1))  # Of each process.
CODE = """
from dealhall import Agent

class Willing(Agent):  # {}
    def decide(self, table):
        return table.accept() if table.offer else table.leave()
"""


@contextmanager
def newcomers(running):
    """Gives the accounts and the uploads that the hall has acknowledged."""
    accounts, uploads, numbers, done = [], [], count(), threading.Event()
    owner = running.user("owner", UserKind.OWNER)
    with running.hall.writing() as db:
        link = f"/join/{invite(db, owner, UserKind.ENTRANT, '', 1000, 1)}"

    def come():
        while not done.wait(0.1):
            name = f"Entrant {next(numbers)}"
            with suppress(httpx.TransportError), running.client() as client:
                form = {"name": name, "password": "tulip granite 47", "again": "tulip granite 47"}
                if client.post(link, data=form).status_code == 303:
                    accounts.append(name)
                    file = {"file": ("agent.py", CODE.format(name))}
                    if (
                        client.post("/bots/new", data={"ladder": 1, "name": name}, files=file).status_code
                        == 303
                    ):
                        uploads.append(name)

    (thread := threading.Thread(target=come)).start()
    try:
        yield accounts, uploads
    finally:
        done.set()
        thread.join()


def finished_journals(folder):
    return {int(path.name) for path in folder.glob("games/*/*") if is_finished(path)}


def ladders_process(running):
    children = psutil.Process(running.process.pid).children()
    return next(child for child in children if "dealhall.hall.play" in child.cmdline())


def check(hall, accounts, uploads, games):
    with hall.reading() as db:
        assert set(accounts) <= set(db.scalars(select(User.name)))
        stored = dict(
            db.execute(select(Bot.name, Version.upload).join(Version).where(Version.upload > "")).all()
        )
        assert set(uploads) <= set(stored)
        for name, upload in stored.items():
            assert (hall.folder / upload / name / "agent.py").read_text() == CODE.format(name)

        status = dict(db.execute(select(Game.id, Game.status)).all())
        counted = {game for game in status if status[game] is GameStatus.FINISHED}
        in_play = {game for game in status if status[game] is GameStatus.PLAYING}
        assert games <= counted == finished_journals(hall.folder) - in_play
        played, scores = Counter(), Counter()
        for game in counted:
            with Journal(hall.game_folder(game)) as journal:
                assert verify(journal).episodes
                results = read_results(journal)
            for seat in db.scalars(select(Seat).filter_by(game_id=game)):
                played[seat.version_id] += 1
                scores[seat.version_id] += results[seat.agent].score
        for tally in db.scalars(select(Tally)):
            played[tally.version_id] -= tally.games
            scores[tally.version_id] -= tally.score
    assert set(played.values()) == {0}
    assert max(map(abs, scores.values())) < 1e-9


def test_a_journal_is_read_again_after_a_kill_in_mid_change(freight_run, tmp_path):
    with closing(sqlite3.connect(shutil.copy(freight_run / "journal.db", tmp_path))) as db:
        db.executescript("pragma cache_size = 1; begin; delete from entries;")
        (killed := tmp_path / "killed").mkdir()
        for name in ("journal.db", "journal.db-journal"):
            shutil.copy(tmp_path / name, killed)
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        sqlite3.connect(f"file:{killed}/journal.db?mode=ro", uri=True).execute("select * from head")
    assert is_finished(killed)
    with Journal(killed) as journal:
        journal.check()


def test_no_account_upload_or_game_is_lost_or_counted_twice(tmp_path, database, request):
    folder, there = tmp_path / "hall", ["--database", database] * bool(database)
    with tempfile.TemporaryDirectory() as temporary:  # A short path, since sockets go there.
        options = {"database": database, "env": marked(tmp_path) | {"TMPDIR": temporary}}
        words = "--game", "bargain", "--games-at-once", 2, "--rest", 0, "--trust"
        with running_hall(folder, *words, **options) as running, newcomers(running) as (accounts, uploads):

            def goes_on():
                games, people = running.finished_games(), len(uploads)
                until(lambda: running.finished_games() > games and len(uploads) > people)
                time.sleep(random.uniform(0, 0.3))

            finished = set()
            for _ in range(KILLS):
                goes_on()
                ladders_process(running).kill()
                finished |= finished_journals(folder)
                goes_on()
                assert "signal 9" in (folder / "ladders.crash.log").read_text()
                assert "the ladders stopped" in running.stop(signal.SIGKILL)
                assert "Traceback" not in running.printed
                until(lambda: not processes_marked(tmp_path))
                assert not os.listdir(temporary)
                finished |= finished_journals(folder)
                running.start()
            goes_on()
            if database:
                ladders, server = ladders_process(running), request.getfixturevalue("postgres")
                server.stop(signal.SIGQUIT)
                server.start()
                goes_on()
                assert ladders_process(running) == ladders
            saved = list(accounts), list(uploads), finished
            dealhall("hall", "backup", "--data", folder, tmp_path / "backup", *there)
            link = dealhall("hall", "link", "--data", folder, *there).stdout.split()[5]
            with running.client() as visitor:
                assert [visitor.get(one).is_success for one in (link, running.owner_link)] == [True, False]
            assert "Traceback" not in running.stop(signal.SIGHUP if database else signal.SIGTERM)
            assert running.process.returncode == 0
            check(running.hall, list(accounts), list(uploads), finished)

    dealhall("hall", "restore", tmp_path / "backup", "--data", tmp_path / "restored")
    with closing(Hall(Settings(data=tmp_path / "restored"))) as restored:
        check(restored, *saved)
