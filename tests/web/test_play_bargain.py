"""People bargain over a case in a browser, and the projector debriefs them."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from dealhall.games.bargain.public.issues import values_of
from dealhall.games.bargain.public.points import after_delay, score
from dealhall.games.bargain.rules.case import Case
from tests.support.browsers import PHONE
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.phones import in_sight, usable
from tests.support.players import accessible, button, join, ready, seated, sees, take_over, verified_events
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

OVERHEAR = """window.WebSocket = class extends WebSocket {
    constructor(url) { super(url); this.addEventListener("message", ({ data }) => heard(data)); }
}"""

HOSTILE = "<img src=x onerror=alert(1)> \u202eevil " + "W" * 120
SECRET = "Only the landlord knows of the damp."


def side(name, rent, term, **more):
    rents = [[500, rent[0]], [1500, rent[1]]]
    points = {"Rent": rents, "__proto__": dict(zip(("1 year", "2 years", HOSTILE), term, strict=True))}
    return {"name": name, "points": points} | more


def lease(*more):
    tenant = side("Tenant", (1000, 0), (0, 300, 100), no_deal=400, delay_cost=10, brief=f"Be firm. {HOSTILE}")
    landlord = side("Landlord", (0, 7770), (7313, 7171, 0), no_deal=7919, brief=SECRET)
    issues = {
        "Rent": {"min": 500, "max": 1500, "step": 25},
        "__proto__": {"options": ["1 year", "2 years", HOSTILE]},
    }
    told = {"id": "lease", "title": "The flat", "story": f"A flat is to let.\n\n{HOSTILE}", "issues": issues}
    return told | {"sides": [tenant, landlord, *more]}


def event_of(folder, case, pacing, copies=1, **more):
    agents = [{"name": "class", "human": True, "copies": copies}]
    rules = {"scenarios": [case], "pacing": pacing, "turns": 2}
    top = {"game": "bargain", "rules": rules, "conditions": None, "hub": {"break_seconds": 600}}
    return EventInThread(write_study(folder, agents, **top | more))


def say_ready(person):
    until(lambda: person.heard("read"))
    person.send(request=person.heard("read")[-1]["id"])


def offer(rent, term="2 years", table=1):
    return {"type": "offer", "table": table, "terms": {"Rent": rent, "__proto__": term}}


def answer(person, turn, move):
    until(lambda: any(one["turn"] == turn for one in person.heard("request")))
    person.send(move, request=person.heard("request")[-1]["id"])


def choose(within, rent, term):
    field = within.get_by_role("spinbutton", name="Rent")
    field.clear()  # Or Firefox's driver adds to what is there.
    field.fill(rent)
    within.get_by_role("radio", name=term).check()


def test_a_newcomer_reads_bargains_in_turns_and_is_debriefed(browsers, tmp_path):
    with event_of(tmp_path, lease(), "turns", people={"beliefs": True}) as event:
        people = seated(event)
        landlord, frames = people["Landlord"], []
        page = take_over(browsers, people["Tenant"], **PHONE)
        page.expose_function("heard", lambda frame: frames.append(frame))
        page.add_init_script(OVERHEAR)
        page.reload()
        sees(page, "For your eyes only: Tenant")
        expect(page.get_by_role("timer")).to_be_empty()
        usable(page)
        host, projector = browsers.open(event.host_url), browsers.open(event.watch_url)
        button(page, "I have read it").click()
        page.reload()
        sees(page, "You are ready. Waiting for the others")
        expect(host.get_by_text("Still reading:")).to_have_text(f"Still reading: Player {landlord.number}")
        expect(projector.locator(".market .left")).to_have_text("Reading")
        button(host, "Stop waiting for 1 reader").click()

        making = page.get_by_role("region", name="Make an offer")
        expect(making.locator(".choice .words")).to_have_text(["2 years", HOSTILE, "1 year"])
        choose(making, "610", "2 years")
        expect(button(page, "Send this offer")).to_be_disabled()
        expect(page.get_by_label("Your brief")).to_contain_text("Pick so far300")
        choose(making, "600", "2 years")
        sees(page, "Worth 1,200 points to you")
        page.get_by_label("Message with your offer").fill("A long let suits us both.")
        button(page, "Send this offer").click()
        answer(landlord, 2, offer(1400, HOSTILE))
        sees(page, "200 worse than no deal")
        assert in_sight(page.get_by_role("heading", name="On the table"))
        expect(page.locator(".compared tfoot td")).to_have_text(["190", "1,190"])
        usable(page)
        button(page, "Accept").click()
        sees(page, "It is worth 190 points to you. With no deal you would get 390 points.")
        button(page, "Cancel").click()
        button(page, "My role").click()
        sees(page.get_by_role("dialog"), "Be firm.")
        usable(page)
        button(page, "Close").click()
        button(page, "Reject").click()
        answer(landlord, 4, offer(1000, "1 year"))
        sees(page, "Last answers: accept")
        expect(making).to_have_count(0)
        button(page, "Accept").click()
        choose(page.get_by_role("dialog"), "1000", "2 years")
        usable(page)
        button(page, "Send my move").click()
        sees(page, "Deal: you get 480 points")
        expect(page.locator(".result td.number")).to_have_text(["500", "0", "−20", "480"])
        sees(page, "The delay was 2 exchanges of offers. At 10 for each exchange, the delay cost you 20.")
        usable(page)

        expect(projector.locator(".node .name")).to_have_count(2)
        told = "".join([*frames, page.content(), json.dumps(event.watch()), projector.content()])
        assert "Be firm." in "".join(frames)
        assert not [
            secret
            for secret in (SECRET, "7770", "7313", "7171", "7919", "11198")
            if re.search(
                rf"(?<![\da-f]){re.escape(secret)}(?![\da-f])", told.replace(event.watch()["qr"], "")
            )
        ]
        assert "1 year" not in json.dumps(event.watch())
        moves = [one for one in verified_events(event) if one.get("seat") == "Tenant-1"]
        assert moves[0]["text"] == "A long let suits us both."
        assert [one["belief"] for one in moves if "belief" in one] == [offer(1000)["terms"]]

        event.act("end")
        slide = projector.locator("#debrief img")
        expect(slide).to_have_accessible_name(re.compile("^Every deal against the frontier.*1 of 1"))
        until(lambda: slide.evaluate("image => image.naturalWidth"))
        for _ in range(10):
            projector.keyboard.press("ArrowRight")
        expect(projector.locator(".groups h2")).to_have_text(["Tenant", "Landlord"])
        accessible(projector)


def test_three_parties_see_who_has_accepted_and_have_no_deal_until_all_have(browsers, tmp_path):
    with event_of(tmp_path, lease(side(HOSTILE, (0.1, 0.7), (0, 0.125, 0))), "open") as event:
        people = seated(event, 3)
        for person in people.values():
            say_ready(person)
        page, projector = take_over(browsers, people["third"], **PHONE), browsers.open(event.watch_url)
        until(lambda: people["first"].floor and people["second"].floor)
        people["first"].send(offer(1000) | {"text": HOSTILE})
        button(page, "Accept").click()
        sees(page, "It still needs \u2068Landlord\u2069.")
        expect(button(page, "Accepted")).to_be_disabled()
        page.get_by_label("Message", exact=True).fill("Come on!")
        button(page, "Say").click()
        until(lambda: people["second"].heard("say"))
        expect(projector.locator(".seat")).to_have_count(3)
        usable(page)
        people["second"].send({"type": "reject", "table": 1, "offer": 1})
        sees(page, "No offer stands.")
        choose(page, "1000", "2 years")
        button(page, "Send this offer").click()
        for name in ("first", "second"):
            until(lambda name=name: len(people[name].heard("offer")) == 2)
            people[name].send({"type": "accept", "table": 1, "offer": 2})
        sees(page, "Deal: you get 0.525 points")
        sees(page, "Total 0.525 points")


def test_a_market_has_a_tab_for_each_table(browsers, tmp_path):
    conditions = [{"seats": {"Tenant": 1, "Landlord": 5}}]
    with event_of(
        tmp_path, lease(), "open", 5, conditions=conditions, people={"reading_seconds": 0}
    ) as event:
        everyone = [event.person(plays=False) for _ in range(6)]
        until(lambda: event.state()["started"])
        event.act("start", fill=True)
        until(lambda: all(person.floor for person in everyone))
        landlords = {person.brief["seat"]: person for person in everyone}
        page = take_over(browsers, landlords.pop("Tenant-1"), **PHONE)
        choose(page, "600", "2 years")
        button(page, "Send it to all").click()
        until(lambda: all(person.heard("offer") for person in landlords.values()))
        for number in range(2, 6):
            move = {"type": "leave", "text": "No."} if number > 3 else {"type": "accept", "offer": 1}
            landlords[f"Landlord-{number}"].send(move | {"table": number})
        button(page, "Landlord 3 Agreed").click()
        expect(button(page, "Landlord 4")).to_contain_text("New message")
        sees(page, "It is not final.")
        usable(page)
        button(page, "Landlord 1").click()
        button(page, "Walk away").click()
        button(page.get_by_role("dialog"), "Walk away").click()
        sees(page, "was dropped, since each of you keeps one deal at most.")
        (result,) = [
            one for one in verified_events(event) if one.get("seat") == "Tenant-1" and "payoff" in one
        ]
        sees(page, f"Deal: you get {result['payoff']:,} points")


@pytest.mark.one_browser
def test_practice_draws_a_case_of_its_own_and_the_page_scores_as_the_rules_do(browsers, tmp_path):
    with event_of(tmp_path, lease(), "turns") as event:
        page = join(browsers.open(event.join_url, **PHONE))
        usable(page)
        button(page, "Practise first").click()
        sees(page, "This is made up for practice.")
        assert "Rent" not in page.content() and "flat" not in page.content()
        button(page, "I have read it").click()
        button(page, "Walk away").click()
        button(page.get_by_role("dialog"), "Walk away").click()
        sees(page, "You walked away.")
        button(page, "Back to the rules").click()
        ready(page)

        case, draws = lease(), random.Random(1)
        case["issues"]["Rent"] = {"min": -0.35, "max": 699.65, "step": 0.07}
        bonuses = [{"points": 0.3, "when": {"Rent": [[0, 200], [650, 699.65]], "__proto__": ["1 year"]}}]
        for one in case["sides"]:
            one["points"]["Rent"] = [[-0.35, 0.2], [100, 0.9], [699.65, -0.1]]
            one |= {"bonuses": bonuses, "discount": 0.7}
        facts = Case.model_validate(case).facts()[0]
        deals = [
            {name: draws.choice(values) for name, values in values_of(facts["issues"]).items()}
            for _ in range(300)
        ]
        found = page.evaluate(
            """async (given) => {
                const { onStep, worth } = await import("/games/bargain/static/points.js");
                const [facts, deals] = JSON.parse(given);
                const episode = { facts, rules: { sides: 2, turns: 9 } };
                const typed = (value) => onStep(facts.issues.Rent, String(value)) ?? null;
                return deals.map((terms, n) => [
                    worth(episode, terms, 1 + (n % 19)), typed(terms.Rent), typed(terms.Rent + 0.01),
                ]);
            }""",
            json.dumps([facts, deals]),
        )
        for n, (terms, (payoff, value, between)) in enumerate(zip(deals, found, strict=True)):
            assert payoff == pytest.approx(after_delay(facts, score(facts, terms), n % 19 // 2, 9), abs=1e-9)
            assert (value, between) == (terms["Rent"], None)
