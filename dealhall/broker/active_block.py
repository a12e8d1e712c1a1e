"""Takes a block through its episodes, the breaks between them, and its end. Its pacing gathers the moves."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

from dealhall.broker.history import begin_message
from dealhall.broker.pacing import Pacing, Phase
from dealhall.broker.pacing.floor import OpenFloor
from dealhall.broker.pacing.turns import Turns
from dealhall.broker.reading import Reading
from dealhall.broker.seats import EndRequest, Seats
from dealhall.broker.session import Session
from dealhall.broker.status import Status
from dealhall.journal.entries import Entry, Kind
from dealhall.protocol.shapes import Message

_TURN = Kind.TURN  # Looking a member up is slow.
_NO_EXTRA: Mapping[str, float] = {}
_SECONDS_ON_RETURN = 15  # The least that a move is allowed after a hold, if moves are allowed so long.


class ActiveBlock:
    def __init__(self, seats: Seats, restarted_seats: Collection[str] = ()) -> None:
        """The holders of `restarted_seats` get a fresh process between episodes: see `memory`."""
        self.seats = seats
        self.block = seats.block
        self.sessions = seats.sessions
        self.record_keys: set[bytes] = set()  # Digests of the records that are in the journal.
        self.ending = False
        self.parked = False  # Between episodes, until `stale_seats` is empty.
        self.stale_seats: set[str] = set()  # Those whose process could remember the last episode.
        self.reading: Reading | None = None  # From an episode's briefs to its first turn.
        self.held_at: float | None = None  # While it waits for somebody, the time at which it stands.
        self._state = seats.state
        self._pacing: Pacing = (OpenFloor if self.block.open_floor else Turns)(seats)
        self._restarted_seats = restarted_seats
        self._dismissed: Collection[str] = ()  # The restarted seats, from an episode's end to the next.
        self._break_seconds: float | None = None  # During a break.

    def take_up(self, entries: Sequence[Entry]) -> None:
        """Take up any reading that the block's entries leave unfinished, and the time that they add."""
        self.reading = Reading.of(self.seats, entries)
        for kind, episode, body, *_ in entries:
            if kind == Kind.TIME and episode == self.block.episode and body["phase"] == self._phase:
                self._lengthen(body["seconds"], body["turn"])

    def step(self, now: float) -> bool:
        """End the turn or the wait, and go on to the next. Return whether that ended an episode."""
        block, state, ended = self.block, self._state, False
        if self.held_at is not None:
            self.release(now)
        if self.reading:
            self.reading.end()
            self.reading = None
        elif block.in_episode:
            self.seats.publish(_TURN, events := self._pacing.end_turn(now))
            if ended := not block.in_episode:
                state.output.write(Kind.OUTCOME, block.episode, block.outcome(events))
        self._break_seconds = (ended and state.settings.break_seconds) or None
        self.go_on(now)
        return ended

    def go_on(self, now: float, extra_seconds: Mapping[str, float] = _NO_EXTRA) -> None:
        """`extra_seconds` are for the seats that must first catch up."""
        if self._break_seconds and not self._state.ends_early:
            self.seats.set_alarm(now + self._break_seconds)
        elif not self.block.in_episode:
            self._between_episodes(now, extra_seconds)
        if self.reading:
            self.reading.begin(now)
        elif self.block.in_episode:
            self._pacing.begin_turn(now, extra_seconds)
        if self._state.shows_clocks:
            self.show_clocks(now)

    def _between_episodes(self, now: float, extra_seconds: Mapping[str, float]) -> None:
        block, self._break_seconds = self.block, None
        if block.over or self._state.ends_early:
            self.ending = True
            self._ask_to_end(self.sessions, now, extra_seconds)
        elif self._restarted_seats and block.episode >= block.plan.first and not self._dismissed:
            self._dismissed = self._restarted_seats
            for seat in self._dismissed:
                status = self.sessions[seat].status
                if not status.out and status is not Status.ABSENT_RESTARTING:  # That one was told nothing.
                    self.stale_seats.add(seat)
            self._ask_to_end(self._dismissed, now, extra_seconds)
        elif self.stale_seats:
            self.parked = True
        else:
            self._open_episode()

    def _ask_to_end(self, seats: Iterable[str], now: float, extra_seconds: Mapping[str, float]) -> None:
        for seat in seats:
            if self.sessions[seat].confirms and not self.sessions[seat].status.absent:
                EndRequest(self.seats, seat, now, extra_seconds.get(seat, 0)).ask(now)
            else:
                self.seats.tell(seat, self.seats.end_message(seat))
        if not self.seats.waiting:
            self.seats.take_next_step()

    def _open_episode(self) -> None:
        block, seats = self.block, self.seats
        forgetful = block.forgetful if block.episode >= block.plan.first else ()
        for seat in forgetful:
            if seat not in self._dismissed:
                seats.tell(seat, seats.end_message(seat))
        self._dismissed = ()
        opening = block.open_episode()
        for seat in forgetful:
            seats.tell(seat, begin_message(block, seat))
        seats.publish(Kind.BRIEF, opening)
        for seat, session in self.sessions.items():
            if session.stands_in:
                seats.note_stand_in(seat, 0)
        self.reading = Reading.of(seats)

    def process_ended(self, seat: str) -> None:
        self.stale_seats.discard(seat)
        if self.parked and not self.stale_seats:
            self.parked = False
            self.seats.take_next_step()

    def has_history_for(self, seat: str) -> bool:
        """A seat that is done with an episode which it must forget is not sent it again."""
        return seat not in self._dismissed or seat in self.seats.waiting

    def ask_again(self, seat: str, now: float) -> None:
        """Tell a seat that has just been sent the block's history how things stand."""
        self._pacing.catch_up(seat, now)
        if self.reading:
            self.reading.ask(seat, now)
        if request := self.seats.waiting.get(seat):
            request.ask_again(now)
        elif self.ending:
            self.seats.tell(seat, self.seats.end_message(seat))
        self.show_clocks(now, seat)

    def hand_over(self, seat: str, session: Session, now: float) -> None:
        """Give a seat to another, with its time in full. The caller then sends it the history."""
        self.seats.hand_over(seat, session, now)
        self._pacing.handed_over(seat)

    # The clock.

    def clock(self, now: float, seat: str | None = None) -> Message | None:
        if self.reading:
            phase = self.reading.phase
        elif self.block.in_episode:
            phase = self._pacing.phase(seat)
        elif self._break_seconds is not None:
            phase = Phase(
                "break", self.seats.alarm if self.seats.alarm < math.inf else 0, self._break_seconds
            )
        else:
            return None
        ms = max(0, round(1000 * (phase.ends - self._time(now))))
        clock = {"type": "clock", "block": self.block.id_for(seat or ""), "phase": phase.name, "ms": ms}
        return clock | {
            "of": max(ms, round(1000 * phase.seconds)),
            "paused": self._state.paused_at is not None or self.held_at is not None,
        }

    def show_clocks(self, now: float, only: str | None = None) -> None:
        for seat, session in self.sessions.items():
            if session.interactive and only in (None, seat) and (clock := self.clock(now, seat)):
                self.seats.tell(seat, clock)

    def _time(self, now: float) -> float:
        return self._state.time(now) if self.held_at is None else self.held_at

    @property
    def _phase(self) -> str:
        return "reading" if self.reading else "play" if self.block.in_episode else "break"

    def add_time(self, seconds: float, now: float) -> None:
        if self.block.in_episode or self._break_seconds:
            body = {"phase": self._phase, "turn": (turn := self.block.play.turn), "seconds": seconds}
            self._state.output.write(Kind.TIME, self.block.episode, body)
            self._put_off(self._lengthen(seconds, turn))
            self.show_clocks(now)

    def _lengthen(self, seconds: float, turn: int) -> float:
        """Return how much later the present deadlines fall."""
        if self.reading:
            self.reading.lengthen(seconds)
        elif self.block.in_episode:
            return self._pacing.lengthen(seconds, turn)
        else:
            self._break_seconds = (self._break_seconds or self._state.settings.break_seconds) + seconds
        return seconds

    def resume(self, paused_seconds: float, now: float) -> None:
        self._put_off(paused_seconds)
        if self.held_at is not None:
            self.held_at += paused_seconds
        self.show_clocks(now)
        self._pacing.hold(now, held=self.held_at is not None)

    def needs(self, seat: str) -> bool:
        """Whether the seat's holder could lose anything by being away now."""
        return self.block.in_episode and (self.reading or self._pacing).needs(seat)

    def hold(self, now: float) -> None:
        """Stop this block's clocks until `release`. Call it often, so that new requests tell true times."""
        held_at, self.held_at = self.held_at, self._state.time(now)
        if held_at is None:
            self._pacing.hold(now, held=True)
            self.show_clocks(now)
        else:
            self._put_off(self.held_at - held_at)

    def release(self, now: float) -> None:
        self.hold(now)
        self.held_at = None
        earliest = self._state.time(now) + min(_SECONDS_ON_RETURN, self._state.settings.move_seconds)
        for request in self.seats.waiting.values():
            request.put_off(max(0, earliest - request.deadline))
        self._state.due_at(now)
        self.show_clocks(now)
        self._pacing.hold(now, held=False)

    def _put_off(self, seconds: float) -> None:
        self.seats.put_off(seconds)
        (self.reading or self._pacing).put_off(seconds)

    def end_break(self, now: float) -> None:
        if self._break_seconds is not None:
            self.seats.ring_alarm_early(now)
