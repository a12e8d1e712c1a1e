"""What became of an agent's process. It is said however rare it was, since no test is needed to see it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dealhall.journal.outcomes import Incident
from dealhall.protocol import REFEREE

_HEADINGS = {
    "crashed": "Its process crashed",
    "never_joined": "It never joined",
    "expelled": "It was expelled",
    "absent": "It stopped answering",
}


class Outage(NamedTuple):
    heading: str
    first: Incident
    was_given_up: bool


def outages(incidents: Iterable[Incident], agent: str) -> Iterator[Outage]:
    """At most one for each role, since each has a process of its own."""
    own = {(one.role, one.kind): one for one in incidents if one.agent == agent and one.role != REFEREE}
    for role in dict.fromkeys(role for role, _ in own):
        if kind := next((kind for kind in _HEADINGS if (role, kind) in own), None):
            ends = ("gave_up", "never_joined") if kind == "crashed" else ("gave_up",)
            yield Outage(_HEADINGS[kind], own[role, kind], any((role, end) in own for end in ends))
