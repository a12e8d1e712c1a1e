"""What the projector and the host are told of each game, and when."""

import asyncio
import json
import shutil

import pytest

from dealhall.hosted.admission import join
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import built_in_studies, own_games
from dealhall.study.loading import load_study
from dealhall.web.event.host_view import host_view
from dealhall.web.event.projector import projector_view
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True, "copies": 2}
POOL = {
    "metadata": {"resource_supply": {"r1": 10}, "resource_costs": {"r1": 1}, "agent_budget": 4}
    | {"max_resource_types": 1},
    "scenarios": [
        {
            "candidate_id": "only",
            "agent_projects": [[{"name": "project_a", "requirements": {"r1": 2}, "reward": 5}]] * 2,
        }
    ],
}


def in_room(study, script):
    async def run():
        async with open_room(study) as room:
            await script(room)

    asyncio.run(run())


def tables(room):
    return projector_view(room.event)["markets"][0]["tables"]


async def play_a_round(room, use, people):
    for _ in range(people):
        room.person(use)
    await room.wait(0)
    room.act("start")
    while projector_view(room.event)["markets"][0]["state"] != "break":
        assert not any(table["terms"] or "done" in table for table in tables(room))
        room.act("end_reading")
        await room.wait(0.01)


@pytest.mark.parametrize("game", own_games())
def test_every_game_has_a_live_study(game):
    assert "human = true" in built_in_studies()[f"{game}-live"].read_text()
    if not public_half(game).referee:  # Which may not be installed.
        assert load_study(f"{game}-live").study.people


@pytest.mark.parametrize(
    ("game", "use", "event", "key"),
    [("allocation", "careful", "settlement", "done"), ("committee", "general", "tally", "terms")],
)
def test_terms_that_a_whole_market_has_seen_are_shown_when_their_round_ends(tmp_path, game, use, event, key):
    async def script(room):
        await play_a_round(room, use, room.event.size)
        with Journal(room.folder) as journal:
            *_, last = (e for entry in journal.of_kind(Kind.TURN) for e in entry.body if e["type"] == event)
        (table,) = tables(room)
        assert table["deal"] and table["matched"]
        assert table[key] == table["terms"] == public_half(game).show_terms(last["terms"])

    study = shutil.copy(built_in_studies()[f"{game}-live"], tmp_path / "study.toml")
    study.write_text(f"seed = 3\n{study.read_text()}")
    in_room(study, script)


def test_prices_at_other_tables_are_kept_back_until_their_block_ends(tmp_path):
    async def script(room):
        await play_a_round(room, "opt2", 4)
        assert any(table["matched"] for table in tables(room))
        assert not any(table["terms"] for table in tables(room))
        await room.play_out()
        assert [bool(table["terms"]) for table in tables(room)] == [
            table["matched"] for table in tables(room)
        ]

    in_room(write_study(tmp_path, [PEOPLE], blocks=1, hub={"break_seconds": 1}), script)


def test_terms_of_a_scenario_that_repeats_are_kept_back_until_nobody_else_can_play(tmp_path):
    async def script(room):
        await play_a_round(room, "careful", 2)
        await room.play_out()
        assert "r1" not in json.dumps(view := projector_view(room.event)) and view["terms_withheld"]
        room.act("end")
        assert tables(room)[0]["done"] == "4 r1 for buyer-1; 4 r1 for buyer-2"

    (tmp_path / "pool.json").write_text(json.dumps(POOL))
    more = {"rules": {"scenarios": "pool.json"}, "hub": {"break_seconds": 1}}
    in_room(write_study(tmp_path, [PEOPLE], game="allocation", blocks=1, episodes=1, **more), script)


def test_the_host_is_told_who_would_take_the_other_seats_and_no_two_people_look_alike(tmp_path):
    async def script(room):
        for name in ("Sam", "sam ", "Sam #1", "Player 5", "", "Ada"):
            room.event.ask(person := join(room.event, name, None, consent=True), "ready")
            room.open_page(person)
        await room.wait(0)
        view = host_view(room.event, "")
        names = ["Sam #1", "sam  #2", "Sam #1 #3", "Player 5 #4", "Player 5", "Ada"]
        assert [one["name"] for one in view["people"]] == names
        assert view["forecast"] == {"markets": 2, "full": 1, "programs": 4, "stand_ins": 2}
        room.act("start")
        await room.until(lambda: len(room.event.progress.scenes) == 2)
        seated = [p.agent for scene in room.event.progress.scenes.values() for p in scene.plan.places]
        assert (seated.count("r"), seated.count("stand-in")) == (4, 2)

    in_room(write_study(tmp_path, [PEOPLE, "r"]), script)
