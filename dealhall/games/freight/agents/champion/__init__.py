"""The champion: it bargains for the deal that the clearinghouse will keep, and not for each table's own.

A network gives, for each table and each of a few prices, the chance that the counterpart would close at that
price and then keep the deal. It picks the prices that are worth most together.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from dealhall.agents.trained.agent import Parts, Trained
from dealhall.agents.trained.models import Network
from dealhall.agents.view import Episode, Table
from dealhall.games.freight.agents import WEIGHTS
from dealhall.games.freight.agents.champion import carrier, shipper
from dealhall.games.freight.agents.champion.portfolio import best_portfolio
from dealhall.games.freight.agents.champion.prospect import Memory, Prospect
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.protocol.shapes import Move

SIDES = {SHIPPER: shipper, CARRIER: carrier}


class Champion(Trained):
    shipped_weights = WEIGHTS
    engine = "champion"
    parts: ClassVar[Parts] = {"kept": Network}
    capacity = 64
    games = ("freight",)

    def __init__(self, weights: str | None = None, training_seed: int | None = None) -> None:
        super().__init__(weights, training_seed)
        self._memory = Memory()

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self._planned_on = 0
        self._plan: dict[int, tuple[Prospect, int | None]] = {}

    @classmethod
    def inputs(cls, role: str) -> Sequence[str]:
        names: Sequence[str] = SIDES[role].INPUTS
        return names

    @classmethod
    def outputs(cls, role: str) -> int:
        return 1 + len(carrier.ASKS if role == CARRIER else shipper.BIDS)

    def decide(self, table: Table) -> Move:
        if table.role == SHIPPER and table.turns_left > 2:
            return shipper.play_for_time(table)
        if self._planned_on != table.turn:
            self._make_plan(table.episode)
        prospect, choice = self._plan[table.id]
        self.familiarity.check(prospect.inputs)
        if choice is None:
            return table.leave()
        return table.accept() if choice == prospect.take else table.propose(price=prospect.prices[choice])

    def end(self, episode: Episode) -> None:
        SIDES[episode.role].remember(episode, self._memory)
        super().end(episode)

    def chances(self, prospects: list[Prospect]) -> Any:
        odds = self.models["kept"]([prospect.inputs for prospect in prospects])
        return 0.5 + 0.5 * np.tanh(odds / 2)

    def _make_plan(self, episode: Episode) -> None:
        """For all tables at once and by their ids, so the order of its visits tells it nothing."""
        tables = sorted(episode.tables.values(), key=lambda table: table.id)
        prospects = SIDES[episode.role].prospects(tables, self._memory)
        for prospect, chances in zip(prospects, self.chances(prospects), strict=True):
            prospect.chances = chances
        held = []
        for table in tables:
            earlier, choice = self._plan.get(table.id, (None, None))
            if table.deal and earlier and choice is not None:
                held.append(earlier.deal(choice))
        choices = best_portfolio([prospect.options() for prospect in prospects], held)
        self._plan |= {p.table.id: (p, choice) for p, choice in zip(prospects, choices, strict=True)}
        self._planned_on = episode.turn
