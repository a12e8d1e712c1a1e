"""Events and visitors' games that nobody uses leave the hall's memory, and an event comes back."""

import asyncio
import gc
import weakref

import pytest

from dealhall.hall.events import folders, records
from dealhall.hall.events.visitors import visitors_study
from dealhall.hall.home import Settings, claim
from dealhall.hall.ladders import open_public_ladders
from dealhall.hall.service import Service
from dealhall.hall.tables import EventStatus, User, UserKind
from dealhall.hosted.admission import join
from dealhall.hosted.live_event import LiveEvent
from dealhall.runtime.processes import Processes
from dealhall.web.hall.events import live_events
from dealhall.web.hall.events.temporary_games import TemporaryGames

pytestmark = pytest.mark.process


def in_a_hall(folder, work):
    async def main():
        service = Service(hall, Processes())
        try:
            await asyncio.wait_for(work(service), 60)
        finally:
            await service.close()

    with claim(Settings(data=folder / "hall", games=["allocation"])) as hall:
        open_public_ladders(hall)
        with hall.writing() as db:
            db.add(User(id=1, name="host", name_key="host", kind=UserKind.HOST))
        asyncio.run(main())


def opened(hall):
    folders.write_tables(folder := folders.new_folder(hall), folders.games_for_people()["allocation"])
    number = records.add(hall, 1, "allocation", folder, folders.check(hall, str(folder), False))
    folders.begin(hall, str(folder), str(folder / folders.RUN), False)
    records.open_or_retry(hall, number)
    return number


def in_memory(folder):
    found = (one for one in gc.get_objects() if type(one) is LiveEvent)
    return [one for one in found if one.folder.is_relative_to(folder)]


def test_an_idle_event_sleeps_to_make_room_and_wakes_with_its_people(tmp_path, monkeypatch):
    monkeypatch.setattr(live_events, "MOST_AWAKE", 1)

    async def work(service):
        events, hall = live_events.LiveEvents(service, "http://localhost"), service.hall
        first, second = opened(hall), opened(hall)
        mounts = await asyncio.gather(events.wake(first), events.wake(first))
        assert mounts[0] is mounts[1]
        token = join(in_memory(tmp_path)[0], "Ann", None, consent=False).token
        held = weakref.ref(in_memory(tmp_path)[0])
        with pytest.raises(live_events.Away, match="1 event at once"):
            await events.wake(second)

        mounts[0].idle_seconds = 0
        await mounts[0].task
        assert records.find(hall, first).status is EventStatus.ASLEEP
        while held():  # Its last timer has still to run out.
            await asyncio.sleep(0.1)
            gc.collect()

        await events.wake(second)
        monkeypatch.setattr(live_events, "_SPARE_SECONDS", 0)
        await events.wake(first)
        assert records.find(hall, second).status is EventStatus.ASLEEP
        assert any(event.participants.holder_of(token) for event in in_memory(tmp_path))

        for disabled in (True, False):
            with hall.writing() as db:
                db.get(User, 1).disabled = disabled
            await events.stop_hostless(service)
            if disabled:
                with pytest.raises(live_events.Away, match="may not hold events"):
                    await events.wake(first)
        await events.wake(first)
        await events.close()
        assert records.find(hall, first).status is EventStatus.OPEN

    in_a_hall(tmp_path, work)


def test_a_visitors_game_seats_that_bot_and_leaves_nothing_when_it_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr("dealhall.web.hall.events.temporary_games.LEFT_SECONDS", 0.05)

    async def work(service):
        (scratch := tmp_path / "scratch").mkdir()
        loaded = visitors_study(service.hall, 2, "", "")
        assert [(one.name, one.use) for one in loaded.study.programs] == [("anchorer", "anchorer")]
        await TemporaryGames(service, "http://localhost", scratch).against_bot(loaded, "address", {})
        assert list(scratch.iterdir())
        while list(scratch.iterdir()):
            await asyncio.sleep(0.05)

    in_a_hall(tmp_path, work)
