"""Ladders, bots' results and replays, as each kind of user sees them."""

import re
import shutil

import pytest
from sqlalchemy import update

from dealhall.hall.bots import add_version
from dealhall.hall.ladders import case_names
from dealhall.hall.play.recording import end_game
from dealhall.hall.play.roster import Roster, read_roster
from dealhall.hall.tables import Bot, Game, User, UserKind
from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from tests.support.commands import until
from tests.support.halls import running_hall
from tests.support.ladder_games import SEED, house_bot, ladder_of, plant, play_game

pytestmark = pytest.mark.process

SIDES = {  # Of Ann's bot, and of Bob's.
    "bargain": [("first", "bargain.boulware"), ("second", "bargain.conceder")],
    "freight": [("shipper", "opt2"), ("carrier", "rv")],
    "allocation": [("buyer", "forgetter"), ("buyer", "careful")],
    "committee": [("general", "general"), ("blocker", "blocker")],
    "duo": [("home", "coordinator"), ("home", "greedy")],
}
TABLE = "issue,option,Seller,Buyer\nPrice,low,0,7319\n,high,9137,0\nNo deal,,100,100\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with running_hall(tmp_path_factory.mktemp("hall"), "--games-at-once", 0) as running:
        running.wait_for_ladders()
        yield running


@pytest.fixture(scope="module")
def clients(running):
    kinds = {"ann": UserKind.ENTRANT, "hal": UserKind.HOST, "owner": UserKind.OWNER}
    return {"visitor": running.client()} | {name: running.client(name, kind) for name, kind in kinds.items()}


def finished_game(running, game, tag):
    bots = [running.connected_bot(f"{who}-{tag}", game, who)[0] for who in ("ann", "bob")]
    number = play_game(running.hall, *((bot, *side) for bot, side in zip(bots, SIDES[game], strict=True)))
    end_game(running.hall, number)
    return number, bots


@pytest.fixture(scope="module")
def bargained(running):
    return finished_game(running, "bargain", "shown")


def all_of(client, number, seat="", episodes=(1,)):
    """What every route of a replay gives."""
    routes = ("episode", "records", "series")
    asked = [{"episode": episode, "seat": seat, "kind": "trust"} for episode in episodes]
    answers = [client.get(f"/api/games/{number}/{one}", params=query) for one in routes for query in asked]
    return [(one.status_code, one.text) for one in answers]


@pytest.mark.parametrize("game", [*list(SIDES)[:-1], pytest.param("duo", marks=pytest.mark.showdown)])
def test_no_replay_depends_on_what_its_reader_may_not_know(running, clients, game, request):
    if game == "duo":
        request.getfixturevalue("showdown")
    number, (anns, bobs) = finished_game(running, game, "secret")
    with Journal(folder := running.hall.game_folder(number)) as journal:
        seat_of = {agent: seat for seat, agent in read_transcript(journal, 1).agents.items()}
        episodes = sorted({1, journal.header.episodes})
    own, seats = seat_of[anns.name], set(seat_of.values())
    public = all_of(clients["visitor"], number, "", episodes)
    mine = all_of(clients["ann"], number, own, episodes)
    assert {status for status, _ in public + mine} == {200}

    plant(folder, seats - {own}, truly=True)
    assert all_of(clients["ann"], number, own, episodes) == mine
    plant(folder, {own}, truly=False)
    for _, text in all_of(clients["ann"], number, own):
        assert set(re.findall(r"SECRET-[\w-]+", text)) == {f"SECRET-{own}"}
        assert str(SEED) not in text

    plant(folder, {own}, truly=True)
    assert all_of(clients["visitor"], number, "", episodes) == public
    texts = "".join(text for _, text in public)
    assert not re.search(f'SECRET|{SEED}|"(worth|facts|belief|note|run|truth)"', texts)
    for seat in seats - {own}:
        assert {status for status, _ in all_of(clients["ann"], number, seat)} == {404}, seat
    shown = clients["visitor"].get(f"/api/games/{number}/episode").json()
    assert {one["agent"] for one in shown["seats"]} - {"(house)"} == {anns.name, bobs.name}
    assert all(one["payoff"] and "role" not in one for one in shown["seats"])
    assert len(shown["events"]) > len(seats)


def test_house_bots_are_listed_and_playable_before_any_game(running, clients):
    visitor = clients["visitor"]
    rows = visitor.get("/api/ladder?game=bargain&case=used-car").json()
    assert {"champion", "boulware"} <= {row["name"] for row in rows}
    assert all(row["low"] <= row["rating"] <= row["high"] and row["games"] == 0 for row in rows)
    assert [row["rating"] for row in rows] == sorted((row["rating"] for row in rows), reverse=True)
    home = visitor.get("/").text
    for row in rows + visitor.get("/api/ladder?game=freight").json():
        assert (f'action="/bots/{row["id"]}/play"' in home) == (row["author"] is None)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/ladder", 400, "Name a game"),
        ("/api/ladder?game=chess", 404, "no ladder for the game 'chess'. Choose allocation, bargain"),
        ("/api/ladder?game=bargain&case=x", 404, "used-car"),
        ("/ladders/999", 404, "no such page"),
        ("/ladders/1?case=999", 404, "no such page"),
        ("/ladders/1?before=-1", 400, "whole number"),
        (f"/ladders/1?case={10**30}", 400, "whole number"),
        (f"/bots/{10**30}", 404, "no such page"),
        ("/bots/1?version=9", 404, "no such page"),
        ("/games/999", 404, "no such page"),
        ("/api/games/{game}/episode?episode=2", 404, "last is 1"),
        ("/api/games/{game}/examination", 404, ""),
    ],
)
def test_a_bad_address_says_what_is_wrong(clients, bargained, path, status, words):
    answer = clients["visitor"].get(path.replace("{game}", str(bargained[0])))
    assert answer.status_code == status
    assert words in (answer.json()["error"] if words and path.startswith("/api") else answer.text)


def test_only_current_versions_of_bots_that_may_play_are_listed(running, clients):
    bots = [running.connected_bot(name)[0] for name in ("renewed", "retired", "barred")]
    with running.hall.writing() as db:
        add_version(db, db.get_one(Bot, bots[0].id))
        db.get_one(Bot, bots[1].id).retired = True
        db.get_one(User, bots[2].user_id).disabled = True
    rows = clients["visitor"].get("/api/ladder?game=bargain").json()
    assert [(r["name"], r["version"]) for r in rows if r["id"] in [b.id for b in bots]] == [("renewed", 2)]
    assert "No longer playing" in clients["visitor"].get(f"/bots/{bots[1].id}").text


def test_a_game_is_linked_from_its_ladder_and_its_bots(running, clients, bargained):
    number, (anns, bobs) = bargained
    for path in (f"/ladders/{anns.ladder_id}", f"/bots/{anns.id}", f"/bots/{bobs.id}"):
        assert f'href="/games/{number}"' in clients["visitor"].get(path).text
    manages = {name for name, one in clients.items() if "/manage" in one.get(f"/bots/{anns.id}").text}
    assert manages == {"ann"}


def test_the_pages_say_what_their_numbers_mean(clients, bargained):
    bot, visitor = bargained[1][0], clients["visitor"]
    assert all(words in visitor.get("/").text for words in ("provisional", "Shippers and carriers"))
    assert all(words in visitor.get(f"/bots/{bot.id}").text for words in ("at the low end", "A score is"))
    assert "up to 1 MiB each" in clients["owner"].get(f"/ladders/{bot.ladder_id}").text


def test_a_game_with_no_folder_keeps_its_result(running, clients):
    sides = [(house_bot(running.hall, "bargain", use[8:]), role, use) for role, use in SIDES["bargain"]]
    number = play_game(running.hall, *sides)
    end_game(running.hall, number)
    shutil.rmtree(running.hall.game_folder(number))
    for size in (1, 0):  # The folder may go before its row says so.
        with running.hall.writing() as db:
            db.execute(update(Game).filter_by(id=number).values(bytes=size))
        page = clients["visitor"].get(f"/games/{number}").text
        assert "removed to make room" in page
        assert re.search(r"boulware</a> <b>\d\.\d\d", page)
        assert {status for status, _ in all_of(clients["visitor"], number)} == {410}


def test_the_owner_adds_a_case_which_nobody_reads_and_takes_it_off_again(running, clients):
    ladder = ladder_of(running.hall, "bargain").id

    def upload(name, text=TABLE):
        return clients[name].post(f"/ladders/{ladder}/cases", files={"file": ("sale.csv", text)})

    assert [name for name, one in clients.items() if "Add a case" in one.get(f"/ladders/{ladder}").text] == [
        "owner"
    ]
    broken = upload("owner", TABLE.replace("9137", "much"))
    assert (broken.status_code, "much" in broken.text, str(running.folder) in broken.text) == (
        400,
        True,
        False,
    )
    page = clients["visitor"].get(upload("owner").headers["location"]).text
    assert 'aria-current="page">sale<' in page
    assert "9137" not in page

    def games(query=""):
        rows = clients["visitor"].get(f"/api/ladder?game=bargain{query}").json()
        return sum(row["games"] for row in rows if row["name"] in ("micro", "hardliner"))

    sides = ("micro", "Seller", "bargain.micro"), ("hardliner", "Buyer", "bargain.hardliner")
    seats = ((house_bot(running.hall, "bargain", name), *rest) for name, *rest in sides)
    end_game(running.hall, number := play_game(running.hall, *seats, case="sale"))
    running.connected_bot("newcomer")  # So that the ladders' process rates anew.
    until(lambda: games() == games("&case=sale") == 2)
    tab = clients["owner"].get(re.search(r'href="([^"]+)" aria-current', page)[1]).text
    assert clients["owner"].post(re.search(r'action="([^"]+/retire)"', tab)[1]).status_code == 303
    until(lambda: games() == 0)
    with running.hall.reading() as db:
        assert [one.name for one in read_roster(db, Roster()).cases.values() if "sale" in one.name] == []
    assert "sale (taken off" in clients["visitor"].get(f"/games/{number}").text
    assert upload("owner").status_code == 303 and games("&case=sale") == 0

    with running.hall.reading() as db:
        (only,) = case_names(db, freight := ladder_of(running.hall, "freight").id)
    assert clients["owner"].post(f"/ladders/{freight}/cases/{only}/retire").status_code == 404


@pytest.mark.browser
@pytest.mark.one_browser
def test_an_author_steps_through_a_replay_and_then_sees_it_from_their_seat(running, bargained, browsers):
    page = running.page(browsers, f"/games/{bargained[0]}", "ann")
    page.get_by_role("button", name="Next move").click()
    page.get_by_text("Step 1 of").wait_for()
    assert page.locator("#panels details:visible").count() == 1
    assert page.locator("#seat option").count() == 2
    page.locator("#seat").select_option(index=1)
    page.get_by_text("Each side's points").wait_for()
