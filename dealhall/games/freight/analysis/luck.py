"""A shipper's luck: what its load was worth before anybody bargained."""

from dealhall.analysis.luck import Luck
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.journal.study import Condition, Study
from dealhall.protocol.shapes import Event


def _gains_from_trade(opening: list[Event]) -> dict[str, int]:
    """Each load's worth less its lane's price. One that is worth less, or has no table, offers nothing."""
    briefs = [event for event in opening if event["type"] == "brief"]
    tables = (table for brief in briefs if brief["role"] == CARRIER for table in brief["tables"])
    lane_prices = {table["seats"][0]: table["facts"]["lane_price"] for table in tables}
    worths = {
        b["seat"]: b["facts"]["sale_price"] - b["facts"]["goods_cost"] for b in briefs if b["role"] == SHIPPER
    }
    return {seat: max(0, worth - lane_prices.get(seat, worth)) for seat, worth in worths.items()}


def is_replication(study: Study, condition: Condition) -> bool:
    """The paper's market among built-in engines is scored as the paper scored it, luck and all."""
    uses = (None if agent.owner else agent.use for agent in study.agents)
    built_in = all(use and ":" not in use for use in uses)
    return built_in and condition.rules.get("preset") == "published"


LUCK = Luck(SHIPPER, "loads", _gains_from_trade, as_published=is_replication)
