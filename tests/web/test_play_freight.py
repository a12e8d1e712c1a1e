"""People play the freight market in a browser, beside engines."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE, double_click
from tests.support.commands import until
from tests.support.events import Event, EventInThread
from tests.support.phones import in_sight, usable
from tests.support.players import (
    HOSTILE,
    button,
    cut_off_next_move,
    delay_next_move,
    seated,
    sees,
    tab_to,
    take_over,
    verified_events,
)
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

PEOPLE = {"name": "people", "human": True}
# Every lane costs $1,000, so a carrier may ask from $925 to $1,075. Every load is worth $3,000.
FIXED = {"lane_price_min": 1000.0, "lane_price_max": 1000.0, "volatility": 0.0}


def table(page, other):
    return page.get_by_role("region", name=other, exact=True)


def offer(card, typed):
    card.get_by_label("Your price").fill(typed)
    button(card, "Offer").click()


def say(card, text):
    card.get_by_label("Message").fill(text)
    button(card, "Say").click()


def ask(carrier, dollars):
    carrier.send({"type": "offer", "table": 1, "terms": {"price": round(100 * dollars)}})


def of_type(events, kind):
    return [one for one in events if one["type"] == kind]


def floor_study(folder, agents, shippers):
    return write_study(
        folder,
        agents,
        rules={"pacing": "open", **FIXED},
        hub={"floor_seconds": 3000, "break_seconds": 2},
        people={"beliefs": True, "grace_seconds": 600},
        conditions=[{"seats": {"shipper": shippers, "carrier": 1}, "blocks": 1, "episodes": 1}],
    )


@pytest.fixture
def floor(tmp_path):
    """An event, and the shipper and the carrier who are on its open floor."""
    with EventInThread(floor_study(tmp_path, [PEOPLE], 1)) as event:
        people = seated(event)
        until(lambda: all(person.floor for person in people.values()))
        yield event, people["shipper"], people["carrier"]


def test_the_form_says_what_is_legal_what_it_understood_and_what_that_would_earn(browsers, floor):
    selling = table(take_over(browsers, floor[2]), "Shipper 1")
    sees(selling, "You may offer from $925.00 to $1,075.00")
    for typed, told in [("1.050", "can be read two ways"), ("1 100", "$1,100.00 is too high")]:
        selling.get_by_label("Your price").fill(typed)
        sees(selling, told)
        expect(button(selling, "Offer")).to_be_disabled()
    selling.get_by_label("Your price").fill("1070,5")
    sees(selling, "$1,070.50 would earn $70.50.")
    floor[1].send({"type": "offer", "table": 1, "terms": {"price": 90000}})
    sees(selling, "Too low: the least that you may take is $925.00")


def test_a_phone_signals_words_out_of_view_refuses_a_bid_below_0_and_keeps_drafts(browsers, floor):
    _, shipper, carrier = floor
    buying = table(page := take_over(browsers, shipper, **PHONE), "Carrier 1")
    sees(page, "It sells for $5,000.00 and the goods cost you $2,000.00, so it is worth $3,000.00.")
    carrier.send({"type": "say", "table": 1, "text": "Over here"})
    expect(signal := button(page, "Message from Carrier 1")).to_contain_text("Over here")
    usable(page)
    signal.click()
    expect(signal).to_be_hidden()
    assert in_sight(buying.get_by_text("Over here"))

    buying.get_by_label("Your price").fill("-500")
    buying.get_by_label("Message").fill("Half a")
    page.reload()
    sees(buying, "A price cannot be below $0.")
    expect(button(buying, "Offer")).to_be_disabled()
    expect(buying.get_by_label("Message")).to_have_value("Half a")
    expect(signal).to_be_hidden()


def test_others_words_stay_words_and_take_neither_the_focus_nor_what_is_half_typed(browsers, floor):
    event, shipper, carrier = floor
    selling = table(page := take_over(browsers, carrier), "Shipper 1")
    selling.get_by_label("Your price").fill("1070,5")
    shipper.send({"type": "say", "table": 1, "text": HOSTILE})
    sees(selling, "<img src=x onerror=alert(1)>")
    expect(page.locator("#news")).to_contain_text("Shipper 1: <img")
    expect(selling.get_by_label("Your price")).to_be_focused()
    expect(selling.get_by_label("Your price")).to_have_value("1070,5")
    assert page.locator("img").count() == 0
    double_click(button(selling, "Offer"))
    sees(selling, "Your $1,070.50 stands")
    usable(page)
    assert [one["terms"] for one in of_type(verified_events(event), "offer")] == [{"price": 107050}]


def test_neither_a_click_nor_a_belief_that_began_on_one_offer_takes_the_next(browsers, floor):
    event, shipper, carrier = floor
    buying = table(page := take_over(browsers, shipper, **PHONE), "Carrier 1")
    sees(page.get_by_role("region", name="Your brief"), "$3,000.00")
    ask(carrier, 1070.5)
    sees(buying, "You would earn $1,929.50")
    usable(page)
    button(buying, "Accept $1,070.50").click(trial=True)
    button(buying, "Accept").hover()
    page.mouse.down()
    ask(carrier, 1060)
    expect(button(buying, "Accept $1,060.00")).to_be_enabled()
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_hidden()

    button(buying, "Accept").click()
    page.get_by_label("The agreed price").fill("1060")
    ask(carrier, 1055)
    sees(page, "your move was not sent")
    assert {one["type"] for one in verified_events(event)} == {"offer"}


def test_an_acceptance_that_a_new_offer_overtakes_is_refused_and_its_maker_is_told(browsers, floor):
    event, shipper, carrier = floor
    buying = table(page := take_over(browsers, shipper, **PHONE), "Carrier 1")
    ask(carrier, 1055)
    release = delay_next_move(page)
    button(buying, "Accept $1,055.00").click()
    button(page, "Nothing is agreed").click()
    ask(carrier, 1050)
    sees(buying, "Carrier 1 offered $1,050.00.")
    release()
    sees(buying, "Your move did not count. A new offer from Carrier 1 got here first")
    assert [one["code"] for one in of_type(verified_events(event), "refused")] == ["crossed"]


def test_a_move_that_may_not_have_arrived_counts_once_and_outlasts_a_refresh(browsers, floor):
    event, shipper, carrier = floor
    buying = table(page := take_over(browsers, shipper, **PHONE), "Carrier 1")
    ask(carrier, 1050)
    say(buying, HOSTILE)
    sees(buying.get_by_role("group"), "<img src=x")
    for arrives, text in [(False, "never left"), (True, "just left")]:
        cut_off_next_move(page, arrives=arrives)
        say(buying, text)
        sees(buying.get_by_role("group"), text)
    page.reload()
    sees(buying, "Carrier 1 offered $1,050.00.")
    usable(page)
    assert [one["text"] for one in of_type(verified_events(event), "say")] == [
        HOSTILE,
        "never left",
        "just left",
    ]


def test_one_tab_at_a_time_has_the_seat(browsers, floor):
    page = take_over(browsers, floor[2])
    offer(table(page, "Shipper 1"), "$1,050")
    sees(page, "Your $1,050.00 stands")
    second = browsers.open(page.url, beside=page)
    sees(table(second, "Shipper 1"), "Your $1,050.00 stands")
    sees(page, "Another tab has your seat")
    usable(page)
    button(page, "Play here instead").click()
    sees(second, "Another tab has your seat")


def test_the_hosts_pause_announcement_and_muting_are_shown(browsers, floor):
    event, shipper, carrier = floor
    accept = button(table(page := take_over(browsers, shipper, **PHONE), "Carrier 1"), "Accept")
    ask(carrier, 1050)
    expect(accept).to_be_enabled()
    event.act("pause")
    event.act("announce", text=HOSTILE)
    event.act("mute", person=shipper.number)
    for banner in ("The host has paused", "From the host: <img", "The host has muted you"):
        sees(page, banner)
    expect(accept).to_be_disabled()
    seconds = -(-event.state()["markets"][0]["ms"] // 1000)
    expect(page.get_by_role("timer")).to_have_text(f"Paused at {seconds // 60}:{seconds % 60:02}")
    usable(page)
    event.act("resume")
    event.act("announce", text="")
    event.act("unmute", person=shipper.number)
    expect(accept).to_be_enabled()
    expect(page.get_by_role("group", name="Notices")).to_be_hidden()


def test_a_double_click_accepts_once_with_the_belief_as_it_was_typed(browsers, floor):
    event, shipper, carrier = floor
    page = take_over(browsers, shipper, **PHONE)
    ask(carrier, 1040)
    double_click(button(table(page, "Carrier 1"), "Accept $1,040.00"))
    expect(page.get_by_label("The agreed price")).to_have_value("")
    page.get_by_label("The agreed price").fill("1,004")
    usable(page)
    double_click(button(page, "Send my move"))
    sees(page, "You earned $1,960.00")
    sees(page, "Your completion code")
    assert [one["belief"] for one in of_type(verified_events(event), "accept")] == [{"price": 100400}]


@pytest.mark.process
def test_a_draft_outlasts_a_restart_and_the_result_says_why_a_deal_was_not_kept(browsers, tmp_path):
    with Event(floor_study(tmp_path, [PEOPLE, {"name": "r", "roles": ["shipper"]}], 2)) as event:
        people = seated(event)
        page, shipper = take_over(browsers, people["carrier"]), people["shipper"]
        name = shipper.brief["seat"].replace("shipper-", "Shipper ")
        engine = table(page, "Shipper 1" if name == "Shipper 2" else "Shipper 2")
        expect(page).to_have_title(re.compile(r"^\(2\) Your move"))
        offer(table(page, name), "1050")
        expect(page).to_have_title(re.compile(r"^\(1\) Your move"))
        page.get_by_label("Profit at every table").fill("40")
        before = until(lambda: shipper.heard("offer") and shipper.floor)
        event.restart()
        until(lambda: shipper.floor not in (None, before))
        sees(page, "A profit of $40.00 goes to 2 tables.")
        offer(engine, "930")
        sees(engine, "Agreed, but not final")
        button(page, "Offer to all").click()
        [made] = until(lambda: [one for one in shipper.heard("offer") if one["terms"]["price"] == 104000])
        shipper.send({"type": "accept", "table": made["table"], "offer": made["offer"]})
        until(lambda: event.state()["markets"][0]["state"] == "break")
        event.act("pause")
        expect(page.locator(".result td")).to_have_text(["$1,040.00", "−$1,000.00", "$40.00"])
        sees(page, f"You can carry only 1 load, and your deal with {name} earns you more.")
        usable(page)
        event.act("resume")
        sees(page, "Your completion code")
        event.close_down()
        offers = of_type(verified_events(event), "offer")
    assert [one["terms"]["price"] for one in offers if one["table"] == made["table"]] == [105000, 104000]


def test_a_stand_ins_offer_is_not_shown_as_the_persons_own(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [PEOPLE],
        rules=FIXED,
        hub={"move_seconds": 600, "break_seconds": 600},
        people={"grace_seconds": 1},
        conditions=[{"seats": {"shipper": 1, "carrier": 1}, "blocks": 1, "episodes": 1}],
    )
    with EventInThread(study) as event:
        people = seated(event)
        people["shipper"].drop()
        [bid] = until(lambda: people["carrier"].heard("offer"))
        buying = table(take_over(browsers, people["shipper"], **PHONE), "Carrier 1")
        sees(buying, f"Your stand-in's ${bid['terms']['price'] / 100:,.2f} stands")
        sees(buying, "Your stand-in offered")


# In turns, and by keyboard alone.


def turns_study(folder):
    return write_study(
        folder,
        [PEOPLE | {"roles": ["shipper"]}, {"name": "r", "roles": ["carrier"], "copies": 3}],
        rules={"turns": 4, **FIXED},
        hub={"move_seconds": 600, "break_seconds": 0},
        people={"alone": True, "practice": True},
        conditions=[{"seats": {"shipper": 1, "carrier": 3}, "blocks": 1, "episodes": 1}],
    )


def enter(page, label, text, within=None):
    tab_to(page, (within or page).get_by_label(label)).type(text)


def press(page, name, within=None):
    tab_to(page, button(within or page, name)).press("Enter")


def start_alone(page):
    enter(page, "Your name", "Kay\n")
    press(page, "I am ready")
    press(page, "Start now")
    sees(page, "Your move at 3 tables")
    return [table(page, f"Carrier {n}") for n in (1, 2, 3)]


def own_moves(event):
    own = [one for one in verified_events(event) if one.get("seat") == "shipper-1" and "turn" in one]
    return [(one["type"], one.get("terms", {}).get("price"), one.get("text")) for one in own]


def test_a_practice_day_is_played_and_explained(browsers, tmp_path):
    with EventInThread(turns_study(tmp_path)) as event:
        page = browsers.open(event.join_url)
        enter(page, "Your name", "Kay\n")
        press(page, "Practise")
        sees(page, "Practice · Turn 1 of 4")
        enter(page, "Price at every table", "1100")
        press(page, "Offer to all")
        sees(page, "That was practice")
        sees(page, re.compile("tied with your deal with Carrier . and lost the draw"))
        usable(page)
        press(page, "Back to the rules")
        press(page, "I am ready")
        sees(page, "You are in the lobby")


@pytest.mark.process
def test_a_move_is_held_until_all_are_in_which_a_refresh_shows_and_a_restart_forgets(browsers, tmp_path):
    with Event(turns_study(tmp_path)) as event:
        first, second, _ = start_alone(page := browsers.open(event.join_url))
        enter(page, "Message", "Hello", first)
        tab_to(page, first.get_by_label("Your price"), "Shift+Tab").type("500")
        for _ in range(5):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        sees(first, "Sent: offer $500.00.")
        enter(page, "Your price", "510\n", second)
        sees(page, "Your move at 1 table")
        page.reload()
        sees(second, "Sent: offer $510.00.")
        usable(page)
        event.restart()
        sees(second, "did not count")
        sees(page, "Your move at 3 tables")
        enter(page, "Price at every table", "530")
        press(page, "Offer to all")
        sees(page, "Turn 3 of 4")
        assert own_moves(event) == [("offer", 53000, None)] * 3


def test_a_day_is_played_to_its_code_and_a_move_that_was_cut_off_is_sent_again(browsers, tmp_path):
    with EventInThread(turns_study(tmp_path)) as event:
        first, second, third = start_alone(page := browsers.open(event.join_url))
        cut_off_next_move(page, arrives=False)
        enter(page, "Message", "Again", first)
        tab_to(page, first.get_by_label("Your price"), "Shift+Tab").type("520\n")
        enter(page, "Price at every table", "530")
        sees(page, "$530.00 goes to 2 tables. You would earn $2,470.00 if a deal is kept.")
        press(page, "Offer to all")
        sees(page, "Turn 3 of 4")
        expect(page.locator("#news")).to_contain_text("It is your move.")

        press(page, "Accept", first)
        enter(page, "Your price", "1,200\n", second)
        press(page, "Leave", third)
        press(page, "Leave the table")
        sees(page, "Your completion code")
        tab_to(page, page.locator("summary")).press("Enter")
        sees(page, "You have only one load, and your deal with Carrier 1 was cheaper.")
        assert own_moves(event) == [
            ("offer", 52000, "Again"),
            *[("offer", 53000, None)] * 2,
            ("accept", None, None),
            ("offer", 120000, None),
            ("leave", None, None),
        ]
