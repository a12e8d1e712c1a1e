"""MiCRO: the least concession there is, in reply to each new offer (de Jonge, 2022)."""

from dealhall.agents.view import Table
from dealhall.games.bargain.agents.bidder import Bidder, Plan


class Micro(Bidder):
    """It goes down its deals one at a time, and never shows over one more than each opponent has.

    As published, it takes no notice of the deadline, so it seldom agrees where deals far outnumber turns.
    """

    def plan(self, table: Table) -> Plan:
        shown, points, ranking = self.shown(table), table.points, table.points.ranking
        worthwhile = len(ranking.payoffs) - ranking.rank_of(points.no_deal)
        depth = min(len(shown.mine) + 1, min(map(len, shown.theirs)) + 1, worthwhile)
        place = depth if depth > len(shown.mine) else table.rng.randint(1, depth)
        return Plan(ranking.terms(-place), points.of(ranking.terms(-depth)))
