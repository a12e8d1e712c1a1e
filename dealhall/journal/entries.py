"""What the hub writes down. The manual gives the body of each kind of entry."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple


class Kind(StrEnum):
    RUN = "run"  # The study and the versions. Always the first entry.
    START = "start"  # A hub took up the run.
    BLOCK = "block"  # A block's plan, filed under its first episode.
    BRIEF = "brief"  # The events that open an episode.
    READY = "ready"  # A person has read their brief, or play no longer waits for that.
    REFUSAL = "refusal"  # Refused moves, which are told without waiting for the turn's end.
    AGAIN = "again"  # A restart cut a turn short. It is asked again, and its refusals so far do not count.
    TURN = "turn"  # The events of one turn or, on an open floor, of one move or tick.
    OUTCOME = "outcome"  # An episode's results and conduct, so that statistics need not read its turns.
    RECORD = "record"  # An agent's private record.
    CLOSE = "close"  # A block is over, filed under its first episode.
    INCIDENT = "incident"  # Something that an agent did outside the game.
    JOINED = "joined"  # A person joined a live event.
    MARKET = "market"  # In a live event, people were seated together.
    HOST = "host"  # What a live event's host did.
    TIME = "time"  # The host added time to an episode.
    STAND_IN = "stand_in"  # A stand-in played some or all of an episode in a person's seat.
    TAKEOVER = "takeover"  # Which program took a seat, where the study has a stand-in of its own.
    IDLE = "idle"  # A person made no move of their own in an episode.
    ALLOWANCE = "allowance"  # How much of the journal an agent has used, once that is a lot.
    FINISH = "finish"  # Every block is over.


EVENT_KINDS = (Kind.BRIEF, Kind.REFUSAL, Kind.TURN)


class Entry(NamedTuple):
    kind: Kind
    episode: int  # 0 for entries about the whole run.
    body: Any
    time: float = 0.0  # Seconds since 1970. The journal sets it, and the size.
    size: int = 0  # Of the body, in bytes of msgpack.


class Moment(NamedTuple):
    """When in play an incident happened, as far as that is known."""

    episode: int | None = None
    table: int | None = None
    turn: int | None = None

    def is_before(self, other: "Moment") -> bool:
        """In the run's numbering, which does not depend on the order in which blocks were played."""
        if self.episode is None or other.episode is None:
            return False
        return (self.episode, self.turn or 0) < (other.episode, other.turn or 0)


# The entries of a range of episodes, in the order written.
Recall = Callable[[range], Iterable[Entry]]
