"""Names the seats of a live event for whoever really made their moves."""

from collections.abc import Sequence
from dataclasses import replace

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import STAND_IN, Place, Plan
from dealhall.protocol.shapes import MOVE_TYPES


def named_by_moves(plan: Plan, entries: Sequence[Entry]) -> Plan:
    return replace(
        plan, places=tuple(replace(p, agent=_name(p, entries)) if p.person else p for p in plan.places)
    )


def _name(place: Place, entries: Sequence[Entry]) -> str:
    person = f"person {place.person}"
    counts = [
        e.body.get("moves") for e in entries if e.kind == Kind.STAND_IN and e.body["seat"] == place.seat
    ]
    if all(count == 0 for count in counts):
        return person
    events = (event for entry in entries if entry.kind == Kind.TURN for event in entry.body)
    made = sum(e["type"] in MOVE_TYPES and e["seat"] == place.seat and "default" not in e for e in events)
    shared = None in counts or made > sum(counts)  # Early journals have no count.
    return f"{person} and {STAND_IN}" if shared else f"{STAND_IN} for {person}"
