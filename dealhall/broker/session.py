"""What the hub keeps for the holder of one token."""

import hashlib
import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from dealhall.broker.memory import MarketsMet
from dealhall.broker.presence import Presence
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.stream import Stream
from dealhall.journal.plan import AgentId, Plan

if TYPE_CHECKING:
    from dealhall.broker.pacing.floor import FloorSeat
    from dealhall.broker.pacing.turns import ActiveBlock, OpenRequest

# A frame costs one unit, and one more for each UNIT_BYTES. Being asked for moves earns units back.
UNIT_BYTES = 4096
UNITS_A_SECOND = 2000
UNITS_AT_ONCE = 8192
DROPS_TO_EXPULSION = 20_000
_LATE_IDS_KEPT = 4096


class Connection(NamedTuple):
    """Who sent a frame, as far as a transport knows. Only a hello ties it to an agent."""

    transport: str
    peer: Hashable


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Session:
    def __init__(
        self, who: AgentId, move_seconds: float, *, built_in: bool = False, forgets: bool = False
    ) -> None:
        self.who = who
        self.built_in = built_in  # Our own code, launched by this run. No other may halt it.
        self.memory = MarketsMet() if forgets else None
        self.presence = Presence(move_seconds)
        self.connection: Connection | None = None
        self.stream: Stream | None = None  # None until its first hello.
        self.streams = 0
        self.capacity = 1
        self.confirms = self.lean = self.live = False
        self.walk_in = False  # A person or a stand-in, who comes and goes while the hub runs.
        self.stands_in = False
        self.heard_at = -math.inf
        self.restarting = False  # Its clock is stopped while its launcher starts it again.
        self.cut_off = False  # And likewise while the hub's own way to it is down.
        self.seats: dict[ActiveBlock, str] = {}
        self.asked = 0
        self.requests: dict[str, OpenRequest] = {}  # Open ones, under each id that they were sent with.
        self.floor_seats: dict[str, FloorSeat] = {}  # Its places on open floors, likewise.
        self.late: dict[str, None] = {}  # The ids of requests that it missed, oldest first.
        self.budget = RateLimit(UNITS_A_SECOND, UNITS_AT_ONCE)
        self.patience = RateLimit(100, DROPS_TO_EXPULSION)
        self.retellings = RateLimit(
            2**19, 2**25
        )  # In bytes of journal. A megabyte takes the hub up to 0.25 s.
        self.warnings = RateLimit(1, 1)
        self.expelled = False

    @property
    def awaited(self) -> bool:
        """It is not connected, and the hub has not given up waiting for it."""
        return self.connection is None and not self.presence.absent and not self.walk_in

    def can_take(self, plan: Plan) -> bool:
        """Whether it can start this block now."""
        return self.presence.gone or (
            len(self.seats) < self.capacity and (self.memory is None or self.memory.admits(plan))
        )

    def remember_late(self, id: str) -> None:
        self.late[id] = None
        if len(self.late) > _LATE_IDS_KEPT:
            del self.late[next(iter(self.late))]
