"""The projector, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import barriers, resize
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


CLIPPED = """[...document.querySelectorAll('#final *, #side *, .terms, .round')].filter((part) =>
    part.clientWidth && (part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 2)
).map((part) => part.outerHTML)"""
# Now and then, Firefox gives a media query's old answer during a resize.
LAGGING_QUERIES = """{
    const ask = matchMedia;
    window.matchMedia = (query) => ({ matches: ask(query).matches });
}"""


def assert_presentable(page):
    for scheme, width, height in (("dark", 375, 667), ("light", 1280, 800)):
        page.emulate_media(color_scheme=scheme)
        resize(page, width, height)
        assert barriers(page) == []
        assert page.evaluate(CLIPPED) == []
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
        for name in ("Sam", "Sam", HOSTILE):
            event.person(name)
        event.person("Reader", ready=False)
        expect(page.locator("#lobby")).to_contain_text("4 people waiting3 ready, 1 reading the rules")
        expect(page.get_by_text(event.state()["room"])).to_be_visible()
        assert page.get_by_role("img", name="QR code").evaluate("image => image.naturalWidth") > 0
        assert "#" not in page.url
        assert_presentable(page)

        until(lambda: event.state()["started"])
        event.act("pause")
        event.act("start", fill=True)
        expect(page.locator(".market")).to_contain_text("Starts after the pause")
        event.act("resume")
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
        people = sorted(["Sam #1", "Sam #2", HOSTILE])
        until(lambda: sorted(page.locator(".standing .name").all_inner_texts()) == people)
        assert page.locator("#play img").count() == 0
        assert_presentable(page)

        event.act("end")
        expect(page.get_by_role("heading", name="Final standings")).to_be_visible()
        assert sorted(page.locator("#podium .name").all_inner_texts()) == people
        expect(page.locator("#reference")).to_contain_text(re.compile(r"For reference.* r\s[+−]\$"))
        expect(page.locator(".outcome")).to_contain_text(["Agreed: $"] * matches)
        assert_presentable(page)


def test_many_markets_of_one_table_are_shown_a_page_at_a_time(browsers, tmp_path):
    study = write_study(tmp_path, [PEOPLE], game="allocation", episodes=2, hub={"break_seconds": 600})
    with EventInThread(study) as event:
        for _ in range(10):
            event.person("W" * 40)
        until(lambda: sum(one["present"] for one in event.state()["people"]) == 10)
        event.act("start", fill=True)
        page = browsers.open(event.watch_url)
        page.get_by_role("button", name="Hold").click()
        if page.get_by_text("Page 2 of 2").is_visible():
            page.keyboard.press("ArrowLeft")
        expect(page.locator(".market h2")).to_have_text([f"Market {n}" for n in (1, 2, 3, 4)])
        expect(page.locator(".market .top")).to_have_text([re.compile("^(Deal|No deal)$")] * 4)
        expect(page.locator(".seat")).to_have_count(8)
        expect(page.locator(".terms")).to_have_text(["Chosen: 4 r1 for buyer-1; 4 r1 for buyer-2"] * 4)
        assert_presentable(page)
        page.get_by_role("button", name="Next markets").click()
        expect(page.locator(".market h2")).to_have_text(["Market 5"])

        event.act("end")
        expect(page.locator("#podium li")).to_have_count(3)
        assert_presentable(page)
        names, outcomes = set(), set()
        for _ in range(int(page.locator("#page").inner_text().split()[-1])):
            names.update(page.locator("#final .name").all_inner_texts())
            outcomes.update(page.locator(".outcome").all_inner_texts())
            page.get_by_role("button", name="Next page").press("Enter")
        assert (len(names), len(outcomes)) == (10, 5)

        resize(page, 375, 667)
        page.add_init_script(LAGGING_QUERIES)
        page.reload()
        expect(page.locator("#rest li")).to_have_count(7)
    resize(page, 1280, 800)  # The server is gone, so no poll draws the page again.
    assert page.evaluate(CLIPPED) == []


@pytest.mark.process
def test_a_battle_has_its_teams_last_choices_for_terms_and_its_referee_is_no_player(
    showdown, browsers, tmp_path
):
    agents = [PEOPLE | {"roles": ["home"]}, {"name": "greedy", "copies": 2, "roles": ["away"]}]
    more = {"rules": {"swap": False, "most_turns": 1}, "hub": {"break_seconds": 600}}
    with EventInThread(write_study(tmp_path, agents, game="duo", blocks=1, episodes=1, **more)) as event:
        person = event.person("Ada", plays=False)
        state = until(lambda: (state := event.state())["started"] and state)
        assert {one["role"] for one in state["programs"]} == {"away"}
        assert state["forecast"] == {"markets": 1, "full": 0, "programs": 2, "stand_ins": 1}
        event.act("start")
        event.act("stand_in", person=person.number)
        page = browsers.open(event.watch_url)
        expect(page.locator(".terms")).to_contain_text("home · Last chosen: ")
        expect(page.locator(".terms")).to_contain_text("away · Last chosen: ")
        assert "referee" not in page.content()
        assert_presentable(page)
