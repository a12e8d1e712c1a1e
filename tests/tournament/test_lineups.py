from collections import Counter
from math import comb

import pytest

from dealhall.broker.entries import Kind
from dealhall.tournament.lineups import plans
from dealhall.tournament.study_file import load_study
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
