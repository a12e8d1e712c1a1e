"""However an event ends or restarts, its results are final when they can be, and its pay list is whole."""

import asyncio
import json
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.base.errors import Stopped, UserError
from dealhall.cli.event import host_event
from dealhall.hosted.data import write_people, write_zip
from dealhall.hosted.participants import Participants, read_participants
from dealhall.hosted.resuming import check_whole
from dealhall.hosted.withdrawal.copy import withdraw
from dealhall.journal.store import Journal
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.keys import Keys
from dealhall.runtime.listen_config import ListenConfig
from dealhall.study.loading import load_study
from dealhall.web.event.site import ServedEvent
from tests.support.commands import rows
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = [{"name": "people", "human": True}]
SURVEY = {"survey": [{"name": "why", "question": "Why?"}]}
# Written by the first release, whose server was killed with person 6 in play. Never write it again.
KILLED = Path(__file__).with_name("killed_event")


def study_of(folder, **more):
    more = {"hub": {"break_seconds": 600}, "blocks": 1, "episodes": 1, "rules": {"turns": 4}} | more
    return write_study(folder, PEOPLE, statistics={"resamples": 200}, **more)


async def play_an_episode(room):
    people = [room.person(participant=id) for id in ("A1", "B2")]
    room.act("start")
    await room.until(lambda: room.event.hub.episodes)
    return people


def download(room):
    write_zip(room.folder, archive := room.folder.with_name("data.zip"))
    shutil.rmtree(unzipped := archive.with_suffix(""), ignore_errors=True)
    with zipfile.ZipFile(archive) as data:
        data.extractall(unzipped)
    return unzipped


def is_final(folder):
    report = (folder / "report.html").read_text()
    assert "missed deadlines" not in report
    finished = json.loads((folder / "run.json").read_text())["finished"]
    with Journal(folder) as journal:
        assert verify(journal).finished == finished == ("is not over" not in report)
    return finished


def write_table(folder):
    with Journal(folder) as journal:
        write_people(journal, read_participants(folder))


def files(folder):
    kept = (path for path in folder.rglob("*") if path.is_file() and path.name[-4:] not in ("-shm", "-wal"))
    return {path: path.read_bytes() for path in kept}


def refusal(study, folder):
    """What `serve` says of a folder, which it must leave as it is."""
    before = files(folder)
    with pytest.raises(UserError) as refused:
        host_event(ServedEvent(load_study(study), folder, HostOptions(public=ListenConfig())))
    assert files(folder) == before
    return str(refused.value)


@pytest.mark.parametrize("episodes", [1, 3])
@pytest.mark.full_size
def test_a_download_is_final_once_the_event_has_ended_and_no_episode_is_in_play(tmp_path, episodes):
    async def run():
        async with open_room(study_of(tmp_path, episodes=episodes)) as room:
            await play_an_episode(room)
            room.event.ask(room.person(), "quit")
            room.act("stand_in", person=1)  # An incident, in which no move is missed.
            await room.wait(0)
            assert not is_final(download(room))
            room.act("end")
            await room.wait(0)
            data = download(room)
            assert is_final(data)
            assert [row["stage"] for row in rows(data / "private/people.csv")] == ["done", "done", "quit"]
            assert not room.server.done.done()
            return data

    said = refusal(tmp_path / "study.toml", asyncio.run(run()))
    assert "lacks private/people.db" in said and "A download" in said


def test_ctrl_c_after_the_last_episode_ends_the_event_and_waits_for_the_surveys(tmp_path):
    async def run():
        async with open_room(study_of(tmp_path, people=SURVEY)) as room:
            one, other = await play_an_episode(room)
            room.act("pause")
            room.event.interrupt(Stopped(signal.SIGINT))
            await room.until(lambda: room.event.answering)
            room.close_page(other)
            await room.wait(5)
            await room.wait(5)
            assert room.event.progress.ended and not room.server.done.done()
            room.event.answer(one, {"why": "Because"})
            await room.until(room.server.done.done)
            assert room.event.hub.finished and room.now < 60
            assert [room.event.stage(person) for person in (one, other)] == ["done", "survey"]

    asyncio.run(run())


@pytest.mark.parametrize(
    ("episodes", "ended", "signals", "closes"),
    [
        (2, False, [signal.SIGINT], False),
        (1, False, [signal.SIGTERM], False),
        (1, True, [signal.SIGHUP], False),
        (1, True, [signal.SIGINT] * 2, True),
    ],
)
def test_a_signal_leaves_play_and_surveys_to_resume_unless_the_host_insists(
    tmp_path, episodes, ended, signals, closes
):
    async def run():
        study = study_of(tmp_path, people=SURVEY, episodes=episodes, hub={"break_seconds": 1})
        async with open_room(study) as room:
            await play_an_episode(room)
            if ended:
                room.act("end")
                await room.play_out()
            for number in signals:
                room.event.interrupt(Stopped(number))
            await asyncio.wait([room.server.done])
            assert room.event.hub.finished == closes != isinstance(room.server.done.exception(), Stopped)

    asyncio.run(run())


@pytest.fixture
def stopped(tmp_path):
    """An event that has played one episode, and copies of it from before that and before anybody came."""

    async def run():
        for stage in ("empty", "earlier", "event"):
            async with open_room(study) as room:
                Keys().save(room.folder)
                if stage == "earlier":
                    room.person()
                    room.close_page(room.event.participants.people[1])
                elif stage == "event":
                    await play_an_episode(room)
                    room.act("remove", person=1)
                await room.wait(0)
            if stage != "event":
                shutil.copytree(room.folder, tmp_path / stage)
        write_table(room.folder)

    study = study_of(tmp_path, episodes=2)
    asyncio.run(run())
    check_whole(tmp_path / "event")
    return study


@pytest.mark.parametrize(
    ("lost", "words"),
    [
        ("private", "lacks private/people.db and private/keys.json"),
        ("private/people.db", "lacks private/people.db, so"),
        ("private/keys.json", "lacks private/keys.json"),
        ("journal.db", "its journal.db is missing"),
    ],
)
def test_a_folder_that_lacks_a_file_is_refused_by_its_name(stopped, tmp_path, lost, words):
    (tmp_path / "event" / lost).rename(tmp_path / "lost")
    assert words in refusal(stopped, tmp_path / "event")


@pytest.mark.parametrize(
    ("source", "name", "target", "words"),
    [
        ("earlier", "private/people.db", "event", "people.db lacks person 2"),
        ("empty", "private/people.db", "earlier", "people.db lacks person 1"),
        ("earlier", "journal.db", "event", "journal.db holds less of the event than private/people.csv"),
        ("event", "private/people.csv", "earlier", "lacks person 2, who is in private/people.csv"),
    ],
)
def test_an_older_copy_of_one_file_is_refused(stopped, tmp_path, source, name, target, words):
    shutil.copy(tmp_path / source / name, tmp_path / target / name)
    assert words in refusal(stopped, tmp_path / target)


@pytest.mark.parametrize(
    ("change", "words"), [({"joined": 1.0}, "lacks person 1"), ({"exit": None}, "the removal of person 1")]
)
def test_a_participants_file_with_other_people_or_without_a_removal_is_refused(
    stopped, tmp_path, change, words
):
    with closing(Participants(tmp_path / "event")) as participants:
        participants.save(participants.people[1].model_copy(update=change))
    assert words in refusal(stopped, tmp_path / "event")


def test_a_copy_without_somebody_is_served_if_it_came_from_the_whole_event(stopped, tmp_path):
    withdraw(tmp_path / "event", ["A1"], tmp_path / "copy")
    check_whole(tmp_path / "copy")
    (tmp_path / "event/private/people.db").unlink()
    withdraw(tmp_path / "event", ["A1"], tmp_path / "partial")
    assert "lacks person 1" in refusal(stopped, tmp_path / "partial")


def test_a_closed_event_gets_final_files_once_and_its_table_is_then_left_alone(stopped, tmp_path):
    async def close():
        async with open_room(stopped) as room:
            await room.until(lambda: room.event.hub.blocks)
            await room.close_down()

    def serve():
        host_event(ServedEvent(load_study(stopped), folder, HostOptions(public=ListenConfig())))

    with Journal(folder := tmp_path / "event") as journal:
        write_results(Results(journal), replace=True)
    asyncio.run(close())  # And the server is killed before it writes anything.
    serve()
    table = folder / "private/people.csv"
    assert json.loads((folder / "run.json").read_text())["finished"]
    assert [row["stage"] for row in rows(table)] == ["removed", "done", "done"]
    table.write_text("paid")
    serve()
    assert table.read_text() == "paid"
    shutil.rmtree(folder / "private")
    serve()
    assert not (folder / "private").exists()


@pytest.mark.parametrize(("closed", "reading"), [(True, False), (True, True), (False, False)])
def test_the_participants_file_is_one_whole_file_though_a_reader_has_it_open(tmp_path, closed, reading):
    async def run():
        async with open_room(study_of(tmp_path)) as room:
            reader.append(sqlite3.connect(path))
            if reading:
                reader[0].execute("begin")
            reader[0].execute("select * from people").fetchall()
            room.person(participant="A1")
            assert room.event.participants._db.execute("pragma synchronous").fetchone() == (2,)
            if not closed:
                shutil.copy(path, copy)
        if closed:
            shutil.copy(path, copy)
            assert not any(log.stat().st_size for log in path.parent.glob("*-wal"))
            assert path.stat().st_mode & 0o777 == 0o600

    path, copy, reader = tmp_path / "event/private/people.db", tmp_path / "copy/private/people.db", []
    copy.parent.mkdir(parents=True)
    asyncio.run(run())
    reader[0].close()
    assert [person.participant for person in read_participants(tmp_path / "copy").values()] == ["A1"]


def test_an_event_of_the_first_release_resumes_and_everybody_keeps_their_code(tmp_path):
    async def run():
        async with open_room(home / "study.toml") as room:
            with pytest.raises(UserError, match="removed"):
                room.person(participant="e5")
            room.open_page(room.event.participants.people[6])
            await room.play_out()
            await room.close_down()

    folder = (home := shutil.copytree(KILLED, tmp_path / "home")) / "event"
    assert "write {} in that file" in refusal(home / "study.toml", folder)
    (folder / "private/keys.json").write_text("{}")
    check_whole(folder)
    asyncio.run(run())
    write_table(folder)
    table = rows(folder / "private/people.csv")
    assert [row["code"] for row in table[:5]] == ["YLX8NLQ3", "2BFYHFLD", "CY63LFUF", "EDUECD2B", ""]
    assert [row["episodes"] for row in table] == ["2", "2", "0", "0", "0", "2"] and table[5]["code"]
    with Journal(folder) as journal:
        assert verify(journal).episodes == 6
