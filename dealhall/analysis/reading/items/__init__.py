"""Reads the terms that two sides agreed in free text, by rules driven by the game's own item names."""

from collections.abc import Mapping, Sequence

from dealhall.analysis.reading.items.bargain import Bargain
from dealhall.analysis.reading.items.claims import hear
from dealhall.analysis.reading.items.names import names_for
from dealhall.analysis.reading.items.offers import Pool
from dealhall.analysis.reading.items.risk import risk_of
from dealhall.analysis.reading.items.words import in_first_person, sentences
from dealhall.analysis.reading.steps import Line, Outcome, Reading, Unread


def read_split(
    talk: Sequence[Line], seats: Sequence[str], items: Mapping[str, int], *, whole: bool
) -> Reading:
    if len(seats) != 2:
        return Reading(unread=Unread.MORE_SPEAKERS if len(seats) > 2 else Unread.NO_TERMS)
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
    return Reading(spoken, risk_of(bargain), Outcome.DEAL if spoken else Outcome.NO_DEAL)
