"""Pacing in turns: the due seats are asked, and their moves take effect together, in the game's order."""

from collections.abc import Iterable, Mapping
from typing import Any

from dealhall.broker.history import past_requests
from dealhall.broker.pacing import Phase
from dealhall.broker.pacing.turn_moves import TurnMoves
from dealhall.broker.seats import Seats, TimedRequest, digest
from dealhall.journal.entries import Kind, Moment
from dealhall.market.table import Table
from dealhall.protocol.shapes import Event


class TurnRequest(TimedRequest):
    """What one seat owes in one turn."""

    __slots__ = ("_asked_again", "_moves")

    def __init__(self, seats: Seats, moves: TurnMoves, now: float, extra_seconds: float) -> None:
        TimedRequest.__init__(self, seats, moves.seat, now, extra_seconds)
        self._moves = moves
        self._asked_again: dict[int, str] | None = None  # For each table, the id of its latest try.

    @property
    def moment(self) -> Moment:
        return Moment(self.block.episode, next(iter(self._moves.open), None), self.block.play.turn)

    def ask(self, now: float, tables: Iterable[Table] | None = None) -> None:
        moves = self._moves
        if tables is None:  # First tries come first.
            tables = sorted(moves.open.values(), key=lambda table: table.id in moves.errors)
        self._send(moves.request(tables, self.session.lean), len(moves.open), now)

    def take(self, reply: dict[str, Any], now: float) -> None:
        session, moves = self.session, self._moves
        assert session.stream
        if (seq := self._ids[reply["request"]]) > session.stream.confirmed:
            session.stream.confirm(seq)
        if self.replies and digest(reply) in self.replies:
            return  # Sent twice, counted once.
        refused = (
            moves.take_from_stand_in(reply["moves"]) if session.stands_in else moves.take(reply["moves"])
        )
        if "forfeits" in reply:
            moves.forfeit(reply["forfeits"])
        if refused:
            self._seats.publish_refusals(refused)
        if not moves.open:
            session.misses.answered()
            self._close()
            return
        if refused or any(move["type"] == "say" and move["table"] in moves.open for move in reply["moves"]):
            self.replies.add(digest(reply))
        refused_at = {event["table"] for event in refused}
        if again := [table for number, table in moves.open.items() if number in refused_at]:
            self.ask(now, again)
            latest = {table.id: next(reversed(self._ids)) for table in again}
            self._asked_again = (self._asked_again or {}) | latest

    def waits_on(self, id: str) -> bool:
        first, again = next(iter(self._ids)), self._asked_again or {}
        return any(id == (again[n] if again.get(n) in self._ids else first) for n in self._moves.open)

    def give_up(self, cause: str) -> None:
        self._moves.give_up_all(cause)
        super().give_up(cause)


class Turns:
    def __init__(self, seats: Seats) -> None:
        self._seats = seats
        self._moves: dict[str, TurnMoves] = {}  # Of the open turn, by seat.
        self._added = 0.0

    def begin_turn(self, now: float, extra_seconds: Mapping[str, float]) -> None:
        seats, added = self._seats, self._added  # Only a turn that is asked again begins with any.
        block, state = seats.block, seats.state
        tries = state.settings.tries
        if block.refusals:  # An earlier hub stopped in this turn. It is played again, with every try.
            block.refusals.clear()
            state.output.write(Kind.AGAIN, block.episode, None)
        for seat, tables in block.play.due.items():
            session = seats.sessions[seat]
            self._moves[seat] = moves = TurnMoves(block, seat, tables, tries)
            if state.injected and (injected := state.injected.get((block.episode, block.play.turn, seat))):
                moves.take([dict(move) for move in injected])
                if not moves.open:
                    continue
            if not session.status.absent:
                extra = extra_seconds.get(seat, 0) + added if extra_seconds else added
                TurnRequest(seats, moves, now, extra).ask(now, tables)
                continue
            if not session.status.out and session.misses.should_probe(now):
                session.frame_limit.adjust(2 + 2 * len(moves.open))
                seats.ask(session, moves.request(tables, session.lean), session.new_id(None), 0)
            moves.give_up_all("absent")
        if not seats.waiting:
            seats.take_next_step()

    def end_turn(self, now: float) -> list[Event]:
        seats, by_seat, self._moves, self._added = self._seats, self._moves, {}, 0
        # Only now, since a turn that a restart cuts short does not count.
        for refusal in seats.block.refusals:
            seats.note_refusal(refusal, now)
        held = {}
        for seat, moves in by_seat.items():
            held[seat] = moves.held
            for table, reason in moves.forfeits:
                seats.incident(seat, "failed", reason, now, table)
            if moves.by_stand_in is not None:
                seats.note_stand_in(seat, moves.by_stand_in)
        return seats.block.step(held)

    def catch_up(self, seat: str, now: float) -> None:
        if moves := self._moves.get(seat):
            held = [move for at_table in moves.held.values() for move in at_table]
            self._seats.tell(seat, *past_requests(self._seats.block, seat, held, moves.refusals, moves.open))

    def handed_over(self, seat: str) -> None:
        """The moves that it has made stand, and its request has gone over with it."""

    def lengthen(self, seconds: float, turn: int) -> float:
        if turn == self._seats.block.play.turn:
            self._added += seconds
        return seconds

    def put_off(self, seconds: float) -> None:
        """Its requests keep their own deadlines."""

    def needs(self, seat: str) -> bool:
        return seat in self._seats.waiting

    def hold(self, now: float, *, held: bool) -> None:
        """Replies are taken all the while."""

    def phase(self, seat: str | None) -> Phase:
        """A seat that is due is shown its own deadline, and any other the last."""
        waiting = self._seats.waiting
        requests = [waiting[seat]] if seat in waiting else waiting.values()
        ends = max((request.deadline for request in requests), default=0)
        return Phase("turn", ends, self._seats.state.settings.move_seconds + self._added)
