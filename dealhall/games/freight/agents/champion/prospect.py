"""What the champion knows of a counterpart, and what it could do at an open table."""

from collections import defaultdict
from dataclasses import dataclass, field

from dealhall.agents.view import Table
from dealhall.games.freight.agents.champion.portfolio import Deal
from dealhall.games.freight.public import CARRIER


@dataclass
class Acquaintance:
    """Gathered from an alias's own moves, over the earlier days of the block."""

    INPUTS = ("days_known", "usual_opening", "usual_length", "lets_lapse")

    days: int = 0
    openings: float = 0.0
    lengths: float = 0.0
    lapses: int = 0

    def remember(self, table: Table, opening: float) -> None:
        self.days += 1
        self.openings += opening
        self.lengths += 2 * len(table.their_offers) / table.episode.turns
        self.lapses += table.status == "open"

    def inputs(self) -> list[float]:
        days = self.days or 1
        return [1 - 1 / (1 + self.days), self.openings / days, self.lengths / days, self.lapses / days]


@dataclass
class Memory:
    """What lasts for a block."""

    known: defaultdict[str, Acquaintance] = field(default_factory=lambda: defaultdict(Acquaintance))
    lowest_asks: list[int] = field(default_factory=list)  # A shipper's, on its latest days.


@dataclass
class Prospect:
    table: Table
    inputs: list[float]
    prices: list[int]  # Those that it might offer, and last, the counterpart's standing offer.
    chances: list[float] = field(default_factory=list)

    @property
    def take(self) -> int:
        return len(self.prices) - 1

    def deal(self, choice: int) -> Deal:
        table, price = self.table, self.prices[choice]
        payoff = table.payoff(price=price)
        by_price = table.role == CARRIER and table.episode.rules["carriers_rank_by"] == "price"
        return Deal(price if by_price else payoff, payoff, float(self.chances[choice]))

    def options(self) -> dict[int, Deal]:
        """The legal choices. An offer on the day's last turn would never be answered."""
        table, limits = self.table, self.table.limits
        offers = range(self.take if table.turns_left else 0)
        choices = [choice for choice in offers if limits.clamp(self.prices[choice]) == self.prices[choice]]
        if "accept" in table.legal:
            choices.append(self.take)
        return {choice: self.deal(choice) for choice in choices}
