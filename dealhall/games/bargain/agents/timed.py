"""Agents that concede with time alone (Faratin, Sierra and Jennings, 1998)."""

from typing import ClassVar

from dealhall.agents.preflight import Prepared
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.protocol.shapes import Move


class Timed(Prepared):
    """Its aim falls from its best deal to its value of no deal, as 1 - progress ** exponent."""

    games = ("bargain",)
    capacity = 128
    rehearses = False
    usual_exponent: ClassVar[float]

    def __init__(self, exponent: float | None = None) -> None:
        if exponent is not None and not (type(exponent) in (int, float) and exponent > 0):
            raise UserError(f"exponent must be a number above 0, not {exponent!r:.80}.")
        self._exponent = exponent or self.usual_exponent

    def aim(self, table: Table) -> float:
        points = table.points
        highest, lowest = points.highest, points.lowest
        floor = lowest if lowest > points.no_deal else points.no_deal
        aim: float = highest - (highest - floor) * table.limits.progress**self._exponent
        return aim

    def decide(self, table: Table) -> Move:
        points, aim = table.points, self.aim(table)
        if points.highest < points.no_deal:
            return table.leave()
        if table.offer and points.of(table.offer) >= aim - 1e-11:
            return table.accept()
        return table.propose(points.at_least(aim))

    def end(self, episode: Episode) -> None:
        episode.tables.clear()  # It keeps nothing, so all can be freed now, with no search for cycles.

    def react(self, table: Table) -> Move | None:
        move = self.decide(table)
        return move if move["type"] == "accept" else None


class Boulware(Timed):
    usual_exponent = 4


class Linear(Timed):
    usual_exponent = 1


class Conceder(Timed):
    usual_exponent = 0.25


class Hardliner(Timed):
    def __init__(self) -> None:
        """It has no options."""

    def aim(self, table: Table) -> float:
        return float(table.points.highest)
