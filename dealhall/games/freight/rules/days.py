"""Draws the days of a block from its seed. Money here is in cents."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from dealhall.games.freight.public import LaneFacts, ShipperFacts
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.market.seeds import Draws, derive


@dataclass(frozen=True)
class Load:
    """One shipper's job for the day, as the shipper knows it and as carriers do."""

    shipper: ShipperFacts
    lane: LaneFacts


@dataclass(frozen=True)
class Day:
    loads: list[Load]
    tie_seed: int


def draw_days(rules: FreightRules, shippers: int, seed: int) -> Iterator[Day]:
    """Each quantity has its own stream, so adding a seat or a day leaves all other draws as they were."""
    prices = Draws(seed, "lanes")
    lanes = [
        _lane(rules, round(100 * prices.uniform(rules.lane_price_min, rules.lane_price_max)))
        for _ in range(rules.lanes)
    ]
    sales = _drift(rules, Draws(seed, "sale"), rules.sale_price, rules.sale_price_min, rules.sale_price_max)
    costs = _drift(rules, Draws(seed, "cost"), rules.goods_cost, rules.goods_cost_min, rules.goods_cost_max)
    streams = [Draws(seed, "shipper", index) for index in range(shippers)]
    for day, sale, cost in zip(count(), sales, costs):
        yield Day([_load(rules, lanes, own, sale, cost) for own in streams], derive(seed, "ties", day))


def _lane(rules: FreightRules, price: int) -> LaneFacts:
    spread = _spread(rules, price)
    reach = math.floor(rules.carrier_range * spread)
    return {"lane_price": price, "spread": spread, "floor": price - reach, "ceiling": price + reach}


def _spread(rules: FreightRules, price: int) -> int:
    return max(1, round(rules.spread * price))


def _drift(rules: FreightRules, draws: Draws, base: float, low: float, high: float) -> Iterator[int]:
    level = 0.0
    while True:
        yield round(100 * min(max(base * math.exp(min(level, 100)), low), high))
        level = rules.persistence * level + draws.normal(rules.volatility)


def _load(rules: FreightRules, lanes: list[LaneFacts], draws: Draws, sale: int, cost: int) -> Load:
    lane = lanes[draws.index(len(lanes))]
    estimate = round(lane["lane_price"] + draws.normal(rules.estimate_noise * lane["spread"]))
    # The exact spread is a fixed share of the lane's price, and so gives that price away.
    spread = lane["spread"] if rules.shipper_spread == "exact" else _spread(rules, estimate)
    return Load({"sale_price": sale, "goods_cost": cost, "estimate": estimate, "spread": spread}, lane)
