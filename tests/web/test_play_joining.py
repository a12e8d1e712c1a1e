"""The ways into an event, and the ways out of it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import rows, until
from tests.support.events import Event
from tests.support.players import (
    HOSTILE,
    accessible,
    button,
    delay_next_move,
    join,
    ready,
    sees,
    verified_events,
)
from tests.support.studies import write_study

pytestmark = pytest.mark.slow

AGENTS = [{"name": "people", "human": True, "roles": ["shipper"]}, {"name": "r", "roles": ["carrier"]}]
SURVEY = [
    {"name": "fair", "question": "Was it fair?", "kind": "scale", "labels": ["no", "very"], "required": True},
    {"name": "aim", "question": "Your aim?", "kind": "choice", "choices": ["Price", "A match"]},
    {"name": "age", "question": "Your age?", "kind": "number"},
    {"name": "more", "question": "Anything else?", "kind": "text"},
]


def test_a_participant_consents_drops_out_returns_answers_and_gets_a_code(browsers, tmp_path):
    people = {"consent": "We record your moves.", "instructions": "Be kind.", "survey": SURVEY}
    people |= {"completion_code": "C0DE", "completion_url": "https://example.org/done?cc={code}"}
    people |= {"grace_seconds": 1, "fallback": "stand_in", "alone": True}
    hub = {"floor_seconds": 3000, "break_seconds": 0}
    study = write_study(
        tmp_path, AGENTS, blocks=1, episodes=2, people=people, hub=hub, rules={"pacing": "open"}
    )
    with Event(study) as event:
        page = browsers.open(f"{event.join_url}&PROLIFIC_PID=p-77", **PHONE)
        button(page, "I do not agree").click()
        sees(page, "You have not joined")
        assert event.state()["people"] == []
        button(page, "Read it again").click()
        sees(page, "We record your moves.")
        accessible(page)
        button(page, "I agree").click()
        accessible(page)
        join(page, HOSTILE[:28] + "W" * 12)
        assert "p-77" not in page.url
        sees(page, "Be kind.")
        accessible(page)
        accessible(ready(page))
        button(page, "Start now").click()
        sees(page, "Your move")

        # The phone goes away, and the host's link brings its owner back on another device.
        page.goto("about:blank")
        until(lambda: event.state()["people"][0]["stand_in"])
        [person] = event.state()["people"]
        assert person["participant"] == "p-77"
        page = browsers.open(person["rejoin_url"], **PHONE)
        sees(page, "You offered")  # The stand-in did.
        assert "#" not in page.url
        button(page, "Leave").click()
        button(page, "Leave the table").click()

        # The host hands the seat over as a move is on its way. Both days are then retold, and the page
        # stays on the second, with what was typed.
        sees(page, "Day 2 of 2")
        page.get_by_label("Your price").fill("12")
        delay_next_move(page)
        page.get_by_label("Message").fill("Still here")
        button(page, "Say").click()
        event.act("stand_in", person=1)
        sees(page, "A stand-in has your seat")
        sees(page, "may not have counted")
        expect(button(page, "Leave")).to_be_disabled()
        accessible(page)
        button(page, "I am back").click()
        expect(button(page, "Leave")).to_be_enabled()
        expect(page.get_by_label("Your price")).to_have_value("12")
        sees(page, "Last day: you earned $0.00")
        button(page, "Leave").click()
        button(page, "Leave the table").click()

        button(page, "Send my answers").click()
        expect(page.get_by_role("radio", name="1")).to_be_focused()  # It is required.
        page.get_by_role("radio", name="6").check()
        page.get_by_label("A match").check()
        page.get_by_label("Anything else?").fill("It was <b>fine</b>.")
        accessible(page)
        button(page, "Send my answers").dblclick()
        sees(page, "C0DE")
        page.reload()
        expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/done?cc=C0DE")
        accessible(page)
        assert "p-77" not in str(verified_events(event))

    [row] = rows(event.folder / "private/people.csv")
    assert [row[f"survey_{one['name']}"] for one in SURVEY] == ["6", "A match", "", "It was <b>fine</b>."]


def test_people_who_mistype_wait_in_vain_quit_or_are_removed_are_each_told(browsers, tmp_path):
    study = write_study(tmp_path, AGENTS, people={"lobby_seconds": 1, "timeout_code": "LATE"})
    with Event(study) as event:
        page = browsers.open(event.url)
        page.get_by_label("Room code").fill("AAAA-AAAA")
        button(page, "Continue").click()
        expect(page.get_by_role("alert")).to_be_visible()
        accessible(page)
        page.get_by_label("Room code").fill(f" {event.state()['room'].lower().replace('-', '')} ")
        button(page, "Continue").click()
        button(join(page), "I am ready").click()

        leaver = join(browsers.open(event.join_url))
        button(leaver, "Quit").click()
        button(leaver, "Stay").click()
        expect(button(leaver, "Quit")).to_be_focused()
        button(leaver, "Quit").click()
        accessible(leaver)
        button(leaver, "Leave for good").click()
        sees(leaver, re.compile("You are person 2. To have your words and answers withdrawn"))

        button(leaver, "Join again").click()
        button(leaver.get_by_role("dialog"), "Join again").click()
        join(leaver)
        event.act("remove", person=3)
        sees(leaver, "The host has removed you")
        accessible(leaver)

        sees(page, "LATE")
        accessible(page)
        assert [one["stage"] for one in event.state()["people"]] == ["timed_out", "quit", "removed"]
        event.act("end")
        sees(browsers.open(event.join_url), "This event is closed")
