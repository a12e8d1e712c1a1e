"""Where a seat stands at one freight table, in the quantities that every engine reasons with."""

import math
from typing import Self

from dealhall.agents.view import Table
from dealhall.games.freight.public import CARRIER


class Position:
    """Prices are in cents. The comments give the letter that the engines' formulas use for each."""

    def __init__(self, table: Table) -> None:
        episode = table.episode
        self.table = table
        self.selling = episode.role == CARRIER
        self.worst: float  # W, the worst price that it can bear
        self.best: float  # B, the price that it aims for
        self.opening: float  # O
        if self.selling:
            lane = table.facts
            self.gain = 1  # d, the direction in which a price gets better
            self.spread: float = lane["spread"]  # σ
            self.worst, self.best = lane["floor"], lane["ceiling"]
            self.reference: float = lane["lane_price"]  # μ
            self.opening = self.reference + 0.35 * self.spread
            if episode.for_person:  # Between the floor and the lane's price, a deal is a loss.
                self.worst = max(self.worst, self.reference)
        else:
            facts = episode.facts
            self.gain = -1
            self.spread = facts["spread"]
            self.reference = facts["estimate"]  # m
            self.worst = facts["sale_price"] - facts["goods_cost"]
            self.best = self.reference - 0.35 * self.spread
            self.opening = self.reference - 0.85 * self.spread
        self.moves = (episode.turns + (not self.selling)) // 2  # 6
        # A shipper's load cannot pay even the floor that it expects.
        self.hopeless = not self.selling and self.reference - 0.5 * self.spread > self.worst
        # H. The two roles' formulas are not mirror images.
        low, high = (self.worst, self.best) if self.selling else (self.best, self.worst)
        self.promising: float = low + 0.25 * (high - low)
        self.refresh()

    def refresh(self) -> Self:
        """Take in the table as it is now. All above holds for the whole day."""
        table = self.table
        mine, theirs = table.my_offer, table.offer
        self.mine: float | None = mine.terms["price"] if mine else None  # x₀
        self.theirs: float | None = theirs.terms["price"] if theirs else None  # y
        self.tolerable = self.theirs is not None and self.gain * (self.theirs - self.worst) >= 0
        self.move = (table.episode.turn + 1) // 2  # k, counting this one
        self.last_chance = self.tolerable and self.move == self.moves  # To take an offer.
        self._carry: float | None = None
        return self

    @property
    def start(self) -> float:
        """a: its last offer, or its opening."""
        return self.opening if self.mine is None else self.mine

    def utility(self, price: float) -> float:
        """u(x)"""
        if self.best == self.worst:
            return 1.0
        share = (price - self.worst) / (self.best - self.worst)
        return 0.0 if share < 0 else 1.0 if share > 1 else share

    def price_at(self, share: float) -> float:
        """The price that is worth `share`, once that is clipped to [0, 1]."""
        return self.worst + min(max(share, 0.0), 1.0) * (self.best - self.worst)

    @property
    def their_utility(self) -> float:
        """u(y)"""
        return 0.5 if self.theirs is None else self.utility(self.theirs)

    def outlook(self, cutoff: float) -> float:
        """q(h): the share of its other tables that are closed, or open with an offer as good as h."""
        here, tables, gain, good = self.table, self.table.episode.tables, self.gain, 0
        for table in tables.values():
            if table is here:
                continue
            if table.status != "open":
                good += table.status == "closed"
            elif table.offer and gain * (table.offer.terms["price"] - cutoff) >= 0:
                good += 1
        return good / (len(tables) - 1) if len(tables) > 1 else 0.5

    @property
    def carry(self) -> float:
        """What is left of a utility after waiting: √((12 − t) / 12) · ½ (1 + q)."""
        if self._carry is None:
            time_left = math.sqrt(self.table.turns_left / self.table.episode.turns)
            self._carry = time_left * 0.5 * (1 + self.outlook(self.promising))
        return self._carry

    def carrying_on(self, price: float | None) -> float:
        """C(x)"""
        return 0.5 * (self.their_utility + (1.0 if price is None else self.utility(price))) * self.carry

    def expected(self, price: float, chance: float) -> float:
        """E(x), given the chance that x is accepted."""
        return chance * self.utility(price) + (1 - chance) * self.carrying_on(price)
