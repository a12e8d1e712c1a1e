"""The viewer in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from dealhall.analysis.moments import address_of
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import Journal
from tests.analysis.test_dialogues import HAGGLES, imported
from tests.support.bargains import played
from tests.support.browsers import PHONE, barriers, resize, tap
from tests.support.cases import case, study
from tests.support.viewers import SEATS, begin_journal, ending, listed, move, opening, shown, viewing

pytestmark = pytest.mark.browser

HOSTILE = "<img src=x onerror=alert(1)>\0\u202eשמש " + "W" * 900


def current(page):
    return page.locator('.event[aria-current="step"]')


def panel(page, title):
    return page.locator(f'[data-panel="{title}"]')


def test_a_freight_day_is_stepped_through_and_linked_to(freight_run, browsers):
    events = shown(freight_run, 2)["events"]
    with viewing(freight_run, 2) as link:
        page = browsers.open(link)
        expect(page.locator(".event")).to_have_count(len(events))
        matches = sum(event["data"]["type"] == "match" for event in events)
        expect(page.locator("button.matched")).to_have_count(matches)
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
        expect(current(page)).to_contain_text(events[1]["words"])
        expect(page.locator("button.matched")).to_have_count(0)
        expect(panel(page, "Price paths").locator(".path circle")).to_have_count(1)
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#position")).to_have_text(re.compile(r"Step (?![123] )"))
        page.get_by_label("Position in the episode").fill("100")
        expect(page).to_have_url(re.compile(f"move={events[99]['id']}&"))

        other = browsers.open(page.url)
        expect(current(other)).to_have_attribute("data-id", str(events[99]["id"]))
        expect(current(other)).to_be_in_viewport()


def test_one_table_and_one_seats_view_are_chosen_and_undone_by_going_back(freight_run, browsers):
    step = str(shown(freight_run, 2)["events"][99]["id"])
    with viewing(freight_run, 2) as link:
        page = browsers.open(f"{link}&move={step}")
        page.get_by_role("button", name=re.compile("table 11,")).click()
        expect(page.get_by_role("combobox", name="Table")).to_have_value("11")
        expect(panel(page, "Commitment ledger")).to_contain_text("shipper-2 offered")
        page.get_by_role("combobox", name="View").select_option("shipper-2")
        expect(page.locator("#notice")).to_contain_text("only what shipper-2 saw")
        expect(page.locator("table.market button")).to_have_count(9)
        expect(page.get_by_role("searchbox")).to_be_hidden()
        for secret in ("shipper-1", "opt2", "Lane's price", "Commitment ledger", "balanced"):
            assert secret not in page.locator("body").text_content()
        page.go_back()
        expect(page.locator("table.market button")).to_have_count(81)
        page.go_back()
        expect(current(page)).to_have_attribute("data-id", step)
        page.go_forward()
        expect(page.get_by_role("combobox", name="Table")).to_have_value("11")


def test_a_finding_is_filtered_for_and_leads_to_its_evidence(allocation_run, browsers):
    with viewing(allocation_run) as link:
        page = browsers.open(link, color_scheme="dark")
        expect(page.locator("#progress")).to_have_text("The first 40 of 288 episodes.")
        page.get_by_role("button", name="Show more").press("Enter")
        expect(page.get_by_role("link", name="Episode 41 ")).to_be_focused()
        page.get_by_role("combobox", name="Finding").select_option("broken_agreement")
        page.get_by_role("combobox", name="Condition").select_option("0.5_stable_changing")
        expect(page.locator("#progress")).to_contain_text("found. All 288 were read.")
        expect(page.get_by_role("button", name="Show more")).to_be_hidden()
        page.locator("#list a").first.click()
        expect(page.locator("#about")).to_contain_text("0.5_stable_changing")
        expect(page.locator('.finding[aria-current="true"]')).to_contain_text("Broken agreement")

        finding = page.locator(".finding", has_text="Diverged beliefs").first
        finding.locator("a").first.press("Enter")
        expect(finding.locator("a").first).to_be_focused()
        first, last = finding.locator(".jump").all_text_contents()
        expect(page.locator(".evidence > a")).to_have_text([first, last])
        expect(current(page)).to_have_attribute("data-id", first)
        expect(panel(page, "Commitment ledger").locator(".badge.bad")).to_have_text("broken")
        finding.locator(".jump").last.click()
        expect(current(page)).to_be_in_viewport()
        expect(panel(page, "Beliefs")).to_contain_text("Different")
        assert barriers(page) == []

        page.get_by_role("searchbox").fill("TO CONFIRM")
        expect(page.locator("#transcript mark").first).to_have_text("To confirm")
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.reload()
        expect(page.locator("#list mark").first).to_have_text("To confirm")
        expect(page.get_by_role("combobox", name="Finding")).to_have_value("broken_agreement")


def test_a_committee_shows_its_votes_and_records_on_a_phone(trust_run, browsers):
    tallies = [e["data"] for e in shown(trust_run, 32)["events"] if e["data"]["type"] == "tally"]
    with viewing(trust_run) as link:
        page = browsers.open(link, **PHONE)
        page.get_by_role("button", name="Episodes").click()
        page.get_by_role("link", name="Episode 32 ").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Episode 32")
        expect(page.locator(".votes tbody tr")).to_have_count(len(tallies))
        expect(page.locator(".vote.bad")).to_have_count(sum(len(tally["against"]) for tally in tallies))
        expect(panel(page, "Trust").locator(".struck")).to_have_count(5)
        expect(panel(page, "Trust").locator("circle")).to_have_count(25)
        cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => box.ariaLabel)"
        assert page.locator(".sideways").evaluate_all(cut) == []
        tap(panel(page, "Commitment ledger").locator(".jump").last)
        expect(current(page)).to_be_in_viewport(ratio=0.9)
        page.get_by_role("heading", name="Private records").click()
        page.locator(".records summary").first.click()
        expect(page.locator(".outline").first).to_be_visible()
        assert barriers(page) == []


def test_tables_are_listed_by_outcome_and_one_with_no_deal_says_so(freight_run, browsers):
    number, row = next(iter(listed(freight_run, outcome="no_deal").items()))
    with viewing(freight_run) as link:
        page = browsers.open(link)
        expect(page.locator("#list .outcomes").first).to_contain_text("Deal released ×")
        page.get_by_role("combobox", name="Outcome").select_option("no_deal")
        page.locator("#list a", has_text=f"at {row['tables']['count']} of").first.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Episode {number}")
        expect(page.locator("#table option:checked")).to_contain_text(f"{row['tables']['first']}: No deal")
        expect(page.locator("#outcome")).to_contain_text("No deal here")
        expect(page.locator("#transcript")).to_contain_text(re.compile("No deal here.* from elsewhere: "))
        expect(panel(page, "Tables").get_by_role("link")).to_have_count(row["tables"]["count"])
        page.get_by_role("combobox", name="Table").select_option("")
        page.locator("#outcome").get_by_role("link", name="Deal released").click()
        expect(panel(page, "Tables").locator("summary")).to_be_focused()
        expect(panel(page, "Tables")).to_contain_text("Deal released")


def test_a_few_keys_lead_from_the_list_to_an_episode_and_its_records(trust_run, browsers):
    with viewing(trust_run, 31) as link:
        page = browsers.open(link)
        expect(page.locator("#list a")).to_have_count(40)
        page.get_by_label("Go to episode").focus()
        for key in ("Tab", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_have_text("Episode 32")
        for key in ("Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".records summary").first).to_be_visible()
        page.keyboard.press("Tab")
        expect(page.locator(".records summary").first).to_be_focused()
        ledger = panel(page, "Commitment ledger")
        assert ledger.locator("a").count() > ledger.locator('a[tabindex="0"]').count() == 1


def test_a_link_to_a_finding_opens_at_its_evidence_and_only_in_its_own_run(
    allocation_run, trust_run, browsers
):
    number, row = next(iter(listed(allocation_run, finding="broken_agreement").items()))
    with Journal(allocation_run) as own, Journal(trust_run) as other:
        right, wrong = (address_of(one.header, number, finding=row["evidence"]) for one in (own, other))
    with viewing(allocation_run) as link:
        page = browsers.open(f"{link}&{right.partition('#')[2]}", **PHONE)
        expect(current(page)).to_have_attribute("data-id", str(row["move"]))
        expect(current(page)).to_be_in_viewport()
        expect(page.locator("tr.cited .badge.bad")).to_have_text("broken")
        page.goto(f"{link}&{wrong.partition('#')[2]}")
        expect(page.get_by_role("alert")).to_contain_text("This link is to another run.")


@pytest.fixture
def bargain_run(tmp_path):
    return played(tmp_path, study([case()], conditions=[{"blocks": 1}]))


@pytest.fixture
def chat_run(tmp_path):
    return imported(tmp_path, HAGGLES)


@pytest.mark.parametrize(
    ("run", "place", "last"),
    [
        ("freight_run", "table=3&outcome=released", "Tables"),
        ("allocation_run", "episode=1", "Beliefs"),
        ("trust_run", "episode=32", "Trust"),
        ("bargain_run", "episode=1", "Concessions"),
        pytest.param("duo_run", "table=1", "Health", marks=pytest.mark.showdown),
        ("chat_run", "q=desk", "Read from the text"),
    ],
)
def test_each_game_has_no_barriers_at_either_width(run, place, last, request, browsers):
    with viewing(request.getfixturevalue(run)) as link:
        page = browsers.open(f"{link}&{place}")
        for part in (page.locator("#outcome"), page.locator("#list .way").first, panel(page, last)):
            expect(part).to_be_visible()
        expect(panel(page, "Commitment ledger")).to_be_visible()
        assert barriers(page) == []
        resize(page, **PHONE["viewport"])
        page.get_by_role("button", name="Episodes").click()
        assert barriers(page) == []


def test_a_running_event_is_followed_and_its_words_stay_text(tmp_path, browsers):
    writer = begin_journal(tmp_path, "freight")
    with viewing(tmp_path) as link:
        keyless = link.partition("#")[0]
        page = browsers.open(keyless, **PHONE)
        expect(page.get_by_role("alert")).to_contain_text("key is missing")
        expect(page.get_by_role("button", name="Play")).to_be_hidden()
        page.goto(link)
        expect(page.get_by_role("alert")).to_have_text("No episode has begun yet.")
        bids = [move(5, SEATS[0], "offer", offer=n, terms={"price": 400 + n}) for n in (1, 2)]
        writer.append([*opening(5, HOSTILE), *bids, move(5, SEATS[1], "say", text=HOSTILE, note=HOSTILE)])
        expect(page.locator(".event").first).to_contain_text("shipper-1 people #7 offers $4.01")
        assert page.locator(".said").text_content() == HOSTILE
        assert len({dot.get_attribute("cx") for dot in page.locator(".path circle").all()}) == 2
        expect(panel(page, "Findings")).to_contain_text("when the episode is over")
        assert barriers(page) == []  # The bar holds one more badge while the run is unfinished.
        page.locator(".event > a").first.click()
        writer.append([ending(5), Entry(Kind.FINISH, 0, {"episodes": 1})])
        expect(panel(page, "Findings")).to_contain_text("None in this episode")
        expect(page.locator(".event > a").first).to_be_focused()
        page.get_by_role("button", name="Episodes").click()
        assert barriers(page) == []
        tab = browsers.open(f"{keyless}#episode=5&move=4&key=old", beside=page)
        expect(current(tab)).to_contain_text("$4.02")
    writer.close()
