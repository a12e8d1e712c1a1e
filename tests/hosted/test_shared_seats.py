"""Which episodes of a live event the game's measures count, and whose moves a shared seat's are."""

import pytest

from dealhall import open_run
from dealhall.analysis.results import Results
from dealhall.cli.leaderboard import _parts
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.makers import stood_in
from dealhall.journal.plan import Place
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, read_transcript
from dealhall.protocol.codec import MSGPACK
from dealhall.web.event.person_view import own_view
from dealhall.web.viewer.episode import episode
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.reader import Reader
from tests.hosted.test_people_data import play
from tests.support.commands import rows
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
HUB = {"move_seconds": 60, "break_seconds": 5}


def is_due(room, number):
    return bool(room.event.seating.sessions[number].requests)


async def send(room, number, **move):
    await room.until(lambda: is_due(room, number))
    request = next(iter(room.event.seating.sessions[number].requests))
    reply = {"request": request, "moves": [{"table": 1} | move]}
    room.pages[number].send(MSGPACK.encode({"type": "replies", "replies": [reply]}))
    await room.wait(0.1)


async def buy_one_each(room):
    waiting, parts = {1, 2}, room.event.progress.of_person
    while waiting:
        await room.until(lambda: any(is_due(room, number) for number in waiting))
        waiting.remove(number := next(number for number in waiting if is_due(room, number)))
        await send(room, number, type="commit", terms={parts[number][-1].place.seat: {"r1": 1}})


def pool(folder, episodes):
    return write_study(
        folder, [PEOPLE | {"copies": 2}], game="allocation", hub=HUB, blocks=1, episodes=episodes
    )


@pytest.mark.parametrize("replaced", [(1, 2), (1,)])
def test_anchoring_links_only_episodes_of_the_same_players(tmp_path, replaced):
    async def script(room):
        room.person("careful", attentive=False), room.person("careful", attentive=False)
        room.act("start")
        await buy_one_each(room)
        await buy_one_each(room)
        room.pages[2].attentive = len(replaced) == 1
        for number in replaced:
            room.act("stand_in", person=number)

    folder = play(pool(tmp_path, 3), script)
    (anchoring,) = open_run(folder).measures.filter(measure="anchoring").to_dicts()
    assert (anchoring["value"], anchoring["n"]) == (1, 1)
    last = "no_person" if len(replaced) == 2 else ""
    assert [row["left_out"] for row in rows(folder / "episodes.csv")] == ["", "", last]


def test_walking_away_from_a_stand_in_counts_and_what_is_left_out_is_said(tmp_path):
    async def script(room):
        first, _ = room.person("linear"), room.person("linear")
        parts = room.event.progress.of_person
        room.act("start")
        await room.until(lambda: parts[1] and parts[1][0].over)
        assert own_view(room.event, first, "")["earned"]["unit"] == "dollars"
        room.pages[1].attentive = False
        room.act("stand_in", person=2)
        await send(room, 1, type="leave")
        await room.until(lambda: parts[1][1].over)
        room.act("stand_in", person=1)

    more = {"rules": {"scenarios": "used-car"}, "people": {"stand_in": "linear", "reading_seconds": 0}}
    folder = play(
        write_study(tmp_path, [PEOPLE], game="bargain", hub=HUB, blocks=1, episodes=3, **more), script
    )
    run = open_run(folder)
    assert run.measures.filter(measure="agreed").select("value", "n").rows() == [(0.5, 2)]
    for side in run.table("sides").filter(agent="(all)").to_dicts():
        counted = run.table("seats").filter(role=side["role"]).sort("episode")["payoff"][:2]
        assert (side["n"], side["agreement_rate"], side["mean_payoff"]) == (2, 0.5, counted.mean())
    said = "measures leave out 1 of 3 episodes: 1 in which no person moved."
    report = (folder / "report.html").read_text()
    assert said in report and "1 market of 3 rounds" in report
    with Journal(folder) as journal:
        assert any(said in str(line) for part in _parts(Results(journal)) for line in part.lines)


def test_a_seat_that_nobody_played_is_left_out_and_a_side_with_no_offers_has_no_chart(tmp_path):
    async def script(room):
        room.person("linear", attentive=False), room.person("linear", attentive=False)
        room.act("start")
        await room.until(lambda: is_due(room, 1) or is_due(room, 2))
        opener = 1 if is_due(room, 1) else 2
        await send(room, opener, type="offer", terms={"Price": 8000})
        await send(room, 3 - opener, type="accept", offer=1)
        room.pages[opener].attentive = True
        await room.until(lambda: room.event.progress.played_out, step=5)

    more = {"rules": {"scenarios": "used-car", "turns": 2}, "people": {"reading_seconds": 0}}
    folder = play(
        write_study(tmp_path, [PEOPLE], game="bargain", hub=HUB, blocks=1, episodes=2, **more), script
    )
    assert [row["left_out"] for row in rows(folder / "episodes.csv")] == ["", "empty_seat"]
    report = (folder / "report.html").read_text()
    assert report.count("asks for itself</figcaption>") == 1 and "who made no offers" in report


def test_a_case_that_only_stand_ins_played_has_a_report_with_no_figures(tmp_path):
    async def script(room):
        room.person(attentive=False), room.person(attentive=False)
        room.act("start")
        room.act("stand_in", person=1), room.act("stand_in", person=2)

    more = {"rules": {"scenarios": "used-car"}, "people": {"reading_seconds": 0}}
    folder = play(write_study(tmp_path, [PEOPLE], game="bargain", blocks=1, episodes=1, **more), script)
    assert rows(folder / "measures.csv") == rows(folder / "sides.csv") == []
    assert "leave out 1 of 1 episode:" in (folder / "report.html").read_text()


def test_each_move_of_a_shared_seat_is_credited_to_whoever_made_it(tmp_path):
    async def script(room):
        people = room.person("careful", attentive=False), room.person("careful", attentive=False)
        room.act("start")
        await room.until(lambda: is_due(room, 1) or is_due(room, 2))
        opener = 1 if is_due(room, 1) else 2
        room.act("stand_in", person=opener)
        await room.until(lambda: is_due(room, 3 - opener))
        room.event.ask(people[opener - 1], "back")
        await buy_one_each(room)

    folder = play(pool(tmp_path, 1), script)
    moves = open_run(folder).moves
    assert moves.select("type", "agent").rows() == [("offer", "stand-in"), *[("commit", "people")] * 2]
    seat, person = moves["seat"][0], f"person {moves['person'][0]}"
    with Reader(folder) as reader:
        text = " ".join(" ".join(Narrator(read_transcript(reader, 1), reader.game).lines()).split())
        page = episode(reader, 1, None, Filter())
    for words in (
        f"(stand-in for {person}) offers",
        f"({person}) commits",
        f"({person} and stand-in) filled",
    ):
        assert f"{seat} {words}" in text
    by = {event["data"]["type"]: event["by"] for event in page["events"] if "by" in event}
    assert (by["offer"], by["commit"]) == (f"stand-in for {person}", person)
    assert f"{person} and stand-in" in [one["agent"] for one in page["seats"]]
    assert "fit within the supply" in page["tables"][0]["ending"]["why"]


@pytest.mark.parametrize(("count", "name"), [({}, "or"), ({"moves": 1}, "and")])
def test_a_journal_without_marks_credits_a_shared_seats_moves_to_neither(count, name):
    move = {"type": "say", "seat": "a"}
    entries = [Entry(Kind.STAND_IN, 1, {"seat": "a"} | count), Entry(Kind.TURN, 1, [move, move])]
    seat = stood_in(Place("a", "buyer", "people", 0, person=3), entries)
    assert seat.name() == f"person 3 {name} stand-in"
    assert (seat.name(move), seat.agent(move)) == ("person 3 or stand-in", None)
