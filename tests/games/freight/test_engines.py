import pytest

from dealhall.games.freight.agents.opt2 import next_on_trend
from dealhall.training.seating import NINE
from tests.support.haggling import haggle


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
