"""What people and their host see of idleness, of a stand-in's earnings and of a locked room."""

import json
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import rows, until
from tests.support.events import Event, EventInThread
from tests.support.players import accessible, button, join, ready, sees
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

AGENTS = [{"name": "people", "human": True, "roles": ["shipper"]}]


def study_of(folder, episodes, **hub):
    agents = [*AGENTS, {"name": "rv", "roles": ["carrier"]}]
    rules = {"pacing": "open", "turns": 4, "lane_price_max": 1000}
    return write_study(
        folder, agents, blocks=1, episodes=episodes, rules=rules, hub=hub, people={"alone": True}
    )


@pytest.mark.process
@pytest.mark.one_browser
def test_an_idle_person_is_told_at_once_and_ctrl_c_then_leaves_final_results(browsers, tmp_path):
    with Event(study_of(tmp_path, 2, floor_seconds=1, break_seconds=3)) as event:
        page = join(browsers.open(event.join_url, **PHONE))
        sees(page, "Somebody who makes none at all gets no completion code")
        button(ready(page), "Start now").click()
        until(lambda: event.state()["people"][0]["idle"])
        event.act("pause")
        sees(page, "Not counted for you")
        sees(page, "You made no move in this day")
        sees(page, "A stand-in has your seat")
        accessible(page)
        event.act("resume")
        sees(page, "there is no completion code")
        expect(page.locator("#code")).to_have_count(0)
        accessible(page)
        until(lambda: "Every market has finished" in event.output)
        event.process.send_signal(signal.SIGINT)
        assert event.process.wait(60) == 0, event.output
    assert json.loads((event.folder / "run.json").read_text())["finished"] and "so far" not in event.output
    [row] = rows(event.folder / "private/people.csv")
    assert (row["stage"], row["code"], row["moves"]) == ("idle", "", "0")


def test_the_total_is_the_sum_of_what_the_page_called_earnings_and_the_rest_is_explained(browsers, tmp_path):
    agents = [{"name": "people", "human": True, "copies": 2}]
    hub = {"move_seconds": 600, "break_seconds": 0}
    with EventInThread(
        write_study(tmp_path, agents, game="allocation", blocks=1, episodes=2, hub=hub)
    ) as event:
        page = ready(join(browsers.open(event.join_url, **PHONE)))
        partner = event.person(plays=False)
        event.act("start")
        event.act("stand_in", person=1)

        # A stand-in talks, and the person comes back to buy.
        partner.send(
            {"type": "say", "table": 1, "text": ""}, request=until(lambda: partner.heard("request"))[0]["id"]
        )
        [request] = until(lambda: partner.heard("request")[1:])
        button(page, "I am back").click()
        until(lambda: not event.state()["people"][0]["stand_in"])
        partner.send(
            {"type": "commit", "table": 1, "terms": {partner.brief["seat"]: {}}}, request=request["id"]
        )
        page.get_by_label("Purchase: r3 for you").fill("2")
        button(page, "Commit").click()
        sees(page, "Last round: you earned 10 points")

        for person in (1, 2):
            event.act("stand_in", person=person)
        sees(page, "Your total over 1 round is 10 points")
        sees(page, "1 round in which you made no move is not in your total.")
        accessible(page)
        event.close_down()
    row = rows(event.folder / "private/people.csv")[0]
    assert (row["payoff"], row["shared_episodes"], row["stand_in_episodes"]) == ("10", "1", "1")


@pytest.mark.one_browser
def test_an_episode_that_ends_before_their_turn_is_not_promised_to_them(browsers, tmp_path):
    hub = {"move_seconds": 600, "break_seconds": 0}
    agents = [*AGENTS, {"name": "carriers", "human": True, "roles": ["carrier"]}]
    with EventInThread(write_study(tmp_path, agents, blocks=1, episodes=2, hub=hub)) as event:
        page = ready(join(browsers.open(event.join_url, **PHONE)))
        shipper = event.person(plays=False)
        event.act("start")
        shipper.send({"type": "leave", "table": 1}, request=until(lambda: shipper.heard("request"))[0]["id"])
        page.get_by_text("Last day:").click()
        sees(page, "It joins your total only if you move in a later one")
        shipper.send(
            {"type": "leave", "table": 1}, request=until(lambda: shipper.heard("request")[1:])[0]["id"]
        )
        sees(page, "Your turn never came")
        sees(page, "2 days in which you made no move are not in your total.")


@pytest.mark.one_browser
def test_the_host_locks_the_room_and_somebody_removed_is_refused_on_the_page(browsers, tmp_path):
    with EventInThread(study_of(tmp_path, 1)) as event:
        host, screen = browsers.open(event.host_url, **PHONE), browsers.open(event.watch_url)
        inside = join(browsers.open(event.join_url))
        event.act("remove", person=event.person(participant="PID1").number)
        again = browsers.open(f"{event.join_url}&participant=pid%E2%80%8B1", **PHONE)
        sees(again, "was removed, and cannot join again")

        button(host, "Lock the room").click()
        expect(host.locator("#status")).to_have_text("Locked")
        expect(screen.get_by_text("The room is locked")).to_be_visible()
        accessible(host)
        sees(late := browsers.open(f"{event.join_url}&participant=PID2", **PHONE), "The room is locked")
        inside.reload()
        sees(inside, "How to play")
        button(host, "Unlock the room").click()
        expect(host.locator("#status")).to_have_text("Open to join")
        late.reload()
        join(late)
