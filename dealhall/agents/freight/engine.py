"""The order in which every published freight engine decides."""

from dealhall.agents.agent import Agent
from dealhall.agents.freight.position import Position
from dealhall.agents.view import Episode, Table
from dealhall.protocol.shapes import Move


class Engine(Agent):
    capacity = 64
    games = ("freight",)
    rehearses = False

    def weigh(self, at: Position) -> tuple[float, bool]:
        """The price that it would propose, and whether it would rather take a tolerable offer."""
        raise NotImplementedError

    def end(self, episode: Episode) -> None:
        episode.tables.clear()  # It keeps nothing, so the day can be freed now, with no search for cycles.

    def decide(self, table: Table) -> Move:
        at = Position(table)
        if at.hopeless:
            return table.leave()
        if at.last_chance:
            return table.accept()
        return carry_out(at, *self.weigh(at))

    def react(self, table: Table) -> Move | None:
        """It takes a good offer at once. It concedes only on its turns, or pestering would wear it down."""
        at = Position(table)
        pleased = not at.hopeless and at.tolerable and (at.last_chance or self.weigh(at)[1])
        return table.accept() if pleased else None


def carry_out(at: Position, price: float, content: bool) -> Move:
    table = at.table
    return table.accept() if content and at.tolerable else table.propose(price=table.limits.clamp(price))
