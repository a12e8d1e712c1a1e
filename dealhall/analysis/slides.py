"""Slides for a projector, drawn as SVG, for a game's debrief. Type is sized for the back of a room."""

import base64
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from dealhall.journal.transcript import Transcript

WIDTH, HEIGHT, MARGIN, TOP = 1600, 860, 40, 150
INK, SOFT, LINE, TINT = "#171c2b", "#555e72", "#dcdfe9", "#e8ecfd"
BLUE, GREEN, AMBER, RED = "#3552d4", "#12794a", "#d98200", "#c0263a"
_ROWS = 14


class Played(NamedTuple):
    """A finished episode, as a debrief is given it."""

    transcript: Transcript
    names: dict[str, str]  # What the room may be shown of each seat's holder.
    people: set[str]  # The seats in which a person moved.
    idle: set[str]  # Those whose person made no move.


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "WM@%…":
        return 1.0
    if letter in " .,:;!'|ijlft()":
        return 0.31
    return 0.86 if letter in "mw" else 0.74 if letter.isupper() or not letter.isascii() else 0.57


def width_of(text: str, size: float) -> float:
    """A generous estimate, since the font is the viewer's."""
    return size * sum(map(_letter_width, text))


def fitted(text: str, size: float, room: float) -> str:
    """On one line, without what XML forbids or what would turn the text around, and cut to fit."""
    text = "".join(one if one.isprintable() or one in "\u200c\u200d" else " " for one in text[:500])
    if width_of(text, size) <= room:
        return text
    while text and width_of(text + "…", size) > room:
        text = text[:-1]
    return text + "…"


class Slide:
    """Positions are from the top left, on a sheet of `WIDTH` by `HEIGHT` whose heading ends at `TOP`."""

    def __init__(self, title: str, subtitle: str) -> None:
        self.title = title
        self.told: list[str] = []  # For those who cannot see it.
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {WIDTH} {HEIGHT}")
        self._root.set("font-family", "Helvetica, Arial, 'Liberation Sans', sans-serif")
        self.shape("rect", width=WIDTH, height=HEIGHT, rx=16, fill="#fff")
        self.text(MARGIN, 68, title, 48, bold=True, tell=True)
        self.text(MARGIN, 114, subtitle, 28, fill=SOFT, tell=True)

    def shape(self, tag: str, **attributes: str | float) -> Element:
        """An underscore in an attribute's name stands for a hyphen."""
        given = {k.replace("_", "-"): v if isinstance(v, str) else f"{v:.1f}" for k, v in attributes.items()}
        return SubElement(self._root, tag, given)

    def line(self, points: Sequence[Sequence[float]], stroke: str, width: float, **more: str | float) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.shape("polyline", points=path, fill="none", stroke=stroke, stroke_width=width, **more)

    def window(self, left: float, top: float, right: float, bottom: float) -> str:
        """A `clip_path` for shapes that must stay within these edges."""
        clip = self.shape("clipPath", id=(name := f"window{len(self._root)}"))
        SubElement(clip, "rect", x=str(left), y=str(top), width=str(right - left), height=str(bottom - top))
        return f"url(#{name})"

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 28,
        *,
        room: float = WIDTH - 2 * MARGIN,
        anchor: str = "start",
        fill: str = INK,
        bold: bool = False,
        tell: bool = False,
    ) -> Element:
        weight = "bold" if bold else "normal"
        drawn = self.shape(
            "text", x=x, y=y, font_size=size, text_anchor=anchor, fill=fill, font_weight=weight
        )
        drawn.text = fitted(text, size * (1.06 if bold else 1), room)
        self.told += [fitted(text, 1, math.inf)] * (tell and bool(text))
        return drawn

    @property
    def words(self) -> str:
        return "; ".join(self.told)

    @property
    def svg(self) -> str:
        return tostring(self._root, encoding="unicode")

    @property
    def image(self) -> str:
        """As an image's address, in which nothing can run."""
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}"


class Axis:
    """Spans the values, and maps them onto the sheet from `start` to `end`."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min(values), max(values)
        spare = (high - low) * 0.05 or abs(high) * 0.1 or 1
        self.low, self.high, self.start, self.end = low - spare, high + spare, start, end

    def __call__(self, value: float) -> float:
        return self.start + (self.end - self.start) * (value - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[float]:
        least = (self.high - self.low) / most
        power = 10 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def draw_across(slide: Slide, axis: Axis, y: float, top: float, show: Callable[[float], str]) -> None:
    """An axis along the bottom at `y`, with its grid up to `top`."""
    longest = max(width_of(show(tick), 26) for tick in axis.ticks(8))
    for tick in axis.ticks(max(3, min(8, int((axis.end - axis.start) / (longest + 30))))):
        slide.line([(axis(tick), y), (axis(tick), top)], LINE, 1.5)
        slide.text(axis(tick), y + 32, show(tick), 26, anchor="middle", fill=SOFT)
    slide.line([(axis.start, y), (axis.end, y)], SOFT, 2)


def draw_up(
    slide: Slide, axis: Axis, left: float, right: float, show: Callable[[float], str], title: str
) -> None:
    """It takes 150 to the left of `left`."""
    for tick in axis.ticks(6):
        slide.line([(left, axis(tick)), (right, axis(tick))], LINE, 1.5)
        size = min(26, 104 / width_of(show(tick), 1.01))
        slide.text(left - 10, axis(tick) + 9, show(tick), size, anchor="end", fill=SOFT)
    x, y = left - 122, (axis.start + axis.end) / 2
    drawn = slide.text(x, y, title, room=axis.start - axis.end, anchor="middle", bold=True)
    drawn.set("transform", f"rotate(-90 {x} {y})")


class Column(NamedTuple):
    title: str
    share: float  # Of the width, against the other columns'.
    is_number: bool = False


def table_slides(
    title: str, subtitle: str, columns: Sequence[Column], rows: Sequence[Sequence[str]]
) -> Iterator[Slide]:
    """As many as the rows need, and one if there are none."""
    pages = max(1, math.ceil(len(rows) / _ROWS))
    unit = (WIDTH - 2 * MARGIN) / sum(column.share for column in columns)
    for page in range(pages):
        slide = Slide(title + f" ({page + 1} of {pages})" * (pages > 1), subtitle)
        own = rows[page * _ROWS : (page + 1) * _ROWS]
        for place, row in enumerate([[column.title for column in columns], *own] if own else []):
            x, y = float(MARGIN), TOP + 28 + 46 * place
            slide.line([(MARGIN, y + 13), (WIDTH - MARGIN, y + 13)], LINE if place else SOFT, 1.5)
            for (_, share, is_number), cell in zip(columns, row, strict=True):
                room = share * unit - 28
                at, anchor = (x + room, "end") if is_number else (x, "start")
                # A number that was cut short would be a wrong one.
                size = min(30, room / width_of(cell or " ", 1.01)) if is_number and place else 30
                slide.text(at, y, cell, size, room=room, anchor=anchor, bold=not place, tell=True)
                x += share * unit
        yield slide
