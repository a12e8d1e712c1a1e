"""What terms are worth to one side, and which terms are worth what."""

import math
from bisect import bisect_left
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import msgspec.json

from dealhall.games.bargain.public.issues import Number, fault_in, plain, values_of
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Terms

if TYPE_CHECKING:
    from dealhall.games.bargain.public.ranking import Ranking

_VALUE = itemgetter(0)


def on_curve(curve: list[list[Number]], value: float) -> float:
    """A numeric issue's points are given at some values, in rising order, and joined by straight lines."""
    after = min(max(bisect_left(curve, value, key=_VALUE), 1), len(curve) - 1)
    (left, low), (right, high) = curve[after - 1], curve[after]
    return high if value == right else low + (high - low) * (value - left) / (right - left)


def earns(bonus: Facts, terms: Terms) -> bool:
    """`when` has, for some issues, the options or the [min, max] spans that the terms must be among."""
    for issue, allowed in bonus["when"].items():
        value = terms[issue]
        if not (value in allowed if type(value) is str else any(a <= value <= b for a, b in allowed)):
            return False
    return True


def score(facts: Facts, terms: Terms) -> Number:
    """Before any cost of delay. The terms must be a deal of the case."""
    total = 0.0
    for issue, points in facts["points"].items():
        total += points[terms[issue]] if type(points) is dict else on_curve(points, terms[issue])
    for bonus in facts["bonuses"]:
        total += bonus["points"] * earns(bonus, terms)
    return plain(total)


def after_delay(facts: Facts, payoff: Number, rounds_gone: int, rounds: int) -> Number:
    """What is left of a deal, or of no deal, that comes after so many whole rounds of offers."""
    if facts["discount"] == 1 and not facts["delay_cost"]:
        return payoff
    return plain(payoff * facts["discount"] ** (rounds_gone / rounds) - facts["delay_cost"] * rounds_gone)


class Points:
    """One side's points, as `table.points` gives them. Its payoffs are before any cost of delay.

    In a case of up to 500,000 deals, every answer is exact. In a larger one, terms are chosen from a sample
    that spans all payoffs. `best` and `worst` are still exact, unless the points have bonuses.
    """

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.issues = values_of(facts["issues"])
        self.size = math.prod(map(len, self.issues.values()))  # The number of deals.
        self.no_deal: Number = facts["no_deal"]

    def of(self, terms: Any) -> Number:
        """Of an offer, or of some terms."""
        if type(terms) is not dict and hasattr(terms, "terms"):
            if getattr(terms, "id", 0):  # The hub has numbered it, and so has checked it.
                return score(self.facts, terms.terms)
            terms = terms.terms
        if fault := fault_in(terms, self.issues):
            raise ValueError(fault)
        return score(self.facts, terms)

    @cached_property
    def ranking(self) -> "Ranking":
        from dealhall.games.bargain.public.ranking import ranking_of  # It loads NumPy.

        return ranking_of(msgspec.json.encode([self.facts[key] for key in ("issues", "points", "bonuses")]))

    @property
    def best(self) -> Terms:
        return self.ranking.terms(-1)

    @property
    def worst(self) -> Terms:
        return self.ranking.terms(0)

    @cached_property
    def highest(self) -> Number:
        return score(self.facts, self.best)

    @cached_property
    def lowest(self) -> Number:
        return score(self.facts, self.worst)

    def near(self, target: float) -> Terms:
        """The terms whose payoff is closest to the target."""
        ranking = self.ranking
        rank, payoffs = ranking.rank_of(target), ranking.payoffs
        return ranking.terms(rank - bool(rank and target - payoffs[rank - 1] < payoffs[rank] - target))

    def at_least(self, target: float) -> Terms:
        """The terms worth least among those worth the target, or the best if none is."""
        return (ranking := self.ranking).terms(ranking.rank_of(target))

    def between(self, low: float, high: float, most: int = 100) -> list[Terms]:
        """Terms with payoffs from `low` to `high`, best first. If there are over `most`, an even spread."""
        payoffs = self.ranking.payoffs
        first, stop = int(payoffs.searchsorted(low)), int(payoffs.searchsorted(high, "right"))
        count = min(most, stop - first)
        return [self.ranking.terms(stop - 1 - index * (stop - first) // count) for index in range(count)]
