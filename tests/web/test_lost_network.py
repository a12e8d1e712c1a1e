"""Pages on a phone that sleeps, or loses its network.

A page's timers stand still from the moment that it sleeps. So what it then does, it does at once.
"""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.network import Network
from tests.support.players import button, seated, sees, verified_events
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

LOST = "The connection is lost"


@contextmanager
def open_floor(folder, grace_seconds=600):
    study = write_study(
        folder,
        [{"name": "people", "human": True}],
        rules={"pacing": "open", "lane_price_min": 1000.0, "lane_price_max": 1000.0, "volatility": 0.0},
        hub={"floor_seconds": 3000},
        people={"grace_seconds": grace_seconds},
        conditions=[{"seats": {"shipper": 1, "carrier": 1}, "blocks": 1, "episodes": 1}],
    )
    with EventInThread(study) as event, Network(event.url) as network:
        people = seated(event)
        until(lambda: all(person.floor for person in people.values()))
        yield event, network, people["shipper"], people["carrier"]


def open_with_clock(browsers, url):
    page = browsers.open("about:blank", **PHONE)
    page.clock.install()
    page.goto(url)
    return page


def sit_down(browsers, network, person):
    """The page takes the seat from the scripted person, who then leaves."""
    page = open_with_clock(browsers, f"{network.url}/#{person.token}")
    sees(page, "You are ")
    person.drop()
    return page


def sleep(page, minutes=10):
    """As on a real phone, only the date moves on."""
    page.clock.set_fixed_time(
        now := page.evaluate("Date.now()") / 1000
    )  # Or it would be past by the next line.
    page.clock.pause_at(now)
    page.clock.set_system_time(now + 60 * minutes)


def wake(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def say(page, text):
    page.get_by_label("Message").fill(text)
    button(page, "Say").click()


def said(event):
    return [one["text"] for one in verified_events(event) if one["type"] == "say"]


def clock_of(event):
    seconds = -(-event.state()["markets"][0]["ms"] // 1000)
    return f"{seconds // 60}:{seconds % 60:02}"


def test_a_player_who_wakes_sees_the_present_and_each_move_made_while_cut_off_counts_once(browsers, tmp_path):
    with open_floor(tmp_path) as (event, network, shipper, carrier):
        page = sit_down(browsers, network, shipper)
        network.go_silent(sends=True)
        say(page, "unanswered")
        until(lambda: said(event) == ["unanswered"])
        sleep(page)
        carrier.send({"type": "offer", "table": 1, "terms": {"price": 105000}})
        until(lambda: carrier.heard("offer"))
        event.act("add_time", seconds=300)
        event.act("pause")
        network.come_back()
        wake(page)
        sees(page, "$1,050.00")
        expect(page.get_by_role("timer")).to_have_text(f"Paused at {clock_of(event)}")
        page.clock.resume()
        event.act("resume")

        expect(page.get_by_role("timer")).not_to_contain_text("Paused")
        network.go_silent()
        say(page, "never left")
        page.clock.run_for(8000)
        sees(page, LOST)
        expect(button(page, "Accept")).to_be_disabled()
        page.clock.run_for(1000)  # It is now trying a connection that will never be answered.
        sleep(page, 0)
        page.context.set_offline(True)
        network.come_back()
        page.context.set_offline(False)
        expect(page.get_by_role("group", name="Notices")).to_be_hidden()
        page.clock.resume()
        say(page, "back")
        until(lambda: "back" in said(event))
        assert said(event) == ["unanswered", "never left", "back"]


def test_a_player_whom_nothing_tells_of_the_sleep_gets_the_seat_back_from_a_stand_in(browsers, tmp_path):
    with open_floor(tmp_path, grace_seconds=1) as (event, network, shipper, _):

        def stood_in():
            return next(one["stand_in"] for one in event.state()["people"] if one["number"] == shipper.number)

        page = sit_down(browsers, network, shipper)
        page.get_by_label("Message").fill("half typed")
        sleep(page)
        network.go_silent()
        network.give_up_at_the_site()
        until(stood_in)
        network.come_back()
        page.clock.run_for(2000)  # To its next ping.
        until(lambda: not stood_in())
        page.clock.resume()
        expect(page.get_by_label("Message")).to_have_value("half typed")
        button(page, "Say").click()
        until(lambda: "half typed" in said(event))


def test_a_long_outage_costs_one_failed_websocket_and_the_player_is_then_back(browsers, tmp_path):
    """Firefox makes a WebSocket wait for up to a minute, the more often its address has failed."""
    with open_floor(tmp_path) as (_, network, shipper, _):
        page = sit_down(browsers, network, shipper)
        network.refuse()
        sees(page, LOST)
        until(lambda: page.clock.fast_forward(3000) or len(network.refused) > 20)
        assert network.refused.count(b"GET /ws") <= 1
        network.come_back()
        expect(page.get_by_role("group", name="Notices")).to_be_hidden()


def test_the_hosts_page_and_the_projector_catch_up_and_a_command_counts_once(browsers, tmp_path):
    with open_floor(tmp_path) as (event, network, *_):
        event.act("pause")
        host, projector = (
            open_with_clock(browsers, network.reach(url)) for url in (event.host_url, event.watch_url)
        )
        for page in (host, projector):
            expect(page.locator("#content")).to_contain_text(clock_of(event))

        before = event.state()["markets"][0]["ms"]
        network.cut_the_answer_to(b"POST /api/host")
        host.locator("[data-do=addMarketTime]").click()
        expect(host.locator("#toast")).to_contain_text(re.compile("Added|may have been carried out"))
        assert event.state()["markets"][0]["ms"] == before + 30_000

        network.go_silent()
        for page in (host, projector):
            page.clock.run_for(6000)
            expect(page.locator("#offline")).to_be_visible()
        network.come_back()
        for page in (host, projector):
            until(lambda page=page: page.clock.fast_forward(2000) or page.locator("#offline").is_hidden())
            sleep(page)

        network.refuse()
        event.act("add_time", seconds=300)
        network.come_back()
        for page in (host, projector):
            wake(page)
            expect(page.locator("#content")).to_contain_text(clock_of(event))
            expect(page.locator("#offline")).to_be_hidden()
