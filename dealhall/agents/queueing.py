"""The agent's side of a queue, in which the hub runs only the oldest request's clock."""

import math
from collections.abc import Callable, Iterator

from dealhall.protocol.shapes import Message

QUEUE = 256  # Blocks at once.


class Queue:
    """A block's news waits for its next request, so that no block's work is done on another's clock."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.news: dict[int, list[Message]] = {}  # By block.
        self.put_off: list[Message] = []  # After a request that ran late. The hub may have given them up.
        self._floors: set[int] = set()  # The hub plays each of these alone, and its news cannot wait.
        self._clock = clock

    def in_turn(self, messages: list[Message]) -> Iterator[Message]:
        """Each must be dealt with before the next is asked for, since a request's time starts here."""
        self.put_off, deadline = [], math.inf
        for index, message in enumerate(messages):
            kind, block = message["type"], message.get("block")
            if block is None or (block in self._floors and kind != "end"):
                yield message
                continue
            if kind not in ("request", "floor", "end"):
                self.news.setdefault(block, []).append(message)
                continue
            if (now := self._clock()) > deadline:
                self.put_off = messages[index:]
                return
            if kind == "floor":
                self._floors.add(block)
            elif kind == "end":
                self._floors.discard(block)
            elif message["ms"] and message["deadline"] > -math.inf:
                deadline = message["deadline"] = now + message["ms"] / 1000
            yield from self.news.pop(block, ())
            yield message
