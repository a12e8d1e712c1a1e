"""The champion as a carrier: the prices that it weighs, and what it shows its network."""

import math

from dealhall.agents.view import Episode, Offer, Table
from dealhall.games.freight.agents.champion.prospect import Acquaintance, Memory, Prospect

# Margins, as shares of the ceiling's. Each ask is a cent less, to undercut a rival's round figure.
ASKS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
INPUTS = (
    *("by_price", "time", "tables", "shippers_left", "deals_held"),
    *("lane_price", "dearer_lanes", "equal_lanes", "cheaper_lanes", "cheaper_high_bids"),
    *("first_bid", "last_bid", "last_step", "bid_over_ceiling"),
    *Acquaintance.INPUTS,
)


def remember(episode: Episode, memory: Memory) -> None:
    for table in (table for table in episode.tables.values() if table.their_offers):
        memory.known[table.counterpart].remember(table, _height(table, table.their_offers[0]))


def _height(table: Table, bid: Offer) -> float:
    """In spreads above the lane's price, squashed."""
    return min(max(math.asinh((bid.price - table.facts["lane_price"]) / table.facts["spread"]), -2.0), 4.0)


def prospects(tables: list[Table], memory: Memory) -> list[Prospect]:
    episode = tables[0].episode
    # A shipper that it left is still in the market. One that left without a bid is not.
    market = [table for table in tables if table.their_offers]
    shared = [
        float(episode.rules["carriers_rank_by"] == "price"),
        episode.turn / episode.turns,
        len(tables) / 10,
        len(market) / 10,
        sum(table.status == "closed" for table in tables) / 10,
    ]
    lanes = [(table.facts["lane_price"], table.their_offers[-1].price) for table in market]
    found = []
    for table in (table for table in tables if table.status == "open"):
        lane, ceiling = table.facts["lane_price"], table.facts["ceiling"]
        bids = [_height(table, bid) for bid in table.their_offers[-2:]] or [0.0]
        standing = table.offer.price if table.offer else lane
        inputs = [
            *shared,
            lane / 300_000,
            sum(other > lane for other, _ in lanes) / 5,
            sum(other == lane for other, _ in lanes) / 5,
            sum(other < lane for other, _ in lanes) / 5,
            sum(other < lane < bid for other, bid in lanes) / 2,
            _height(table, table.their_offers[0]) if table.their_offers else 0.0,
            bids[-1],
            bids[-1] - bids[0],
            float(standing > ceiling),
            *memory.known[table.counterpart].inputs(),
        ]
        asks = [lane + math.floor(share * (ceiling - lane)) - 1 for share in ASKS]
        found.append(Prospect(table, inputs, [*asks, standing]))
    return found
