"""What was to be had at a freight table."""

from bisect import bisect_left
from collections.abc import Mapping
from operator import itemgetter

from dealhall.analysis.diagnosis.traits import Diagnosis, Span
from dealhall.protocol.shapes import Event


def _gain_from_trade(briefs: Mapping[str, Event], seat: str, table: Event) -> Span:
    shipper, carrier = table["seats"]
    if seat != carrier:
        theirs = briefs[carrier]["tables"]  # In order of their numbers.
        table = theirs[bisect_left(theirs, table["table"], key=itemgetter("table"))]
    load = briefs[shipper]["facts"]
    return 0, load["sale_price"] - load["goods_cost"] - table["facts"]["lane_price"]


DIAGNOSIS = Diagnosis(
    _gain_from_trade,
    "Offers and terms are its share of the load's worth above the lane's price.",
    episode="day",
)
