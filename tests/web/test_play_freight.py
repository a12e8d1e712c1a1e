"""People play the freight market in Chromium, beside engines, through the real command."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import until
from tests.support.events import Event
from tests.support.players import (
    HOSTILE,
    accessible,
    button,
    cut_off_next_move,
    delay_next_move,
    join,
    ready,
    sees,
    tab_to,
    verified_events,
)
from tests.support.studies import write_study

pytestmark = pytest.mark.slow

PEOPLE = {"name": "people", "human": True}
# Every lane costs $1,000, so a carrier may ask from $925 to $1,075. Every load is worth $3,000.
FIXED = {"lane_price_min": 1000.0, "lane_price_max": 1000.0, "volatility": 0.0}


def table(page, other):
    return page.get_by_role("region", name=other, exact=True)


def alias(page):
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text(re.compile(r"You are \w+ \d"))
    return heading.inner_text().removeprefix("You are ")


def offer(card, typed):
    card.get_by_label("Your price").fill(typed)
    button(card, "Offer").click()


def say(card, text):
    card.get_by_label("Message").fill(text)
    button(card, "Say").click()


def test_two_people_and_an_engine_trade_on_the_open_floor_through_every_mishap(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [PEOPLE, {"name": "r", "roles": ["shipper"]}],
        rules={"pacing": "open", **FIXED},
        hub={"floor_seconds": 3000, "break_seconds": 3},
        people={"beliefs": True},
        conditions=[{"seats": {"shipper": 2, "carrier": 1}, "blocks": 1, "episodes": 1}],
    )
    with Event(study) as event:
        pages = [ready(join(browsers.open(event.join_url, **size))) for size in ({}, PHONE)]
        until(lambda: event.state()["started"])
        event.act("start", fill=True)
        carrier, shipper = sorted(pages, key=alias)
        name = alias(shipper)
        engine = "Shipper 1" if name == "Shipper 2" else "Shipper 2"
        selling, buying = table(carrier, name), table(shipper, "Carrier 1")
        expect(carrier).to_have_title(re.compile(r"^\(2\) Your move"))
        sees(shipper.get_by_role("region", name="Your brief"), "$3,000.00")

        # The form says what is legal, what it understood and what that would earn.
        sees(selling, "Allowed: $925.00 to $1,075.00")
        for typed, told in [("1.050", "can be read two ways"), ("1 100", "$1,100.00 is too high")]:
            selling.get_by_label("Your price").fill(typed)
            sees(selling, told)
            expect(button(selling, "Offer")).to_be_disabled()
        selling.get_by_label("Your price").fill("1070,5")
        sees(selling, "$1,070.50 would earn $70.50.")

        # Others' words stay words, and take neither the focus nor what is half typed.
        say(buying, HOSTILE)
        sees(selling, "<img src=x onerror=alert(1)>")
        expect(carrier.locator("#news")).to_contain_text(f"{name}: <img")
        expect(selling.get_by_label("Your price")).to_be_focused()
        expect(selling.get_by_label("Your price")).to_have_value("1070,5")
        assert carrier.locator("img").count() == 0
        button(selling, "Offer").dblclick()
        sees(buying, "You would earn $1,929.50")
        expect(carrier).to_have_title(re.compile(r"^\(1\) Your move"))
        for page in pages:
            accessible(page)

        # A click that began on one offer does not take the next.
        button(buying, "Accept $1,070.50").click(trial=True)
        button(buying, "Accept").hover()
        shipper.mouse.down()
        offer(selling, "$1,060")
        expect(button(buying, "Accept $1,060.00")).to_be_enabled()
        shipper.mouse.up()
        expect(shipper.get_by_role("dialog")).to_be_hidden()

        # Nor does an answer about beliefs, if the offer changes while it is typed.
        button(buying, "Accept").click()
        shipper.get_by_label("The agreed price").fill("1060")
        offer(selling, "1055")
        sees(shipper, "your move was not sent")

        # An acceptance that a new offer overtakes on the wire is refused, and its maker is told.
        release = delay_next_move(shipper)
        button(buying, "Accept $1,055.00").click()
        button(shipper, "Nothing is agreed").click()
        offer(selling, "1050")
        sees(buying, "Carrier 1 offered $1,050.00.")
        release()
        sees(buying, "Your move did not count. A new offer from Carrier 1 got here first")

        # A move that may not have arrived counts exactly once.
        for arrives, text in [(False, "never left"), (True, "just left")]:
            cut_off_next_move(shipper, arrives=arrives)
            say(buying, text)
            sees(buying.get_by_role("group"), text)

        shipper.reload()
        sees(buying, "Carrier 1 offered $1,070.50.")

        second = browsers.open(carrier.url, beside=carrier)
        sees(table(second, name), "Your $1,050.00 stands")
        sees(carrier, "Another tab has your seat")
        accessible(carrier)
        button(carrier, "Play here instead").click()
        sees(second, "Another tab has your seat")
        second.close()

        [number] = [one["number"] for one in event.state()["people"] if one["role"] == "shipper"]
        for action, details in [("pause", {}), ("announce", {"text": HOSTILE}), ("mute", {"person": number})]:
            event.act(action, **details)
        for banner in ("The host has paused", "From the host: <img", "The host has muted you"):
            sees(shipper, banner)
        expect(button(buying, "Accept")).to_be_disabled()
        [market] = event.state()["markets"]
        seconds = -(-market["ms"] // 1000)
        expect(shipper.get_by_role("timer")).to_have_text(f"Paused at {seconds // 60}:{seconds % 60:02}")
        accessible(shipper)
        for action, details in [("resume", {}), ("announce", {"text": ""}), ("unmute", {"person": number})]:
            event.act(action, **details)

        carrier.get_by_label("Margin at every table").fill("40")
        event.restart()
        sees(carrier, "A margin of $40.00 goes to 2 tables.")
        offer(table(carrier, engine), "930")
        sees(table(carrier, engine), "Not yet a match")
        button(carrier, "Offer to all").click()

        button(buying, "Accept $1,040.00").dblclick()
        expect(shipper.get_by_label("The agreed price")).to_have_value("")
        shipper.get_by_label("The agreed price").fill("1,004")
        accessible(shipper)
        button(shipper, "Send my move").dblclick()
        until(lambda: event.state()["markets"][0]["state"] == "break")
        event.act("pause")
        sees(carrier, "$1,040.00 less the lane's price of $1,000.00 makes $40.00.")
        sees(carrier, f"You can carry only 1 load, and your deal with {name} earns you more.")
        sees(shipper, "You earned $1,960.00")
        accessible(carrier)
        event.act("resume")
        for page in pages:
            sees(page, "Your completion code")
        events = verified_events(event)

    own = [one for one in events if one.get("seat") == name.lower().replace(" ", "-")]
    assert [one["text"] for one in own if one["type"] == "say"] == [HOSTILE, "never left", "just left"]
    assert [one["belief"] for one in own if one["type"] == "accept"] == [{"price": 100400}]
    asks = [
        e
        for e in events
        if (e["type"], e.get("seat"), e.get("table")) == ("offer", "carrier-1", own[0]["table"])
    ]
    assert [one["terms"]["price"] for one in asks] == [107050, 106000, 105500, 105000, 104000]
    assert [one["code"] for one in events if one["type"] == "refused"] == ["crossed"]


def test_one_person_plays_in_turns_by_keyboard_alone_from_practice_to_the_code(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [PEOPLE | {"roles": ["shipper"]}, {"name": "r", "roles": ["carrier"], "copies": 3}],
        rules={"turns": 4, **FIXED},
        hub={"move_seconds": 600, "break_seconds": 0},
        people={"alone": True, "practice": True},
        conditions=[{"seats": {"shipper": 1, "carrier": 3}, "blocks": 1, "episodes": 1}],
    )
    with Event(study) as event:
        page = browsers.open(event.join_url)

        def enter(label, text, within=page):
            tab_to(page, within.get_by_label(label)).type(text)

        def press(name, within=page):
            tab_to(page, button(within, name)).press("Enter")

        enter("Your name", "Kay\n")
        press("Practise")
        sees(page, "Practice · Turn 1 of 4")
        enter("Price at every table", "1100")
        press("Offer to all")
        sees(page, "That was practice")
        sees(page, re.compile("tied with your deal with Carrier . and lost the draw"))
        accessible(page)
        press("Back to the rules")
        press("I am ready")
        press("Start now")
        sees(page, "Your move at 3 tables")
        first, second, third = (table(page, f"Carrier {n}") for n in (1, 2, 3))

        # A move is held until all are in, which a refresh shows and a restarted hub forgets.
        enter("Message", "Hello", first)
        tab_to(page, first.get_by_label("Your price"), "Shift+Tab").type("500")
        for _ in range(5):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        sees(first, "Sent: offer $500.00.")
        enter("Your price", "510\n", second)
        sees(page, "Your move at 1 table")
        page.reload()
        sees(second, "Sent: offer $510.00.")
        accessible(page)
        event.restart()
        sees(second, "did not count")
        sees(page, "Your move at 3 tables")

        # One that was cut off is sent again.
        cut_off_next_move(page, arrives=False)
        enter("Message", "Again", first)
        tab_to(page, first.get_by_label("Your price"), "Shift+Tab").type("520\n")
        enter("Price at every table", "530")
        sees(page, "$530.00 goes to 2 tables. You would earn $2,470.00 on a match.")
        press("Offer to all")
        sees(page, "Turn 3 of 4")
        expect(page.locator("#news")).to_contain_text("It is your move.")

        press("Accept", first)
        enter("Your price", "1,200\n", second)
        press("Leave", third)
        press("Leave the table")
        sees(page, "Your completion code")
        tab_to(page, page.locator("summary")).press("Enter")
        sees(page, "You have only one load, and your deal with Carrier 1 was cheaper.")
        events = verified_events(event)

    own = [one for one in events if one.get("seat") == "shipper-1" and "turn" in one]
    assert [(one["type"], one.get("terms", {}).get("price"), one.get("text")) for one in own] == [
        ("offer", 52000, "Again"),
        *[("offer", 53000, None)] * 2,
        ("accept", None, None),
        ("offer", 120000, None),
        ("leave", None, None),
    ]
