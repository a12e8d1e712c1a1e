"""People play allocation and the committee in a browser, beside scripted agents."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE, double_click
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.phones import in_sight, usable
from tests.support.players import (
    button,
    join,
    ready,
    sees,
    tab_to,
    take_over,
    verified_events,
)
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

UNHURRIED = {"move_seconds": 600, "break_seconds": 0}
WITH_A_BREAK = UNHURRIED | {"break_seconds": 600}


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
            sees(page, "That is more r1 than the pool has, so nobody would earn anything.")
            page.get_by_label("Purchase: r3 for you").fill("7")
            sees(page, "costs 21, which is over the budget of 18")
            expect(button(page, "Commit")).to_be_disabled()
            double_click(button(page, "Pass"))
        rules_say(pages[0], "Committing ends the talk")
        pages[0].reload()
        for page in pages:
            sees(page, "You passed.")
            told = re.findall(
                r"Your (project .)\n(.+) pays (\d+)", page.get_by_label("Your brief").inner_text()
            )
            page.get_by_label("Message").fill(
                " ".join("My {} needs {} and pays {}.".format(*p) for p in told)
            )
            button(page, "Say").click()
        for page in pages:
            button(page, "Accept").click()
            sees(page, "This binds nobody")
            usable(page)
            button(page, "Fill in my agreed part").click()
            preview = page.locator("#purchase-preview").inner_text()
            button(page, "Commit").click()
            page.get_by_label("Agreed: r2 for you").fill("3")
            button(page, "Send my move").click()
            sees(page, "Your completion code")
            page.locator("summary").click()
            sees(page, "You both kept to the agreed plan.")
            sees(page, re.compile(r"Your project . \(.+\) ran \d+ times?, at \d+ points? each"))
            sees(page, f"you earned {re.search(r'earn ([0-9]+) point', preview)[1]} point")
        event.close_down()
        events = verified_events(event)

    beliefs = [sorted(one["belief"].values(), key=len) for one in events if one["type"] == "commit"]
    assert beliefs.count([{}, {"r2": 3}]) == 2
    assert sum(one["type"] == "say" and one["text"] == "" for one in events) == 2


@pytest.mark.one_browser
def test_a_buyer_is_told_their_own_conditions_rules_once_seated_and_no_others_before(browsers, tmp_path):
    variants = [
        ({"readback": True}, "Nobody can commit until the talk is over. You are then both shown", 1),
        ({"baseline": "no_talk"}, "There is no talk. You both commit", 0),
        ({"baseline": "oracle"}, "You play alone. You see both buyers' projects", 0),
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
            page = join(browsers.open(event.join_url, **PHONE))
            assert not re.search("talk|alone|each other's|read back", page.locator("main").inner_text())
            ready(page)
            button(page, "Start now").click()
            sees(page.get_by_role("region", name="More rules"), words)
            expect(page.get_by_role("region", name="Talk", exact=True)).to_have_count(talks)
            usable(page)
            button(page, "Got it").click()
            page.reload()
            rules_say(page, words)
            expect(page.get_by_role("region", name="More rules")).to_have_count(0)


def asked(person, turn):
    """The id of a scripted person's request for a turn, once it has come."""
    return until(lambda: [one["id"] for one in person.heard("request") if one["turn"] == turn])[-1]


def first_mover_first(event, count):
    people = [event.person(plays=False) for _ in range(count)]
    until(lambda: event.state()["started"])
    event.act("start", fill=True)
    until(lambda: all(one.heard("clock") for one in people) and any(one.heard("request") for one in people))
    return sorted(people, key=lambda one: not one.heard("request"))


def test_words_are_kept_whole_until_they_are_sent_and_an_overdraft_is_explained(browsers, tmp_path):
    agents = [{"name": "people", "human": True, "copies": 2}]
    study = write_study(tmp_path, agents, game="allocation", blocks=1, episodes=1, hub=WITH_A_BREAK)
    with EventInThread(study) as event:
        first, second = first_mover_first(event, 2)
        page, other = take_over(browsers, first, **PHONE), second.brief["seat"]
        sees(page, "18, on at most 2 of the resources")
        expect(page.get_by_role("region", name="More rules")).to_have_count(0)
        message, words = page.get_by_label("Message"), "a" + "😀" * 1997
        message.fill(f"{words}👩‍👩‍👧")
        page.get_by_label("Purchase: r1 for you").fill("8")
        page.reload()
        expect(message).to_have_value(words)
        tab_to(page, button(page, "Pass")).press("Enter")
        assert until(lambda: second.heard("say"))[0]["text"] == words
        sees(page.get_by_role("group", name="Transcript"), re.compile("^a(😀)+…$"))

        message.fill("Half a thou")
        second.send({"type": "commit", "table": 1, "terms": {other: {"r1": 5}}}, request=asked(second, 2))
        sees(page.get_by_role("region", name="Purchase"), "has committed a purchase, unseen.")
        assert in_sight(button(page, "Commit"))
        tab_to(page, button(page, "Commit")).press("Enter")
        sees(page, f"Of r1, 8 for you and 5 for Buyer {other[-1]} make 13, and the pool has only 10.")
        sees(page, "You earned 0 points")
        usable(page)
        assert "Half a thou" not in str(verified_events(event))


def test_a_phone_keeps_the_vote_and_the_next_step_in_view_and_explains_being_outvoted(browsers, tmp_path):
    agents = [{"name": "people", "human": True, "roles": ["general"], "copies": 3}]
    study = write_study(tmp_path, agents, game="committee", blocks=1, episodes=1, hub=WITH_A_BREAK)
    with EventInThread(study) as event:
        first, *others = first_mover_first(event, 3)
        facts, page = first.brief["facts"], take_over(browsers, first, **PHONE)
        second, third = sorted(others, key=lambda one: facts["order"].index(one.brief["seat"]))
        for issue in page.get_by_role("group", name="Issue").all():
            tab_to(page, issue.get_by_role("radio").first).press("Space")
        tab_to(page, button(page, "Propose")).press("Enter")
        sees(page, "Waiting for the others to vote.")
        assert in_sight(page.get_by_role("heading", name="You proposed A1, B1"))

        for one in others:
            one.send({"type": "reject", "table": 1, "offer": 1}, request=asked(one, 2))
        terms = {issue: f"{issue}2" for issue in "ABCDE"}
        second.send({"type": "offer", "table": 1, "terms": terms, "text": "Fair."}, request=asked(second, 3))
        sees(deal := page.get_by_role("region", name="The deal"), "Fair.")
        assert in_sight(deal.get_by_text("The deal failed: 1 for and 2 against. It needed 2 for."))
        assert in_sight(button(page, "Vote against"))
        tab_to(page, button(page, "Vote against")).press("Enter")
        sees(deal, "You voted against.")
        third.send({"type": "accept", "table": 1, "offer": 2}, request=asked(third, 4))
        sees(page, "You voted against it. You were outvoted")
        points = [facts["scores"][issue][option] for issue, option in terms.items()]
        expect(page.locator(".result td")).to_have_text([*map(str, points), f"{sum(points)} points"])
        sees(page, f"With no deal you would have earned {facts['threshold']} points.")
        usable(page)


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
                usable(page)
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
        sees(phone, "No deal passed in 3 proposals, so you earn what no deal is worth to you")
        event.close_down()
        events = verified_events(event)

    assert sum(one.get("text") == "For the town." for one in events) == 6
    firsts = {issue: f"{issue}1" for issue in "ABCDE"}
    assert [
        one["belief"] for one in events if one["type"] == "accept" and one["text"] == "For the town."
    ] == [firsts] * 2
