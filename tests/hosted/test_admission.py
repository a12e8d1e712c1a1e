"""Who may join an event, after a removal or in a locked room."""

import asyncio

import pytest

from dealhall.hosted.admission import join
from dealhall.hosted.live_event import Conflict
from dealhall.hosted.participant_ids import looks_like
from dealhall.web.event.person_view import room_view
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = [{"name": "people", "human": True}]
RESPELT = [
    *("PID1", "pid1", "Pid1", "P I D 1", "PID\u200b1", "\ufeffPID1\u2060", "PI\u00adD1", "PID1\ufe0f"),
    *("PID1\u3164", "PID1\u2800", "\u202ePID1", "PID\u034f1", "P\u00cdD1", "PIDl", "PlD1", "pidI"),
    *("\uff30\uff29\uff24\uff11", "\U0001d40fID\u00b9", "\u0420ID1", "\u0440\u0456d1", "\u03a1\u0399D1"),
]


def test_somebody_removed_stays_out_under_any_spelling_or_none_and_after_a_restart(tmp_path):
    def turned_away(event):
        for id in RESPELT:
            with pytest.raises(Conflict, match="was removed"):
                join(event, "", id, consent=True)
        for id in (None, "", "\u200b", "\u3164"):
            with pytest.raises(Conflict, match="only people with a participant id"):
                join(event, "", id, consent=True)

    async def run():
        async with open_room(study := write_study(tmp_path, PEOPLE)) as room:
            room.act("remove", person=room.person(participant="PID1").number)
            turned_away(room.event)
        async with open_room(study) as room:
            turned_away(room.event)
            assert [room.person(participant=id).number for id in ("PID2", "PID11", "PID")] == [2, 3, 4]

    asyncio.run(run())


@pytest.mark.parametrize(
    ("id", "other", "same"),
    [
        ("BMO", "\u0412\u041c0", True),
        ("sam", "SAM", True),
        ("sam", "sarn", True),
        ("\u0432\u0435\u0440\u0430", "\u0412\u0415\u0420\u0410", True),
        ("5f8a1c", "5f8a1e", False),
        ("1-23", "12-3", False),
        ("\u738b\u4f1f", "\u738b\u82b3", False),
    ],
)
def test_look_alikes_are_one_id_and_other_ids_are_not(id, other, same):
    assert looks_like(id, other) == looks_like(other, id) == same


def test_one_id_joins_once_in_any_case_but_ids_that_only_look_alike_are_two_people(tmp_path):
    async def run():
        async with open_room(write_study(tmp_path, PEOPLE)) as room:
            room.person(participant="Team-I")
            with pytest.raises(Conflict, match="already"):
                room.person(participant="team-\u200bi")
            room.act("remove", person=room.person().number)
            assert (room.person(participant="Team-l").number, room.person().number) == (3, 4)

    asyncio.run(run())


def test_a_locked_room_admits_nobody_new_even_after_a_restart_and_its_people_come_back(tmp_path):
    async def run():
        async with open_room(study := write_study(tmp_path, PEOPLE)) as room:
            token = room.person().token
            room.act("lock")
            await room.wait(0)
        async with open_room(study) as room:
            with pytest.raises(Conflict, match="locked"):
                room.person(participant="new")
            assert (room_view(room.event, "")["open"], room_view(room.event, "")["locked"]) == (False, True)
            room.open_page(room.event.participants.holder_of(token))
            room.act("start")
            await room.play_out()
            assert len(room.event.at("done")) == 1
            room.act("unlock")
            assert room.person().number == 2

    asyncio.run(run())
