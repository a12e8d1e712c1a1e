"""An agent with a frequency model of its opponent (after HardHeaded: van Krimpen, Looije and Hajizadeh)."""

from collections import Counter

from dealhall.agents.view import Table
from dealhall.games.bargain.agents.bidder import Bidder, Plan
from dealhall.games.bargain.public.issues import Steps, Values
from dealhall.protocol.shapes import Terms

_EXPONENT = 4
_CANDIDATES = 200
_REMEMBERED = 100  # Of an opponent's first different offers, which say most about what it wants.


def liking(issues: dict[str, Values], offers: list[Terms], deals: list[Terms]) -> list[float]:
    """For each deal, from 0 to 1, how often its values were among the offers'.

    An issue on which the offers seldom vary thus counts for most. A number counts by how close it is.
    """
    totals = [0.0] * len(deals)
    for issue, values in issues.items() if offers else ():
        asked, chosen = Counter(terms[issue] for terms in offers), [terms[issue] for terms in deals]
        shares = {value: count / len(offers) for value, count in asked.items()}
        if isinstance(values, Steps):
            usual, span = sum(value * share for value, share in shares.items()), values.max - values.min
            shares = {value: 1 - abs(value - usual) / (span or 1) for value in chosen}
        totals = [sofar + shares.get(v, 0) / len(issues) for sofar, v in zip(totals, chosen, strict=True)]
    return totals


class Frequency(Bidder):
    """It concedes as `boulware` does, and offers the deal above its aim that the others should like best."""

    def _aim(self, table: Table) -> float:
        points = table.points
        floor = max(points.no_deal, points.lowest)
        return float(floor + (points.highest - floor) * (1 - table.limits.progress**_EXPONENT))

    def plan(self, table: Table) -> Plan:
        points = table.points
        deals: list[Terms] = points.between(self._aim(table), points.highest, _CANDIDATES) or [points.best]
        likings = [
            liking(points.issues, [terms for _, terms in shown[:_REMEMBERED]], deals)
            for shown in self.shown(table).theirs
            if shown
        ]
        least = [min(each) for each in zip(*likings, strict=True)] or [0]
        return Plan.offering(table, deals[least.index(max(least))])
