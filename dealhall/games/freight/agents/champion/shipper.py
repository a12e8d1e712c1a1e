"""The champion as a shipper: the prices that it weighs, and what it shows its network.

It never reads `spread`, which under the published rules gives the lane's price away. It bids low until its
last bid that can be answered, and by then the carriers' own asks have shown how low they can go.
"""

import math

from dealhall.agents.view import Episode, Table
from dealhall.games.freight.agents.champion.prospect import Acquaintance, Memory, Prospect
from dealhall.protocol.shapes import Move

_DAYS_KEPT = 30
STALLING = 0.75  # Of its estimate, which is well under any floor.
# Times the lowest ask that it has had. Each bid is a cent more, to outbid a rival's round figure.
BIDS = (
    *(0.87, 0.9, 0.93, 0.96, 0.98, 1.0, 1.015, 1.03, 1.05, 1.07, 1.09, 1.11, 1.14, 1.165),
    *(1.22, 1.3, 1.4, 1.55, 1.7, 1.9, 2.15, 2.5),
)
INPUTS = (
    *("by_price", "tables", "tables_open", "worth", "lowest_ask", "estimate", "at_lowest", "highest_ask"),
    *("mean_ask", "cheaper_lanes", "dearer_lanes", "lane_below", "lane_above", "second_lane_above"),
    *("first_ask", "second_ask", "third_ask", "last_ask", "tougher_carriers", "never_moved"),
    *Acquaintance.INPUTS,
)


def play_for_time(table: Table) -> Move:
    return table.propose(price=table.limits.clamp(STALLING * table.episode.facts["estimate"]))


def remember(episode: Episode, memory: Memory) -> None:
    lowest, heard = _lowest(episode), [table for table in episode.tables.values() if table.their_offers]
    for table in heard:
        memory.known[table.counterpart].remember(table, _height(table.their_offers[0].price, lowest))
    if heard:
        memory.lowest_asks = [*memory.lowest_asks[1 - _DAYS_KEPT :], lowest]


def _other_lanes(lowest: int, earlier: list[int]) -> list[float]:
    """Where today's lane stands among those that it has had, which are also its rivals'."""
    ratios = {round(math.log(ask / lowest), 2) for ask in earlier}
    cheaper, dearer = [r for r in ratios if r < 0], sorted(r for r in ratios if r > 0)
    steps = [min(ratio, 1.5) for ratio in (*dearer, 0.0, 0.0)[:2]]
    return [min(len(cheaper), 5) / 5, min(len(dearer), 5) / 5, max([-1.5, *cheaper]), *steps]


def _lowest(episode: Episode) -> int:
    asks = (table.their_offers[-1].price for table in episode.tables.values() if table.their_offers)
    return max(1, min(asks, default=episode.facts["estimate"]))


def _height(price: float, lowest: int) -> float:
    """About 1 for a ceiling over its floor."""
    return min(max((price / lowest - 1) * 6, -2.0), 2.0)


def prospects(tables: list[Table], memory: Memory) -> list[Prospect]:
    episode, lowest = tables[0].episode, _lowest(tables[0].episode)
    facts, still_open = episode.facts, [table for table in tables if table.status == "open"]
    paths = [[_height(ask.price, lowest) for ask in table.their_offers] or [0.0] for table in still_open]
    means = [math.fsum(path) / len(path) for path in paths]
    shared = [
        float(episode.rules["carriers_rank_by"] == "price"),
        len(tables) / 10,
        len(still_open) / 10,
        min(max((facts["sale_price"] - facts["goods_cost"]) / 300_000, 0.0), 1.5),
        lowest / 300_000,
        _height(facts["estimate"], lowest),
        min(sum(path[-1] == 0 for path in paths), 3) / 3,
        max(path[0] for path in paths),
        math.fsum(means) / len(means),
        *_other_lanes(lowest, memory.lowest_asks),
    ]
    bids = [math.floor(times * lowest) + 1 for times in BIDS]
    found = []
    for table, path, mean in zip(still_open, paths, means, strict=True):
        inputs = [
            *shared,
            *(path[min(move, len(path) - 1)] for move in range(3)),
            path[-1],
            sum(other > mean for other in means) / 5,
            float(path[0] == path[-1]),
            *memory.known[table.counterpart].inputs(),
        ]
        found.append(Prospect(table, inputs, [*bids, table.offer.price if table.offer else lowest]))
    return found
