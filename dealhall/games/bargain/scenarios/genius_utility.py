"""Turns the functions of a Genius profile into points: numeric evaluators, and the constraints of 2014."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dealhall.base.xml_source import Element
from dealhall.games.bargain.public.issues import Steps
from dealhall.games.bargain.rules.case import MOST_BONUSES, Choice, Range

_MOST_SPANS = 50
_Spans = list[list[float]]


def only(element: Element, *tags: str) -> None:
    for child in element.children:
        if child.tag not in tags:
            raise child.error(f"<{child.tag:.80}> within <{element.tag}> is not read.")


def curve(element: Element, issue: Range, weight: float) -> list[list[float]]:
    """It has a point on each side of every bend, and so is exact at each of the issue's values."""
    if len(evaluators := element.all("evaluator")) != 1 or element.all("item"):
        raise element.error("A numeric issue needs one <evaluator>, and no <item>.")
    bounds = next(iter(element.all("range")), element)
    if (bounds.number("lowerbound", issue.min), bounds.number("upperbound", issue.max)) != (
        issue.min,
        issue.max,
    ):
        raise bounds.error(f"Its bounds differ from the domain's, which are {issue.min} and {issue.max}.")
    function, bends = _function(evaluators[0], issue)
    values = Steps(issue.min, issue.max, issue.step)
    near = {values.index(bend) + by for bend in bends if issue.min <= bend <= issue.max for by in (-1, 0, 1)}
    chosen = (values[at] for at in sorted({0, len(values) - 1, *near}) if 0 <= at < len(values))
    return [[value, weight * min(max(function(value), 0), 1)] for value in chosen]


def _function(evaluator: Element, issue: Range) -> tuple[Callable[[float], float], list[float]]:
    """With the values at which it bends, or leaves the span from 0 to 1."""
    kind, number = evaluator.text("ftype").casefold(), evaluator.number
    if kind == "constant":
        level = number("offset" if "offset" in evaluator.attributes else "parameter0")
        return lambda _: level, []
    if kind == "linear":
        if evaluator.attributes.keys() & {"slope", "offset"}:  # The offset is the worth of the lower bound.
            slope, offset, origin = number("slope"), number("offset"), issue.min
        else:
            slope, offset, origin = number("parameter1"), number("parameter0"), 0
        bends = [origin + (edge - offset) / slope for edge in (0, 1) if slope]
        return lambda value: offset + slope * (value - origin), [
            b for b in bends if issue.min < b < issue.max
        ]
    if kind != "triangular":
        raise evaluator.error(
            f"Evaluators of ftype {kind!r:.80} are not read, only linear, constant and triangular ones."
        )
    low, high, top = (number(f"parameter{at}") for at in range(3))
    if not low <= top <= high:
        raise evaluator.error("A triangle's top (parameter2) must lie from parameter0 to parameter1.")

    def triangle(value: float) -> float:
        if value == top or not low < value < high:
            return value == top
        return (value - low) / (top - low) if value < top else (high - value) / (high - top)

    return triangle, [low, top, high]


def bonuses(
    utility: Element, issues: Mapping[str, Choice | Range], indices: Mapping[float, str]
) -> list[dict[str, Any]]:
    """One for each hyperrectangle that some deal lies in."""
    only(utility, "ufun")
    if (most := utility.number("maxutility")) <= 0:
        raise utility.error("maxutility must be above 0, since every utility is divided by it.")
    found = []
    for count, (box, weight) in enumerate(_boxes(utility, 1 / most)):
        if count == MOST_BONUSES:
            raise box.error(f"A profile may have {MOST_BONUSES:,} hyperrectangles.")
        only(box, "INCLUDES", "EXCLUDES")
        when: dict[str, _Spans] = {}
        for bound in box.children:
            name = indices.get(bound.number("index"), "")
            if not isinstance(issue := issues.get(name), Range):
                raise bound.error(f"No numeric issue has the index {bound.number('index')}.")
            when[name] = _narrowed(when.get(name, [[issue.min, issue.max]]), bound, issue)
        if all(when.values()):
            found.append({"points": weight * box.number("weight", 1) * box.number("utility"), "when": when})
    return found


def _boxes(holder: Element, weight: float) -> Iterator[tuple[Element, float]]:
    for box in holder.all("hyperRectangle"):
        yield box, weight
    for ufun in holder.all("ufun"):
        only(ufun, "ufun", "hyperRectangle")
        for name, known in (("type", "PlainUfun"), ("aggregation", "sum")):
            if (given := ufun.attributes.get(name, known)).casefold() != known.casefold():
                raise ufun.error(f"A <ufun> with {name} {given!r:.80} is not read, only one with {known!r}.")
        yield from _boxes(ufun, weight * ufun.number("weight", 1))


def _narrowed(spans: _Spans, bound: Element, issue: Range) -> _Spans:
    """To the issue's values that the bound allows too."""
    low, high = bound.number("min"), bound.number("max")
    if low > high:
        raise bound.error(f"min ({low}) cannot be above max ({high}).")
    values = Steps(issue.min, issue.max, issue.step)
    first, stop = bisect_left(values, low), bisect_right(values, high)
    allowed = [(first, stop)] if bound.tag == "INCLUDES" else [(0, first), (stop, len(values))]
    cuts = ([max(a, values[c]), min(b, values[d - 1])] for a, b in spans for c, d in allowed if c < d)
    narrowed = [cut for cut in cuts if cut[0] <= cut[1]]
    if len(narrowed) > _MOST_SPANS:
        raise bound.error(f"A hyperrectangle may cut an issue into {_MOST_SPANS} spans.")
    return narrowed
