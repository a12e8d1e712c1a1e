"""Whose an episode is, in results and in pay: the person's, a stand-in's, or nobody's."""

import asyncio

import pytest

from dealhall.analysis.export import export
from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.hosted.data import write_people
from dealhall.hosted.participants import read_participants
from dealhall.journal.outcomes import IDLE, incidents, outcomes
from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from dealhall.protocol.codec import MSGPACK
from dealhall.web.event.person_view import own_view
from dealhall.web.event.projector import projector_view
from tests.support.commands import rows
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
SHIPPER = PEOPLE | {"roles": ["shipper"]}
HUB = {"move_seconds": 3, "floor_seconds": 8, "break_seconds": 1}


def study_of(folder, agents, pacing="turns", **more):
    more = {"hub": HUB, "episodes": 1, "statistics": {"resamples": 200}} | more
    if "game" not in more:
        more["rules"] = {"pacing": pacing, "turns": 4, "lane_price_max": 1000}
    return write_study(folder, agents, **more)


def play(study, script):
    """Plays an event to its close, and returns its table of people."""

    async def run():
        async with open_room(study) as room:
            await script(room)
            await room.play_out()
            await room.close_down()

    asyncio.run(run())
    with Journal(folder := study.parent / "event") as journal:
        verify(journal)
        write_people(journal, read_participants(folder))
    return rows(folder / "private/people.csv")


def cells(row, *columns):
    return tuple(row[column] for column in columns)


def agents_of(folder, person):
    with Journal(folder / "event") as journal:
        return [one.agent for one in outcomes(journal, with_idle=True) if one.person == person]


def send(room, person, **move):
    """One move, at the person's first table."""
    session = room.event.seating.sessions[person.number]
    reply = {"request": next(iter(session.requests)), "moves": [{"table": 1} | move]}
    room.pages[person.number].send(MSGPACK.encode({"type": "replies", "replies": [reply]}))


@pytest.mark.parametrize("pacing", ["open", "turns"])
def test_somebody_who_never_moves_is_idle_replaced_and_out_of_the_mean_with_no_code(tmp_path, pacing):
    async def script(room):
        idle, _ = room.person(attentive=False), room.person(attentive=False)
        room.act("start")
        await room.play_out()
        assert own_view(room.event, idle, "")["code"] is None
        assert [row for row in projector_view(room.event)["standings"] if row["kind"] == "person"] == []

    study = study_of(tmp_path, [PEOPLE], pacing, blocks=4, people={"completion_code": "PAID"})
    for row in play(study, script):
        assert cells(row, "stage", "code", "moves", "episodes", "payoff") == ("idle", "", "0", "0", "0.00")
        assert int(row["idle_episodes"]) + int(row["stand_in_episodes"]) == 4
    for person in (1, 2):
        agents = agents_of(tmp_path, person)
        assert (agents[0], agents[-1]) == (IDLE, "stand-in") and "people" not in agents
    with Journal(tmp_path / "event") as journal:
        assert {score.agent for board in Results(journal).boards for score in board.scores} == {"stand-in"}
        assert {one.agent for one in incidents(journal) if one.kind == "idle"} == {"person 1", "person 2"}


def test_an_idle_episode_is_listed_and_named_but_leaves_the_mean_of_the_others(tmp_path):
    async def script(room):
        person = room.person(attentive=False)
        room.act("start")
        await room.until(lambda: person.away == "idle")
        assert own_view(room.event, person, "")["credits"] == {1: "no_move"}
        room.open_page(person)
        room.event.ask(person, "back")

    study = study_of(tmp_path, [SHIPPER, {"name": "rv", "roles": ["carrier"]}], blocks=3)
    [row] = play(study, script)
    assert cells(row, "stage", "episodes", "idle_episodes") == ("done", "2", "1") and row["code"]
    with Journal(folder := tmp_path / "event") as journal:
        write_results(Results(journal), replace=True)
        export(journal, tmp_path / "export", "csv", private=False)
        assert IDLE in read_transcript(journal, 1).agents.values()
    for listing in (folder, tmp_path / "export"):
        seats = [one["agent"] for one in rows(listing / "outcomes.csv") if one["role"] == "shipper"]
        assert seats == [IDLE, "people", "people"]
    [mean] = (one for one in rows(folder / "summary.csv") if one["role"] == "shipper")
    assert (mean["n"], float(mean["raw_mean_payoff"])) == ("2", pytest.approx(float(row["payoff"]) / 2))
    assert float(row["payoff"]) > 0


@pytest.mark.parametrize("game", ["freight", "allocation", "committee"])
def test_an_event_in_which_nobody_moved_has_results_with_no_figure_for_people(tmp_path, game):
    async def script(room):
        for _ in range(2):
            room.person("careful", attentive=False)
        room.act("start")

    agents = {"freight": PEOPLE, "committee": PEOPLE | {"copies": 2, "roles": ["general"]}}
    people = {"fallback": "defaults"}
    study = study_of(tmp_path, [agents.get(game, PEOPLE | {"copies": 2})], game=game, people=people)
    assert [cells(row, "stage", "code") for row in play(study, script)] == [("idle", "")] * 2
    with Journal(tmp_path / "event") as journal:
        write_results(results := Results(journal), replace=True)
        assert not (results.of_game and results.of_game.measures)
    assert rows(tmp_path / "event/summary.csv") == []


@pytest.mark.parametrize("pacing", ["open", "turns"])
@pytest.mark.parametrize("episodes", [1, 2])
def test_an_episode_with_no_chance_to_move_counts_once_the_person_has_moved(tmp_path, pacing, episodes):
    async def script(room):
        people = [room.person(attentive=False) for _ in range(2)]
        room.act("start")
        await room.until(lambda: room.event.hub.blocks)
        parts = room.event.progress.of_person
        shipper, carrier = sorted(people, key=lambda one: parts[one.number][0].place.role, reverse=True)
        send(room, shipper, type="leave")
        await room.until(lambda: parts[carrier.number][0].over)
        assert own_view(room.event, carrier, "")["credits"] == {1: "no_turn"}
        await room.wait(0.3)
        assert not carrier.away
        if episodes > 1:
            await room.until(lambda: len(parts[carrier.number]) == 2)
            send(room, shipper, type="offer", terms={"price": 1})
            await room.wait(0)
            send(room, carrier, type="leave")

    study = study_of(tmp_path, [PEOPLE], pacing, blocks=1, episodes=episodes, people={"timeout_code": "LATE"})
    table = play(study, script)
    if episodes == 1:
        [waiter] = (row for row in table if row["moves"] == "0")
        assert cells(waiter, "stage", "code", "episodes") == ("timed_out", "LATE", "0")
        assert agents_of(tmp_path, int(waiter["person"])) == [IDLE]
    else:
        assert [cells(row, "stage", "episodes") for row in table] == [("done", "2")] * 2
        assert agents_of(tmp_path, 1) == agents_of(tmp_path, 2) == ["people"] * 2


def test_somebody_who_comes_back_and_buys_is_paid_for_the_episode_and_a_restart_keeps_the_count(tmp_path):
    study = study_of(
        tmp_path,
        [PEOPLE, "careful"],
        game="allocation",
        blocks=1,
        episodes=3,
        people={"grace_seconds": 1},
    )

    async def leave_it_to_a_stand_in():
        async with open_room(study) as room:
            person = room.person("careful", attentive=False)
            room.act("start")
            room.close_page(person)
            parts = room.event.progress.of_person[person.number]
            await room.until(lambda: parts and parts[0].stand_in_moves)
            assert (parts[0].over, parts.moves) == (False, 0)

    async def come_back(room):
        room.open_page(room.event.participants.people[1], "careful")

    asyncio.run(leave_it_to_a_stand_in())
    [row] = play(study, come_back)
    with Journal(tmp_path / "event") as journal:
        seat = [outcome for outcome in outcomes(journal) if outcome.person]
    assert [outcome.agent for outcome in seat] == ["stand-in", "people", "people"] and seat[0].payoff > 0
    assert cells(row, "episodes", "shared_episodes", "stand_in_episodes") == ("3", "1", "0")
    assert int(row["payoff"]) == sum(outcome.payoff for outcome in seat)
    assert 0 < int(row["moves"]) < sum(outcome.moves for outcome in seat)


@pytest.mark.parametrize("pacing", ["open", "turns"])
def test_a_stand_ins_moves_are_never_the_persons(tmp_path, pacing):
    async def script(room):
        person = room.person(attentive=False)
        room.act("start")
        await room.until(lambda: room.event.hub.blocks)
        send(room, person, type="offer", terms={"price": 1})
        await room.wait(0)
        room.act("stand_in", person=person.number)

    [row] = play(study_of(tmp_path, [SHIPPER, {"name": "rv", "roles": ["carrier"]}], pacing), script)
    assert cells(row, "moves", "episodes", "shared_episodes", "stand_in_episodes") == ("1",) * 4
    assert agents_of(tmp_path, 1) == ["stand-in"] * 2
