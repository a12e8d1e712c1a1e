"""What the debrief's charts share: their dots and labels, and the figures beside them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from dealhall.analysis.slides import INK, MARGIN, SOFT, TOP, WIDTH, Axis, Slide, width_of
from dealhall.games.bargain.debrief.groups import COLOURS, NO_DEAL, Class, Group

PANEL = 1190  # Where the figures begin.
BOTTOM = 760
_LABEL = 26
_AROUND = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in (7, 3, 0, 4, 1, 5, 6, 2)]

Spot = tuple[float, float]
Box = tuple[float, float, float, float]  # Its middle, and half its width and height.


def show_value(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:,.6f}".rstrip("0").rstrip(".")


def mark(slide: Slide, x: float, y: float, verdict: str, radius: float = 12) -> None:
    """Shape tells the verdicts apart as well as colour does."""
    colour, kind = COLOURS[verdict], list(COLOURS).index(verdict)
    if verdict == NO_DEAL:
        for slope in (radius, -radius):
            slide.line([(x - radius, y - slope), (x + radius, y + slope)], colour, 6)
    elif kind == 0:
        slide.shape("circle", cx=x, cy=y, r=radius, fill=colour, stroke="#fff", stroke_width=2)
    else:
        corners = (
            [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]
            if kind == 1
            else [(-1.2, -0.9), (1.2, -0.9), (0, 1.2)]
        )
        points = " ".join(f"{x + radius * a:.1f},{y + radius * b:.1f}" for a, b in corners)
        slide.shape("polygon", points=points, fill=colour, stroke="#fff", stroke_width=2)


def scatter(slide: Slide, spots: Iterable[tuple[Spot, Group]], taken: Sequence[Box] = ()) -> None:
    """Groups on one spot share a larger mark. A label is left out where it would cover something."""
    shared: dict[tuple[float, float, str], list[int]] = defaultdict(list)
    for (x, y), group in spots:
        shared[round(x), round(y), group.verdict].append(group.number)
    radii = {spot: min(11 + 4 * math.sqrt(len(numbers) - 1), 28) for spot, numbers in shared.items()}
    boxes = [*taken, *((x, y, radius, radius) for (x, y, _), radius in radii.items())]
    in_order = sorted(shared, key=lambda spot: -radii[spot])
    for spot in in_order:
        mark(slide, *spot, radii[spot])
    for spot in in_order:
        numbers = shared[spot]
        label = ", ".join(map(str, numbers)) if len(numbers) < 3 else f"×{len(numbers)}"
        wide, high = width_of(label, _LABEL) / 2 + 1, _LABEL * 0.42
        for across, down in _AROUND:
            x = spot[0] + round(across) * (wide + radii[spot] * abs(across) + 2)
            y = spot[1] + round(down) * (high + radii[spot] + 1 - 0.5 * high * abs(round(across)))
            others = (box for box in boxes if box[:2] != spot[:2])
            if all(abs(x - a) >= wide + w or abs(y - b) >= high + h for a, b, w, h in others):
                boxes.append((x, y, wide, high))
                slide.text(x, y + 9, label, _LABEL, anchor="middle", bold=len(numbers) > 2)
                break


def piles(slide: Slide, axis: Axis, floor: float, room: float, values: Iterable[tuple[float, Group]]) -> None:
    """Marks at their exact places along an axis, each raised above any that it would cover."""
    placed = sorted(((axis(value), group) for value, group in values), key=lambda one: one[0])
    for radius in (22, 17, 13, 9, 6):
        ends: list[float] = []  # Of each level, from the floor up.
        levels = []
        for x, _ in placed:
            level = next((at for at, end in enumerate(ends) if x - end >= 2 * radius), len(ends))
            ends[level : level + 1] = [x]
            levels.append(level)
        if len(ends) * 2.1 * radius <= room:
            break
    rise = min(2.1 * radius, room / max(len(ends), 1))
    for (x, group), level in zip(placed, levels, strict=True):
        mark(slide, x, y := floor - radius - 4 - level * rise, group.verdict, radius)
        if radius > 13:
            slide.text(
                x, y + radius * 0.3, str(group.number), radius, anchor="middle", fill="#fff", bold=True
            )


def figure(slide: Slide, y: float, number: str, *lines: str) -> float:
    """A large number with its meaning below. Return where the next may go."""
    room = WIDTH - MARGIN - PANEL
    slide.text(PANEL, y + 50, number, min(56, room / width_of(number, 1.07)), bold=True, tell=True)
    for place, line in enumerate(lines):
        slide.text(PANEL, y + 88 + 34 * place, line, room=room, fill=SOFT, tell=True)
    return y + 84 + 34 * len(lines)


def tally(slide: Slide, room: Class) -> float:
    """How many agreed, and the key to the marks. Return where more may go."""
    if room.unmatched:
        lost = f"{room.unmatched} {'person' if room.unmatched == 1 else 'people'} had none"
        y = figure(slide, TOP, str(len(room.deals)), "of the deals were kept;", lost)
    else:
        y = figure(slide, TOP, f"{len(room.deals)} of {len(room.groups)}", f"{room.word}s agreed")
    for verdict in (verdict for verdict in COLOURS if room.count(verdict)):
        mark(slide, PANEL + 14, y + 20, verdict)
        slide.text(PANEL + 42, y + 30, f"{room.count(verdict)} {verdict.lower()}", fill=INK, tell=True)
        y += 48
    return y + 16
