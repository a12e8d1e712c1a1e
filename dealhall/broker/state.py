"""What all of a hub's blocks share: its settings, its output, and the state of its clock."""

import math
from collections.abc import Mapping

from dealhall.broker.output import Output
from dealhall.journal.settings import HubSettings
from dealhall.protocol.shapes import Move

# Legal moves that are made for a seat before it is asked, by episode, turn and seat.
Injected = Mapping[tuple[int, int, str], list[Move]]


class HubState:
    def __init__(self, settings: HubSettings, output: Output, injected: Injected) -> None:
        self.settings = settings
        self.output = output
        self.injected = injected
        self.ready: list[int] = []  # The blocks with nobody left to wait for, by first episode.
        self.next_deadline = math.inf  # No open request ends before this.
        self.paused_at: float | None = None
        self.reading_seconds = 0.0  # The longest that an episode waits for its people to read their briefs.
        self.ends_early = False  # Each block is to end with its present episode.
        self.shows_clocks = False  # Some agent is interactive. Until then, turns need not look for which.

    def time(self, now: float) -> float:
        """As deadlines see it: it stands still in a pause."""
        return now if self.paused_at is None else self.paused_at

    def due_at(self, deadline: float) -> float:
        if deadline < self.next_deadline:
            self.next_deadline = deadline
        return deadline

    def clear_deadline(self) -> None:
        """The caller then gives `due_at` every deadline that is still to come."""
        self.next_deadline = math.inf

    def take_ready(self, most: int) -> list[int]:
        taken, self.ready = self.ready[:most], self.ready[most:]
        return taken

    def pause(self, now: float) -> None:
        self.paused_at = self.time(now)

    def resume(self, now: float) -> float:
        """Return the length of the pause."""
        length, self.paused_at = now - self.time(now), None
        return length

    def end_early(self) -> None:
        self.ends_early = True

    def allow_reading(self, seconds: float) -> None:
        self.reading_seconds = seconds

    def show_clocks(self) -> None:
        self.shows_clocks = True
