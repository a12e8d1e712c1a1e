"""Competitions, against a hall that is not running."""

import asyncio
import csv
import os
import shutil
import time
import zipfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.hall.bots import add_bot
from dealhall.hall.bots.own_bots import version_in_use
from dealhall.hall.competitions import control, schedule
from dealhall.hall.competitions.deadlines import in_words, read_deadline
from dealhall.hall.competitions.design import Part, Plan, study_tables, with_enough_blocks
from dealhall.hall.competitions.final import PatientTime, play_final
from dealhall.hall.competitions.results import standings
from dealhall.hall.competitions.schedule import begin_next_final, record_failure
from dealhall.hall.competitions.setting_up import discard_abandoned
from dealhall.hall.home import Settings, claim
from dealhall.hall.jobs import JobFailed
from dealhall.hall.ladders import read_cases
from dealhall.hall.ladders.access import why_closed
from dealhall.hall.tables import Bot, BotKind, Competition, CompetitionStatus, Ladder, Version, VersionStatus
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifests
from dealhall.runtime.cluster import coordinator
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.mosquitto import free_port
from dealhall.study.agent_files import installations
from dealhall.study.agents import own_agents
from dealhall.study.field_design import check_design
from dealhall.study.lineups import plans
from dealhall.study.loading import resolve_study
from tests.support.commands import dealhall
from tests.support.competitions import enter, member, pass_deadline, set_up, stored

YEAR = datetime.now(UTC).year + 1


@pytest.fixture
def hall(tmp_path):
    with claim(Settings(data=tmp_path / "hall")) as opened:
        yield opened


def grade_sheet(hall, number):
    with (hall.folder / stored(hall, number).folder / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["account"] or row["agent"]: row for row in csv.DictReader(file)}


def test_a_deadline_is_read_and_shown_in_its_hosts_zone():
    moment = read_deadline(f"{YEAR}-07-01T17:00", "America/New_York")
    assert moment == datetime(YEAR, 7, 1, 21, tzinfo=UTC).timestamp()
    assert in_words(moment, "America/New_York").endswith(f"1 Jul {YEAR}, 17:00 America/New York (UTC-04:00)")


def test_a_deadline_that_could_be_mistaken_is_refused():
    def last_sunday(month):
        return next(day for day in range(31, 0, -1) if datetime(YEAR, month, day).weekday() == 6)

    for typed, zone, words in (
        (f"{YEAR}-03-{last_sunday(3)}T02:30", "Europe/Berlin", "is skipped"),
        (f"{YEAR}-10-{last_sunday(10)}T02:30", "Europe/Berlin", "comes twice"),
        (f"{YEAR}-07-01", "UTC", "a date and a time"),
        (f"{YEAR}-07-01T17:00", "", "time zone"),
        ("0001-01-01T00:00", "Asia/Tokyo", "has passed"),
        ("9999-12-31T23:59", "America/Lima", "at most 730 days"),
    ):
        with pytest.raises(UserError, match=words):
            read_deadline(typed, zone)


@pytest.mark.process
@pytest.mark.parametrize("game", manifests())
def test_the_final_seats_every_entrant_in_every_role_whatever_the_field(game, tmp_path):
    (case,), size = read_cases(game, {}, tmp_path), 3
    (tmp_path / "entries").mkdir()
    large = 51 if game in ("bargain", "freight") else 12  # Those two are refused past 50, if ill designed.
    for entrants, house in ((1, 1), (2, 0), (6, 3), (large, 0)):
        for number in range(entrants):
            code = "from dealhall import Agent\nclass Negotiator(Agent): ..."
            (tmp_path / f"entries/bot{number}.py").write_text(code)
        part = Part(name="drawn", hidden=False, cases={"drawn": case.seats})
        plan = Plan(game=game, parts=[part], size=size, house=own_agents(public_half(game))[:house])
        tables = study_tables(plan, entrants, "", 2**52)
        study = resolve_study(ArgumentSource(Path("final"), tables), tmp_path).study
        tables = with_enough_blocks(tables, plan, study)
        study = resolve_study(ArgumentSource(Path("final"), tables), tmp_path).study
        check_design(study)
        seated = Counter(place.who for block in plans(study) for place in block.places)
        assert len({one.name for one in study.agents if one.entry}) == entrants
        assert min(seated[one.who] for one in study.agents if one.entry) >= size


@pytest.mark.parametrize(("cases", "size", "blocks"), [(2, 30, 6), (5, 3, 3), (6, 30, 2), (1, 30, 30)])
def test_a_final_on_few_cases_has_the_blocks_that_an_entrants_page_needs(cases, size, blocks):
    own = {f"case{number}": {"A": 1, "B": 1} for number in range(cases)}
    parts = [Part(name="own", hidden=False, scenarios="own", cases=own)]
    tables = study_tables(Plan(game="bargain", parts=parts, size=size, house=[]), 16, "", 1)
    assert [one["blocks"] for one in tables["conditions"]] == [blocks]


@pytest.mark.process
def test_a_field_too_large_for_its_cases_is_refused_at_the_start(hall):
    with pytest.raises(UserError, match=r"room for 49 entrants\. For more, have either drawn"):
        set_up(hall, cases=[None, "bargain.used-car"], house=["bargain.boulware"], expected=50)


@pytest.mark.process
def test_only_the_folder_of_an_abandoned_set_up_is_discarded(hall):
    opened = hall.folder / stored(hall, set_up(hall)).folder
    for folder in (abandoned := opened.with_name("old"), under_way := opened.with_name("new")):
        folder.mkdir()
    for folder in (opened, abandoned):
        os.utime(folder, (0, 0))
    discard_abandoned(hall)
    assert set(opened.parent.iterdir()) == {opened, under_way}


@pytest.mark.process
def test_a_member_has_one_entry_until_the_deadline_by_when_it_arrived(hall):
    enter(hall, number := set_up(hall), "Ann", "ant")
    with hall.writing() as db:
        competition = db.get_one(Competition, number)
        ann, bo, ladder = member(db, "Ann"), member(db, "Bo"), db.get_one(Ladder, competition.ladder_id)
        assert "have entered ant" in why_closed(db, ann, ladder, new_bot=True)
        assert not why_closed(db, ann, ladder, new_bot=False)
        assert not why_closed(db, ann, ladder, new_bot=True, kind=BotKind.CONNECTED)
        ladder.playing = False
        assert not why_closed(db, bo, ladder, new_bot=True)
        assert "only uploads" in why_closed(db, bo, ladder, new_bot=True, kind=BotKind.CONNECTED)
        competition.most_entrants = 1
        assert "is full" in why_closed(db, bo, ladder, new_bot=True)
        competition.deadline = time.time() - 1
        assert "has passed" in why_closed(db, ann, ladder, new_bot=False)
        assert not why_closed(db, ann, ladder, new_bot=False, arrived=competition.deadline - 1)
        with pytest.raises(UserError, match="no longer open"):
            control.move_deadline(competition, time.time() + 60, "UTC")


@pytest.mark.process
def test_an_entry_keeps_its_files_until_its_competition_is_over(hall):
    version = enter(hall, number := set_up(hall), "Ann", "ant")
    with hall.writing() as db:
        for status in CompetitionStatus:
            db.get_one(Competition, number).status = status
            in_use = version_in_use(db, db.get_one(Bot, version.bot_id))
            assert in_use == (None if status in ("finished", "cancelled") else version.id)


@pytest.mark.process
def test_freezing_waits_for_checks_and_nobody_is_missing_from_the_grades(database, tmp_path):
    with claim(Settings(data=tmp_path / "hall", database=database)) as hall:
        number = set_up(hall)
        late = enter(hall, number, "Ann", "ant", status=VersionStatus.CHECKING)
        gone = enter(hall, number, "=Bo", "bee")
        with hall.writing() as db:
            db.get_one(Bot, gone.bot_id).retired = True
            ladder = db.get_one(Ladder, db.get_one(Competition, number).ladder_id)
            add_bot(db, ladder, member(db, "Cy"), "cat", BotKind.CONNECTED)
        pass_deadline(hall, number)
        assert stored(hall, number).status is CompetitionStatus.OPEN
        with hall.writing() as db:
            version = db.get_one(Version, late.id)
            version.status, version.problem = VersionStatus.FAILED, "It does not load.\n  secret = 1"
        pass_deadline(hall, number)
        assert begin_next_final(hall) == number
        play_final(hall, number)
        assert stored(hall, number).status is CompetitionStatus.FINISHED
        assert {
            name: (row["status"], row["score"], row["reason"])
            for name, row in grade_sheet(hall, number).items()
        } == {
            "Ann": ("left_out", "", "No version passed its check. Version 1: It does not load."),
            "'=Bo": ("left_out", "", "The bot was withdrawn."),
            "Cy": ("left_out", "", "Nothing was uploaded, and a connected bot only practises."),
        }


@pytest.mark.process
def test_finals_take_turns_and_one_that_keeps_dying_gives_way(hall):
    first, second = set_up(hall), set_up(hall)
    for number in (first, second):
        pass_deadline(hall, number)
    for _ in range(3):
        assert begin_next_final(hall) == first
        record_failure(hall, first, JobFailed("It was killed."))
    assert stored(hall, first).problem == "Its process died 3 times. It was killed."
    assert begin_next_final(hall) == second
    with hall.writing() as db:
        control.try_again(db.get_one(Competition, first))
    assert begin_next_final(hall) == second
    with hall.writing() as db:
        control.cancel(db, db.get_one(Competition, second))
    play_final(hall, second)
    assert stored(hall, second).status is CompetitionStatus.CANCELLED
    assert begin_next_final(hall) == first


@pytest.mark.process
def test_an_entry_cannot_see_a_hall_that_lies_among_the_systems_files(hall, tmp_path, monkeypatch):
    if why := obstacle():
        pytest.skip(why)
    (public := tmp_path / "public").touch()
    shown = [*installations.system_paths(), tmp_path]
    monkeypatch.setattr(installations, "system_paths", lambda: shown)
    places = [str(public), str(hall.folder / "hall.db"), str(hall.folder / "uploads")]
    looks = f"import os\nassert [os.path.exists(one) for one in {places}] == [True, False, False]\n"
    number = set_up(hall, house=["bargain.boulware"])
    enter(hall, number, "Ann", "ant", looks + "from dealhall import Agent\nclass Negotiator(Agent): ...")
    pass_deadline(hall, number)
    play_final(hall, begin_next_final(hall))
    assert (grade_sheet(hall, number)["Ann"]["n"], grade_sheet(hall, number)["Ann"]["crashes"]) == ("4", "0")


@pytest.mark.process
def test_a_final_stops_before_it_fills_the_disk_but_later_than_the_ladders(hall, monkeypatch):
    free = [150e6, 99e6]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free.pop(0)))
    monkeypatch.setattr(schedule, "_LOOK_SECONDS", 0)
    endless = SimpleNamespace(run=lambda *_: asyncio.Event().wait())
    pass_deadline(hall, number := set_up(hall))
    asyncio.run(schedule.play_next_final(SimpleNamespace(hall=hall, jobs=endless)))
    assert not free and stored(hall, number).status is CompetitionStatus.FAILED
    assert "under 100 MB" in stored(hall, number).problem


def test_the_standings_leave_out_house_bots_that_were_only_opponents():
    rows = [{"agent": "random", "group": 1}, {"agent": "greedy (away 1)", "group": 2}]
    rows += [{"agent": "ant", "group": 2, "bot": 7}, {"agent": "left out", "bot": 8}]
    assert [row["agent"] for row in standings(rows)] == ["random", "ant", "left out"]


def test_a_finals_clock_runs_slowly_while_the_machine_is_busy(monkeypatch):
    seconds = 0.0
    monkeypatch.setattr(time, "monotonic", lambda: seconds)
    clock = PatientTime(lambda: seconds > 10)
    while seconds < 20:
        seconds += 0.25
        clock.now()
    assert clock.now() == pytest.approx(10 + 1)


@pytest.mark.cluster
def test_a_final_waits_for_its_cluster_and_has_the_outcomes_of_an_ordinary_run(hall, tmp_path, monkeypatch):
    from distributed import LocalCluster

    number = set_up(hall, house=["bargain.boulware"])
    enter(hall, number, "Ann", "ant")
    enter(
        hall, number, "Bo", "bee", "from dealhall import Agent\nimport nowhere\nclass Negotiator(Agent): ..."
    )
    pass_deadline(hall, number)
    begin_next_final(hall)
    hall.settings.cluster = f"tcp://127.0.0.1:{(port := free_port('127.0.0.1'))}"
    with monkeypatch.context() as patch, pytest.raises(UserError, match="No Dask scheduler answers at tcp"):
        patch.setattr(coordinator, "_CONNECT_SECONDS", 0.2)
        play_final(hall, number)
    private = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_port=port, **private):
        play_final(hall, number)
    grades, folder = grade_sheet(hall, number), hall.folder / stored(hall, number).folder
    assert (grades["Ann"]["status"], grades["Bo"]["status"]) == ("played", "left_out")
    assert "nowhere" in grades["Bo"]["reason"]

    with zipfile.ZipFile(folder / "study.zip") as study:
        study.extractall(again := tmp_path / "again")
    shutil.copytree(folder / "entries", again / "entries")
    dealhall("run", again / "study.toml", "--out", again / "run")
    assert (again / "run/outcomes.csv").read_bytes() == (folder / "run/outcomes.csv").read_bytes()


@pytest.mark.showdown
def test_a_duo_final_ranks_the_partners_and_not_their_fixed_opponents(hall, showdown):
    number = set_up(hall, "duo")
    enter(hall, number, "Ann", "ant")
    enter(hall, number, "Bo", "bee")
    pass_deadline(hall, number)
    begin_next_final(hall)
    play_final(hall, number)
    rows = stored(hall, number).standings
    assert sorted((row["account"], row["agent"]) for row in rows) == [("Ann", "ant"), ("Bo", "bee")]
    assert rows[0]["score"] == rows[1]["score"] is not None
    grades = grade_sheet(hall, number)
    assert grades.pop("Ann")["status"] == grades.pop("Bo")["status"] == "played"
    assert sorted(grades) == ["greedy (away 1)", "greedy (away 2)"]
