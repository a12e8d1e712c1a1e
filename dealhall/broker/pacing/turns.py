"""A block in play: asks its seats for their moves, keeps their deadlines, and tells them what happened."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import msgspec.msgpack

from dealhall.broker.catchup import begin_message, events_message, past_requests
from dealhall.broker.pacing.turn_moves import TurnMoves
from dealhall.broker.session import Session
from dealhall.broker.state import HubState
from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.market.table import Table
from dealhall.protocol.shapes import Event, Message


def digest(value: Any) -> bytes:
    """The same in any order of keys."""
    return hashlib.blake2b(msgspec.msgpack.encode(value, order="sorted"), digest_size=16).digest()


class OpenRequest:
    """What one seat owes in one turn. A retry gets a new id, but the same deadline."""

    __slots__ = ("answers", "asked_at", "deadline", "ids", "live", "replies", "session")

    def __init__(self, live: "ActiveBlock", session: Session, answers: TurnMoves) -> None:
        self.live = live
        self.session = session
        self.answers = answers
        self.ids: dict[str, int] = {}  # With the number of updates sent before each.
        self.replies: set[bytes] = set()  # Digests of those that would count again if taken twice.
        self.asked_at = self.deadline = 0.0


class ActiveBlock:
    """In turns. `OpenFloor` is the other pacing."""

    def __init__(self, state: HubState, block: Block, sessions: dict[str, Session]) -> None:
        self.block = block
        self.sessions = sessions
        self.waiting: dict[str, OpenRequest] = {}
        self.ending = False
        self.record_keys: set[bytes] = set()
        self.alarm = math.inf  # When it steps with nobody to wait for, as at the end of a break.
        self._state = state
        self._answers: dict[str, TurnMoves] = {}
        self._resting = False
        self._added = 0.0  # Seconds, by the host, to the present phase.
        self._stand_in_moves: dict[str, int] = {}  # In this turn, by seat.
        for seat, session in sessions.items():
            session.seats[self] = seat

    def step(self, now: float) -> bool:
        """End the turn or the break, and go on to the next. Return whether that ended an episode."""
        block, state = self.block, self._state
        was_resting, self._resting = self._resting, False
        if not was_resting:
            self._publish(Kind.TURN, events := self._end_turn(now))
        if ended := not was_resting and not block.in_episode:
            state.output.write(Kind.OUTCOME, block.episode, block.outcome(events))
        if ended and state.settings.break_seconds:
            self._resting, self._added, self._answers = True, 0, {}
            self.alarm = state.due_at(now + state.settings.break_seconds)
            self.show_clocks(now)
        else:
            self.ask_all(now)
        return ended

    def _end_turn(self, now: float) -> list[Event]:
        block = self.block
        for refusal in block.refusals:  # Only now, since a turn that a restart cuts short does not count.
            self._state.output.incident(
                self.sessions[refusal["seat"]].who, "refused", refusal["message"], now
            )
        for seat, answers in self._answers.items():
            for reason in answers.forfeits:
                self._state.output.incident(self.sessions[seat].who, "failed", reason, now)
        while self._stand_in_moves:
            self._note_stand_in(*self._stand_in_moves.popitem())
        return block.step({seat: answers.held for seat, answers in self._answers.items()})

    def ask_all(self, now: float, extra: dict[str, float] | None = None) -> None:
        """Ask every seat that is due, with `extra` seconds for those that must first catch up."""
        block = self.block
        self.ending = block.over or (self._state.last_call and not block.in_episode)
        if not block.in_episode and not self.ending:
            self._open_episode()
        self._call(now, extra)
        if self._state.shows_clocks:
            self.show_clocks(now)

    def _call(self, now: float, extra: dict[str, float] | None) -> None:
        block, settings, injected = self.block, self._state.settings, self._state.injected
        self._added = 0
        due: dict[str, list[Table]] = {seat: [] for seat in self.sessions} if self.ending else block.play.due
        self._answers = {}
        for seat, tables in due.items():
            session = self.sessions[seat]
            self._answers[seat] = answers = TurnMoves(block, seat, tables, settings.tries)
            if (
                injected
                and not self.ending
                and (moves := injected.get((block.episode, block.play.turn, seat)))
            ):
                answers.take([dict(move) for move in moves])
                if not answers.open:
                    continue
            if self.ending and (session.presence.absent or not session.confirms):
                self._state.output.tell(session, self._end(seat))
            elif session.presence.absent:
                if session.presence.should_probe(now):
                    session.remember_late(self._send(OpenRequest(self, session, answers), tables, 0))
                answers.give_up_all("absent")
            else:
                self.waiting[seat] = request = OpenRequest(self, session, answers)
                self.start_clock(request, now, extra.get(seat, 0) if extra else 0)
                self._ask(request, tables, now)
        if not self.waiting:
            self._state.ready.append(self)

    def _open_episode(self) -> None:
        block = self.block
        ends = {seat: self._end(seat) for seat in block.forgetful if block.episode >= block.plan.first}
        opening = block.open_episode()
        for seat, end in ends.items():
            for message in (end, begin_message(block, seat)):
                self._state.output.tell(self.sessions[seat], message)
        self._publish(Kind.BRIEF, opening)
        for seat, session in self.sessions.items():
            if session.stands_in:
                self._note_stand_in(seat, 0)

    def _note_stand_in(self, seat: str, moves: int) -> None:
        """The rest of the seat's moves are its person's own."""
        if self.block.plan.place(seat).person:
            self._state.output.write(Kind.STAND_IN, self.block.episode, {"seat": seat, "moves": moves})

    def clock(self, now: float, seat: str | None = None) -> Message | None:
        """A seat that is due is shown its own deadline, and any other the last."""
        if not (phase := self._phase(seat)):
            return None
        name, ends, seconds = phase
        ms = max(0, round(1000 * (ends - self._state.time(now))))
        clock = {"type": "clock", "block": self.block.id_for(seat or ""), "phase": name, "ms": ms}
        whole = max(ms, round(1000 * (seconds + self._added)))
        return clock | {"of": whole, "paused": self._state.paused_at is not None}

    def _phase(self, seat: str | None) -> tuple[str, float, float] | None:
        """Its name, its end and its length."""
        if self._resting:
            return "break", self.alarm if self.alarm < math.inf else 0, self._state.settings.break_seconds
        if self.ending:
            return None
        requests = [self.waiting[seat]] if seat in self.waiting else self.waiting.values()
        return "turn", max((r.deadline for r in requests), default=0), self._state.settings.move_seconds

    def show_clocks(self, now: float, only: str | None = None) -> None:
        for seat, session in self.sessions.items():
            if session.live and only in (None, seat) and (clock := self.clock(now, seat)):
                self._state.output.tell(session, clock)

    def put_off(self, seconds: float, *, added: bool) -> None:
        """Move its deadlines, after a pause or for `added` time."""
        self._added += seconds * added
        self.alarm += seconds
        for request in self.waiting.values():
            request.deadline += seconds

    def end_break(self, now: float) -> None:
        if self._resting and self.alarm < math.inf:
            self.alarm = self._state.due_at(now)

    def hand_over(self, seat: str, session: Session, now: float) -> None:
        """Give a seat to another, with a whole allowance. The caller then retells it, and asks again."""
        before, self.sessions[seat] = self.sessions[seat], session
        session.seats[self] = before.seats.pop(self)
        self._state.output.tell(before, self._end(seat), urgent=True)
        if request := self.waiting.get(seat):
            for id in request.ids:
                del before.requests[id]
                before.remember_late(id)
            request.ids.clear()
            request.session = session
            self.start_clock(request, now, 0)

    def _end(self, seat: str) -> Message:
        return {"type": "end", "block": self.block.id_for(seat)}

    def start_clock(self, request: OpenRequest, now: float, extra: float) -> None:
        state, request.asked_at = self._state, now
        request.deadline = state.due_at(state.time(now) + state.settings.move_seconds + extra)

    def ask_again(self, seat: str, now: float) -> None:
        """Tell a seat that has just been retold the block where the open turn stands."""
        session, answers, request = self.sessions[seat], self._answers.get(seat), self.waiting.get(seat)
        if answers and not self.ending:
            moves = [move for held in answers.held.values() for move in held]
            for message in past_requests(self.block, seat, moves, answers.refusals, answers.open):
                self._state.output.tell(session, message)
        if request:
            for id in request.ids:
                del session.requests[id]
            request.ids.clear()
            first_tries_first = sorted(
                request.answers.open.values(), key=lambda t: t.id in request.answers.errors
            )
            self._ask(request, first_tries_first, now)
        elif self.ending:
            self._state.output.tell(session, self._end(seat))

    def take(self, request: OpenRequest, reply: dict[str, Any], now: float) -> None:
        if request.replies and digest(reply) in request.replies:
            return  # Sent twice, counted once.
        answers = request.answers
        if self.ending:
            refused = []
        elif request.session.stands_in:
            before = answers.moves - self._stand_in_moves.get(answers.seat, 0)
            refused = answers.take(reply["moves"])
            self._stand_in_moves[answers.seat] = answers.moves - before
        else:
            refused = answers.take(reply["moves"])
        for forfeit in reply.get("forfeits", ()):
            if answers.give_up(forfeit["table"], "failed", reason=forfeit["reason"]):
                answers.forfeits += (forfeit["reason"],)
        if refused:
            self.block.refusals += refused
            self._publish(Kind.REFUSAL, refused, urgent=True)
        if not answers.open:
            request.session.presence.answered()
            self.close(request)
            return
        if refused or any(move["type"] == "say" and move["table"] in answers.open for move in reply["moves"]):
            request.replies.add(digest(reply))
        spoiled = {event["table"] for event in refused}
        if again := [table for number, table in answers.open.items() if number in spoiled]:
            self._ask(request, again, now)

    def give_up(self, request: OpenRequest, cause: str) -> None:
        request.answers.give_up_all(cause)
        for id in request.ids:
            request.session.remember_late(id)
        self.close(request)

    def close(self, request: OpenRequest) -> None:
        for id in request.ids:
            del request.session.requests[id]
        del self.waiting[request.answers.seat]
        if not self.waiting:
            self._state.ready.append(self)

    def _ask(self, request: OpenRequest, tables: Iterable[Table], now: float) -> None:
        session = request.session
        id = self._send(request, tables, max(0, round(1000 * (request.deadline - self._state.time(now)))))
        request.ids[id] = session.stream.seq if session.stream else 0
        session.requests[id] = request

    def _send(self, request: OpenRequest, tables: Iterable[Table], ms: int) -> str:
        session, answers = request.session, request.answers
        if self.ending:
            message = self._end(answers.seat)
        else:
            message = self.block.request(answers.seat, tables, session.lean)
            message["type"] = "request"
            if answers.errors:
                for ask in message["tables"]:
                    if ask["table"] in answers.errors:
                        ask["error"] = answers.errors[ask["table"]]
        message["id"] = id = self._state.new_id(session)
        message["ms"] = ms
        session.budget.adjust(2 + 2 * len(answers.open))
        self._state.output.tell(session, message, urgent=True)
        return id

    def _publish(self, kind: Kind, events: list[Event], *, urgent: bool = False) -> None:
        output = self._state.output
        output.write(kind, self.block.episode, events)
        for seat, seen in self.block.route(events).items():
            if seen:
                output.tell(self.sessions[seat], events_message(self.block, seat, seen), urgent=urgent)
