"""What the hub keeps for the holder of one token."""

import hashlib
import math
from collections.abc import Hashable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from dealhall.broker.misses import Misses
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.status import TRANSITIONS, Status, Trigger
from dealhall.broker.stream import Stream
from dealhall.journal.block import Block
from dealhall.journal.plan import AgentId
from dealhall.protocol.codec import Codec

# A frame costs one unit, and one more for each UNIT_BYTES. Being asked for moves earns units back.
UNIT_BYTES = 4096
UNITS_A_SECOND = 2000
UNITS_AT_ONCE = 8192
DROPS_TO_EXPULSION = 20_000
_LATE_IDS_KEPT = 4096
STREAMS_A_START = 1_000_000


class Connection(NamedTuple):
    """Who sent a frame, as far as a transport knows. Only a hello ties it to an agent."""

    transport: str
    peer: Hashable


class AgentKind(Enum):
    OUTSIDE = auto()
    BUILT_IN = auto()  # Our own code, launched by this run. No other may halt it.
    PERSON = auto()
    STAND_IN = auto()  # A program in a person's seat.


class Request(Protocol):
    """Anything that an agent can reply to, whatever the pacing."""

    block: Block
    replies: set[bytes]  # Digests of those that would count again if taken twice.

    def owed_ids(self) -> Iterable[str]:
        """Those of its ids to which a reply is still owed."""

    def take(self, reply: dict[str, Any], now: float) -> None: ...


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Session:
    def __init__(self, who: AgentId, kind: AgentKind, move_seconds: float, start: int) -> None:
        """`start` counts the hubs that have had this run. It keeps ids from repeating."""
        self.who = who
        self.kind = kind
        self.built_in, self.stands_in = kind is AgentKind.BUILT_IN, kind is AgentKind.STAND_IN
        # Of a stand-in: the options of its agent, and whether another can take its place if it fails.
        self.options: dict[str, Any] = {}
        self.replaceable = False
        # Whether play waits for it to begin. People come and go while the hub runs.
        self.is_needed = kind in (AgentKind.OUTSIDE, AgentKind.BUILT_IN)
        self.status = Status.EXPECTED
        self.misses = Misses(move_seconds)
        self.connection: Connection | None = None
        self.stream: Stream | None = None  # None until its first hello.
        self.heard_at = -math.inf
        # As its last hello said. `interactive` is `live` on the wire: it wants clocks, and no prompts.
        self.capacity = 1
        self.confirms = self.lean = self.interactive = False
        self.queues = False  # See `queueing`. It lasts, since a new process inherits the old one's blocks.
        self.seats: dict[int, str] = {}  # By the first episode of each block.
        self.requests: dict[str, Request] = {}  # Open ones, under each id that they were sent with.
        self.late: dict[str, None] = {}  # The ids of requests that it missed, oldest first.
        self.frame_limit = RateLimit(UNITS_A_SECOND, UNITS_AT_ONCE)
        self.drop_limit = RateLimit(100, DROPS_TO_EXPULSION)
        self.resend_limit = RateLimit(2**19, 2**25)  # In bytes of journal. A megabyte takes up to 0.25 s.
        self.warning_limit = RateLimit(1, 1)
        self._start = start
        self._streams = self._ids = 0

    # Its status.

    def change(self, trigger: Trigger) -> None:
        if not (status := TRANSITIONS[self.status].get(trigger)):
            raise RuntimeError(f"{trigger.name} cannot happen to {self.who}, which is {self.status.name}.")
        self.status = status

    def connect(self, connection: Connection, hello: dict[str, Any], now: float) -> None:
        self.change(Trigger.HELLO)
        self.connection, self.heard_at = connection, now
        self.capacity, self.confirms = hello.get("capacity", 1), hello.get("confirms", False)
        self.lean, self.interactive = hello.get("lean", False), hello.get("live", False)
        if "queue" in hello:
            self.queues, self.capacity = True, hello["queue"]
        self.return_if_allowed(now)

    def disconnect(self) -> None:
        self.change(Trigger.DISCONNECT)
        self.connection = None

    def return_if_allowed(self, now: float) -> None:
        """It has replied, however late, or said hello."""
        if self.status.absent and now >= self.misses.earliest_return:
            self.change(Trigger.RETURN)

    @property
    def awaited(self) -> bool:
        return self.status.awaited and self.is_needed

    # Its frames and requests.

    def new_stream(self, codec: Codec) -> Stream:
        self._streams += 1
        self.stream = Stream(self._start * STREAMS_A_START + self._streams, codec)
        return self.stream

    def admits_frame(self, cost: int, now: float) -> bool:
        self.heard_at = now
        return self.frame_limit.spend(cost, now)

    def new_id(self, request: Request | None) -> str:
        """An id under which to send a request. With None, any reply to it is late."""
        self._ids += 1
        id = f"{self._start}.{self._ids}"
        if request:
            self.requests[id] = request
        else:
            self.remember_late([id])
        return id

    def close_ids(self, ids: Iterable[str]) -> None:
        for id in ids:
            del self.requests[id]

    def remember_late(self, ids: Iterable[str]) -> None:
        self.late |= dict.fromkeys(ids)
        while len(self.late) > _LATE_IDS_KEPT:
            del self.late[next(iter(self.late))]

    def was_issued(self, id: str) -> bool:
        start, _, count = id.partition(".")
        if not (start.isdecimal() and count.isdecimal()):
            return False
        return (1, 1) <= (int(start), int(count)) <= (self._start, self._ids)

    @property
    def owed_ids(self) -> list[str]:
        return [id for request in dict.fromkeys(self.requests.values()) for id in request.owed_ids()]
