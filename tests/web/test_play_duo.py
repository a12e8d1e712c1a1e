"""People fight a duo battle in a browser, and the host, the room and the viewer follow it."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE, tap
from tests.support.commands import until
from tests.support.events import Event, EventInThread
from tests.support.phones import usable
from tests.support.players import button, join, ready, sees, tab_to, verified_events
from tests.support.studies import write_study
from tests.support.viewers import viewing

pytestmark = [pytest.mark.browser, pytest.mark.showdown]

AGENTS = [
    {"name": "people", "human": True, "copies": 2, "roles": ["home"]},
    {"name": "greedy", "copies": 2, "roles": ["away"]},
]
RULES_TOLD = """async (all) => {
    const game = (await import("/games/duo/static/page.js")).default;
    return all.map((rules) => game.rules({ rules }).map((part) => part.textContent).join(" "));
}"""


def touch(_, target):
    tap(target)


def key(page, target):
    tab_to(page, target).press("Enter")


def heading(page):
    return page.locator(".result h2, .duo-turn.is-due h2").all_inner_texts()


def pick(page, press):
    """The first move, at the first target, or else the first switch."""
    press(page, page.locator(".duo-option").first)
    if (targets := page.get_by_role("group", name="Target").get_by_role("button")).count():
        press(page, targets.first)


def play_on(players):
    """Everybody skips the talk and takes their first choice, until the battle ends."""

    def step():
        for page, press in players:
            if heading(page) == ["Talk with your partner"]:
                press(page, button(page, "Skip to choosing"))
            elif heading(page) in (["Make your choice"], ["Send out another Pokémon"]):
                pick(page, press)
                press(page, button(page, "Confirm my choice"))
                if page.locator("dialog[open]").count():
                    press(page, button(page, "Nothing is agreed"))
        return all(page.locator(".result").count() for page, _ in players)

    until(step, 120)


def test_two_people_plan_and_fight_by_touch_and_by_keyboard(showdown, browsers, tmp_path):
    study = write_study(
        tmp_path,
        AGENTS,
        game="duo",
        blocks=1,
        episodes=1,
        rules={"swap": False, "most_turns": 2},
        hub={"move_seconds": 600, "break_seconds": 6},
        people={"beliefs": True},
    )
    with EventInThread(study) as event:
        phone, laptop = (ready(join(browsers.open(event.join_url, **size))) for size in (PHONE, {}))
        until(lambda: event.state()["started"])
        event.act("start", fill=True)
        told = phone.evaluate(RULES_TOLD, [{}, *({"talk": talk} for talk in ("none", "text", "plans"))])
        assert "talk" not in told[0].lower() and "cannot talk" in told[1]
        assert "messages only" in told[2] and "cannot send messages" in told[3]
        players = [(phone, touch), (laptop, key)]
        until(lambda: heading(phone) or heading(laptop))
        (first, press_first), (second, press_second) = players if heading(phone) else players[::-1]

        sees(first, "Talk binds nobody.")
        expect(button(first, "Propose")).to_be_disabled()
        pick(first, press_first)
        tab_to(first, first.get_by_label("Ask your partner")).press("ArrowDown")
        tab_to(first, first.get_by_label("Message")).type("<b>Together</b>")
        press_first(first, button(first, "Propose"))
        sees(second, "proposes: you play any move at")
        second.reload()
        sees(second, "<b>Together</b>")
        for page, _ in players:
            usable(page)
        press_second(second, button(second, "Accept"))

        sees(first, "You agreed to")
        first.reload()
        press_first(first, first.locator(".duo-turn .banner button"))
        tab_to(first, first.get_by_label("Your partner is to play")).press("ArrowDown")
        press_first(first, button(first, "Send my move"))
        sees(first, "Waiting for the others")
        sees(second, "You agreed to any move at")
        usable(second)
        play_on(players)
        event.act("pause")  # The result stays up for as long as it is looked at.
        for page, _ in players:
            sees(page, "Neither team had won after 2 turns.")
            expect(page.locator("img")).to_have_count(0)

        room = browsers.open(event.watch_url)
        sees(room.locator("#play"), "No winner")
        expect(room.locator(".node")).to_have_count(4)
        assert not re.search("deal\\b|match", room.locator("#play").inner_text(), re.IGNORECASE)
        assert not re.search("referee|moves|Together", json.dumps(event.watch()))
        event.act("resume")
        event.close_down()
        events = verified_events(event)

    offer = next(one for one in events if one["type"] == "offer")
    [partner] = offer["terms"].keys() - {offer["seat"]}
    commit = next(one for one in events if one["type"] == "commit" and one["seat"] == offer["seat"])
    assert commit["terms"] == {offer["seat"]: offer["terms"][offer["seat"]]}
    assert commit["belief"] == {partner: offer["terms"][partner]}
    with (event.folder / "private/people.csv").open(encoding="utf-8-sig") as file:
        assert [(row["episodes"], row["payoff"]) for row in csv.DictReader(file)] == [("1", "0")] * 2


def simulators(parent):
    """The Node processes that a process has started."""
    tasks = Path(f"/proc/{parent}/task").glob("*/children")
    children = [Path("/proc", pid) for task in tasks for pid in task.read_text().split()]
    return [child for child in children if b"showdown.cjs" in (child / "cmdline").read_bytes()]


@pytest.mark.process
@pytest.mark.one_browser
def test_one_person_practises_then_starts_alone_and_no_simulator_outlives_the_server(showdown, browsers):
    with Event("duo-live") as event:
        page = join(browsers.open(event.join_url))
        page.get_by_role("button", name=re.compile("practi", re.IGNORECASE)).click()
        sees(page, "The battle begins")
        [simulator] = simulators(event.process.pid)
        page.reload()
        ready(page)
        button(page, "Start now against programs").click()
        until(lambda: heading(page))
        pick(page, key)
        button(page, "Propose").click()
        sees(page, re.compile(r"Turn 1\. Home \d (accepted|proposed)"))
        event.process.terminate()
        event.process.wait(60)
        assert "Traceback" not in event.output
        until(lambda: not simulator.exists() or not (simulator / "cmdline").read_bytes())


def test_the_viewer_shows_the_field_and_each_pokemons_health(duo_run, browsers):
    with viewing(duo_run, 1) as link:
        page = browsers.open(link)
        field, health = (page.locator(f'[data-panel="{title}"]') for title in ("Field", "Health"))
        expect(field.get_by_role("cell", name="None")).not_to_have_count(0)
        assert health.locator("circle title", has_text=": 0%").count() >= 6
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        sees(field, "Battle turn 1")
        expect(field.get_by_role("cell", name="100%")).to_have_count(4)
        expect(health.locator(".legend li")).to_have_count(4)
