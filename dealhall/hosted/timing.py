"""How long people took, by the times in the journal, less the host's pauses and any downtime."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import Journal
from dealhall.protocol.shapes import MOVE_TYPES

_TIMED = (Kind.BRIEF, Kind.READY, Kind.TURN, Kind.STAND_IN, Kind.OUTCOME)


class Times(NamedTuple):
    """Of one seat in one episode. Play starts when the reading of briefs is over."""

    reading_seconds: float | None  # From the brief until they said that they were ready.
    seconds: float | None  # From the start of play until their own last move took effect.
    episode_seconds: float  # From the start of play to its end.
    interrupted: bool


class _Timed(NamedTuple):
    entry: Entry
    clock: float
    stops: int  # How many entries so far had the clock stopped before them.


def times_of(journal: Journal) -> dict[tuple[int, str], Times]:
    """By episode and seat, for the episodes that are over."""
    found, episodes = dict[tuple[int, str], Times](), defaultdict[int, list[_Timed]](list)
    for timed in _on_the_clock(journal):
        kind, number, body, *_ = timed.entry
        if kind in _TIMED:
            episodes[number].append(timed)
        if kind == Kind.OUTCOME:
            episode = episodes.pop(number)
            found |= {(number, one["seat"]): _times(episode, one["seat"]) for one in body}
    return found


def _on_the_clock(journal: Journal) -> Iterator[_Timed]:
    """A killed server writes nothing, so it is taken to be down from its last entry."""
    clock, stops, paused, last = 0.0, 0, False, None
    for entry in journal.of_episodes(range(2**62)):
        if paused or entry.kind == Kind.START:
            stops += 1
        elif last is not None:
            clock += max(0, entry.time - last)  # The machine's clock may have been set back.
        last = entry.time
        if entry.kind == Kind.HOST and entry.body["action"] in ("pause", "resume"):
            paused = entry.body["action"] == "pause"
        yield _Timed(entry, clock, stops)


def _times(episode: list[_Timed], seat: str) -> Times:
    first, last = episode[0], episode[-1]
    ready = [timed for timed in episode if timed.entry.kind == Kind.READY]
    said = [t.clock for t in ready if (t.entry.body["seat"], t.entry.body["cause"]) == (seat, "said")]
    start, moves = (ready[-1] if ready else first).clock, _own_moves(episode, seat)
    return Times(
        said[0] - first.clock if said else None,
        moves[-1] - start if moves else None,
        last.clock - start,
        last.stops > first.stops,
    )


def _own_moves(episode: list[_Timed], seat: str) -> list[float]:
    """A stand-in's count of moves is written after them on an open floor, and before them on turns."""
    turns = (timed.entry.body for timed in episode if timed.entry.kind == Kind.TURN)
    on_floor = any(events[0]["type"] == "bell" for events in turns if events)
    own, not_theirs = list[float](), 0
    for entry, clock, _ in reversed(episode) if on_floor else episode:
        if entry.kind == Kind.STAND_IN and entry.body["seat"] == seat:
            if "moves" not in entry.body:  # It is not known which were whose.
                return []
            not_theirs += entry.body["moves"]
        elif entry.kind == Kind.TURN:
            made = sum(
                e["type"] in MOVE_TYPES and e["seat"] == seat and "default" not in e for e in entry.body
            )
            own += [clock] * (made > not_theirs)
            not_theirs = max(0, not_theirs - made)
    return sorted(own)
