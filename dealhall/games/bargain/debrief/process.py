"""What the bargaining cost, and how its openings bore on its results."""

from collections.abc import Iterator
from statistics import correlation, fmean

from dealhall.analysis.slides import BLUE, GREEN, MARGIN, SOFT, TOP, WIDTH, Axis, Slide, draw_across, draw_up
from dealhall.games.bargain.debrief.groups import COLOURS, Class
from dealhall.games.bargain.debrief.marks import BOTTOM, PANEL, figure, tally
from dealhall.games.bargain.public.words import number_in_words

_LEFT, _RIGHT = 190, PANEL - 50
_FEWEST_TO_CORRELATE = 5
_WHOLE_FROM = 100
_MOST_LISTED = 3


def _mean_in_words(numbers: list[float]) -> str:
    mean = fmean(numbers)
    return number_in_words(round(mean) if mean >= _WHOLE_FROM else float(f"{mean:.3g}"))


def _at_no_cost(slide: Slide, room: Class, y: float) -> None:
    """A total adds up different sides' points. This needs no common scale."""
    if len(room.sides) > _MOST_LISTED:
        return
    slide.text(PANEL, y + 24, "At no cost to others,", bold=True, tell=True)
    slide.text(PANEL, y + 58, "a side could add:", bold=True, tell=True)
    for side, name in enumerate(room.sides):
        more = _mean_in_words([group.ending.could_add[side] for group in room.deals])
        slide.text(PANEL, y + 94 + 34 * side, f"{more} for {name}", room=WIDTH - MARGIN - PANEL, tell=True)


def left_on_the_table(room: Class) -> Slide:
    slide = Slide(
        "Value left on the table",
        room.subtitle(f"The largest total of any deal, less each {room.word}'s own"),
    )
    in_order = sorted(room.groups, key=lambda group: -group.ending.left_on_table)
    up = Axis([0, in_order[0].ending.left_on_table or 1], BOTTOM, TOP)
    draw_up(slide, up, _LEFT, _RIGHT, number_in_words, f"Left on the table ({room.unit})")
    step = (_RIGHT - _LEFT) / max(len(in_order), 6)
    for place, group in enumerate(in_order):
        x, y = _LEFT + (place + 0.5) * step, min(up(group.ending.left_on_table), up(0) - 5)
        slide.shape(
            "rect", x=x - 0.4 * step, y=y, width=0.8 * step, height=up(0) - y, fill=COLOURS[group.verdict]
        )
        if step >= 16:  # Narrow columns have their numbers on two lines, in turn.
            lower = 30 * (step < 36 and place % 2)
            slide.text(x, BOTTOM + 4 + lower, str(group.number), 26, anchor="middle")
    slide.text((_LEFT + _RIGHT) / 2, BOTTOM + 76, room.word.capitalize(), anchor="middle", bold=True)
    y = tally(slide, room)
    if room.deals:
        y = figure(
            slide,
            y,
            _mean_in_words([group.ending.left_on_table for group in room.deals]),
            f"{room.unit} left",
            "by the mean deal",
        )
        _at_no_cost(slide, room, y)
    return slide


def _openings(room: Class, side: int) -> list[tuple[float, float, bool]]:
    """For each person who made an offer and a deal: the two, and whether theirs was the table's first."""
    found = []
    for group in room.deals:
        ending, price = group.ending, room.price
        seat = ending.seats[side]
        if seat in group.people and ending.terms and (first := ending.first_offers.get(seat)):
            pair = (
                (first[price], ending.terms[price])
                if price
                else (ending.worth(first)[side], ending.payoffs[side])
            )
            found.append((pair[0], pair[1], seat == next(iter(ending.first_offers))))
    return found


def _panel(slide: Slide, room: Class, side: int, left: float, right: float) -> None:
    openings, top = _openings(room, side), TOP + 50
    slide.text(left, TOP + 30, room.sides[side], 34, room=right - left - 190, bold=True, tell=True)
    if not openings:
        slide.text(
            left, top + 50, "Nobody made both an offer and a deal", room=right - left, fill=SOFT, tell=True
        )
        return
    firsts, results, _ = zip(*openings, strict=True)
    across, up = Axis(firsts, left, right), Axis(results, BOTTOM, top)
    what = room.price or f"{room.unit} to them"
    draw_across(slide, across, BOTTOM, top, number_in_words)
    draw_up(slide, up, left, right, number_in_words, f"The deal ({what})")
    slide.text(
        (left + right) / 2,
        BOTTOM + 76,
        f"Their first offer ({what})",
        room=right - left,
        anchor="middle",
        bold=True,
    )
    for first, result, opened in openings:
        style = (
            {"fill": BLUE, "fill_opacity": "0.65"}
            if opened
            else {"fill": "none", "stroke": GREEN, "stroke_width": "5"}
        )
        slide.shape("circle", cx=across(first), cy=up(result), r=13, **style)
    if len(openings) >= _FEWEST_TO_CORRELATE and len(set(firsts)) > 1 and len(set(results)) > 1:
        slide.text(right, TOP + 30, f"r = {correlation(firsts, results):z.2f}", 34, anchor="end", tell=True)


def first_offers(room: Class) -> Iterator[Slide]:
    sides = [side for side in range(len(room.sides)) if _openings(room, side)]
    for first in range(0, len(sides), 2):
        slide = Slide(
            "First offers against results",
            room.subtitle("A dot made the table's first offer, and a ring a later one"),
        )
        for half, side in enumerate(sides[first : first + 2]):
            _panel(slide, room, side, _LEFT + half * WIDTH / 2, (half + 1) * WIDTH / 2 - 1.5 * MARGIN)
        yield slide
