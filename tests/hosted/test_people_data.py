"""The table of people's episodes, against an event's other files, and the comparison of its conditions."""

import asyncio
import json
import shutil
import zipfile
from decimal import Decimal
from statistics import fmean
from types import SimpleNamespace

import pytest
from scipy import stats

from dealhall import UserError, open_run
from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.broker.session import token_hash
from dealhall.hosted.data import write_people, write_zip
from dealhall.hosted.participants import read_participants
from dealhall.hosted.pay_files import write_pay
from dealhall.hosted.withdrawal.copy import withdraw
from dealhall.journal import store
from dealhall.journal.store import Journal
from dealhall.protocol.codec import MSGPACK
from tests.support.commands import ROOT, rows
from tests.support.rooms import Page, open_room
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
HUB = {"move_seconds": 60, "floor_seconds": 8, "break_seconds": 1}
SURVEY = [{"name": "fair", "question": "Fair?", "kind": "scale"}, {"name": "why", "question": "Why?"}]
TABLE = "private/person_episodes.csv"


def play(study, *scripts):
    """The server restarts between scripts. The last plays the event out, and every file is written."""

    async def run():
        for script in scripts:
            async with open_room(study) as room:
                await script(room)
                if script is scripts[-1]:
                    await room.play_out()
                    await room.close_down()

    asyncio.run(run())
    with Journal(folder := study.parent / "event") as journal:
        write_people(journal, people := read_participants(folder))
        write_pay(journal, people)
        write_results(Results(journal), replace=True)
        verify(journal)
    return folder


def cells(row, columns):
    return tuple(row[column] for column in columns.split())


def assert_agrees(folder):
    table = rows(folder / TABLE)
    same = "person episode condition role seat matched payoff"
    outcomes = {cells(one, same): one["agent"] for one in rows(folder / "outcomes.csv") if one["person"]}
    agents = {"own": "people", "shared": "stand-in", "stand_in": "stand-in", "idle": "idle-person"}
    assert {cells(one, same): agents[one["whose"]] for one in table} == outcomes
    assert len(table) == len(outcomes) > 0
    for person in rows(folder / "private/people.csv"):
        own = [one for one in table if one["person"] == person["person"]]
        paid, whose = [one for one in own if one["in_earnings"] == "1"], [one["whose"] for one in own]
        assert sum(Decimal(one["payoff"]) for one in paid) == Decimal(person["payoff"])
        counts = (
            len(paid),
            whose.count("stand_in"),
            whose.count("idle"),
            sum(int(one["moves"]) for one in own),
        )
        assert tuple(map(str, counts)) == cells(person, "episodes stand_in_episodes idle_episodes moves")
        assert {cells(one, "market stage") for one in own} <= {cells(person, "market stage")}
    return table


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """Of four people, the second is replaced for a while, the third never moves and the fourth quits."""

    async def script(room):
        people = [room.person(attentive=n != 3, participant=f"PID-{n}-abcdef") for n in (1, 2, 3, 4)]
        room.event.participants.update(people[1], study_id="=1+1", session_id="session-of-2")
        parts = room.event.progress.of_person
        room.act("start")
        await room.until(lambda: parts[2].moves and parts[4].moves)
        room.act("stand_in", person=2)
        room.event.ask(people[3], "quit")
        await room.until(lambda: len(parts[2]) == 2 and parts[2][1].over)
        room.event.ask(people[1], "back")
        await room.play_out()
        room.event.answer(people[0], {"fair": 6, "why": '=SUM(A1)\nso, "yes"'})
        room.event.answer(people[1], {"fair": 2, "why": "A very private remark"})
        room.act("announce", text="We lost session-of-2 for a while")

    study = write_study(
        tmp_path_factory.mktemp("market"),
        [PEOPLE | {"copies": 2}, "opt2"],
        rules={"pacing": "open", "turns": 6, "lane_price_max": 1000},
        conditions=[{"seats": {"shipper": 3, "carrier": 3}, "blocks": 2, "episodes": 2}],
        hub=HUB,
        people={"survey": SURVEY, "pay": {"currency": "USD", "rate": 0.01}},
    )
    return play(study, script)


def test_the_table_agrees_with_the_outcomes_the_people_and_their_pay(market):
    table = assert_agrees(market)
    for owed in rows(market / "private/pay.csv"):
        paid = (one for one in table if cells(one, "person in_earnings") == (owed["person"], "1"))
        assert sum(Decimal(one["payoff"]) for one in paid) == Decimal(owed["points"])
    first, second, third, fourth = (table[at : at + 4] for at in range(0, 16, 4))
    assert [cells(one, "part round") for one in first] == [("1", "1"), ("1", "2"), ("2", "3"), ("2", "4")]
    assert [one["whose"] for one in second] == ["shared", "stand_in", "own", "own"]
    assert cells(second[1], "moves seconds in_earnings") == ("0", "", "0") and third[0]["whose"] == "idle"
    assert cells(fourth[0], "whose in_earnings stage") == ("shared", "0", "quit")
    assert {cells(one, "survey_fair survey_why") for one in first} == {("6", '\'=SUM(A1)\nso, "yes"')}


def test_partners_are_named_for_who_really_played_and_terms_are_those_of_the_kept_deal(market):
    table, deals = rows(market / TABLE), open_run(market).deals.filter(kept=True).to_dicts()
    names = {name for one in table for name in one["partner"].split("; ")}
    assert {"opt2", "person 1", "person 2 and stand-in (rv)", "stand-in (rv) for person 2"} <= names
    assert all(one["partner"].count(";") == 2 and not one["partner_person"] for one in table)
    by_seat = {cells(one, "episode seat"): one for one in table}
    kinds = {"own": "person", "shared": "shared", "stand_in": "program"}
    for deal in deals:
        for seat, other in (deal["seats"], deal["seats"][::-1]):
            if one := by_seat.pop((str(deal["episode"]), seat), None):
                terms = json.loads(deal["terms"])
                assert (json.loads(one["terms"]), float(one["term_price"])) == ([terms], terms["price"] / 100)
                partner = [o for o in table if cells(o, "episode seat") == (one["episode"], other)]
                assert one["deal_partner_kind"] == (kinds[partner[0]["whose"]] if partner else "program")
    assert 0 < len(by_seat) < len(table)
    assert {cells(one, "matched deals terms deal_partner") for one in by_seat.values()} == {
        ("0", "0", "", "")
    }


def test_python_reads_it_from_the_folder_a_download_or_a_bare_journal(market, tmp_path):
    frame = open_run(market, private=True).person_episodes
    assert frame.columns == list(rows(market / TABLE)[0]) and frame["survey_why"][0].startswith("=SUM")
    write_zip(market, tmp_path / "data.zip")
    zipfile.ZipFile(tmp_path / "data.zip").extractall(download := tmp_path / "download")
    assert rows(download / TABLE) == rows(market / TABLE)
    assert open_run(download, private=True).person_episodes.equals(frame)
    shutil.rmtree(download / "private")
    bare, lost = open_run(download, private=True), ["in_earnings", "stage", "survey_fair", "survey_why"]
    assert bare.person_episodes.drop(lost).equals(frame.drop(lost))
    assert bare.person_episodes.select(lost).null_count().row(0) == (16,) * 4
    for run, name, words in (
        (bare, "survey_comparisons", "which has none"),
        (open_run(market), "person_episodes", "private=True"),
        (open_run(ROOT / "tests/journals/format-1/freight", private=True), "person_episodes", "no people"),
    ):
        with pytest.raises(UserError, match=words):
            run.table(name)


def test_somebody_who_withdraws_leaves_the_table_of_a_folder_and_of_a_download(market, tmp_path):
    write_zip(market, tmp_path / "data.zip")
    zipfile.ZipFile(tmp_path / "data.zip").extractall(tmp_path / "download")
    for number, folder in enumerate((market, tmp_path / "download")):
        listed = rows(folder / "private/people.csv")[1]
        assert cells(listed, "study_id session_id check_tries") == ("'=1+1", "session-of-2", "")
        withdraw(folder, ["session-of-2"], copy := tmp_path / f"copy-{number}")
        assert rows(copy / TABLE) == [one for one in rows(market / TABLE) if one["person"] != "2"]
        assert set(open_run(copy, private=True).person_episodes["person"]) == {1, 3, 4}
        with Journal(copy) as journal:
            held = str(list(journal.of_episodes(range(9)))).encode()
        held += b"".join(path.read_bytes() for path in copy.rglob("*") if path.is_file())
        assert b"We lost" in held and b"private remark" not in held and b"session-of-2" not in held


def test_an_event_of_the_first_release_has_the_table(tmp_path):
    folder = shutil.copytree(ROOT / "tests/hosted/killed_event/event", tmp_path / "event")
    with Journal(folder) as journal:
        write_people(journal, read_participants(folder))
        write_results(Results(journal), replace=True)
    assert len(assert_agrees(folder)) == len(open_run(folder, private=True).person_episodes)


@pytest.mark.parametrize(
    ("game", "use", "agents", "filled"),
    [
        ("allocation", "careful", [PEOPLE | {"copies": 2}], ["terms", "committed", "partner_person"]),
        ("bargain", "bargain.conceder", [PEOPLE], ["terms", "term_Salary", "deal_partner_person"]),
        (
            "committee",
            "general",
            [PEOPLE | {"roles": ["general"], "copies": 2}, "hard-bargainer"],
            ["partner"],
        ),
    ],
)
def test_other_games_have_it(tmp_path, game, use, agents, filled):
    async def script(room):
        room.person(use), room.person(use)
        room.act("start")

    rules = {"scenarios": "job-offer"} if game == "bargain" else None
    study = write_study(
        tmp_path, agents, game=game, rules=rules, blocks=1, episodes=1, hub=HUB, people={"reading_seconds": 0}
    )
    for one in assert_agrees(play(study, script)):
        assert all(one[column] for column in ("seconds", "side", *filled))


def test_a_studys_own_stand_in_is_named_only_where_it_played(tmp_path):
    async def script(room):
        [copy] = room.loaded.study.stand_ins[0].entrants
        room.event.seating.stand_ins.add_own(room.loaded.study, {copy.who: token_hash("bot")}, None, ())
        for connected in (False, True):
            room.programs += [Page(room, "careful", "bot")] if connected else []
            room.person("careful")
            await room.wait(0.1)
            room.act("start")
            await room.play_out()

    agents = [PEOPLE | {"copies": 2}, {"name": "bot", "remote": True, "stand_in": True}]
    study = write_study(tmp_path, agents, game="allocation", blocks=1, episodes=1, hub=HUB)
    partners = [one["partner"] for one in rows(play(study, script) / TABLE)]
    assert partners == ["stand-in (careful)", "stand-in (bot)"]


@pytest.mark.parametrize("pacing", ["open", "turns"])
def test_time_runs_to_their_own_last_move_without_reading_pauses_or_downtime(tmp_path, monkeypatch, pacing):
    def keep_time(room, since):
        monkeypatch.setattr(store, "time", SimpleNamespace(time_ns=lambda: round((since + room.now) * 1e9)))

    async def reply(room, *moves):
        request = list(room.event.seating.sessions[1].requests)[-1]
        frame = {"type": "replies", "replies": [{"request": request, "moves": moves}]}
        room.pages[1].send(MSGPACK.encode(frame))
        await room.wait(0)

    async def before(room):
        keep_time(room, 4e9)
        room.person(attentive=False)
        room.act("start")
        await room.until(lambda: room.event.seating.sessions[1].requests, step=0)
        await room.wait(7)
        await reply(room)  # They have read the brief.
        await room.wait(2)
        room.act("pause")
        await room.wait(0)
        await room.wait(500)
        room.act("resume")
        await room.wait(0)

    async def after(room):
        keep_time(room, 4e9 + 9000)
        room.open_page(person := room.event.participants.people[1]).attentive = False
        await room.until(lambda: room.event.seating.sessions[1].requests, step=0)
        await room.wait(3)
        await reply(room, {"table": 1, "type": "offer", "terms": {"price": 100}})
        await room.wait(1)
        room.event.seating.take_away(person, "replaced")

    study = write_study(
        tmp_path,
        [PEOPLE | {"roles": ["shipper"]}, {"name": "rv", "roles": ["carrier"]}],
        rules={"pacing": pacing, "turns": 4},
        blocks=1,
        episodes=1,
        hub=HUB | {"floor_seconds": 40},
        people={"reading_seconds": 60},
    )
    [row] = rows(play(study, before, after) / TABLE)
    assert cells(row, "whose moves reading_seconds seconds interrupted") == (
        "shared",
        "1",
        "7.000",
        "5.000",
        "1",
    )
    assert 6 < float(row["episode_seconds"]) < 45
    assert cells(row, "partner partner_kind") == ("rv", "program")


def test_conditions_are_compared_by_their_markets_and_none_is_paired_or_dropped(tmp_path):
    async def script(room):
        people = [room.person("careful") for _ in range(30)]
        room.act("start")
        await room.play_out()
        for one in people:
            talked = room.event.progress.market_of[one.number].condition == "talk"
            room.event.answer(one, {"fair": 1 + one.number % 3 + 4 * talked})

    size = {"blocks": 1, "episodes": 2}
    conditions = [{"name": "talk", **size}, {"name": "silent", "rules": {"baseline": "no_talk"}, **size}]
    study = write_study(
        tmp_path,
        [PEOPLE | {"copies": 2}],
        game="allocation",
        conditions=conditions,
        hub=HUB,
        people={"survey": SURVEY},
        statistics={"unit": "episode"},
    )
    table = rows((folder := play(study, script)) / TABLE)
    sizes = [cells(one, "condition groups people") for one in rows(folder / "conditions.csv")]
    assert sizes == [("talk", "8", "16"), ("silent", "7", "14")]

    def market_means(column):
        markets = sorted({cells(one, "condition market") for one in table})
        means = [(c, fmean(float(o[column]) for o in table if o["market"] == m)) for c, m in markets]
        return [[mean for c, mean in means if c == name] for name in ("talk", "silent")]

    found = {one["measure"]: one for one in rows(folder / "condition_comparisons.csv")}
    [fair] = rows(folder / "private/survey_comparisons.csv")
    for one, column in ((found["payoff"], "payoff"), (fair, "survey_fair")):
        talk, silent = market_means(column)
        exact = stats.mannwhitneyu(talk, silent, method=stats.PermutationMethod())
        welch = stats.ttest_ind(talk, silent, equal_var=False).confidence_interval()
        assert cells(one, "groups against_groups") == ("8", "7")
        figures = map(float, cells(one, "difference p ci_low ci_high"))
        assert list(figures) == pytest.approx([fmean(talk) - fmean(silent), exact.pvalue, *welch], rel=1e-5)
    assert (fair["verdict"], found["efficiency"]["verdict"]) == ("higher", "higher")
    run = open_run(folder, private=True)
    assert run.survey_comparisons["verdict"].to_list() == ["higher"]
    [gain] = run.measures.filter(measure="gained_by_talk")["value", "ci_low", "ci_high"].rows()
    unpaired = tuple(map(float, cells(found["efficiency"], "difference ci_low ci_high")))
    assert gain == pytest.approx(unpaired, abs=1e-6)
    with Journal(folder) as journal:
        words = " ".join(Results(journal).between_conditions.in_short())
    assert "8 in talk and 7 in silent" in words and "Efficiency is significantly higher in talk" in words
    report = (folder / "report.html").read_text()
    assert all(part in report for part in (words, "<small>7 groups</small>", "survey_comparisons.csv"))


def test_a_factor_is_tested_between_markets_as_its_conditions_are(tmp_path):
    async def script(room):
        for _ in range(18):
            room.person("careful")
        room.act("start")

    factors = {"talk": {"no": {"rules": {"baseline": "no_talk"}}, "yes": {}}}
    agents, more = [PEOPLE | {"copies": 2}], {"game": "allocation", "hub": HUB, "factors": factors}
    folder = play(write_study(tmp_path, agents, blocks=1, **more), script)
    pair, effect = (rows(folder / f"{name}.csv")[0] for name in ("condition_comparisons", "effects"))
    assert cells(effect, "unit units paired") == ("market", "4", "0")
    reversed_pair = [-float(cell) for cell in cells(pair, "difference ci_high ci_low")]
    assert list(map(float, cells(effect, "effect ci_low ci_high"))) == pytest.approx(reversed_pair)
    frame = open_run(folder, private=True).person_episodes.to_dicts()
    for table in (rows(folder / TABLE), rows(folder / "private/people.csv"), frame):
        assert {cells(one, "condition factor_talk") for one in table} == {
            ("talk=no", "no"),
            ("talk=yes", "yes"),
        }


def test_too_few_markets_are_counted_and_get_no_verdict(tmp_path):
    async def script(room):
        room.person(), room.person(), room.person(), room.person()
        room.act("start")

    conditions = [{"name": name, "blocks": 1, "episodes": 3} for name in ("a", "b", "c")]
    folder = play(write_study(tmp_path, [PEOPLE], conditions=conditions, hub=HUB), script)
    found = rows(folder / "condition_comparisons.csv")
    assert {cells(one, "groups p ci_low verdict") for one in found} == {("1", "", "", "too_few")}
    with Journal(folder) as journal:
        groups, verdict = Results(journal).between_conditions.in_short()
    assert "1 in a, 1 in b and 0 in c" in groups and "too few groups" in verdict
