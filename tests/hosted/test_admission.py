"""Who may join an event, who is known again, and what those without a code are told."""

import asyncio

import pytest

from dealhall.base.errors import UserError
from dealhall.hosted.admission import Browser, join
from dealhall.hosted.live_event import Conflict
from dealhall.hosted.participant_ids import looks_like
from dealhall.study.loading import load_study
from dealhall.web.event.person_view import own_view, room_view
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = [{"name": "people", "human": True}]
PAY = {"currency": "GBP", "show_up": 2, "rate": 0.01, "floor": 0.5}
URL = "https://app.prolific.com/submissions/complete?cc="
PROLIFIC = {"completion_url": URL + "{code}", "completion_code": "DONE", "timeout_code": "LATE"}
RETURN = "Please return your submission on Prolific."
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


def test_a_browser_is_known_again_by_its_key_or_token_and_nobody_by_their_id(tmp_path):
    mine, theirs = Browser("m" * 32), Browser("t" * 32)

    def number(room, id, browser):
        return join(room.event, "", None, consent=True, query=f"participant={id}", browser=browser).number

    async def run():
        async with open_room(study := write_study(tmp_path, PEOPLE)) as room:
            assert [number(room, id, mine) for id in ("", "{{%PID%}}", "A1", "a1", "")] == [1] * 5
            room.act("lock")
            await room.wait(0)
        async with open_room(study) as room:
            assert number(room, "A1", mine) == 1
            room.act("unlock")
            with pytest.raises(Conflict, match="already"):
                number(room, "A1", theirs)
            walk_in = room.event.participants.people[number(room, "", theirs)]
            with pytest.raises(Conflict, match="already"):
                number(room, "A1", theirs)
            assert number(room, "B2", Browser(token=walk_in.token)) == 2
            assert number(room, "C3", mine) == 3  # The next person at a shared computer.
            with pytest.raises(Conflict, match="already"):
                number(room, "A1", mine)
            room.event.ask(finished := join(room.event, "", None, consent=True), "quit")
            assert number(room, "D4", Browser(token=finished.token)) == 5
            assert [one.participant for one in room.event.participants.people.values()] == [
                *("A1", "B2", "C3", None, "D4")
            ]

    asyncio.run(run())


@pytest.mark.parametrize("people", [{"pay": PAY}, PROLIFIC])
def test_a_paid_study_takes_only_ids_that_can_be_paid_and_each_once(tmp_path, people):
    refused = {
        "has none": [None, " ", "\u200b"],
        "placeholder": [
            "{{%PROLIFIC_PID%}}",
            "%7B%7B%25PROLIFIC_PID%25%7D%7D",
            "${e://Field/id}",
            "[ID]",
            "ID",
            "null",
        ],
        "Nobody could be paid": ["a,b", "=1+1", "5f 3a", "5f\u200b3a", "-5", "\uff15f3a"],
        "one line": ["a\nb", "a" * 201],
        "already": ["5F3A", " 5f3a ", "5f3a.", "5f3a@email.prolific.com", "007"],
    }

    async def run():
        async with open_room(write_study(tmp_path, PEOPLE, people=people)) as room:
            assert [room.person(participant=id).number for id in ("5f3a", "7", "70", "a.b@c.org")] == [
                1,
                2,
                3,
                4,
            ]
            for cause, ids in refused.items():
                for id in ids:
                    with pytest.raises(Conflict, match=cause) as refusal:
                        room.person(participant=id)
                    assert ("return your submission" in str(refusal.value)) == (people == PROLIFIC)

    asyncio.run(run())


@pytest.mark.parametrize(("people", "again"), [({}, True), ({"pay": PAY, "id_parameters": []}, False)])
def test_a_room_paid_in_cash_needs_no_ids_and_offers_no_second_visit(tmp_path, people, again):
    async def run():
        async with open_room(write_study(tmp_path, PEOPLE, people=people)) as room:
            room.event.ask(person := room.person(), "quit")
            view = own_view(room.event, person, "")
            assert (view["may_join_again"], view["last_words"]) == (again, [])

    asyncio.run(run())


def test_everybody_from_prolific_without_a_code_is_told_to_return_the_submission(tmp_path):
    async def run():
        people = PROLIFIC | {"pay": PAY, "most": 5}
        study = write_study(tmp_path, PEOPLE, blocks=1, episodes=1, people=people, rules={"pacing": "open"})
        async with open_room(study) as room:
            plays = room.person(participant="a")
            room.act("start")
            idles = room.person(participant="b", attentive=False)
            room.event.ask(quits := room.person(participant="c"), "quit")
            room.act("remove", person=(removed := room.person(participant="d")).number)
            room.act("start")
            late = room.person(participant="e")
            assert own_view(room.event, plays, "")["on_quitting"] == [
                "You get no completion code.",
                "You lose the £2.00 for taking part and the £0.50 minimum for results.",
                "You are paid for your results in each {episode} that is already over.",
                "You will have to return your submission on Prolific.",
            ]
            await room.until(lambda: room.event.progress.at_rest, step=2)
            for action, cause in (("unlock", "full"), ("lock", "locked"), ("end", "ended")):
                room.act(action)
                with pytest.raises(Conflict, match=f"{cause}.*return your submission"):
                    room.person(participant="f")
            views = [own_view(room.event, one, "") for one in (plays, late, idles, quits, removed)]
            assert [(view["stage"], view["url"], view["last_words"]) for view in views] == [
                ("done", URL + "DONE", []),
                ("timed_out", URL + "LATE", []),
                *((stage, None, [RETURN]) for stage in ("idle", "quit", "removed")),
            ]

    asyncio.run(run())


@pytest.mark.parametrize(
    ("url", "codes", "cause"),
    [
        (URL + "{code}", {"completion_code": "A"}, "Set timeout_code under"),
        (URL + "{code}", {"timeout_code": "A"}, "Set completion_code under"),
        ("https://APP.prolific.co:443/?cc={code}", {}, "Set completion_code and timeout_code"),
        (URL + "A", {"completion_code": "B"}, "must be the completion_code"),
        (URL + "A", {"timeout_code": "A"}, "must be the completion_code"),
    ],
)
def test_a_prolific_link_needs_the_codes_that_prolific_knows(tmp_path, url, codes, cause):
    begun = load_study(write_study(tmp_path, PEOPLE)).study
    study = write_study(tmp_path, PEOPLE, people={"completion_url": url, **codes})
    with pytest.raises(UserError, match=cause):
        load_study(study)
    assert load_study(study, begun=begun).study.people.completion_url == url  # So that it can resume.


@pytest.mark.parametrize(
    ("url", "paid", "codes"),
    [
        (URL + "C1A2", True, {"done": "C1A2"}),
        ("https://notprolific.com/prolific.com?cc={code}", False, {}),
        ("https://prolific.com.example.org/?cc=C1A2", False, {}),
    ],
)
def test_prolific_is_known_by_its_host_and_its_own_link_gives_the_code(tmp_path, url, paid, codes):
    people = load_study(write_study(tmp_path, PEOPLE, people={"completion_url": url})).study.people
    assert (people.needs_id, people.fixed_codes) == (paid, codes)
