"""The wait at the start of an episode, while its people read their briefs and no other clock runs."""

import math
from collections.abc import Collection, Iterable
from typing import Any

from dealhall.broker.pacing import Phase
from dealhall.broker.seats import Seats
from dealhall.journal.entries import Entry, Kind


class ReadRequest:
    """Any reply to it says that a person is ready."""

    def __init__(self, reading: "Reading", seats: Seats, seat: str) -> None:
        self.block = seats.block
        self.replies: set[bytes] = set()
        self.session = seats.sessions[seat]
        self.id = self.session.new_id(self)
        self._reading = reading
        self._seat = seat

    def owed_ids(self) -> list[str]:
        return [self.id]

    def take(self, reply: dict[str, Any], now: float) -> None:
        self._reading.mark_ready([self._seat], "said")


class Reading:
    """It ends when nobody is left to wait for, or at its limit. Only a person who has their seat is awaited.

    Each person's seat gets one `ready` entry, by the end at the latest. So a new hub knows whom to ask.
    """

    def __init__(self, seats: Seats, unready: Collection[str]) -> None:
        self._seats = seats
        self._unready = list(unready)
        self._asked: dict[str, ReadRequest] = {}
        self._seconds = seats.state.reading_seconds
        self._ends = 0.0

    @classmethod
    def of(cls, seats: Seats, entries: Iterable[Entry] = ()) -> "Reading | None":
        """What is left of it in the block's open episode, after what the journal has of the block."""
        block = seats.block
        if not (seats.state.reading_seconds and block.in_episode):
            return None
        own = [entry for entry in entries if entry.episode == block.episode]
        ready = {entry.body["seat"] for entry in own if entry.kind == Kind.READY}
        unready = [place.seat for place in block.plan.places if place.person and place.seat not in ready]
        return cls(seats, unready) if unready and all(e.kind != Kind.TURN for e in own) else None

    @property
    def phase(self) -> Phase:
        return Phase("reading", self._ends, self._seconds)

    def begin(self, now: float) -> None:
        self._ends = self._seats.state.time(now) + self._seconds
        self._seats.set_alarm(self._ends)
        for seat in self._unready:
            self.ask(seat, now)
        self._set_alarm()

    def ask(self, seat: str, now: float) -> None:
        """Whoever holds the seat now, if they are to be waited for."""
        seats, session = self._seats, self._seats.sessions[seat]
        self._forget(seat)
        if seat in self._unready and not (session.stands_in or session.status.absent):
            self._asked[seat] = request = ReadRequest(self, seats, seat)
            message = {"type": "read", "block": seats.block.id_for(seat), "episode": seats.block.episode}
            seats.ask(session, message, request.id, self._ends - seats.state.time(now))
        self._set_alarm()

    def stop_waiting(self, seat: str) -> None:
        self._forget(seat)
        self._set_alarm()

    def mark_ready(self, seats: Collection[str], cause: str) -> None:
        for seat in [seat for seat in self._unready if seat in seats]:
            self._unready.remove(seat)
            body = {"seat": seat, "cause": cause}
            self._seats.state.output.write(Kind.READY, self._seats.block.episode, body)
            self.stop_waiting(seat)

    def lengthen(self, seconds: float) -> None:
        self._seconds += seconds

    def put_off(self, seconds: float) -> None:
        self._ends += seconds

    def needs(self, seat: str) -> bool:
        return seat in self._asked

    def end(self) -> None:
        self.mark_ready(list(self._asked), "timeout")
        self.mark_ready(self._unready, "away")

    def _forget(self, seat: str) -> None:
        if request := self._asked.pop(seat, None):
            request.session.close_ids([request.id])

    def _set_alarm(self) -> None:
        if self._seats.alarm < math.inf:  # Once it has rung, the block's next step is on its way.
            self._seats.set_alarm(self._ends if self._asked else -math.inf)
