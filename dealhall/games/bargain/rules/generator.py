"""Draws cases, for a study that brings none, and varies a case's points for the seats of a market."""

from collections.abc import Sequence
from itertools import accumulate

from dealhall.games.bargain.public.issues import plain
from dealhall.games.bargain.rules.case import Case, Choice, Side
from dealhall.market.seeds import Draws
from dealhall.protocol.games import Facts

_TOTAL = 1000  # Of a drawn side's best deal, before rounding.
_SHARED = 0.15  # The chance that all sides want the same of an issue.
_OPPOSED = 0.75  # Otherwise, that a side wants the reverse of the one before.
_HIGHEST_NO_DEAL = 0.4
_FINE_ENOUGH = 100  # Whole points that span this much stay whole when they are varied.


def draw_case(sides: Sequence[str], issues: int, options: int, seed: int) -> Case:
    draws = Draws(seed, "case")
    names = [f"Option {number + 1}" for number in range(options)]
    orders: dict[str, list[list[str]]] = {}  # Each side's options, worst first.
    for number in range(issues):
        shared = draws.fraction() < _SHARED
        orders[f"Issue {number + 1}"] = found = [draws.shuffled(names)]
        for _ in sides[1:]:
            opposed = found[-1][::-1] if draws.fraction() < _OPPOSED else draws.shuffled(names)
            found.append(found[0] if shared else opposed)
    drawn = []
    for index, side in enumerate(sides):
        weights = {issue: draws.uniform(0.2, 1) ** 2 for issue in orders}
        points = {}
        for issue, order in orders.items():
            rungs = list(accumulate((draws.uniform(0.2, 1) for _ in names[1:]), initial=0.0))
            scale = _TOTAL * weights[issue] / sum(weights.values()) / rungs[-1]
            points[issue] = {name: round(scale * rungs[order[index].index(name)]) for name in names}
        no_deal = round(_TOTAL * draws.uniform(0, 2 * _HIGHEST_NO_DEAL / len(sides)))
        drawn.append(Side.model_validate({"name": side, "points": points, "no_deal": no_deal}))
    return Case(id="drawn", issues={issue: Choice(options=names) for issue in orders}, sides=drawn)


def varied(facts: Facts, variation: float, draws: Draws) -> Facts:
    """Each issue, and no deal, is worth more or less. The best and worst deals keep their worth.

    Bonuses only shrink, so that no payoff leaves the range that the case's own have.
    """
    if not variation:
        return facts
    rows = {
        issue: list(points.values()) if isinstance(points, dict) else [pair[1] for pair in points]
        for issue, points in facts["points"].items()
    }
    spans = {issue: max(row) - min(row) for issue, row in rows.items()}
    factors = {issue: draws.uniform(1 - variation, 1 + variation) for issue in rows}
    lowest, span = sum(map(min, rows.values())), sum(spans.values())
    scale = span / sum(spans[issue] * factors[issue] for issue in rows) if span else 1
    whole = span >= _FINE_ENOUGH and all(number % 1 == 0 for row in rows.values() for number in row)
    places, points = 0 if whole else 10, Facts()
    for issue, row in rows.items():
        least, old = min(row), facts["points"][issue]
        new = [plain(round(least + (number - least) * factors[issue] * scale, places)) for number in row]
        if isinstance(old, dict):
            points[issue] = dict(zip(old, new, strict=True))
        else:
            points[issue] = [[pair[0], number] for pair, number in zip(old, new, strict=True)]
    bonuses = [
        one | {"points": plain(one["points"] * draws.uniform(1 - variation, 1))} for one in facts["bonuses"]
    ]
    room = max(0, lowest + span - facts["no_deal"])
    no_deal = max(
        facts["no_deal"] + room * draws.uniform(-variation, variation), min(lowest, facts["no_deal"])
    )
    return facts | {"points": points, "bonuses": bonuses, "no_deal": plain(round(no_deal, places))}
