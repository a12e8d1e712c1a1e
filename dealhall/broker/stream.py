"""One agent's numbered updates, kept until it has them, so that it can resume after a drop."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from dealhall.protocol import limits
from dealhall.protocol.codec import Codec

KEPT_BYTES = 2 * limits.FRAME_BYTES  # An agent further behind than this is sent its blocks anew.
_COMFORTABLE_BYTES = 2**20  # Larger updates are split where they can be: some clients default to this limit.


class Stream:
    def __init__(self, id: int, codec: Codec) -> None:
        self.id = id
        self.codec = codec
        self.seq = 0
        self.unsent: list[dict[str, Any]] = []
        self.news: dict[int, dict[str, Any]] = {}  # By block, an `events` message that may yet grow.
        self.confirmed = 0  # The agent is known to have the updates up to this one.
        self._kept: deque[bytes] = deque()
        self._kept_bytes = 0
        self._room = KEPT_BYTES

    def flush(self) -> list[bytes]:
        """Turn the unsent messages into as few numbered frames as will hold them."""
        frames = list(self._frames(self.unsent))
        self.unsent = []
        self._kept += frames
        self._kept_bytes += (size := sum(map(len, frames)))
        self._room = max(self._room, KEPT_BYTES + size)  # However long a history is, it can be resumed.
        while self._kept_bytes > self._room:
            self._kept_bytes -= len(self._kept.popleft())
        return frames

    def _frames(self, messages: list[dict[str, Any]]) -> Iterator[bytes]:
        update = {"type": "update", "stream": self.id, "seq": self.seq + 1, "messages": messages}
        frame = self.codec.encode(update)
        if len(frame) > _COMFORTABLE_BYTES and (halves := _halve(messages)):
            for half in halves:
                yield from self._frames(half)
        else:
            self.seq += 1
            yield frame

    def confirm(self, seq: int) -> None:
        """Let go of the updates that the agent is known to have."""
        self.confirmed = seq
        while len(self._kept) > self.seq - seq and self._kept:
            self._kept_bytes -= len(self._kept.popleft())

    def since(self, seq: int) -> list[bytes] | None:
        """Every update after `seq`, or None if some are no longer kept."""
        missing = self.seq - seq
        return list(self._kept)[len(self._kept) - missing :] if 0 <= missing <= len(self._kept) else None


def _halve(messages: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    if len(messages) > 1:
        return [messages[: len(messages) // 2], messages[len(messages) // 2 :]]
    events = messages[0].get("events", ())
    if len(events) > 1:
        middle = len(events) // 2
        return [[{**messages[0], "events": part}] for part in (events[:middle], events[middle:])]
    return []
