"""Hears how a line divides items, as `{seat: {item: quantity}}`, by rules driven by the items' own names."""

from collections.abc import Mapping, Sequence

from dealhall.analysis.reading.items.group import GroupSplit
from dealhall.analysis.reading.items.names import words_of
from dealhall.analysis.reading.items.split import Split
from dealhall.analysis.reading.subject import Subject

__all__ = ["split_among"]

_MODERATORS = frozenset({"moderator", "mediator", "facilitator", "host", "referee", "arbiter", "narrator"})


def split_among(seats: Sequence[str], items: Mapping[str, int], *, whole: bool = True) -> Subject:
    """A seat that is named as a moderator gets nothing, and has no part in the terms."""
    parties = [seat for seat in seats if _MODERATORS.isdisjoint(words_of(seat))]
    parties = parties if len(parties) >= 2 else list(seats)
    return (
        Split(parties, items, whole=whole) if len(parties) <= 2 else GroupSplit(parties, items, whole=whole)
    )
