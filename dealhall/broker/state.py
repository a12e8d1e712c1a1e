"""What all of a hub's live blocks share: its settings, its output, and the state of its clock."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dealhall.broker.output import Output
from dealhall.broker.session import Session
from dealhall.journal.settings import HubSettings
from dealhall.protocol.shapes import Move

if TYPE_CHECKING:
    from dealhall.broker.pacing.turns import ActiveBlock

# Legal moves that are made for a seat before it is asked, by episode, turn and seat.
Injected = Mapping[tuple[int, int, str], list[Move]]


@dataclass
class HubState:
    settings: HubSettings
    output: Output
    start: int  # How many hubs have had this run. It keeps request ids from repeating.
    ready: list["ActiveBlock"]  # Those with nobody left to wait for.
    next_deadline: float = math.inf  # No open request ends before this.
    injected: Injected = field(default_factory=dict)
    paused_at: float | None = None
    last_call: bool = False  # Each block is to end with its present episode.
    shows_clocks: bool = False  # Somebody has said `live`. Until then, turns need not look for who did.

    def time(self, now: float) -> float:
        """As deadlines see it: it stands still in a pause."""
        return now if self.paused_at is None else self.paused_at

    def due_at(self, deadline: float) -> float:
        self.next_deadline = min(self.next_deadline, deadline)
        return deadline

    def new_id(self, session: Session) -> str:
        session.asked += 1
        return f"{self.start}.{session.asked}"
