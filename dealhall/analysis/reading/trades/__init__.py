"""Reads a trade between two sides, as `{seat: {resource: quantity that it gets}}`, with no zeros."""

from collections.abc import Sequence

from dealhall.analysis.reading.steps import Line, Reading, Unread
from dealhall.analysis.reading.subject import read
from dealhall.analysis.reading.trades.barter import Barter
from dealhall.analysis.reading.trades.pot import Pot
from dealhall.analysis.reading.trades.sale import Sale
from dealhall.analysis.reading.trades.trade import Holdings


def read_trade(talk: Sequence[Line], held: Holdings, currency: str = "") -> Reading:
    """With a `currency` it is a sale. With only one resource it is the split of a pot, and else a barter."""
    if len(held) != 2:
        return Reading(unread=Unread.MORE_SPEAKERS)
    talk = [line if line.seat in held else Line(line.seat, "") for line in talk]
    if currency:
        sale = Sale(held, currency)
        return sale.in_resources(read(talk, sale))
    names = {name for one in held.values() for name in one}
    if not names:
        return Reading(unread=Unread.NO_TERMS)
    return read(talk, Pot(held) if len(names) == 1 else Barter(held))
