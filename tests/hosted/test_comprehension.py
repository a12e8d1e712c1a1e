"""The comprehension check."""

import asyncio
import json
import re
import tomllib

import pytest

from dealhall.base.errors import UserError
from dealhall.hosted.comprehension import require_pass, submit
from dealhall.hosted.live_event import Conflict
from dealhall.study.loading import load_study
from dealhall.web.event.person_view import own_view
from tests.support.commands import ROOT
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = [{"name": "people", "human": True}]
CHOICE = {"question": "Which?", "choices": ["This", "That"], "answer": "That", "explanation": "Secret one"}
NUMBER = {"question": "How many?", "answer": 4217.5, "explanation": "Secret two"}
RIGHT = ["That", 4217.5]


def test_only_those_who_pass_are_seated_and_tries_are_counted_once_and_survive_a_restart(tmp_path):
    people = {"check": [CHOICE, NUMBER], "alone": True, "pay": {"currency": "GBP", "show_up": 2}}
    people |= {"screened_out_code": "OUT", "completion_url": "https://example.org/?cc={code}"}

    def told(room, person):
        return json.dumps(own_view(room.event, person, ""))

    async def run():
        async with open_room(study := write_study(tmp_path, PEOPLE, people=people)) as room:
            passes, fails = room.person(participant="a"), room.person(participant="b")
            assert not re.search("4217|Secret|answer", told(room, fails))
            with pytest.raises(Conflict, match="questions about the rules"):
                require_pass(room.event, fails)
            room.event.ask(fails, "alone")
            with pytest.raises(Conflict, match="Nobody is"):
                room.act("start")
            for unfit in ([], ["That", None], ["Other", 1], ["That", "1"], ["That", float("nan")]):
                with pytest.raises(UserError):
                    submit(room.event, fails, unfit)
            for person in (passes, fails, fails):
                submit(room.event, person, ["That", 1])
            assert re.findall(r"4217|Secret \w+", told(room, fails)) == ["Secret two"]
            await room.wait(0)
        async with open_room(study) as room:
            passes, fails = room.event.participants.people.values()
            submit(room.event, fails, ["That", 1.0])
            assert (fails.check_tries, room.event.stage(fails)) == (1, "rules")
            for answers in (["This", 4217.5], RIGHT):
                submit(room.event, fails, answers)
            for answers in (RIGHT, ["This", 0]):
                submit(room.event, passes, answers)
            for person in (passes, fails):
                room.open_page(person)
                room.event.ask(person, "ready")
            room.act("start")
            assert list(room.event.progress.market_of) == [passes.number]
            assert [(one.check_tries, one.passed_check) for one in (passes, fails)] == [(2, True), (2, False)]
            view = own_view(room.event, fails, "")
            assert (view["stage"], view["url"]) == ("screened_out", "https://example.org/?cc=OUT")
            assert view["pay"][-1]["amount"] == "£0.00" and not re.search("4217|Secret", told(room, fails))

    asyncio.run(run())


def test_quitting_gives_no_fresh_tries(tmp_path):
    async def run():
        async with open_room(write_study(tmp_path, PEOPLE, people={"check": [CHOICE]})) as room:
            for answer, again in (("This", False), ("That", True)):
                submit(room.event, person := room.person(), [answer])
                room.event.ask(person, "quit")
                assert own_view(room.event, person, "")["may_join_again"] == again

    asyncio.run(run())


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        ({"check": CHOICE}, r"\[\[people.check\]\]"),
        ({"check": [{"question": "?"}]}, "no 'answer'"),
        ({"check": [NUMBER, CHOICE | {"answer": "that"}]}, r"check\[2\].*one of the choices"),
        ({"check": [CHOICE | {"answer": ["This"]}]}, "one choice, or a number"),
        ({"check": [CHOICE | {"choices": ["That", "That"]}]}, "all different"),
        ({"check": [NUMBER | {"answer": "4"}]}, "without quotes"),
        ({"check": [NUMBER], "check_tries": 0}, "at least 1"),
        ({"check": [NUMBER], "screened_out_code": "A", "completion_code": "A"}, "must differ"),
        ({"check_tries": 3}, "need questions"),
    ],
)
def test_a_mistake_in_a_check_names_its_cause(tmp_path, people, cause):
    with pytest.raises(UserError, match=cause):
        load_study(write_study(tmp_path, PEOPLE, people=people))


def test_the_manuals_check_loads():
    (text,) = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/reference/joining.md").read_text())
    study = load_study({"game": "freight", "agents": PEOPLE, **tomllib.loads(text)}).study
    assert [question.answer for question in study.people.check] == ["Nothing", 15]
