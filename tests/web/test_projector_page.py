"""The projector, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import barriers
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

HOSTILE = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
PEOPLE = {"name": "people", "human": True, "copies": 2}
CUT_OFF = """[...document.querySelectorAll('header *, main *')].filter((part) => {
    const box = part.getBoundingClientRect();
    return box.right > innerWidth || box.bottom > innerHeight || box.left < 0 || box.top < 0;
}).map((part) => part.outerHTML)"""


def assert_presentable(page):
    for scheme, width, height in (("dark", 1920, 1080), ("light", 1280, 720)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": height})
        assert barriers(page) == []
        assert page.evaluate(CUT_OFF) == []


def pause_when(event, condition):
    until(lambda: condition(event.watch()["markets"][0]))
    event.act("pause")


def test_the_projector_goes_from_the_lobby_through_play_to_the_final_standings(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [PEOPLE, "r"],
        rules={"pacing": "open"},
        hub={"floor_seconds": 3, "break_seconds": 2},
        conditions=[{"seats": {"shipper": 3, "carrier": 3}, "blocks": 2, "episodes": 1}],
    )
    with EventInThread(study) as event:
        page = browsers.open(event.watch_url, reduced_motion="reduce")
        for name in ("Ada", "Bo", HOSTILE):
            event.person(name)
        expect(page.get_by_text("3 people waiting")).to_be_visible()
        expect(page.get_by_text(event.state()["room"])).to_be_visible()
        assert page.get_by_role("img", name="QR code").evaluate("image => image.naturalWidth") > 0
        assert "#" not in page.url
        assert_presentable(page)

        until(lambda: event.state()["started"])
        event.act("start", fill=True)
        pause_when(event, lambda market: any(table["moves"] for table in market["tables"]))
        expect(page.locator("line.talking").first).to_be_attached()
        event.act("announce", text="<i>Look up</i>")
        expect(page.get_by_role("timer")).to_have_text(re.compile(r"PausedBell in0:0\d"))
        expect(page.get_by_role("status")).to_have_text("<i>Look up</i>")
        expect(page.locator(".node")).to_have_text([""] * 6)
        assert page.locator("line.matched, line.released, .standing").count() == 0
        assert_presentable(page)

        event.act("resume")
        pause_when(event, lambda market: market["state"] == "break")
        expect(page.locator(".node .name")).to_have_count(6)
        matches = page.locator("line.matched").count()
        assert matches > 0
        expect(page.locator(".price")).to_have_text([re.compile(r"^\$[\d,.]+$")] * matches)
        expect(page.locator(".node.unmatched")).to_have_count(6 - 2 * matches)
        expect(page.locator(".standing.person", has_text=HOSTILE)).to_be_visible()
        expect(page.locator(".standing.program").first).to_contain_text("program")
        expect(page.locator(".standing.stand_in").first).to_contain_text("stand-in")
        assert page.locator("#play img").count() == 0
        assert_presentable(page)

        event.act("end")
        event.act("resume")
        expect(page.get_by_role("heading", name="Final standings")).to_be_visible()
        expect(page.locator("#podium li")).to_have_count(3)
        assert_presentable(page)


def test_many_markets_of_one_table_are_shown_a_page_at_a_time(browsers, tmp_path):
    study = write_study(tmp_path, [PEOPLE], game="allocation", episodes=1, hub={"break_seconds": 600})
    with EventInThread(study) as event:
        for _ in range(10):
            event.person()
        until(lambda: sum(one["present"] for one in event.state()["people"]) == 10)
        event.act("start", fill=True)
        page = browsers.open(event.watch_url)
        page.get_by_role("button", name="Hold").click()
        if page.get_by_text("Page 2 of 2").is_visible():
            page.keyboard.press("ArrowLeft")
        expect(page.locator(".market h2")).to_have_text([f"Market {n}" for n in (1, 2, 3, 4)])
        expect(page.locator(".market .top")).to_have_text([re.compile("^(Deal|No deal)$")] * 4)
        expect(page.locator(".seat")).to_have_count(8)
        assert_presentable(page)
        page.get_by_role("button", name="Next markets").click()
        expect(page.locator(".market h2")).to_have_text(["Market 5"])
