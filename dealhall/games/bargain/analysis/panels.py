"""Works out each table's frontier for the viewer."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from dealhall.games.bargain.analysis.tables import Ending, ending_of
from dealhall.protocol.shapes import Event

_SECONDS = 1.0  # A large market has hundreds of frontiers. Those of its matches come first.


def panel_facts(briefs: Mapping[str, Event], events: Sequence[Event]) -> dict[int, Any]:
    """By table. One with a brief that is out of view gets nothing, as its frontier would give that away."""
    seats = {table["table"]: table["seats"] for brief in briefs.values() for table in brief["tables"]}
    kept = {event["table"] for event in events if event["type"] == "match"}
    found, stop = dict[int, Any](), time.monotonic() + _SECONDS
    for number in sorted(seats, key=lambda number: number not in kept):
        if briefs.keys() >= set(seats[number]) and (not found or time.monotonic() < stop):
            found[number] = _shown(ending_of({seat: briefs[seat]["facts"] for seat in seats[number]}, ()))
    return found


def _shown(table: Ending) -> dict[str, Any]:
    outline = table.outline if len(table.seats) == 2 else []
    return {"frontier": outline, "exact": table.frontier.exact, "nash": table.nash, "ranges": table.ranges}
