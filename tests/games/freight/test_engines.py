import pytest

from dealhall.agents.loading import load_agent
from dealhall.games.freight.agents.opt2 import next_on_trend
from dealhall.journal.entries import Kind
from dealhall.protocol.registry import built_in_agents
from dealhall.training.seating import NINE
from tests.support.haggling import haggle
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study

ERRATIC = """
from dealhall import Agent

class Erratic(Agent):
    def decide(self, table):
        draw, limits = table.rng.random(), table.limits
        if table.offer and draw < 0.5:
            return table.reject()
        return table.propose(price=limits.clamp(limits.best + (limits.worst - limits.best) * draw**4))
"""


@pytest.mark.parametrize(
    "name", [name for name in built_in_agents() if load_agent(name).games == ("freight",)]
)
@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"turns": 31, "carrier_range": 0.1, "spread": 0.9},
        {"carrier_range": 0, "goods_cost": 4500, "turns": 3},
    ],
    ids=["default", "long", "tight"],
)
def test_every_engine_plays_legally_and_reproducibly_against_one_that_rejects(tmp_path, name, rules):
    (tmp_path / "erratic.py").write_text(ERRATIC)
    field = [name, {"use": f"{tmp_path}/erratic.py:Erratic", "copies": 2}]
    study = write_study(tmp_path, field, blocks=4, episodes=3, rules=rules)
    run = Simulation(study).run()
    seats = [{p["seat"] for p in plan["places"] if p["agent"] == name} for plan in run.bodies(Kind.BLOCK)]
    own = [
        s for n, outcome in enumerate(run.bodies(Kind.OUTCOME)) for s in outcome if s["seat"] in seats[n // 3]
    ]
    assert sum(seat["moves"] for seat in own) > 0
    assert sum(seat["refused"] + seat["defaults"] for seat in own) == 0
    assert Simulation(study, Faults(delay=0.1, agent_death=0.01)).run().bodies(Kind.TURN) == run.bodies(
        Kind.TURN
    )


def test_r_concedes_by_its_schedule_and_takes_anything_tolerable_on_its_last_move():
    assert haggle("r", "carrier", [185_000]) == [210_500, 195_500, 188_000, 185_000, 185_000, "accept"]
    assert haggle("r", "carrier", [184_999]) == [210_500, 195_500, 188_000, 185_000, 185_000, 185_000]
    assert haggle("r", "shipper", [290_000]) == [174_500, 189_500, 197_000, 200_750, 202_625, "accept"]


def test_rs_acceptance_tests_are_the_published_ones():
    # On its second move a carrier wants H + (B − H)(5/6)² = $2,081.25.
    assert haggle("r", "carrier", [100, 208_126]) == [210_500, "accept"]
    assert haggle("r", "carrier", [100, 208_124])[1] == 195_500
    # A shipper wants an ask within $115 of its own bid, on either side.
    assert haggle("r", "shipper", [185_999]) == [174_500, "accept"]
    assert haggle("r", "shipper", [100_000])[1] == 189_500


def test_rv_concedes_a_quarter_faster_at_a_lone_table():
    assert haggle("rv", "carrier", [100])[:3] == [210_500, 191_750, 185_000]


@pytest.mark.parametrize("name", NINE)
def test_a_published_shipper_walks_away_from_a_load_that_cannot_pay(name):
    assert haggle(name, "shipper", [200_000], worth=184_999) == ["leave"]


def test_opts_first_bid_is_near_its_aim_when_its_limit_is_close_and_near_its_anchor_when_far():
    assert 189_000 <= haggle("opt", "shipper", [999_999], worth=300_000)[0] <= 193_000
    assert 174_500 <= haggle("opt", "shipper", [999_999], worth=600_000)[0] <= 177_600


def test_opt2s_trend_is_sixty_steps_of_plain_gradient_descent():
    prices = [1000.0, 1100.0, 1130.0]
    level, slope = prices[0], 0.0
    for _ in range(60):
        errors = [level + slope * i - price for i, price in enumerate(prices)]
        level, slope = level - 0.05 * sum(errors), slope - 0.05 * sum(i * e for i, e in enumerate(errors))
    assert next_on_trend(prices) == pytest.approx(level + 3 * slope, rel=1e-12)
