"""People play allocation and the committee in Chromium, beside scripted agents."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.players import accessible, button, join, ready, sees, verified_events
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

UNHURRIED = {"move_seconds": 600, "break_seconds": 0}


def seat_two(browsers, event):
    pages = [ready(join(browsers.open(event.join_url, **size))) for size in ({}, PHONE)]
    until(lambda: event.state()["started"])
    event.act("start", fill=True)
    return pages


def rules_say(page, words):
    button(page, "Rules").click()
    sees(page.get_by_role("dialog"), words)
    button(page, "Close").click()


def test_two_buyers_agree_and_commit_in_parallel_markets(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [{"name": "people", "human": True}, "careful"],
        game="allocation",
        blocks=1,
        episodes=1,
        hub=UNHURRIED,
        people={"beliefs": True},
    )
    with EventInThread(study) as event:
        pages = seat_two(browsers, event)
        for page in pages:
            page.get_by_label("Plan: r1 for you").fill("11")
            sees(page, "That overdraws r1, so both would earn 0.")
            page.get_by_label("Purchase: r3 for you").fill("7")
            sees(page, "costs 21, which is over the budget of 18")
            expect(button(page, "Commit")).to_be_disabled()
            button(page, "Pass").dblclick()
        rules_say(pages[0], "Committing ends the talk.")
        pages[0].reload()
        for page in pages:
            sees(page, "You passed.")
            told = re.findall(r"Your (project .)\n(.+) → (\d+)", page.get_by_label("Your brief").inner_text())
            page.get_by_label("Message").fill(
                " ".join("My {} needs {} and pays {}.".format(*p) for p in told)
            )
            button(page, "Say").click()
        for page in pages:
            button(page, "Accept").click()
            sees(page, "This binds nobody")
            accessible(page)
            button(page, "Fill in my agreed part").click()
            preview = page.locator("#purchase-preview").inner_text()
            button(page, "Commit").click()
            page.get_by_label("Agreed: r2 for you").fill("3")
            button(page, "Send my move").click()
            sees(page, "Your completion code")
            page.locator("summary").click()
            sees(page, "You both kept to the agreed plan.")
            sees(page, f"you earned {re.search(r'earn ([0-9]+) point', preview)[1]} point")
        event.close_down()
        events = verified_events(event)

    beliefs = [sorted(one["belief"].values(), key=len) for one in events if one["type"] == "commit"]
    assert beliefs.count([{}, {"r2": 3}]) == 2
    assert sum(one["type"] == "say" and one["text"] == "" for one in events) == 2


def test_the_rules_in_play_are_those_of_the_buyers_own_condition(browsers, tmp_path):
    variants = [
        ({"readback": True}, "Nobody can commit until the talk is over. You are then both shown", 1),
        ({"baseline": "no_talk"}, "There is no talk. You both commit", 0),
        ({"baseline": "oracle"}, "There is no talk. You see both buyers' projects", 0),
    ]
    study = write_study(
        tmp_path,
        [{"name": "people", "human": True}, "careful"],
        game="allocation",
        conditions=[{"name": f"c{n}", "rules": one[0]} for n, one in enumerate(variants)],
        hub=UNHURRIED,
        people={"alone": True},
    )
    with EventInThread(study) as event:
        for _, words, talks in variants:
            page = ready(join(browsers.open(event.join_url, **PHONE)))
            button(page, "Start now").click()
            sees(page, "Supply of r1")
            expect(page.get_by_role("region", name="Talk", exact=True)).to_have_count(talks)
            rules_say(page, words)


def test_two_parties_propose_and_vote_beside_a_hard_bargainer(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [{"name": "people", "human": True, "roles": ["general"], "copies": 2}, "hard-bargainer"],
        game="committee",
        blocks=1,
        episodes=1,
        rules={"rounds": 3, "quorum": 3},
        hub=UNHURRIED,
        people={"beliefs": True},
    )
    with EventInThread(study) as event:
        pages = desktop, phone = seat_two(browsers, event)
        for page in pages:
            sees(page.get_by_role("region", name="Your brief"), "3 of 3 votes")

        checked = set()

        def choose_firsts(within):
            for issue in within.get_by_role("group", name="Issue").all():
                issue.get_by_role("radio").first.check()

        def move(page):
            """The phone votes against everything, so all three rounds are played."""
            if not page.title().startswith("(1) Your move"):
                return
            proposing = button(page, "Propose").is_visible()
            if proposing not in checked and page is phone:
                checked.add(proposing)
                accessible(page)
            page.get_by_label("Your public reason").fill("For the town.")
            if proposing:
                choose_firsts(page)
                sees(page, re.compile(r"If it passes you earn \d+ points"))
                button(page, "Propose").click()
            elif page is phone:
                button(page, "Vote against").click()
            else:
                button(page, "Vote for").click()
                choose_firsts(page.get_by_role("dialog"))
                button(page, "Send my move").click()

        def play_until(done):
            until(lambda: done() or any(map(move, pages)))

        play_until(desktop.get_by_role("region", name="Tally").get_by_text("The deal failed").is_visible)
        sees(desktop.get_by_role("region", name="Tally"), "Against")
        phone.reload()
        sees(phone.get_by_role("region", name="Tally"), "The deal failed")
        play_until(lambda: all(page.get_by_text("Your completion code").is_visible() for page in pages))
        phone.locator("summary").click()
        sees(phone, "No deal passed in 3 rounds, so you earn your threshold.")
        event.close_down()
        events = verified_events(event)

    assert sum(one.get("text") == "For the town." for one in events) == 6
    firsts = {issue: f"{issue}1" for issue in "ABCDE"}
    assert [
        one["belief"] for one in events if one["type"] == "accept" and one["text"] == "For the town."
    ] == [firsts] * 2
