"""Where each deal fell: against the frontier, along a price, or side by side for three or more."""

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from dealhall.analysis.slides import (
    BLUE,
    INK,
    MARGIN,
    SOFT,
    TINT,
    TOP,
    WIDTH,
    Axis,
    Slide,
    draw_across,
    draw_up,
)
from dealhall.games.bargain.debrief.groups import Class
from dealhall.games.bargain.debrief.marks import BOTTOM, PANEL, Box, figure, piles, scatter, show_value, tally
from dealhall.games.bargain.public.ranking import Scorer
from dealhall.games.bargain.public.words import number_in_words

_LEFT, _RIGHT = 190, PANEL - 50
_DASHES = "12 9"
_SIDES_A_SLIDE = 4
_MOST_TERMS = 6


def _nash_mark(slide: Slide, x: float, y: float) -> None:
    corners = [(x, y - 24), (x + 24, y), (x, y + 24), (x - 24, y), (x, y - 24), (x + 24, y)]
    slide.line(corners, INK, 4)


def _nash_key(slide: Slide, room: Class, y: float) -> None:
    frontier = room.groups[0].ending.frontier
    if not room.alike or frontier.nash is None:
        return
    _nash_mark(slide, PANEL + 20, y + 20)
    slide.text(PANEL + 56, y + 30, "The Nash deal", bold=True, tell=True)
    terms = [f"{issue}: {show_value(value)}" for issue, value in frontier.terms(frontier.nash).items()]
    shown = terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 1], "…"]
    for place, line in enumerate(shown):
        slide.text(PANEL, y + 78 + 34 * place, line, 26, room=WIDTH - PANEL - 10, fill=SOFT, tell=True)


def _inexact(room: Class) -> str:
    return "The frontier is approximate" * (not all(group.ending.frontier.exact for group in room.groups))


def against_the_frontier(room: Class) -> Slide:
    note = (
        "Nothing beyond the blue line was possible"
        if room.alike
        else "Each pair had its own points and frontier"
    )
    slide = Slide("Every deal against the frontier", room.subtitle(note, _inexact(room)))
    endings = [group.ending for group in room.groups]
    outlines = [ending.outline for ending in endings[: 1 if room.alike else None]]
    points: list[Sequence[float]] = [p for e in endings for p in (e.payoffs, e.no_deal, e.nash or e.no_deal)]
    # The frontier's ends, which are below anything that happened, would only shrink the picture.
    least = np.min(points, axis=0)
    points += [p for outline in outlines for p in outline if (p >= least).all()]
    across, up = Axis([p[0] for p in points], _LEFT, _RIGHT), Axis([p[1] for p in points], BOTTOM, TOP)
    draw_across(slide, across, BOTTOM, TOP, number_in_words)
    draw_up(slide, up, _LEFT, _RIGHT, number_in_words, f"{room.sides[1]} ({room.unit})")
    title = f"{room.sides[0]} ({room.unit})"
    slide.text((_LEFT + _RIGHT) / 2, BOTTOM + 76, title, room=_RIGHT - _LEFT, anchor="middle", bold=True)
    taken: list[Box] = []
    window = slide.window(_LEFT, TOP, _RIGHT, BOTTOM)
    for outline in outlines:
        drawn = [(across(a), up(b)) for a, b in outline]
        slide.line(drawn, BLUE, 5 if room.alike else 2.5, opacity=1 if room.alike else 0.3, clip_path=window)
        for x, y in drawn if room.alike else ():
            slide.shape("circle", cx=x, cy=y, r=5, fill=BLUE, clip_path=window)
    if room.alike:
        x, y = across(endings[0].no_deal[0]), up(endings[0].no_deal[1])
        slide.line([(x, BOTTOM), (x, TOP)], SOFT, 3, stroke_dasharray=_DASHES)
        slide.line([(_LEFT, y), (_RIGHT, y)], SOFT, 3, stroke_dasharray=_DASHES)
        slide.text(x, TOP - 4, "No deal", 24, anchor="middle", fill=SOFT)
        slide.text(middle := (x + _RIGHT) / 2, y - 10, "No deal", 24, anchor="middle", fill=SOFT)
        taken.append((middle, y - 18, 44, 12))
        if nash := endings[0].nash:
            _nash_mark(slide, across(nash[0]), up(nash[1]))
            taken.append((across(nash[0]), up(nash[1]), 14, 14))
    scatter(slide, (((across(g.ending.payoffs[0]), up(g.ending.payoffs[1])), g) for g in room.groups), taken)
    _nash_key(slide, room, tally(slide, room))
    return slide


def _zone(room: Class) -> list[tuple[float, float]]:
    """The stretches of a lone numeric issue that leave no side below no deal."""
    scorers = [Scorer(side) for side in room.facts]
    (values,) = scorers[0].issues.values()
    every = np.arange(len(values))[:, None]
    good = np.all(
        [scorer(every) >= side["no_deal"] for scorer, side in zip(scorers, room.facts, strict=True)], 0
    )
    edges = np.flatnonzero(np.diff(good, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(float(values[first]), float(values[stop - 1])) for first, stop in edges]


def prices(room: Class) -> Slide:
    name = str(room.price)
    issue, zone = room.facts[0]["issues"][name], _zone(room) if room.alike else []
    note = "Each pair had its own limits"
    if room.alike:
        spans = ", ".join(f"{number_in_words(low)} to {number_in_words(high)}" for low, high in zone)
        note = f"No side loses from {spans}" if zone else "No deal suited every side"
    slide = Slide(f"Every deal: {name}", room.subtitle(note))
    agreed = [(group.ending.terms[name], group) for group in room.deals if group.ending.terms]
    seen = [*(value for value, _ in agreed), *(edge for span in zone for edge in span)]
    across = Axis(seen if len(set(seen)) > 1 else [issue["min"], issue["max"]], MARGIN + 40, _RIGHT)
    for low, high in zone:
        slide.shape(
            "rect",
            x=across(low),
            y=TOP + 40,
            width=across(high) - across(low),
            height=BOTTOM - TOP - 40,
            fill=TINT,
        )
    draw_across(slide, across, BOTTOM, TOP + 40, number_in_words)
    for edge in (edge for span in zone for edge in span):
        slide.line([(across(edge), BOTTOM), (across(edge), TOP + 40)], SOFT, 3, stroke_dasharray=_DASHES)
    if len(zone) == 1:
        slide.text(
            across(sum(zone[0]) / 2), TOP + 28, "Zone of agreement", anchor="middle", fill=BLUE, bold=True
        )
    slide.text((MARGIN + _RIGHT) / 2, BOTTOM + 76, name, room=_RIGHT - MARGIN, anchor="middle", bold=True)
    frontier = room.groups[0].ending.frontier
    if room.alike and frontier.nash is not None:
        _nash_mark(slide, across(float(frontier.terms(frontier.nash)[name])), TOP + 76)
    piles(slide, across, BOTTOM, BOTTOM - TOP - 110, agreed)
    y = tally(slide, room)
    if agreed:
        y = figure(slide, y, number_in_words(median(value for value, _ in agreed)), "was the median")
    _nash_key(slide, room, y)
    return slide


def by_side(room: Class) -> Iterator[Slide]:
    """Each side has a scale of its own. The marks say whether the whole deal was on the frontier."""
    endings = [group.ending for group in room.groups]
    for first in range(0, len(room.sides), _SIDES_A_SLIDE):
        note = "Dashes mark no deal" if room.alike else "Each group had its own points"
        slide = Slide("Every deal, side by side", room.subtitle(note, _inexact(room)))
        sides = range(len(room.sides))[first : first + _SIDES_A_SLIDE]
        height = (BOTTOM + 90 - TOP) / max(len(sides), 2)
        for place, side in enumerate(sides):
            top, floor = TOP + place * height, TOP + (place + 1) * height - 52
            nash = endings[0].nash if room.alike else None
            seen = [p[side] for e in endings for p in (e.payoffs, e.no_deal, nash or e.no_deal)]
            across = Axis(seen, MARGIN + 30, _RIGHT)
            draw_across(slide, across, floor, top + 40, number_in_words)
            slide.text(MARGIN, top + 26, f"{room.sides[side]} ({room.unit})", room=_RIGHT - MARGIN, bold=True)
            if room.alike:
                x = across(endings[0].no_deal[side])
                slide.line([(x, floor), (x, top + 40)], SOFT, 3, stroke_dasharray=_DASHES)
            if nash:
                _nash_mark(slide, across(nash[side]), floor - 24)
            piles(slide, across, floor, floor - top - 40, ((g.ending.payoffs[side], g) for g in room.deals))
        _nash_key(slide, room, tally(slide, room))
        yield slide
