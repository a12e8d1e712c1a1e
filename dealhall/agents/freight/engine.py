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
        if not at.selling and at.reference - 0.5 * at.spread > at.worst:
            return table.leave()
        tolerable = at.theirs is not None and at.gain * (at.theirs - at.worst) >= 0
        if tolerable and at.move == at.moves:
            return table.accept()
        price, content = self.weigh(at)
        if tolerable and content:
            return table.accept()
        return table.propose(price=table.limits.clamp(price))
