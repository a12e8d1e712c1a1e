"""MiCRO: the least concession there is, in reply to each new offer (de Jonge, 2022)."""

from dealhall.agents.view import Table
from dealhall.games.bargain.agents.bidder import Bidder
from dealhall.protocol.shapes import Terms


class Micro(Bidder):
    """It goes down its deals one at a time, and never shows over one more than each opponent has.

    As published, it takes no notice of the deadline, so it seldom agrees where deals far outnumber turns.
    """

    def _depth(self, table: Table) -> int:
        """How many of its best deals it would now sign."""
        shown, ranking = self.shown(table), table.points.ranking
        worthwhile = len(ranking.payoffs) - ranking.rank_of(table.points.no_deal)
        return int(min(len(shown.mine) + 1, min(map(len, shown.theirs)) + 1, worthwhile))

    def bid(self, table: Table) -> Terms:
        depth = self._depth(table)
        place = depth if depth > len(self.shown(table).mine) else table.rng.randint(1, depth)
        return dict(table.points.ranking.terms(-place))

    def least(self, table: Table, bid: Terms) -> float:
        return float(table.points.of(table.points.ranking.terms(-self._depth(table))))
