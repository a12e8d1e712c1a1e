"""Tells a person's moves from those of their stand-in, as far as the journal does."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import STAND_IN, Place
from dealhall.protocol.shapes import MOVE_TYPES, Event

Maker = Literal["person", "stand_in", "both", "either"]


class StoodIn(NamedTuple):
    """A person's seat, in episodes in which a stand-in may have held it."""

    place: Place  # As planned.
    played_by: Maker
    is_marked: bool  # Each of the stand-in's moves says so. Early journals have no marks.

    def maker(self, event: Event | None = None) -> Maker:
        """Of one move. Anything else, such as a default that the hub made, is the whole seat's."""
        if event and event["type"] in (*MOVE_TYPES, "refused") and "default" not in event:
            if "stand_in" in event:
                return "stand_in"
            if self.is_marked:
                return "person"
            return "either" if self.played_by == "both" else self.played_by
        return self.played_by

    def name(self, event: Event | None = None) -> str:
        person = f"person {self.place.person}"
        return {
            "person": person,
            "stand_in": f"{STAND_IN} for {person}",
            "both": f"{person} and {STAND_IN}",
            "either": f"{person} or {STAND_IN}",
        }[self.maker(event)]

    def agent(self, event: Event) -> str | None:
        """Whose move it is, if that is known."""
        if "default" in event:
            return STAND_IN
        return {"person": self.place.agent, "stand_in": STAND_IN}.get(self.maker(event))


def stood_in(place: Place, entries: Sequence[Entry]) -> StoodIn:
    counts = [
        e.body.get("moves") for e in entries if e.kind == Kind.STAND_IN and e.body["seat"] == place.seat
    ]
    if None in counts:  # Early journals say only that a stand-in held the seat at some time.
        return StoodIn(place, "either", is_marked=False)
    events = (event for entry in entries if entry.kind == Kind.TURN for event in entry.body)
    moves = [e for e in events if e["type"] in MOVE_TYPES and e["seat"] == place.seat and "default" not in e]
    marked = sum("stand_in" in move for move in moves)
    theirs = marked or sum(counts)  # The count comes first, and may be of a move that was never played.
    played_by: Maker = "person" if not theirs else "both" if len(moves) > theirs else "stand_in"
    return StoodIn(place, "stand_in" if counts and not moves else played_by, marked == theirs)
