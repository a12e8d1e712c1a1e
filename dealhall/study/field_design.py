"""Refuses a design that is unfair to a field of entries, or too large to play, and says what would do."""

import math
from collections.abc import Iterator

from dealhall.base.errors import UserError
from dealhall.journal.study import Condition, Study

_MOST_SEATS, _MOST_LINEUPS = 50, 2500
_FEW_BLOCKS, _ENOUGH_BLOCKS = 10, 30  # For each entrant, in each role of a condition.


def check_design(study: Study) -> list[str]:
    """Return notes for the host."""
    entrants = {one.name for one in study.agents if one.entry}
    thin = [note for one in study.conditions for note in _check(one, entrants)] if not study.people else []
    return thin[:1]


def _check(condition: Condition, entrants: set[str]) -> Iterator[str]:
    roles = {role: len(names) for role, names in condition.roster.items() if not entrants.isdisjoint(names)}
    if not roles:
        return
    seats = {role: count if count <= _MOST_SEATS else 8 for role, count in condition.seats.items()}
    cycle = max(math.ceil(count / seats[role]) for role, count in roles.items())
    where, enough = f"In the condition {condition.name!r}", f"blocks = {cycle * _ENOUGH_BLOCKS}"
    if seats != condition.seats:
        fewer = ", ".join(f"{role} = {count}" for role, count in seats.items())
        raise UserError(
            f"{where}, {sum(condition.seats.values())} seats would share one market, which is too slow to "
            f"play. Let them take turns, with seats = {{ {fewer} }} and {enough} under [[conditions]]."
        )
    if condition.lineups > _MOST_LINEUPS:
        raise UserError(
            f"{where}, {condition.lineups:,} line-ups would play each block, each in fresh processes. "
            f'Draw opponents by lot, with lineups = "rotate" and {enough} under [[conditions]].'
        )
    if len(seats) > 1 and max(seats.values()) == 1 and cycle > _MOST_SEATS and not condition.no_mirror:
        raise UserError(
            f"{where}, each of {cycle} agents would meet too few of the others one to one, to allow for "
            "whom it met. Seat several in each role."
        )
    if condition.lineups == 1 and cycle > 1:
        if (each := condition.blocks // cycle) < 2:
            raise UserError(
                f"{where}, {condition.blocks} blocks are too few to seat each of {max(roles.values())} "
                f"agents twice. Set {enough} under [[conditions]], to seat each {_ENOUGH_BLOCKS} times."
            )
        if each < _FEW_BLOCKS:
            yield f"{where}, an entrant plays about {each} blocks, so ranks will be unsure. Set {enough}."
