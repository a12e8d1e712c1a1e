"""Reads the terms that two sides agreed in free text, by rules driven by the game's own item names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dealhall.analysis.reading.bargain import Bargain
from dealhall.analysis.reading.claims import hear
from dealhall.analysis.reading.names import names_for
from dealhall.analysis.reading.offers import Pool
from dealhall.analysis.reading.risk import risk_of
from dealhall.analysis.reading.words import in_first_person, sentences

__all__ = ["Line", "Reading", "read_dialogue"]


class Line(NamedTuple):
    seat: str
    text: str


class Reading(NamedTuple):
    spoken: dict[str, dict[str, int]] | None
    """Each seat's amount of every item, or None when there was no deal or the text does not tell."""
    risk: float
    """The chance that the two sides understood the deal differently."""


def read_dialogue(
    talk: Sequence[Line], seats: tuple[str, str], items: Mapping[str, int], *, whole: bool = True
) -> Reading:
    """`whole` says that what one side does not get goes to the other, rather than staying unbought."""
    if not items:
        return Reading(None, 0.0)
    names = names_for(tuple(items))
    counts = tuple(items.values())
    bargain = Bargain(Pool(counts, whole))
    for seat, text in talk:
        if seat in seats:
            side = seats.index(seat)
            words = in_first_person(text, seat, seats[1 - side])
            bargain.follow(hear(sentences(words, names), side, counts))
    shares = bargain.agreed()
    spoken = shares and {s: dict(zip(items, own, strict=True)) for s, own in zip(seats, shares, strict=True)}
    return Reading(spoken, risk_of(bargain))
