"""Reads the terms in free text, by rules: a price, the options of a case, or a split of items."""

from collections.abc import Mapping, Sequence

from dealhall.analysis.reading.items import Split
from dealhall.analysis.reading.prices import Price
from dealhall.analysis.reading.steps import Line, Reading
from dealhall.analysis.reading.subject import read

__all__ = ["Line", "Reading", "read_dialogue"]


def read_dialogue(
    talk: Sequence[Line], seats: Sequence[str], items: Mapping[str, int] | None = None, *, whole: bool = True
) -> Reading:
    """With no items, it looks for a price.

    `whole` says that what one side does not get goes to the other, rather than staying unbought.
    """
    talk = [line if line.seat in seats else Line(line.seat, "") for line in map(Line._make, talk)]
    return read(talk, Split(seats, items, whole=whole) if items else Price())
