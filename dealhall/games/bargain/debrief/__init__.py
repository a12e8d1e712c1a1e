"""A class's debrief of one case. Its numbers are the report's, from `analysis.tables`."""

from collections.abc import Iterator, Sequence

from dealhall.analysis.slides import Played, Slide
from dealhall.games.bargain.debrief import deals, lists, process
from dealhall.games.bargain.debrief.groups import Class


def slides(played: Sequence[Played], condition: str) -> Iterator[Slide]:
    """`condition` is empty in a study that has only one."""
    room = Class.of(played, condition)
    if not room.groups:
        yield Slide("No deals to show", room.subtitle("Nobody made a deal or took part in one"))
        return
    if room.price:
        yield deals.prices(room)
    if len(room.sides) > 2:
        yield from deals.by_side(room)
    elif not room.price or room.could_differ_in_size:
        yield deals.against_the_frontier(room)
    if not room.price or room.could_differ_in_size:
        yield process.left_on_the_table(room)
    yield from lists.shared_interests(room)
    yield from process.first_offers(room)
    yield from lists.role_sheets(room)
    yield from lists.group_by_group(room)
