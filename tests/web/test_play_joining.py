"""The ways into an event, and the ways out of it."""

import re

import pytest
from playwright.sync_api import expect

from dealhall.hosted.participants import read_participants
from tests.support.browsers import PHONE, double_click
from tests.support.commands import rows, until
from tests.support.events import EventInThread, Refused
from tests.support.players import (
    HOSTILE,
    accessible,
    button,
    delay_next_move,
    join,
    ready,
    seated,
    sees,
    take_over,
    verified_events,
)
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

SURVEY = [
    {"name": "fair", "question": "Was it fair?", "kind": "scale", "labels": ["no", "very"], "required": True},
    {"name": "aim", "question": "Your aim?", "kind": "choice", "choices": ["Price", "A match"]},
    {"name": "age", "question": "Your age?", "kind": "number"},
    {"name": "more", "question": "Anything else?", "kind": "text"},
]
CHECK = [
    {"question": "With no deal you earn?", "choices": ["Nothing", "Half"], "answer": "Nothing"},
    {"question": "55 less 40?", "answer": 15, "explanation": "Subtract <b>it</b>."},
]


def event_of(folder, episodes=1, **people):
    agents = [{"name": "people", "human": True}]
    hub, rules = {"floor_seconds": 3000, "break_seconds": 0}, {"pacing": "open"}
    study = write_study(folder, agents, blocks=1, episodes=episodes, people=people, hub=hub, rules=rules)
    return EventInThread(study)


def leave(page):
    button(page, "Leave").click()
    button(page, "Leave the table").click()


def fail_once(page, url):
    page.route(url, lambda route: route.abort(), times=1)


def lose_next_reply(page):
    page.evaluate(
        """() => {
            const real = fetch;
            window.fetch = async (...request) => {
                window.fetch = real;
                await real(...request);
                throw new TypeError("lost");
            };
        }"""
    )


def test_lost_replies_and_files_more_tabs_and_a_late_id_make_one_person_whom_no_stranger_can_be(
    browsers, tmp_path
):
    with event_of(tmp_path, most=1) as event:
        page = browsers.open(event.join_url, **PHONE)
        tab = browsers.open(f"{event.join_url}&participant=A17", beside=page)
        sees(tab, "What shall we call you?")
        sees(page, "What shall we call you?")
        lose_next_reply(page)
        button(page, "Join").click()
        sees(page, "The server cannot be reached")
        assert [one["participant"] for one in event.state()["people"]] == [None]
        join(page)
        join(tab)
        sees(page, "Another tab has your seat")
        for file in ("**/freight/**/page.js", "**/play/board.js"):
            fail_once(tab, file)
            tab.reload()
            sees(tab, "How to play")
        assert [one["participant"] for one in event.state()["people"]] == ["A17"]
        sees(browsers.open(f"{event.join_url}&participant=A17"), "This event is full")


def test_from_prolific_nobody_starts_without_an_id_the_rule_of_pay_and_a_passed_check(browsers, tmp_path):
    pay = {"currency": "GBP", "show_up": 2, "rate": 0.01}
    with event_of(tmp_path, consent="Fine?", pay=pay, check=CHECK, alone=True) as event:
        page = browsers.open(event.join_url + "&PROLIFIC_PID={{%PROLIFIC_PID%}}", **PHONE)
        sees(page, re.compile("placeholder '{{%PROLIFIC_PID%}}'.*return your submission"))

        def enter(id):
            page.goto(f"{event.join_url}&PROLIFIC_PID={id}&STUDY_ID=s1&SESSION_ID=of-{id}")
            button(page, "I agree").click()
            sees(join(page), "You get £2.00 for taking part")
            expect(button(page, "I am ready")).to_have_count(0)

        def answer(number):
            page.get_by_label("Nothing").check()
            page.get_by_label("55 less 40?").clear()
            page.get_by_label("55 less 40?").fill(number)
            button(page, "Check my answers").click()

        enter("a1")
        with pytest.raises(Refused, match="409: Answer the questions"):
            event.call("/api/me", {"action": "ready"}, read_participants(event.folder)[1].token)
        answer("95")
        sees(page, "Subtract <b>it</b>.")
        expect(page.get_by_text("1 answer was not right")).to_be_in_viewport()
        page.reload()
        expect(page.get_by_label("55 less 40?")).to_have_value("95")
        sees(page, "You have 1 more try")
        accessible(page)
        answer("40")
        sees(page, "You did not pass the check")
        sees(page, "Please return your submission")
        expect(page.get_by_role("button")).to_have_count(0)

        enter("b2")
        answer("15.0")
        button(ready(page), "Start now").click()
        sees(page, "Your move")
        button(page, "Quit").click()
        sees(page, "You lose the £2.00 for taking part.")
        sees(page, "in each day that is already over")
        button(page, "Leave for good").click()
        sees(page, "Please return your submission")
    kept = [(one.exit, one.study_id, one.session_id) for one in read_participants(event.folder).values()]
    assert kept == [("screened_out", "s1", "of-a1"), ("quit", "s1", "of-b2")]


def test_a_participant_joins_only_by_consenting_and_their_id_stays_out_of_sight(browsers, tmp_path):
    with event_of(tmp_path, consent="We record your moves.", instructions="Be kind.", alone=True) as event:
        page = browsers.open(f"{event.join_url}&PROLIFIC_PID=p-77", **PHONE)
        button(page, "I do not agree").click()
        sees(page, "You have not joined")
        sees(page, "Please return your submission")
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
        event.act("pause")
        button(page, "Start now").click()
        sees(page, "Play begins when the host resumes")
        event.act("resume")
        sees(page, "Your move")
        leave(page)
        sees(page, "Your completion code")
        assert event.state()["people"][0]["participant"] == "p-77"
        assert "p-77" not in str(verified_events(event))


def test_the_hosts_link_brings_a_dropout_back_on_another_device(browsers, tmp_path):
    with event_of(tmp_path, grace_seconds=0.3, fallback="stand_in") as event:
        (shipper := seated(event)["shipper"]).drop()
        [person] = until(lambda: [one for one in event.state()["people"] if one["stand_in"]])
        page = browsers.open(person["rejoin_url"], **PHONE)
        sees(page, "Your stand-in offered")
        assert "#" not in page.url
        leave(page)
        until(lambda: shipper.me()["stage"] == "done")


def test_a_seat_handed_over_as_a_move_is_on_its_way_comes_back_with_what_was_typed(browsers, tmp_path):
    with event_of(tmp_path, episodes=3) as event:
        leave(page := take_over(browsers, shipper := seated(event)["shipper"], **PHONE))
        sees(page, "Round 2 of 3")
        page.get_by_label("Your price").fill("12")
        delay_next_move(page)
        page.get_by_label("Message").fill("Still here")
        button(page, "Say").click()
        event.act("stand_in", person=shipper.number)
        sees(page, "A stand-in has your seat")
        sees(page, "may not have counted")
        expect(button(page, "Leave")).to_be_disabled()
        accessible(page)
        button(page, "I am back").click()  # Both days are sent again, and the page stays on the second.
        expect(button(page, "Leave")).to_be_enabled()
        expect(page.get_by_label("Your price")).to_have_value("12")
        sees(page, "Last day: you earned $0.00")
        event.act("end")
        sees(page, "this round is the last")
        leave(page)
        sees(page, "Your completion code")


def test_the_survey_comes_before_the_code_and_its_answers_are_kept(browsers, tmp_path):
    codes = {"completion_code": "C0DE", "completion_url": "https://example.org/done?cc={code}"}
    with event_of(tmp_path, survey=SURVEY, alone=True, **codes) as event:
        (person := event.person(plays=False)).ask("alone")
        leave(page := take_over(browsers, person, **PHONE))
        button(page, "Send my answers").click()
        expect(page.get_by_role("radio", name="1")).to_be_focused()  # It is required.
        page.get_by_role("radio", name="6").check()
        page.get_by_label("A match").check()
        page.get_by_label("Anything else?").fill("It was <b>fine</b>.")
        page.route(
            "**/api/me", lambda route: route.abort()
        )  # The old page's poll could use up a single failure.
        page.reload()
        sees(page, "This page keeps trying")
        page.unroute("**/api/me")
        expect(page.get_by_label("A match")).to_be_checked()
        accessible(page)
        double_click(button(page, "Send my answers"))
        sees(page, "C0DE")
        page.reload()
        expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/done?cc=C0DE")
        accessible(page)
        event.close_down()
    [row] = rows(event.folder / "private/people.csv")
    assert [row[f"survey_{one['name']}"] for one in SURVEY] == ["6", "A match", "", "It was <b>fine</b>."]


@pytest.mark.one_browser
def test_somebody_who_mistypes_the_code_and_then_waits_in_vain_is_told_each_time(browsers, tmp_path):
    with event_of(tmp_path, lobby_seconds=1, timeout_code="LATE") as event:
        page = browsers.open(event.url)
        page.get_by_label("Room code").fill("AAAA-AAAA")
        button(page, "Continue").click()
        expect(page.get_by_role("alert")).to_be_visible()
        accessible(page)
        page.get_by_label("Room code").fill(f" {event.state()['room'].lower().replace('-', '')} ")
        button(page, "Continue").click()
        button(join(page), "I am ready").click()
        sees(page, "LATE")
        accessible(page)
        assert [one["stage"] for one in event.state()["people"]] == ["timed_out"]


@pytest.mark.one_browser
def test_people_who_quit_are_removed_or_come_too_late_are_each_told(browsers, tmp_path):
    with event_of(tmp_path) as event:
        page = join(browsers.open(event.join_url))
        button(page, "Quit").click()
        button(page, "Stay").click()
        expect(button(page, "Quit")).to_be_focused()
        button(page, "Quit").click()
        accessible(page)
        button(page, "Leave for good").click()
        sees(page, re.compile("You are person 1. To have your words and answers withdrawn"))

        button(page, "Join again").click()
        button(page.get_by_role("dialog"), "Join again").click()
        join(page)
        event.act("remove", person=2)
        sees(page, "The host has removed you")
        accessible(page)
        assert [one["stage"] for one in event.state()["people"]] == ["quit", "removed"]
        event.act("end")
        sees(browsers.open(event.join_url), "This event is closed")
