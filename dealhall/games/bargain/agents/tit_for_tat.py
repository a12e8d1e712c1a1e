"""An agent that concedes as much as it is conceded (after Faratin, Sierra and Jennings, 1998)."""

from dealhall.agents.view import Episode, Table
from dealhall.games.bargain.agents.bidder import Bidder, Plan
from dealhall.protocol.shapes import Terms

_GOODWILL = 0.1  # Of its room. It gives this much unasked by the deadline, or two of them would never move.
_CANDIDATES = 30


class TitForTat(Bidder):
    """Its aim is its best payoff, less what the opponent's offers have gained it since the first.

    Among several opponents, it answers the one that has given least.
    """

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self._best: dict[tuple[int, int], list[float]] = {}  # By table and opponent, after each new deal.

    def _received(self, table: Table) -> float:
        gains = []
        for opponent, deals in enumerate(self.shown(table).theirs):
            best = self._best.setdefault((table.id, opponent), [])
            for _, terms in deals[len(best) :]:
                best.append(max([table.points.of(terms), *best[-1:]]))
            gains.append(best[-1] - best[0] if best else 0)
        return min(gains)

    def plan(self, table: Table) -> Plan:
        points = table.points
        floor = max(points.no_deal, points.lowest)
        goodwill = _GOODWILL * (points.highest - floor)
        aim = max(floor, points.highest - self._received(table) - goodwill * table.limits.progress)
        close: list[Terms] = points.between(aim, aim + goodwill / 2, _CANDIDATES) or [points.at_least(aim)]
        theirs = table.their_offers[-1].terms.items() if table.their_offers else set()
        return Plan.offering(table, max(reversed(close), key=lambda terms: len(terms.items() & theirs)))
