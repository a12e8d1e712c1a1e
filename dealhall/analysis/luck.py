"""What each seat was dealt, in the games where that decides much of its payoff, and what it was worth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dealhall.analysis.intervals import Values
from dealhall.games.allocation.public import BUYER
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition, Study
from dealhall.protocol.shapes import Event


class Draw(NamedTuple):
    role: str
    what: str  # For a sentence.
    stakes: Callable[[list[Event]], dict[str, int]]  # By seat, from the events that open an episode.


def _gains_from_trade(opening: list[Event]) -> dict[str, int]:
    """Each load's worth less its lane's price. One that is worth less, or has no table, offers nothing."""
    briefs = [event for event in opening if event["type"] == "brief"]
    tables = (table for brief in briefs if brief["role"] == CARRIER for table in brief["tables"])
    lane_prices = {table["seats"][0]: table["facts"]["lane_price"] for table in tables}
    worths = {
        b["seat"]: b["facts"]["sale_price"] - b["facts"]["goods_cost"] for b in briefs if b["role"] == SHIPPER
    }
    return {seat: max(0, worth - lane_prices.get(seat, worth)) for seat, worth in worths.items()}


def _solo_optima(opening: list[Event]) -> dict[str, int]:
    return dict(next(event["solo"] for event in opening if event["type"] == "truth"))


_OF_GAME = {
    "freight": Draw(SHIPPER, "loads", _gains_from_trade),
    "allocation": Draw(BUYER, "projects", _solo_optima),
}


def draw_of(study: Study) -> Draw | None:
    return _OF_GAME.get(study.game)


def is_replication(study: Study, condition: Condition) -> bool:
    """The freight paper's market among built-in engines is scored as the paper scored it, luck and all."""
    uses = (None if agent.owner else agent.use for agent in study.agents)
    built_in = all(use and ":" not in use for use in uses)
    return built_in and condition.rules.get("preset") == "published"


def stakes(journal: Journal, draw: Draw) -> dict[int, dict[str, int]]:
    """By episode and seat, in the payoff's unit. They are dealt before anybody moves."""
    return {entry.episode: draw.stakes(entry.body) for entry in journal.of_kind(Kind.BRIEF)}


def slopes(moments: Values) -> tuple[float, Values]:
    """How much of a further dollar at stake an agent keeps: over all units, and over all but each one.

    `moments` has a row for each unit: the count, and the sums of stake, payoff, stake² and stake × payoff.
    A unit's luck is priced by the slope of the others, which cannot depend on that luck, and so adds no bias.
    """
    total = moments.sum(axis=0)
    n, stake, payoff, square, product = np.vstack([total, total - moments]).T
    spread, together = n * square - stake**2, n * product - stake * payoff
    known = spread > 1e-9 * total[0] * total[3]
    found = np.clip(together / np.where(known, spread, np.inf), 0, 1)
    return float(found[0]), np.where(known[1:], found[1:], found[0])
