"""Live events in a hall, from the form to the results, and a visitor's game against a house bot."""

import csv
import io
import signal
import zipfile

import pytest
from sqlalchemy import select

from dealhall.hall.tables import Bot, Event, Ladder, UserKind
from dealhall.study.loading import load_study
from tests.support.commands import until
from tests.support.events import Refused
from tests.support.hall_events import HallEvent, draft
from tests.support.halls import running_hall
from tests.support.players import button, sees
from tests.support.zips import zipped

pytestmark = pytest.mark.process

CASE = "issue,option,Tenant,Landlord\nRent,low,10,0\n,high,0,10\nNo deal,,2,2\n"


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    words = "--game", "bargain", "--games-at-once", 0
    with running_hall(tmp_path_factory.mktemp("events") / "hall", *words) as running:
        yield running


@pytest.fixture(scope="module")
def host(hall):
    with hall.client("Hana", UserKind.HOST) as client:
        yield client


def house_bot(hall, name):
    with hall.hall.reading() as db:
        return db.scalars(select(Bot.id).join(Ladder).where(Bot.name == name, Ladder.public)).one()


def folder_of(hall, path):
    with hall.hall.reading() as db:
        return hall.folder / db.get(Event, int(path.rpartition("/")[2])).folder


def test_events_outlive_a_kill_and_one_that_fails_touches_no_other(hall, host):
    pay = {"pay_currency": "GBP", "pay_show_up": 3, "pay_rate": "0.001"}
    path = draft(host, "freight", pacing="turns", blocks=1, turns=3, bots_0="r", bots_1="r", **pay)
    other = host.post(f"{path}/copy").headers["location"].removesuffix("/edit")
    with HallEvent(host, path) as event, HallEvent(host, other) as broken:
        assert host.post(f"{path}/edit", data={"blocks": 2}).status_code == 400
        assert host.post(f"{path}/delete").status_code == 400
        people = [event.person(participant=name) for name in ("ann", "bob")]
        assert str(hall.folder) not in str(event.state())

        hall.stop(signal.SIGKILL)
        keys = folder_of(hall, other) / "run/private/keys.json"
        whole = keys.read_bytes()
        keys.write_text("damaged")
        hall.start()
        with pytest.raises(Refused, match="503: Its host can resume it"):
            broken.state()
        assert "run/private/keys.json is damaged" in host.get(other).text
        until(lambda: [one["present"] for one in event.state()["people"]] == [True, True])
        event.act("start", fill=True)
        event.played_out()
        earned = [person.me()["earned"]["total"] for person in people]
        event.close_down()

        keys.write_bytes(whole)
        assert HallEvent(host, other).join_url == broken.join_url
        assert broken.state()["people"] == []

    until(lambda: "pay.csv" in host.get(path).text)
    rows = list(csv.DictReader(io.StringIO(host.get(f"{path}/files/pay.csv").text.lstrip("\ufeff"))))
    assert [(row["participant"], row["show_up"]) for row in rows] == [("ann", "3.00"), ("bob", "3.00")]
    assert [round(100 * float(row["points"])) for row in rows] == earned
    report = host.get(f"{path}/files/report.html")
    assert report.headers["content-security-policy"].startswith("sandbox allow-scripts")
    assert "journal.db" in zipfile.ZipFile(io.BytesIO(host.get(f"{path}/data").content)).namelist()
    late = hall.client().get(event.join_url)
    assert (late.status_code, "This event is closed" in late.text) == (410, True)

    folder = folder_of(hall, path)
    assert host.post(f"{path}/delete").status_code == 303
    assert not folder.exists()
    assert host.get(event.join_url).status_code == 404


def test_an_uploaded_case_is_downloaded_with_its_study(hall, host, tmp_path):
    before = set(hall.folder.glob("events/*"))
    refused = host.post("/events/new", data={"game": "bargain"}, files={"upload": ("a.csv", "issue,option")})
    assert (refused.status_code, "The case: " in refused.text) == (400, True)
    assert str(hall.folder) not in refused.text
    assert host.post("/events/new", data={"game": "bargain", "case": "../x.csv"}).status_code == 400
    assert set(hall.folder.glob("events/*")) == before

    upload = "flat.zip", zipped({"flat/flat.csv": CASE})
    path = draft(host, "bargain", upload, people_1=0, bot_seats_1=1, bots_1="linear")
    mistaken = host.post(f"{path}/edit", data={"title": "<Kept>", "people_0": "x"})
    assert (mistaken.status_code, 'value="&lt;Kept&gt;"' in mistaken.text) == (400, True)
    zipfile.ZipFile(io.BytesIO(host.get(f"{path}/study").content)).extractall(tmp_path)
    (condition,) = (loaded := load_study(tmp_path / "study.toml")).study.conditions
    assert loaded.title == "flat"
    assert condition.roster == {"Tenant": {"class": {}}, "Landlord": {"linear": {}}}


@pytest.mark.one_browser
def test_a_host_sets_an_event_up_previews_it_and_closes_it_and_a_latecomer_gets_their_code(hall, browsers):
    page = hall.page(browsers, "/events/new", "Hedy", UserKind.HOST)
    button(page, "Set up allocation").click()
    page.get_by_label("Consent text").fill("We keep your moves.")
    page.get_by_label("Currency").select_option("EUR")
    page.get_by_label("Fee for taking part").fill("4")
    button(page, "Save").click()
    button(page, "Preview as a player").click()
    sees(page, "We keep your moves.")
    button(page, "I agree").click()
    button(page, "Join").click()
    sees(page, "You get €4.00 for taking part.")
    button(page, "I am ready").click()
    button(page, "Start now against programs").click()
    button(page, "Rules").wait_for()
    page.get_by_role("link", name="Back to the event").click()
    button(page, "Open the event").click()
    player = browsers.open(page.locator("#join").inner_text().replace("=ID", "=ann"), beside=page)
    button(player, "I agree").click()  # The preview's pass is not taken for this event's.
    button(player, "Join").click()
    button(player, "I am ready").click()
    page.get_by_role("link", name="Run the event").click()
    page.get_by_text("1 joined, 1 present").wait_for()
    for action, sure in (("End the event", "End the event"), ("Close and write", "Close the event")):
        page.get_by_role("button", name=action).click()
        assert "server" not in page.locator("body").inner_text()
        button(page.locator("dialog[open]"), sure).click()
    page.get_by_role("link", name="s page").click()
    page.get_by_role("link", name="pay.csv").wait_for()
    player.reload()
    player.get_by_text("Thank you for coming.").wait_for()
    table = page.request.get(f"{page.url}/files/people.csv").text().lstrip("\ufeff")
    (row,) = csv.DictReader(io.StringIO(table))
    assert (
        row["code"] and player.get_by_role("status").inner_text() == f"Your completion code is {row['code']}"
    )


@pytest.mark.one_browser
def test_a_visitor_plays_a_house_bot_and_then_again(hall, browsers):
    with hall.client() as visitor:
        started = visitor.post(f"/bots/{house_bot(hall, 'hardliner')}/play", data={"role": "Recruiter"})
    page = browsers.open(hall.url + started.headers["location"])
    sees(page, "Against hardliner")
    page.reload()
    page.get_by_role("button", name="Accept").first.click()
    if page.locator("dialog[open]").count():
        page.locator("dialog[open] button.primary, dialog[open] button.danger").click()
    sees(page, "The game is over")
    first = page.url
    button(page, "Play again").click()
    page.get_by_role("button", name="Accept").first.wait_for()
    assert page.url != first
    assert hall.finished_games() == 0


def test_only_so_many_games_are_played_from_one_address(hall):
    path = f"/bots/{house_bot(hall, 'linear')}/play"
    with hall.client() as visitor:
        assert visitor.post(path, data={"case": "999"}).status_code == 400
        assert visitor.post(path, data={"role": "judge"}).status_code == 400
        statuses = [visitor.post(path).status_code for _ in range(12)]
    assert (statuses[0], statuses[-1]) == (303, 429)
