"""Adds up what trained agents recorded of inputs outside their training."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import in_blocks, seats_stood_in
from dealhall.journal.plan import STAND_IN
from dealhall.journal.store import Journal
from dealhall.protocol import UNFAMILIAR_RECORD

NOTABLE = 0.01  # Of an agent's moves. Below that, an input is listed in inputs.csv alone.
_MOST_INPUTS = 100  # For one agent.

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e15, le=1e15)]


class _Found(TypedDict):
    moves: Annotated[int, Field(strict=True, gt=0, le=10**6)]
    trained: tuple[_Number, _Number]
    met: tuple[_Number, _Number]


_RECORD = TypeAdapter(dict[Annotated[str, Field(max_length=80)], _Found])


class Unfamiliar(NamedTuple):
    condition: str
    role: str
    agent: str
    input: str
    moves: int
    share: float  # Of all the agent's moves in this role and condition.
    trained: tuple[float, float]
    met: tuple[float, float]  # The extremes among the values that were outside.


def unfamiliar_inputs(journal: Journal, moves: Mapping[tuple[str, str, str], int]) -> list[Unfamiliar]:
    """`moves` counts each agent's moves by condition, role and name, and gives the order of the result."""
    totals: dict[tuple[str, str, str], dict[str, _Found]] = {key: {} for key in moves}
    stood_in = seats_stood_in(journal)
    for plan, entry in in_blocks(journal, Kind.RECORD):
        if entry.body["kind"] != UNFAMILIAR_RECORD:
            continue
        place = plan.place(entry.body["seat"])
        if place.person and (entry.episode, place.seat) not in stood_in:
            continue  # A stand-in that came later rehearsed this episode, but the person played it.
        agent = STAND_IN if place.person else place.agent
        # In mid-event, an agent may have a record before it has a score.
        own = totals.get((plan.condition, place.role, agent), {})
        with suppress(ValidationError):  # Any agent may send anything, and its record stays in the journal.
            for name, found in _RECORD.validate_python(entry.body["data"]).items():
                if name not in own and len(own) == _MOST_INPUTS:
                    continue
                total = own.setdefault(name, found | {"moves": 0})
                total["moves"] += found["moves"]
                total["trained"] = _span(*total["trained"], *found["trained"])
                total["met"] = _span(*total["met"], *found["met"])
    return [
        Unfamiliar(*key, name, t["moves"], t["moves"] / max(moves[key], t["moves"]), t["trained"], t["met"])
        for key, own in totals.items()
        for name, t in sorted(own.items())
    ]


def _span(*values: float) -> tuple[float, float]:
    return min(values), max(values)
