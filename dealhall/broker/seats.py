"""The seats of a block in play: who holds each, what they are told, and what they owe by a deadline."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections import Counter
from typing import Any

import msgspec.msgpack

from dealhall.broker.session import Session
from dealhall.broker.state import HubState
from dealhall.journal.block import Block, route
from dealhall.journal.entries import Kind, Moment
from dealhall.protocol.errors import Code
from dealhall.protocol.shapes import Event, Message

_PROMPTS_TO_FAIL = 2  # That a stand-in leaves unanswered in a row, on an open floor.


def digest(value: Any) -> bytes:
    """The same in any order of keys."""
    return hashlib.blake2b(msgspec.msgpack.encode(value, order="sorted"), digest_size=16).digest()


class Seats:
    """The block takes its next step when the last request in `waiting` closes, or when its alarm rings."""

    def __init__(self, state: HubState, block: Block, sessions: dict[str, Session]) -> None:
        self.state = state
        self.block = block
        self.sessions = sessions
        self.waiting: dict[str, TimedRequest] = {}
        self.alarm = math.inf
        self.failures: dict[str, tuple[str, str]] = {}  # The incident for which a stand-in must give way.
        self.unanswered = Counter[str]()
        for seat, session in sessions.items():
            session.seats[block.plan.first] = seat

    def publish(self, kind: Kind, events: list[Event], *, urgent: bool = False) -> None:
        """Journal the events, and tell each seat those that it may see."""
        output, block, sessions = self.state.output, self.block, self.sessions
        episode, first, forgetful = block.episode, block.plan.first, block.forgetful
        output.write(kind, episode, events)
        for seat, seen in route(events, sessions, block.play.tables).items():
            if seen:
                output.tell_events(
                    sessions[seat], episode if seat in forgetful else first, episode, seen, urgent
                )

    def publish_refusals(self, events: list[Event]) -> None:
        for event in (event for event in events if self.sessions[event["seat"]].stands_in):
            if self.block.plan.place(event["seat"]).person:
                event["stand_in"] = True
            if event["tries_left"] <= 1 and event["code"] != Code.CROSSED:  # The last is for the next one.
                self.note_failure(event["seat"], "failed", self.block.public.refusal_in_words(event))
        self.block.refusals.extend(events)
        self.publish(Kind.REFUSAL, events, urgent=True)

    def tell(self, seat: str, *messages: Message) -> None:
        session = self.sessions[seat]
        for message in messages:
            if session.stands_in and message["type"] == "begin":
                for_person = bool(self.block.plan.place(seat).person)
                message = message | {"options": session.options, "for_person": for_person}
            self.state.output.tell(session, message)

    def ask(self, session: Session, message: Message, id: str, seconds: float) -> None:
        """A request that holds up no step."""
        message["id"], message["ms"] = id, max(0, round(1000 * seconds))
        self.state.output.tell(session, message, urgent=True)

    def end_message(self, seat: str) -> Message:
        return {"type": "end", "block": self.block.id_for(seat)}

    def incident(self, seat: str, kind: str, detail: str, now: float, table: int | None) -> None:
        at = Moment(self.block.episode, table, self.block.play.turn)
        self.state.output.incident(self.sessions[seat].who, kind, detail, now, at)
        if kind == "missed":
            self.unanswered[seat] += 1
            if self.unanswered[seat] >= _PROMPTS_TO_FAIL:
                self.note_failure(seat, "absent", "It stopped answering.")

    def note_refusal(self, refused: Event, now: float) -> None:
        """In the units of a replay, and not those of the wire."""
        words = self.block.public.refusal_in_words(refused)
        self.incident(refused["seat"], "refused", words, now, refused["table"])

    def note_failure(self, seat: str, kind: str, detail: str) -> None:
        """Of a stand-in, if there is another to take its place."""
        if self.sessions[seat].replaceable:
            self.failures.setdefault(seat, (kind, detail))

    def note_stand_in(self, seat: str, moves: int) -> None:
        """The rest of the seat's moves are its person's own."""
        if self.block.plan.place(seat).person:
            self.state.output.write(Kind.STAND_IN, self.block.episode, {"seat": seat, "moves": moves})

    def take_next_step(self) -> None:
        self.state.ready.append(self.block.plan.first)

    def set_alarm(self, time: float) -> None:
        self.alarm = self.state.due_at(time)

    def ring_alarm_early(self, now: float) -> None:
        if self.alarm < math.inf:
            self.set_alarm(now)

    def put_off(self, seconds: float) -> None:
        self.alarm += seconds
        for request in self.waiting.values():
            request.put_off(seconds)

    def check_deadlines(self, now: float) -> list["TimedRequest"]:
        """Ring the alarm if it is time, and return the requests that are overdue."""
        if self.alarm <= now:
            self.alarm = math.inf
            self.take_next_step()
        self.state.due_at(self.alarm)
        overdue = []
        for request in self.waiting.values():
            if request.session.status.clock_stopped:
                continue
            if request.deadline <= now:
                overdue.append(request)
            else:
                self.state.due_at(request.deadline)
        return overdue

    def hand_over(self, seat: str, session: Session, now: float) -> None:
        first, before = self.block.plan.first, self.sessions[seat]
        self.sessions[seat], session.seats[first] = session, before.seats.pop(first)
        self.failures.pop(seat, None)
        self.unanswered.pop(seat, None)
        self.state.output.tell(before, self.end_message(seat), urgent=True)
        if request := self.waiting.get(seat):
            request.hand_over(session, now)

    def vacate(self) -> None:
        for session in self.sessions.values():
            del session.seats[self.block.plan.first]


class TimedRequest(ABC):
    """What one seat owes by a deadline. Each time that it is sent it gets a new id, but no more time."""

    __slots__ = ("_ids", "_seats", "asked_at", "block", "deadline", "replies", "seat", "session")

    def __init__(self, seats: Seats, seat: str, now: float, extra_seconds: float) -> None:
        self.block = seats.block
        self.seat = seat
        self.session = seats.sessions[seat]
        self.replies: set[bytes] = set()
        self._seats = seats
        self._ids: dict[str, int] = {}  # With the number of updates sent before each.
        self.start_clock(now, extra_seconds)
        seats.waiting[seat] = self

    @abstractmethod
    def ask(self, now: float) -> None:
        """Send it, for all that is still owed."""

    @abstractmethod
    def take(self, reply: dict[str, Any], now: float) -> None: ...

    @property
    def moment(self) -> Moment:
        return Moment(self.block.episode)

    def owed_ids(self) -> list[str]:
        return list(self._ids)

    def start_clock(self, now: float, extra_seconds: float) -> None:
        state, self.asked_at = self._seats.state, now
        start = now if state.paused_at is None else state.paused_at
        self.deadline = deadline = start + state.settings.move_seconds + extra_seconds
        if deadline < state.next_deadline:
            state.due_at(deadline)

    def waits_on(self, id: str) -> bool:
        """Whether anything that was last asked for under this id is still owed."""
        return True

    def stop_clock(self, now: float) -> None:
        self.asked_at = now

    def run_clock(self, now: float) -> None:
        self.deadline = self._seats.state.due_at(self.deadline + now - self.asked_at)
        self.asked_at = now

    def put_off(self, seconds: float) -> None:
        self.deadline += seconds

    def ask_again(self, now: float) -> None:
        """Of an agent that has lost track of it."""
        self.session.close_ids(self._ids)
        self._ids.clear()
        self.ask(now)

    def hand_over(self, session: Session, now: float) -> None:
        self.session.remember_late(self._ids)
        self.session.close_ids(self._ids)
        self._ids.clear()
        self.session = session
        self.start_clock(now, 0)

    def give_up(self, cause: str) -> None:
        self.session.remember_late(self._ids)
        self._close()

    def _send(self, message: Message, tables: int, now: float) -> None:
        session, state = self.session, self._seats.state
        message["id"] = id = session.new_id(self)
        now = self.asked_at if session.queues else now
        left = self.deadline - (now if state.paused_at is None else state.paused_at)
        message["ms"] = int(1000 * left + 0.5) if left > 0 else 0
        self._ids[id] = session.stream.seq if session.stream else 0
        session.frame_limit.adjust(2 + 2 * tables)
        state.output.tell(session, message, urgent=True)

    def _close(self) -> None:
        self.session.close_ids(self._ids)
        del (seats := self._seats).waiting[self.seat]
        if not seats.waiting:
            seats.take_next_step()


class EndRequest(TimedRequest):
    """Asks a seat to confirm the end of its block, so that its last records are in before it is let go."""

    def ask(self, now: float) -> None:
        self._send(self._seats.end_message(self.seat), 0, now)

    def take(self, reply: dict[str, Any], now: float) -> None:
        self.session.misses.answered()
        self._close()
