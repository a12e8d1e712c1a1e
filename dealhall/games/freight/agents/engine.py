"""The order in which every published freight engine decides."""

import math
from functools import cached_property

from dealhall.agents.agent import Agent
from dealhall.agents.view import Episode, Table
from dealhall.games.freight.agents.position import Position
from dealhall.protocol.shapes import Move


class Engine(Agent):
    capacity = 256
    games = ("freight",)
    rehearses = False

    def weigh(self, at: Position) -> tuple[float, bool]:
        """The price that it would propose, and whether it would rather take a tolerable offer."""
        raise NotImplementedError

    @cached_property
    def _positions(self) -> dict[Table, Position]:
        return {}

    def end(self, episode: Episode) -> None:
        episode.tables.clear()  # It keeps nothing, so the day can be freed now, with no search for cycles.
        self._positions.clear()

    def position(self, table: Table) -> Position:
        if at := self._positions.get(table):
            return at.refresh()
        at = self._positions[table] = Position(table)
        return at

    def decide(self, table: Table) -> Move:
        at = self.position(table)
        return forced(at) or carry_out(at, *self.weigh(at))

    def react(self, table: Table) -> Move | None:
        """It takes a good offer at once. It concedes only on its turns, or pestering would wear it down."""
        at = Position(table)
        pleased = not at.hopeless and at.tolerable and (at.last_chance or self.weigh(at)[1])
        return table.accept() if pleased else None


def forced(at: Position) -> Move | None:
    """The move that every engine makes without weighing anything, if there is one."""
    if at.selling and at.mine is not None and at.mine < at.worst:  # Its person's ask, which may never rise.
        return at.table.accept() if at.tolerable else at.table.leave()
    return at.table.leave() if at.hopeless else at.table.accept() if at.last_chance else None


def carry_out(at: Position, price: float, content: bool) -> Move:
    """Accept, or offer the price, kept between its last offer and the worst that it can bear."""
    if content and at.tolerable:
        return at.table.accept()
    last = at.mine if at.mine is not None else at.best if at.selling else -math.inf
    low, high = (at.worst, last) if at.selling else (last, at.worst)
    price = high if price > high else price
    return at.table.propose(price=round(low if price < low else price))
