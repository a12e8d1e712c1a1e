"""Puts each side's payoffs on a scale from 0 to 1, so that no side's unit outweighs another's."""

from dealhall.analysis.scale import Scale, Setting
from dealhall.games.bargain.public.points import Points, after_delay
from dealhall.journal.study import Condition
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event


def range_of(facts: Facts) -> tuple[float, float]:
    """The least and the most that a side can get, from any deal or from none, before any cost of delay."""
    if facts["bonuses"]:
        low, high = (points := Points(facts)).lowest, points.highest
    else:  # This spares a ranking of all deals.
        rows = [
            one.values() if isinstance(one, dict) else [pair[1] for pair in one]
            for one in facts["points"].values()
        ]
        low, high = sum(map(min, rows)), sum(map(max, rows))
    return round(min(low, facts["no_deal"]), 10), round(max(high, facts["no_deal"]), 10)


def share_of(payoff: float, span: tuple[float, float]) -> float:
    low, high = span
    return (payoff - low) / (high - low) if high > low else 0.5


def paid_range(brief: Event) -> tuple[float, float]:
    """As `range_of`, but early or late."""
    facts, rounds = brief["facts"], brief["rules"]["turns"]
    ends = [after_delay(facts, end, gone, rounds) for end in range_of(facts) for gone in (0, rounds)]
    return min(ends), max(ends)


def _setting(condition: Condition) -> Setting:
    if not condition.rules["scenarios"]:
        return Setting(None, "points")
    (case,) = condition.rules["scenarios"]
    names = (side["name"] for side in case["sides"])
    return Setting(case["id"], case["unit"], dict(zip(condition.rules["roles"], names, strict=True)))


SCALE = Scale(paid_range, "0, the least that a side could be paid, to 1, the most", _setting)
