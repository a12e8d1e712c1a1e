"""One module for each way of carrying frames."""

import time
from collections.abc import Hashable

from dealhall.protocol import limits

# A frame a little over the limit is read, so that its sender can be told. A far larger one is cut off.
CUT_OFF_BYTES = 2 * limits.FRAME_BYTES

HELLO_SECONDS = 30
FRAMES_BEFORE_HELLO = 100

BACKLOG_BYTES = 8 * limits.FRAME_BYTES
_BACKLOG_SECONDS = 20


class Laggards:
    """Finds the readers that stay far behind, to be disconnected. They can say hello again, and catch up.

    Being far behind for a moment is no fault: a long history is sent all at once.
    """

    def __init__(self) -> None:
        self._since: dict[Hashable, float] = {}

    def is_hopeless(self, peer: Hashable, backlog_bytes: int) -> bool:
        if backlog_bytes <= BACKLOG_BYTES:
            self.forget(peer)
            return False
        return time.monotonic() - self._since.setdefault(peer, time.monotonic()) > _BACKLOG_SECONDS

    def forget(self, peer: Hashable) -> None:
        self._since.pop(peer, None)
