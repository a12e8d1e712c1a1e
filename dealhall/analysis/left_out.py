"""Decides which episodes of a live event the game's measures leave out, and says so.

It goes by who played, and never by how it ended. So a person's walking away from a stand-in counts, and so
does their leaving before a partner had a turn: a rate of deals without those would be too high.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import IDLE, idle_seats, seats_stood_in
from dealhall.journal.plan import STAND_IN
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import listed

_REASONS = {
    "no_person": "in which no person moved",
    "empty_seat": "in which a person let every turn go by, with no stand-in",
}


class LeftOut:
    def __init__(self, journal: Journal) -> None:
        self._is_live = bool(journal.header.study.people)
        self._idle = {(e.episode, e.body["seat"]): e.body["cause"] for e in journal.of_kind(Kind.IDLE)}

    def reason(self, transcript: Transcript) -> str | None:
        if not self._is_live:
            return None
        places = transcript.plan.places
        idle = {place.seat: self._idle.get((transcript.number, place.seat)) for place in places}
        meant_for_people = [place for place in places if place.person or place.agent == STAND_IN]
        if meant_for_people and all(idle[place.seat] or not place.person for place in meant_for_people):
            return "no_person"
        if any(place.agent == IDLE and idle[place.seat] == "no_move" for place in places):
            return "empty_seat"
        return None


def episodes_in_words(left_out: Mapping[int, str], played: int) -> str:
    """From each episode's reason. It is empty if none is left out."""
    if not left_out:
        return ""
    counts = Counter(left_out.values())
    reasons = listed([f"{counts[key]:,} {words}" for key, words in _REASONS.items() if counts[key]])
    share = f"{len(left_out):,} of {played:,} episode{'s' * (played > 1)}"
    return f"The game's measures leave out {share}: {reasons}."


def seats_in_words(journal: Journal) -> Iterator[str]:
    """What people's own scores lack."""
    stood_in = seats_stood_in(journal)
    idle = idle_seats(journal.of_kind(Kind.IDLE)) - stood_in
    if stood_in:
        yield (
            f"A stand-in played for a person in {_episodes(stood_in)}. That seat's result counts for "
            f"{STAND_IN}, and its partners' results count as usual."
        )
    if idle:
        yield f"In {_episodes(idle)}, nobody moved in a person's seat. That seat's result is in no score."


def _episodes(seats: set[tuple[int, str]]) -> str:
    count = len({episode for episode, _ in seats})
    return f"{count:,} episode{'s' * (count > 1)}"
