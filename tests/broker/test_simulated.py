"""Whole runs on the hub's core with SDK agents."""

from itertools import accumulate

import pytest
from pydantic import TypeAdapter

from dealhall.broker.hub import Hub
from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.journal.fold import fold
from dealhall.journal.plan import AgentId, Plan
from dealhall.market.game import rules_half
from dealhall.protocol.codec import JSON
from dealhall.protocol.from_hub import HubFrame
from tests.support.simulation import Faults, Simulation
from tests.support.studies import ours, write_study

FIELD = ["opt", ours("Remembering", "shipper"), ours("Remembering", "carrier"), ours("Talker")]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(
        tmp_path_factory.mktemp("study"), FIELD, blocks=4, episodes=3, hub={"move_seconds": 60}
    )


@pytest.fixture(scope="module")
def calm(study):
    return Simulation(study).run()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "faults",
    [
        Faults(drop=0.15, repeat=0.15, delay=0.3),
        Faults(agent_death=0.05),
        Faults(hub_death=0.02),
        Faults(drop=0.1, repeat=0.1, delay=0.2, agent_death=0.02, hub_death=0.01),
    ],
    ids=["lossy", "agents die", "hub dies", "all at once"],
)
@pytest.mark.full_size
def test_no_move_is_lost_or_doubled_whatever_the_network_does(study, calm, faults, seed):
    rough = Simulation(study, faults, seed).run()
    assert bool(rough.deaths["agent"]) == bool(faults.agent_death)
    assert bool(rough.deaths["hub"]) == bool(faults.hub_death)
    assert rough.bodies(Kind.TURN) == calm.bodies(Kind.TURN)
    assert rough.bodies(Kind.OUTCOME) == calm.bodies(Kind.OUTCOME)
    assert sorted(map(str, rough.bodies(Kind.RECORD))) == sorted(map(str, calm.bodies(Kind.RECORD)))
    for plan in map(Plan.from_body, rough.bodies(Kind.BLOCK)):
        block = Block(rules_half("freight"), plan)
        list(fold(block, [entry for entry in rough.entries if entry.episode in plan.episodes]))
        assert block.over


def test_json_gives_the_same_run_as_msgpack(study, calm):
    assert Simulation(study, codec=JSON).run().bodies(Kind.TURN) == calm.bodies(Kind.TURN)


def test_everything_that_the_hub_sends_fits_the_published_types(study):
    rough = Simulation(study, Faults(drop=0.1, agent_death=0.05)).run()
    frames = [frame for told in rough.told.values() for frame in told]
    assert {frame["type"] for frame in frames} >= {"welcome", "update", "pong", "bye"}
    TypeAdapter(list[HubFrame]).validate_python(frames)


def test_agents_are_told_neither_seeds_nor_strategies_nor_the_other_sides_facts(calm):
    seeds = [str(plan["seed"]) for plan in calm.bodies(Kind.BLOCK)]
    for who in calm.told:
        told = str(calm.messages(who))
        hidden = (
            ("lane_price", "floor") if who.role == "shipper" else ("sale_price", "goods_cost", "estimate")
        )
        assert [w for w in (*seeds, *hidden, "'opt'", "remembering", "talker", "private") if w in told] == []


def test_an_agent_is_never_given_more_blocks_than_it_has_room_for(tmp_path):
    run = Simulation(write_study(tmp_path, FIELD, blocks=8, episodes=1)).run()
    open_now, most = 0, 0
    for message in run.messages(AgentId("remembering", "carrier")):
        open_now += {"begin": 1, "end": -1}.get(message["type"], 0)
        most = max(most, open_now)
    assert most == 3


@pytest.mark.parametrize(("room", "at_once"), [(1, 1), (9, 3), (10_000, 6)])
def test_no_block_is_opened_while_too_many_tables_are_in_play(tmp_path, monkeypatch, room, at_once):
    run = Simulation(write_study(tmp_path, ["r", "rv"], blocks=6, episodes=1))
    monkeypatch.setattr(Hub, "most_tables", room)
    steps = ({Kind.BLOCK: 1, Kind.CLOSE: -1}.get(entry.kind, 0) for entry in run.run().entries)
    assert max(accumulate(steps)) == at_once


def test_a_block_that_comes_after_another_is_handed_its_records(tmp_path):
    conditions = [
        {"name": "a", "blocks": 2, "episodes": 2},
        {"name": "b", "blocks": 2, "episodes": 1, "after": "a"},
    ]
    run = Simulation(write_study(tmp_path, FIELD, conditions=conditions)).run()
    handed = [
        m
        for m in run.messages(AgentId("remembering", "shipper"))
        if m["type"] == "past_record" and m["handed"]
    ]
    assert sorted((m["block"], m["episode"]) for m in handed) == [(5, 1), (5, 2), (6, 3), (6, 4)]


@pytest.mark.parametrize("seed", range(4))
def test_an_agent_that_does_not_rehearse_gets_its_records_back_and_none_is_doubled(tmp_path, seed):
    study = write_study(tmp_path, ["r", ours("Diarist")], blocks=2, episodes=8)
    run = Simulation(study, Faults(agent_death=0.1, hub_death=0.03), seed).run()
    assert [r["data"] for r in run.bodies(Kind.RECORD) if r["kind"] == "day"] == list(range(1, 17))
    assert any(m["type"] == "past_record" for m in run.messages(AgentId("diarist", "carrier")))
