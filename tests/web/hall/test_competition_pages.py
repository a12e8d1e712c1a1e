"""A competition from its form to its grades, in a running hall."""

import csv
import io
import signal
import zipfile
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from dealhall.hall.tables import Competition, CompetitionStatus, UserKind, VersionStatus
from dealhall.study.authoring import authoring_of
from tests.support.commands import rows, until
from tests.support.competitions import CASE, enter, pass_deadline, set_up, stored
from tests.support.halls import running_hall
from tests.support.hosting import episodes_done

pytestmark = pytest.mark.process

FORM = {
    "game": "bargain",
    "title": "<b>Cup</b>",
    "deadline": f"{datetime.now(UTC).year + 1}-07-01T17:00",
    "zone": "Asia/Tokyo",
    "size": "2",
    "house": ["boulware"],
    "practice": "on",
}
FAULTY = """from dealhall import Agent

class Negotiator(Agent):
    def decide(self, table):
        return trade_secret_of_bo(1 / 0) if False else 1 / 0
"""
FILES = ("report", "grades.csv", "study.zip", "bundle.zip")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("competitions") / "hall"
    with running_hall(folder, "--game", "bargain", "--games-at-once", 0) as running:
        kinds = {"host": UserKind.HOST, "other": UserKind.HOST, "owner": UserKind.OWNER}
        kinds |= dict.fromkeys(("ann", "bo", "cy"), UserKind.ENTRANT)
        clients = {name: running.client(name.title(), kind) for name, kind in kinds.items()}
        yield SimpleNamespace(running=running, hall=running.hall, **clients)


def test_a_mistake_shows_the_form_again_and_leaves_nothing_behind(site):
    before = set(site.hall.folder.glob("competitions/*"))
    for fields, files, words in (
        ({"zone": "Mars/Olympus"}, {}, "time zone"),
        ({"size": "1"}, {}, "from 2 to 200"),
        ({"house": ["opt2"]}, {}, "Choose the house bots"),
        ({}, {"hidden-files": ("empty.csv", "")}, "empty.csv is empty"),
        ({}, {"hidden-files": ("odd.csv", CASE.replace("9", "many"))}, "odd.csv cannot be played"),
    ):
        answer = site.host.post("/competitions/new", data=FORM | fields, files=files)
        assert (answer.status_code, words in answer.text) == (400, True), answer.text
        assert "&lt;b&gt;Cup" in answer.text and str(site.hall.folder) not in answer.text
    assert set(site.hall.folder.glob("competitions/*")) == before


def test_its_deadline_is_moved_and_it_is_cancelled(site):
    here = f"/competitions/{set_up(site.hall)}"
    assert site.owner.post(f"{here}/deadline", data=FORM).status_code == 303
    assert "17:00 Asia/Tokyo (UTC+09:00)" in site.ann.get(here).text
    assert "Only a final that has failed" in site.host.post(f"{here}/retry").text
    assert site.host.post(f"{here}/cancel").status_code == 303
    assert "was cancelled" in site.ann.get(here).text


def test_a_final_outlasts_a_failure_and_a_kill_and_gives_each_only_their_own(site):
    hall, hidden = site.hall, {"hidden-files": ("zanzibar.csv", CASE)}
    here = site.host.post("/competitions/new", data=FORM, files=hidden).headers["location"]
    number = int(here.rpartition("/")[2])
    folder, ladder = hall.folder / stored(hall, number).folder, stored(hall, number).ladder_id
    starter = authoring_of("bargain").starter_text("agent.py")
    upload = {"data": {"ladder": ladder, "name": "ant"}, "files": {"file": ("mine.py", starter)}}
    bot_page = site.ann.post("/bots/new", **upload).headers["location"]
    enter(hall, number, "Bo", "bee", FAULTY)
    enter(hall, number, "Bo", "bee", status=VersionStatus.FAILED, problem="It is wrong.")
    enter(hall, number, "Cy", "cat", status=VersionStatus.FAILED, problem="It has no agent.")
    assert all(words in site.bo.get(here).text for words in ("Version 1 of", "Version 2 failed"))
    assert "Nothing of yours counts yet" in site.cy.get(here).text
    assert "no agent" in site.host.get(here).text

    (case := next(folder.rglob("zanzibar.csv"))).unlink()
    assert site.host.post(f"{here}/close").status_code == 303
    assert "deadline has passed" in site.other.post("/bots/new", **upload).text
    pass_deadline(hall, number)
    until(lambda: stored(hall, number).status is CompetitionStatus.FAILED)
    assert "zanzibar.csv: No such file" in site.host.get(here).text
    for client in (site.ann, site.owner, site.other):
        for path in (here, "/competitions", f"/ladders/{ladder}", bot_page):
            assert "zanzibar" not in client.get(path).text
    assert {site.host.get(f"{here}/{name}").status_code for name in FILES} == {404}

    case.write_text(CASE)
    assert site.host.post(f"{here}/retry").status_code == 303
    until(lambda: episodes_done(folder / "run"))
    assert "zanzibar" not in site.running.stop(signal.SIGKILL)
    assert stored(hall, number).status is CompetitionStatus.PLAYING
    site.running.start()
    until(lambda: stored(hall, number).status is CompetitionStatus.FINISHED)
    assert len(rows(folder / "run/outcomes.csv")) == 2 * 6 * 2  # Blocks, line-ups and seats.

    page = site.cy.get(here).text
    assert "zanzibar" in page and "You were left out" in page and "ZeroDivisionError" not in page
    answers = {name: site.host.get(f"{here}/{name}") for name in FILES[:3]}
    sheet = list(csv.DictReader(io.StringIO(answers["grades.csv"].content.decode("utf-8-sig"))))
    assert {(row["account"], row["agent"], row["version"], row["status"], row["n"]) for row in sheet} == {
        ("Ann", "ant", "1", "played", "8"),
        ("Bo", "bee", "1", "had_errors", "8"),
        ("Cy", "cat", "", "left_out", ""),
        ("", "boulware", "", "played", "8"),
    }
    for row in rows(folder / "run/overall.csv"):
        assert row["score"] == next(one["score"] for one in sheet if one["agent"] == row["agent"])
        assert f"{float(row['ci_low']):.3f} to {float(row['ci_high']):.3f}" in page
    assert "ZeroDivisionError" in answers["report"].text
    assert not any("trade_secret" in one.text for one in answers.values())
    headers = answers["report"].headers
    policy = headers["content-security-policy"]
    assert policy.startswith("sandbox allow-scripts") and "allow-same-origin" not in policy
    assert headers["cross-origin-opener-policy"] == "unsafe-none"  # Or else a browser refuses to show it.
    study = zipfile.ZipFile(io.BytesIO(answers["study.zip"].content))
    assert [one.filename for one in study.infolist() if not one.is_dir()] == [
        "study.toml",
        "cases/1/zanzibar/zanzibar.csv",
    ]
    for client, name in ((site.ann, "ant"), (site.bo, "bee")):
        bundle = zipfile.ZipFile(io.BytesIO(client.get(f"{here}/bundle.zip").content))
        assert {one.partition("/")[0] for one in bundle.namelist()} == {name}
    assert site.cy.get(f"{here}/bundle.zip").status_code == 404
    assert "its results stand" in site.host.post(f"{here}/cancel").text

    assert "/delete-games" in site.host.get(here).text
    page = site.host.post(f"{here}/delete-games", follow_redirects=True).text
    assert "Final standings" in page and "/report" not in page and "/delete-games" not in page
    assert [site.host.get(f"{here}/{name}").status_code for name in FILES[:3]] == [404, 200, 200]
    assert "has deleted" in site.ann.get(here).text and "bundle.zip" not in site.ann.get(here).text
    assert [one.name for one in folder.iterdir() if one.is_dir()] == ["cases"]


def test_standings_on_a_few_cases_say_why_their_intervals_are_wide(site):
    row = {"agent": "ant", "account": "Ann", "bot": 1, "score": 0.5, "ci_low": 0.1, "ci_high": 0.9}
    row |= {"rank": 1, "rank_low": 1, "rank_high": 2, "group": 1}
    for second, is_said in (("bargain.job-offer", True), (None, False)):
        number = set_up(site.hall, cases=["bargain.used-car", second])
        with site.hall.writing() as db:
            competition = db.get_one(Competition, number)
            competition.status, competition.standings = CompetitionStatus.FINISHED, [row]
        page = site.ann.get(f"/competitions/{number}").text
        assert "0.100 to 0.900" in page and ("With only 2, they are wide" in page) == is_said
