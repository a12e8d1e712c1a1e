"""Forks episodes of live events, from their journals alone."""

import asyncio
import json
import shutil

import pytest

from dealhall import open_run
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.cli.fork import fork
from dealhall.journal.outcomes import incidents
from dealhall.journal.store import Journal
from dealhall.journal.transcript import INJECTED, read_transcript
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.shapes import MOVE_TYPES
from tests.support.commands import ROOT
from tests.support.rooms import open_room
from tests.support.studies import write_study

pytestmark = pytest.mark.process

PEOPLE = {"name": "people", "human": True}
HUB = {"move_seconds": 900, "floor_seconds": 900, "break_seconds": 600}  # No fork may wait these out.


def event(folder, script, agents, **top):
    async def run():
        async with open_room(write_study(folder, agents, hub=HUB, **top)) as room:
            await script(room)
            await room.until(lambda: room.event.progress.played_out, step=5)

    asyncio.run(run())
    shutil.rmtree(folder / "event/private")
    return folder / "event"


def episode(folder, number):
    with Journal(folder) as journal:
        return read_transcript(journal, number)


def before(transcript, turn):
    return [event for event in transcript.events if event.get("turn", turn) < turn]


def assert_sound(folder):
    with Journal(folder) as journal:
        assert verify(journal).finished and not incidents(journal)
    assert open_run(folder).moves["person"].is_null().all()


@pytest.mark.parametrize("pacing", ["turns", "open"])
def test_programs_play_on_from_a_history_with_stand_ins_reading_a_pause_and_added_time(
    tmp_path, capsys, pacing
):
    async def script(room):
        room.person("r"), room.person("r"), room.person("r")
        parts = room.event.progress.of_person
        room.act("start")
        await room.until(lambda: parts[2].moves, step=5)
        room.act("pause")
        await room.wait(30)
        room.act("resume")
        room.act("add_time", seconds=60)
        room.act("stand_in", person=2)

    run = event(
        tmp_path,
        script,
        [PEOPLE | {"copies": 2}, "opt2"],
        rules={"pacing": pacing, "turns": 12},
        conditions=[{"seats": {"shipper": 3, "carrier": 3}, "blocks": 1, "episodes": 2}],
        people={"reading_seconds": 20},
    )
    was = episode(run, 2)
    seats = {place.person: place.seat for place in was.plan.places}
    fork(run, 2, 3, "person 1", use="opt", say="Hear me.", stand_in=["person 3=opt2"], out=tmp_path / "fork")
    now, said = episode(tmp_path / "fork", 2), capsys.readouterr().out
    assert_sound(tmp_path / "fork")
    assert before(now, 3) == before(was, 3) and episode(tmp_path / "fork", 1).events == episode(run, 1).events
    assert [now.agents[seats[number]] for number in (1, 2, 3)] == [
        "person 1 then opt",
        "person 2 and stand-in then rv",
        "person 3 then opt2",
    ]
    assert {"opt2", "stand-in then rv"} < set(now.agents.values())
    assert "every move from turn 3 is a program's" in said and "stand-in for person 2" in said
    spoken = {(e["seat"], e["turn"], e["note"]) for e in now.of_type("say") if e["text"] == "Hear me."}
    assert spoken == {(seats[1], 3, INJECTED)}
    assert any(e["type"] in MOVE_TYPES - {"say"} and e["turn"] >= 3 for e in now.events)


def test_careful_tells_its_projects_in_a_fork_though_it_would_have_told_them_before(tmp_path):
    async def script(room):
        room.person(attentive=False), room.person(attentive=False)
        room.act("start")
        room.act("stand_in", person=1), room.act("stand_in", person=2)  # Stand-ins for people say nothing.

    run = event(tmp_path, script, [PEOPLE | {"copies": 2}], game="allocation", blocks=1, episodes=2)
    second = next(event["seat"] for event in episode(run, 2).events if event.get("turn") == 2)
    fork(run, 2, 2, second, say="hello", out=tmp_path / "fork")
    now = episode(tmp_path / "fork", 2)
    assert {e["seat"] for e in now.events if "My project a needs" in e.get("text", "")} == set(now.agents)
    assert sum(result["payoff"] for result in now.of_type("result")) == now.of_type("truth")[0]["joint"]


def test_a_class_negotiation_forks_in_mid_floor_and_its_own_strategy_ends_it_the_same(tmp_path):
    async def script(room):
        room.person(attentive=False), room.person(attentive=False)
        room.act("start")
        requests = room.event.seating.sessions[1].requests
        await room.until(lambda: requests)
        said = {"request": next(iter(requests)), "moves": [{"table": 1, "type": "say", "text": "Hello."}]}
        room.pages[1].send(MSGPACK.encode({"type": "replies", "replies": [said]}))
        room.act("stand_in", person=1), room.act("stand_in", person=2)

    rules = {"scenarios": "job-offer", "pacing": "open", "turns": 10}
    people = {"stand_in": "linear", "reading_seconds": 0}
    run = event(tmp_path, script, [PEOPLE], game="bargain", rules=rules, people=people, blocks=1, episodes=1)
    fork(run, 1, 4, "person 2", people="linear", out=tmp_path / "fork")
    assert_sound(tmp_path / "fork")
    endings = json.loads((tmp_path / "fork/endings.json").read_text())
    assert endings["same_results"] and all(seat["fork"]["matched"] for seat in endings["seats"])
    was, now = episode(run, 1), episode(tmp_path / "fork", 1)
    assert now.of_type("say")[0]["text"] == "Hello."
    # The deal is taken out of turn, so the turn must not end as soon as its prompt is answered.
    assert (
        now.of_type("accept")[0]["turn"]
        == was.of_type("accept")[0]["turn"]
        == now.of_type("offer")[-1]["turn"]
    )
    assert {(s["original"]["agent"], s["fork"]["agent"]) for s in endings["seats"]} == {
        ("person 1 and stand-in", "linear"),
        ("stand-in for person 2", "linear"),
    }
    for given, words in (
        ({"people": "people"}, "cannot be asked again"),
        ({"people": " "}, "needs the name"),
        ({"seat": "person 9"}, r"no seat 'person 9'.*\(person 1 and"),
        ({"turn": 99}, "has turns 1 to"),
        (
            {"folder": ROOT / "tests/journals/format-1/freight", "seat": "shipper-1", "people": "r"},
            "no person",
        ),
    ):
        with pytest.raises(UserError, match=words):
            fork(**{"folder": run, "episode": 1, "turn": 2, "seat": "person 1"} | given, out=tmp_path / "no")
    assert not (tmp_path / "no").exists()
