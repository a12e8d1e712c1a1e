from collections import Counter
from math import comb

import pytest

from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.study.lineups import plans
from dealhall.study.loading import load_study
from tests.support.simulation import Simulation
from tests.support.studies import write_study


def planned(folder, agents, shippers, carriers, blocks):
    conditions = [{"seats": {"shipper": shippers, "carrier": carriers}, "blocks": blocks}]
    return list(
        plans(load_study(write_study(folder, [{"name": "r", "copies": agents}], conditions=conditions)).study)
    )


@pytest.mark.parametrize(
    ("agents", "shippers", "carriers"), [(9, 9, 7), (5, 3, 5), (4, 1, 1), (4, 2, 3), (6, 3, 2)]
)
def test_one_cycle_seats_every_combination_once(tmp_path, agents, shippers, carriers):
    cycle = comb(agents, shippers) * comb(agents, carriers)
    blocks = planned(tmp_path, agents, shippers, carriers, cycle)
    assert len({frozenset(place.who for place in plan.places) for plan in blocks}) == cycle


@pytest.mark.parametrize("blocks", [4, 20, 57])
def test_a_cycle_cut_short_is_still_fair(tmp_path, blocks):
    counts = Counter(place.who for plan in planned(tmp_path, 20, 20, 5, blocks) for place in plan.places)
    carriers = [counts[f"r-{n}", "carrier"] for n in range(1, 21)]
    assert max(carriers) - min(carriers) <= (0 if blocks == 20 else 2)


def test_an_alias_hides_every_agent_equally(tmp_path):
    behind = Counter(plan.places[0].agent for plan in planned(tmp_path, 3, 3, 3, 600))
    assert len(behind) == 3
    assert all(160 < count < 240 for count in behind.values())


def test_a_place_knows_its_agents_position_in_the_roster(tmp_path):
    places = [place for plan in planned(tmp_path, 4, 4, 2, 6) for place in plan.places]
    assert {(place.agent, place.listed) for place in places} == {(f"r-{n + 1}", n) for n in range(4)}


def test_markets_depend_only_on_the_seed(tmp_path):
    def briefs(field, **top):
        return Simulation(write_study(tmp_path, field, **top)).run().bodies(Kind.BRIEF)

    days = briefs(["r", "rv"])
    assert briefs(["opt", "is"]) == days
    assert briefs(["r", "rv"], blocks=3)[:4] == days
    assert briefs(["r", "rv"], conditions=[{"name": "x", "blocks": 2, "episodes": 2}]) == days
    assert briefs(["r", "rv"], seed=4) != days


def test_every_line_up_plays_each_block_on_the_same_markets(tmp_path):
    duel = {"seats": {"shipper": 1, "carrier": 1}, "lineups": "All", "blocks": 2, "episodes": 2}
    conditions = [{"name": "duel", **duel}, {"name": "again", "after": "duel", **duel}]
    study = load_study(write_study(tmp_path, ["r", "rv", "is"], conditions=conditions)).study
    found = sorted(plans(study), key=lambda plan: plan.first)
    assert [episode for plan in found for episode in plan.episodes] == list(range(1, study.episodes + 1))
    for block in (1, 2):
        own = [plan for plan in found if (plan.condition, plan.block) == ("duel", block)]
        assert len(own) == len({tuple(place.who for place in plan.places) for plan in own}) == 9
        assert len({plan.seed for plan in own}) == 1
    assert len({plan.seed for plan in found}) == 2
    assert [plan.after for plan in found[18:]] == found[:18]


def test_blocks_take_the_replicates_in_turn(tmp_path):
    agent = {"name": "rl2", "replicates": [{"training_seed": 1}, {}], "roles": ["carrier"]}
    found = plans(load_study(write_study(tmp_path, ["r", agent], blocks=5)).study)
    options = [place.options for plan in found for place in plan.places if place.agent == "rl2"]
    assert options == [{"training_seed": 1}, {}] * 2 + [{"training_seed": 1}]


@pytest.mark.parametrize(
    ("agents", "top", "words"),
    [
        (["r"], {"conditions": [{"lineups": "every"}]}, "rotate, all"),
        (
            [{"name": "r", "copies": 30}],
            {"conditions": [{"lineups": "all", "seats": {"carrier": 9}}]},
            "14,307,150",
        ),
        (
            ["r", "rv"],
            {"conditions": [{"name": "a"}, {"after": "a", "lineups": "all", "seats": {"carrier": 1}}]},
            "with 1 line-ups, and this with 2",
        ),
        ([{"name": "rl", "replicates": [{}]}, {"name": "ml", "replicates": [{}, {}]}], {}, "needs as many"),
        ([{"name": "rl", "replicates": [{"seed": 1}]}], {}, "no option 'seed'"),
        ([{"name": "rl", "replicates": [{}, {"training_seed": 77}]}], {}, "not 77"),
        (["r", "opt"], {"questions": [{"agent": "r", "rival": "otp"}]}, "Did you mean 'opt'"),
        (["r", "opt"], {"questions": [{"agent": "r", "rival": "R"}]}, "another agent"),
        (
            [{"name": "r", "roles": ["shipper"]}, {"name": "opt", "roles": ["carrier"]}],
            {"questions": [{"agent": "r", "rival": "opt"}]},
            "shares a role",
        ),
    ],
)
def test_a_design_that_cannot_work_is_explained(tmp_path, agents, top, words):
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, agents, **top))


@pytest.mark.parametrize(("agents", "replicates"), [(3, 3), (4, 2), (4, 4), (4, 5)])
def test_each_replicate_meets_every_line_up(tmp_path, agents, replicates):
    field = [{"name": "r", "copies": agents, "replicates": [{}] * replicates}]
    blocks = comb(agents, 2) * replicates
    study = write_study(tmp_path, field, conditions=[{"seats": {"carrier": 2}, "blocks": blocks}])
    met = {(p.replicate, frozenset(place.who for place in p.places)) for p in plans(load_study(study).study)}
    assert len(met) == blocks
