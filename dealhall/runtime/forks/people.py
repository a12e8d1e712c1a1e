"""Names the seats of a live event for whoever really made their moves."""

from collections.abc import Sequence
from dataclasses import replace

from dealhall.journal.entries import Entry
from dealhall.journal.makers import stood_in
from dealhall.journal.plan import Plan


def named_by_moves(plan: Plan, entries: Sequence[Entry]) -> Plan:
    places = (replace(p, agent=stood_in(p, entries).name()) if p.person else p for p in plan.places)
    return replace(plan, places=tuple(places))
