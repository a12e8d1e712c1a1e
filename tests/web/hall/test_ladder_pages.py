"""Ladders, bots' results and replays, as each kind of user sees them."""

import re
import shutil

import pytest
from sqlalchemy import update

from dealhall.hall.bots import add_bot, add_version
from dealhall.hall.ladders import case_names, open_ladder, read_cases
from dealhall.hall.play.recording import end_game
from dealhall.hall.tables import Bot, BotKind, Game, User, UserKind
from dealhall.journal.entries import EVENT_KINDS, Entry, Kind
from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from tests.support.halls import running_hall
from tests.support.ladder_games import house_bot, ladder_of, play_game, rewrite_journal

pytestmark = pytest.mark.process

SIDES = {  # Of Ann's bot, and of Bob's.
    "bargain": [("first", "bargain.boulware"), ("second", "bargain.conceder")],
    "freight": [("shipper", "opt2"), ("carrier", "rv")],
    "allocation": [("buyer", "forgetter"), ("buyer", "careful")],
    "committee": [("general", "general"), ("blocker", "blocker")],
    "duo": [("home", "coordinator"), ("home", "greedy")],
}
SEED = 8_675_309_123
TABLE = "issue,option,Seller,Buyer\nPrice,low,0,7319\n,high,9137,0\nNo deal,,100,100\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with running_hall(tmp_path_factory.mktemp("hall"), "--games-at-once", 0) as running:
        yield running


@pytest.fixture(scope="module")
def clients(running):
    kinds = {
        "ann": "entrant",
        "bob": "entrant",
        "cy": "entrant",
        "hal": UserKind.HOST,
        "owner": UserKind.OWNER,
    }
    return {"visitor": running.client()} | {name: running.client(name, kind) for name, kind in kinds.items()}


def finished_game(running, game, tag):
    bots = [running.connected_bot(f"{who}-{tag}", game, who)[0] for who in ("ann", "bob")]
    number = play_game(running.hall, *((bot, *side) for bot, side in zip(bots, SIDES[game], strict=True)))
    end_game(running.hall, number)
    return number, bots


@pytest.fixture(scope="module")
def bargained(running):
    return finished_game(running, "bargain", "shown")


def shifted(value):
    """Other numbers, in the same shape."""
    if isinstance(value, dict):
        return {key: shifted(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(shifted, value))
    return 3 * value + 1 if type(value) in (int, float) else value


def plant(folder, seats, *, truly):
    """Put a secret, which names its seat, in all that these seats keep private. `truly` alters briefs."""

    def planted(event):
        seat, kind = event.get("seat"), event["type"]
        if kind == "truth":
            yield shifted(event) | {"scenario": "SECRET-truth"}
        elif kind == "team" and event["owner"] in seats and set(event["to"]) <= seats:
            yield event | {"moves": {f"SECRET-{event['owner']}": {}}}
        elif seat not in seats:
            yield event
        elif kind == "brief":
            alter = shifted if truly else dict
            tables = [table | {"facts": alter(table["facts"])} for table in event["tables"]]
            facts = alter(event["facts"]) | {"planted": f"SECRET-{seat}"}
            yield event | {"seed": SEED, "facts": facts, "tables": tables}
        elif kind in ("offer", "accept", "reject", "say", "leave", "commit"):
            own = {"to": [seat], "seat": seat, "table": event["table"], "turn": event["turn"]}
            yield {"type": "refused", "code": "bad_terms", "message": f"SECRET-{seat}", "move": {}} | own
            yield {"type": "defaulted", "cause": "failed", "reason": f"SECRET-{seat}"} | own
            yield event | {"note": f"SECRET-{seat}", "belief": {f"SECRET-{seat}": {}}}
        else:
            yield event

    def change(entry):
        if entry.kind == Kind.BLOCK:
            entry = entry._replace(body=entry.body | {"seed": SEED})
        elif entry.kind in EVENT_KINDS:
            entry = entry._replace(body=[new for event in entry.body for new in planted(event)])
        yield entry
        for seat in seats if entry.kind == Kind.BRIEF else ():
            record = {"seat": seat, "id": "planted", "kind": "trust", "data": f"SECRET-{seat}"}
            yield Entry(Kind.RECORD, entry.episode, record)

    def reseeded(header):
        return header.model_copy(update={"study": header.study.model_copy(update={"seed": SEED})})

    rewrite_journal(folder, change, reseeded)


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
    for name, client in clients.items():
        texts = [text for _, text in all_of(client, number)] + [client.get(f"/games/{number}").text]
        assert not re.search(f'SECRET|{SEED}|"(worth|facts|belief|note|run|truth)"', "".join(texts)), name
        for seat in seats - {"ann": {own}, "bob": {seat_of[bobs.name]}}.get(name, set()):
            assert {status for status, _ in all_of(client, number, seat)} == {404}, (name, seat)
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


def test_an_unfinished_game_is_nobodys_and_one_with_no_folder_keeps_its_result(running, clients):
    sides = [(house_bot(running.hall, "bargain", use[8:]), role, use) for role, use in SIDES["bargain"]]
    number = play_game(running.hall, *sides)
    for client in clients.values():
        assert {status for status, _ in all_of(client, number)} == {404}
        assert client.get(f"/games/{number}").status_code == 404
    end_game(running.hall, number)
    shutil.rmtree(running.hall.game_folder(number))
    for size in (1, 0):  # The folder may go before its row says so.
        with running.hall.writing() as db:
            db.execute(update(Game).filter_by(id=number).values(bytes=size))
        page = clients["visitor"].get(f"/games/{number}").text
        assert "removed to make room" in page
        assert re.search(r"boulware</a> <b>\d\.\d\d", page)
        assert {status for status, _ in all_of(clients["visitor"], number)} == {410}


def test_a_practice_ladder_is_closed_to_visitors(running, clients):
    ann = running.user("ann")
    with running.hall.writing() as db:
        ladder = open_ladder(db, "bargain", read_cases("bargain", {}, running.folder), public=False)
        bots = [add_bot(db, ladder, ann, name, BotKind.CONNECTED) for name in ("one", "two")]
    number = play_game(
        running.hall, *((bot, *side) for bot, side in zip(bots, SIDES["bargain"], strict=True))
    )
    end_game(running.hall, number)
    for path in (
        f"/ladders/{ladder.id}",
        f"/bots/{bots[0].id}",
        f"/games/{number}",
        f"/api/games/{number}/episode",
    ):
        assert (clients["visitor"].get(path).status_code, clients["ann"].get(path).status_code) == (404, 200)
    assert "/play" not in clients["ann"].get(f"/ladders/{ladder.id}").text
    assert (
        clients["owner"].post(f"/ladders/{ladder.id}/cases", files={"file": ("a.csv", TABLE)}).status_code
        == 404
    )


def test_only_the_owner_adds_a_case_and_nobody_reads_it(running, clients):
    ladder = ladder_of(running.hall, "bargain").id

    def upload(name, text=TABLE):
        return clients[name].post(f"/ladders/{ladder}/cases", files={"file": ("sale.csv", text)})

    assert [upload(name).status_code for name in ("visitor", "ann", "hal")] == [303, 403, 403]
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
    with running.hall.reading() as db:
        assert list(case_names(db, ladder).values()).count("sale") == 1
    assert clients["visitor"].get("/api/ladder?game=bargain&case=sale").json()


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
