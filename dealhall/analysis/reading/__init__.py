"""Reads the terms in free text, by rules: a price, the options of a case, or a split of items."""

from collections.abc import Mapping, Sequence

from dealhall.analysis.reading.issues import Issues, read_case
from dealhall.analysis.reading.items import split_among
from dealhall.analysis.reading.prices import Price
from dealhall.analysis.reading.steps import Line, Reading
from dealhall.analysis.reading.subject import read

__all__ = ["Line", "Reading", "read_dialogue"]


def read_dialogue(
    talk: Sequence[Line],
    seats: Sequence[str],
    items: Mapping[str, int] | None = None,
    *,
    whole: bool = True,
    issues: Issues | None = None,
) -> Reading:
    """With neither items nor issues, it looks for a price.

    `whole` says that what one side does not get goes to the other, rather than staying unbought.
    `issues` gives each issue's options, or its `min` and `max`. All `seats` must agree on them.
    """
    if items and issues:
        raise ValueError("Talk is about items or about issues. Give one of the two.")
    if issues:
        return read_case(list(map(Line._make, talk)), issues, seats)
    talk = [line if line.seat in seats else Line(line.seat, "") for line in map(Line._make, talk)]
    return read(talk, split_among(seats, items, whole=whole) if items else Price())
