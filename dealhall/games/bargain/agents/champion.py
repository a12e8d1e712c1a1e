"""The strongest built-in agent."""

from dealhall.agents.view import Table
from dealhall.games.bargain.agents.frequency import Frequency


class Champion(Frequency):
    def _aim(self, table: Table) -> float:
        points = table.points
        floor = max(points.no_deal, points.lowest)
        return float(floor + (points.highest - floor) * (1 - 0.4 * table.limits.progress**12))
