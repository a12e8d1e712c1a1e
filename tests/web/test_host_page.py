"""The host's page, in a browser."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browsers import barriers, double_click, resize
from tests.support.commands import until
from tests.support.events import Event, EventInThread
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

HOSTILE = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
PEOPLE = {"name": "people", "human": True}


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def event(tmp_path):
    hub = {"move_seconds": 600, "break_seconds": 0}
    with EventInThread(write_study(tmp_path, [PEOPLE], blocks=3, episodes=1, hub=hub)) as event:
        yield event


def arrive(event):
    """Three who are ready, and one who is still reading."""
    ada = event.person("Ada", participant="PID-77", plays=False)
    others = [event.person(name, plays=False) for name in (HOSTILE, "Cy")]
    event.person("Reader", ready=False)
    return ada, *others


def test_news_disturbs_neither_typing_nor_a_click(browsers, event):
    page = browsers.open(event.host_url)
    expect(page.get_by_text("This link works on this machine alone.")).to_be_visible()
    expect(page.get_by_role("link", name=event.join_url)).to_be_visible()
    expect(page.get_by_role("link", name="Open the projector")).to_have_attribute("href", event.watch_url)
    assert "#" not in page.url

    field = page.get_by_role("textbox", name="Announce to everyone")
    field.fill("<b>Wel")
    ada, *_ = arrive(event)
    expect(page.get_by_role("heading", name="3 people: 2 markets")).to_be_visible()
    expect(page.get_by_text("Stand-ins take 1 empty seat. 1 person still reading the rules")).to_be_visible()
    assert barriers(page) == []
    size = page.viewport_size
    resize(page, 1000, size["height"])
    assert page.locator("#people tbody th").first.bounding_box()["width"] > 100
    resize(page, **size)
    page.keyboard.type("come</b>\n")
    until(lambda: ada.me()["announcement"] == "<b>Welcome</b>")
    expect(page.locator("#announced")).to_contain_text("<b>Welcome</b>")
    page.get_by_role("button", name="Mute Ada").hover()
    page.mouse.down()
    event.act("announce", text="")
    with page.expect_response("**/api/host"):
        pass
    page.mouse.up()
    until(lambda: ada.me()["muted"])
    expect(page.get_by_role("button", name="Unmute Ada")).to_be_focused()
    page.keyboard.press("Enter")
    until(lambda: not ada.me()["muted"])


def test_people_are_searched_and_filtered_and_settings_are_changed(browsers, event):
    arrive(event)
    page = browsers.open(event.host_url)
    expect(page.get_by_role("rowheader", name=HOSTILE)).to_be_visible()
    assert page.locator("#people img").count() == 0
    assert "PID-77" not in page.content()
    page.get_by_label("Show ids and codes").check()
    page.get_by_label("Search people").fill("pid-7")
    expect(page.get_by_role("rowheader")).to_have_text(["AdaId PID-77"])
    page.get_by_label("Search people").clear()
    page.get_by_label("Show", exact=True).select_option("Reading the rules")
    expect(page.get_by_role("rowheader")).to_have_text(["Reader"])
    page.get_by_label("Show", exact=True).select_option("Everyone")

    page.get_by_label("When someone drops out").select_option("wait")
    page.get_by_label("People may start alone").check()
    until(
        lambda: (
            event.state()["settings"]
            == {"start": "host", "alone": True, "fallback": "wait", "show_names": True}
        )
    )


def test_markets_are_started_paused_and_given_more_time(browsers, event):
    arrive(event)
    page = browsers.open(event.host_url)
    press(page, "Start 1 full market only")
    expect(page.get_by_role("heading", name="1 person: 1 market")).to_be_visible()
    press(page, "Start")
    expect(page.locator(".market")).to_contain_text(["Round 1 of 3", "Waiting for Cy"])
    double_click(page.get_by_role("button", name="Pause"))
    before = until(lambda: (state := event.state())["paused"] and state["markets"])
    press(page, "+1 min for every market")
    press(page, "+30 s for market 2")
    longer = pytest.approx([before[0]["ms"] + 60_000, before[1]["ms"] + 90_000], abs=2)
    until(lambda: [market["ms"] for market in event.state()["markets"]] == longer)
    assert barriers(page) == []
    press(page, "Resume")
    until(lambda: not event.state()["paused"])


def test_a_person_is_replaced_and_removed_from_a_phone(browsers, event):
    ada, rude, cy = arrive(event)
    event.act("start")
    page = browsers.open(event.host_url, color_scheme="dark", viewport={"width": 375, "height": 667})
    expect(page.locator(".market")).to_have_count(2)
    event.act("settings", fallback="wait")
    alone = min((market["people"] for market in event.state()["markets"]), key=len)
    (gone,) = (one for one in (ada, cy) if [one.number] == alone)
    gone.drop()
    expect(page.locator(".market", has_text="Clock stopped")).to_contain_text(f"Gone: {gone.me()['name']}")
    assert barriers(page) == []
    page.get_by_role("button", name="Go on with a stand-in").press("Enter")
    expect(page.get_by_text("1 market has finished.")).to_be_visible()
    assert rude.token not in page.content()
    press(page, f"More about {HOSTILE}")
    press(page, "Show rejoin link")
    expect(page.get_by_role("dialog")).to_contain_text(f"/#{rude.token}")
    press(page, "Seat a stand-in")
    until(lambda: rude.me()["stand_in"])
    assert barriers(page) == []
    question = page.get_by_role("dialog", name=f"Remove {HOSTILE}?")
    press(page, "Remove")
    press(question, "Cancel")
    assert rude.me()["stage"] == "playing"
    press(page, "Remove")
    press(question, "Remove")
    until(lambda: rude.me()["stage"] == "removed")


def test_the_data_is_downloaded_and_the_event_is_ended_and_closed(browsers, event):
    people = arrive(event)
    event.act("start")
    page = browsers.open(event.host_url)
    saved = browsers.download(page.get_by_role("button", name="Download the data"))
    assert saved.suffix == ".zip"
    with zipfile.ZipFile(saved) as data:
        assert any(name.endswith("journal.db") for name in data.namelist())

    press(page, "End the event")
    assert not event.state()["ended"]
    press(page.get_by_role("dialog"), "End the event")
    expect(page.get_by_role("button", name="Close and write the results")).to_be_disabled()
    expect(page.locator(".market")).to_contain_text(["Round 1, the last"] * 2)
    assert barriers(page) == []
    for person in people:
        event.act("stand_in", person=person.number)
    press(page, "Close and write the results")
    press(page, "Close the event")
    expect(page.get_by_role("heading", name="The event is closed")).to_be_visible()
    assert barriers(page) == []
    event.wait_for_results()
    assert (event.folder / "outcomes.csv").exists()


@pytest.mark.process
def test_the_page_asks_for_its_token_and_outlives_a_refresh_and_a_restart(browsers, tmp_path):
    study = write_study(tmp_path, [PEOPLE, {"name": "late", "remote": True, "roles": ["carrier"]}])
    with Event(study) as event:
        page = browsers.open(f"{event.url}/host#wrong")
        expect(page.get_by_role("alert")).to_contain_text("not this event")
        expect(page.get_by_role("button", name="Start")).to_be_hidden()
        assert barriers(page) == []
        page.keyboard.type(f"{event.host_url}\n")
        expect(page.locator("#programs")).to_contain_text("Not in yet")
        page.reload()
        expect(page.get_by_text(event.state()["room"], exact=True)).to_be_visible()

        page.context.set_offline(True)
        expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
        event.restart()
        event.person("Ada")
        page.context.set_offline(False)
        expect(page.get_by_role("rowheader", name="Ada")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()
