"""The agent's end of the protocol, with no I/O: hello, numbered updates, and sending again what was lost."""

import math
import time
from collections.abc import Awaitable, Callable, Iterator

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.protocol import PROTOCOL, limits
from dealhall.protocol.codec import Codec
from dealhall.protocol.errors import Code, Refusal, printable
from dealhall.protocol.shapes import Message

QUIET = 1.0  # Seconds of silence before a ping, or before another hello.
LONGEST_REST = 50.0  # Between the pings of an idle agent. A proxy may close what is quiet for a minute.
_HOLD = 0.1  # Seconds that decided moves may wait for more to share their frame.
_PACE = 0.005  # Seconds of quick decisions between looks at how they are going.
_QUICK_TO_RECOVER = 100  # A busy machine makes any agent look slow now and then.


class TurnedAway(UserError):
    """The hub will not have this agent."""


class Client:
    def __init__(
        self,
        token: str,
        capacity: int,
        codec: Codec,
        send: Callable[[bytes], None],
        clock: Callable[[], float],
    ) -> None:
        self.clock = clock
        self.drain: Callable[[], Awaitable[None]] | None = None  # For a link that sends in the background.
        self.finished = False
        self.queue = 0  # The blocks that it would take at once in a queue, if a hub offers one.
        self.stream = 0
        self.heard_at = clock()
        self.rest = QUIET  # The silence that it can bear, if it has no block and its link loses nothing.
        self.welcome: Message | None = None
        self._hello = {"type": "hello", "protocol": PROTOCOL, "token": token, "capacity": capacity}
        self._replies_kept = 64 + 4 * capacity
        self._codec = codec
        self._send = send
        self._seq = 0
        self._admitted = False
        self._called_at = self._paced_at = self._held_since = self.heard_at
        self.slow = 0  # For so many more decisions.
        self.pace_at = -math.inf
        self.stood_still = 0.0  # By so much `clock` is behind `time.monotonic`.
        self._unsent: dict[str, Message] = {}
        # Each frame's replies by request, in two generations, so that none is dropped one by one.
        self._sent: list[dict[str, Message]] = []
        self._sent_earlier: list[dict[str, Message]] = []
        self._sent_ids: set[str] = set()
        self._new_records: list[Message] = []
        self._unconfirmed: dict[tuple[int, str], Message] = {}

    @property
    def queues(self) -> bool:
        return "queue" in self._hello

    def hello(self) -> None:
        self._admitted, self.rest = False, QUIET
        self._call(
            {**self._hello, "confirms": True, "lean": True, "stream": self.stream or None, "after": self._seq}
        )

    def tick(self) -> None:
        """Call this whenever nothing has come for a while."""
        if self.clock() - max(self.heard_at, self._called_at) < QUIET:
            return
        if self._admitted:
            self._call({"type": "ping"})
        else:
            self.hello()

    def _call(self, frame: Message) -> None:
        self._called_at = self.clock()
        self._send(self._codec.encode(frame))

    def receive(self, data: bytes) -> list[Message]:
        """The stream's next messages, each once and in order. A request gains its `deadline`."""
        frame, now = self._codec.parse(data), self.clock()
        self.heard_at = self._paced_at = self.pace_at = now
        kind, rest, self.rest = frame["type"], self.rest, QUIET
        if kind not in ("update", "pong", "welcome", "error", "bye"):
            return []
        if frame.get("stream", 0) > self.stream:  # The hub starts afresh, and will resend every open block.
            self.stream, self._seq = frame["stream"], 0
            self._unsent.clear()
            self._sent, self._sent_earlier, self._sent_ids = [], [], set()
        if frame.get("stream", self.stream) < self.stream:
            return []
        if kind == "update" and frame["seq"] == self._seq + 1:
            self._seq += 1
            messages: list[Message] = frame["messages"]
            for message in messages:
                if "ms" in message:
                    message["deadline"] = now + message["ms"] / 1000
                elif message["type"] == "recorded":
                    self._unconfirmed.pop((message["episode"], message["id"]), None)
            return messages
        if kind in ("update", "pong") and frame["seq"] > self._seq:
            self._rejoin()
        elif kind == "pong":
            self._admitted = True
            self._repeat(frame["waiting"])
            if not self._unconfirmed:
                self.rest = min(4 * rest, LONGEST_REST)
        elif kind == "welcome":
            self.welcome, self._admitted = frame, True
            if self.queue and frame.get("queues") and not self.queues:
                self._hello["queue"], self._replies_kept = self.queue, 64 + 4 * self.queue
                self.hello()  # Only now, since a hub that offers none would refuse the field.
            elif self._sent or self._unconfirmed:
                self._call({"type": "ping"})  # The pong will say what the hub never got.
            else:
                self.rest = LONGEST_REST
        elif kind == "error":
            self._error(frame)
        elif kind == "bye":
            self.finished = True
        return []

    def _rejoin(self) -> None:
        if self._admitted or self.clock() - self._called_at >= QUIET:
            self.hello()

    def _error(self, error: Message) -> None:
        if error["fatal"]:
            raise TurnedAway(f"The hub turned this agent away ({error['code']}): {error['message']}")
        if error["code"] == Code.HELLO_FIRST:
            self._rejoin()
        else:
            log.warning("hub error", code=error["code"], message=error["message"])

    def _repeat(self, waiting: list[str]) -> None:
        owed, frames = set(waiting), self._sent_earlier + self._sent if waiting else []
        replies = [reply for sent in frames for id, reply in sent.items() if id in owed]
        if replies or self._unconfirmed:
            self._transmit(replies, list(self._unconfirmed.values()))

    def reply(self, request: str) -> Message:
        """The unsent reply to a request, for the caller to add to."""
        reply = self._unsent.get(request)
        if reply is None:
            if not self._unsent:
                self._held_since = self._paced_at
            reply = self._unsent[request] = {"request": request, "moves": []}
        return reply

    def record(self, record: Message) -> None:
        self._new_records.append(record)

    def pace(self, now: float) -> None:
        """Call this before a decision, unless it is earlier than `pace_at`.

        Decisions share a frame while they come quickly. Once one has been slow, each is sent before the
        next is begun, so that running out of time costs only the tables that were not reached.
        """
        if now - self._paced_at > 2 * _HOLD:
            self.slow = _QUICK_TO_RECOVER
        elif self.slow:
            self.slow -= 1
        self._paced_at, self.pace_at = now, now if self.slow else now + _PACE
        self.stood_still = time.monotonic() - now
        if self._unsent and (self.slow or now - self._held_since > _HOLD):
            self.flush()

    def flush(self) -> None:
        replies, records = list(self._unsent.values()), self._new_records
        if not replies and not records:
            return
        if len(self._sent_ids) > self._replies_kept:
            self._sent_earlier, self._sent, self._sent_ids = self._sent, [], set()
        self._sent.append(self._unsent)
        self._sent_ids.update(self._unsent)
        self._unsent, self._new_records = {}, []
        for record in records:
            self._unconfirmed[record["episode"], record["id"]] = record
        # An empty reply may end a block, and must not overtake a record of that block.
        ending = self._unconfirmed and any(not reply["moves"] for reply in replies)
        self._transmit(replies, list(self._unconfirmed.values()) if ending else records)

    def _transmit(self, replies: list[Message], records: list[Message]) -> None:
        for frame in self._frames(replies, records):
            self._send(frame)

    def _frames(self, replies: list[Message], records: list[Message]) -> Iterator[bytes]:
        """As few frames as will do. A move that cannot be sent at all becomes a forfeit that says why."""
        try:
            content = {"type": "replies", "replies": replies}
            frame = self._codec.encode({**content, "records": records} if records else content)
            if len(frame) > limits.FRAME_VALUES:  # A shorter one is within every limit.
                self._codec.check_size(frame)
        except (Refusal, TypeError, ValueError, OverflowError, RecursionError) as error:
            parts: list[tuple[list[Message], list[Message]]] = []
            if len(replies) + len(records) > 1:
                parts = [([], [record]) for record in records] + [([reply], []) for reply in replies]
            elif replies:
                parts = [([reply], []) for reply in _split(replies[0], error)]
            else:
                del self._unconfirmed[records[0]["episode"], records[0]["id"]]
                log.warning("record dropped", cause=str(error))
            for part in parts:
                yield from self._frames(*part)
        else:
            yield frame


def _split(reply: Message, error: Exception) -> list[Message]:
    tables = dict.fromkeys(move["table"] for move in reply["moves"])
    empty = {"request": reply["request"], "moves": []}
    if len(tables) == 1 and "forfeits" not in reply:
        reason = printable(f"The move could not be sent: {error}")[: limits.REASON_CHARS]
        return [{**empty, "forfeits": [{"table": table, "reason": reason} for table in tables]}]
    parts = [{**empty, "moves": [move for move in reply["moves"] if move["table"] == t]} for t in tables]
    return parts + ([{**empty, "forfeits": reply["forfeits"]}] if "forfeits" in reply else [])
