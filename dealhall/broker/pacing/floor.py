"""Pacing on an open floor: each move takes effect as it arrives, until the bell."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from dealhall.broker.pacing import Phase
from dealhall.broker.pacing.turn_moves import check_talk, refused_event, without_nulls
from dealhall.broker.seats import Seats, digest
from dealhall.broker.session import AgentKind
from dealhall.journal.entries import Kind
from dealhall.protocol import limits
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import MALFORMED
from dealhall.protocol.shapes import Event, Move


class FloorSeat:
    """One holder's place on the floor, for one episode. A reply to any of its ids counts, until the bell."""

    def __init__(self, floor: "OpenFloor", seats: Seats, seat: str) -> None:
        self.block = seats.block
        self.seat = seat
        self.session = seats.sessions[seat]
        self.replies: set[bytes] = set()
        self._floor = floor
        self._seats = seats
        self._ids: list[str] = []
        self._prompt: str | None = None  # The id of its latest request, until it replies.
        self._prompted: list[int] = []  # The tables of that request.

    def invite(self, seconds: float) -> None:
        """The id stays the same through a reconnection, so that a reply can safely be sent again."""
        if not self._ids:
            self._ids.append(self.session.new_id(self))
        message = {"type": "floor", "block": self.block.id_for(self.seat), "episode": self.block.episode}
        self._seats.ask(self.session, message, self._ids[0], seconds)

    def prompt(self, seconds: float) -> None:
        block, seat, session = self.block, self.seat, self.session
        tables = [t for t in block.play.due.get(seat, ()) if t.open and (seat, t.id) not in block.moved]
        if tables and session.kind is not AgentKind.PERSON and not session.interactive:
            self._prompt, self._prompted = session.new_id(self), [table.id for table in tables]
            self._ids.append(self._prompt)
            session.frame_limit.adjust(2 + 2 * len(tables))
            request = block.request(seat, tables, session.lean)
            self._seats.ask(session, request, self._prompt, seconds)

    def owed_ids(self) -> list[str]:
        return [self._prompt] if self._prompt else []

    def take(self, reply: dict[str, Any], now: float) -> None:
        if self._seats.state.paused_at is not None or self._floor.held:
            self._floor.defer(self, reply)
            return
        if (key := digest(reply)) in self.replies:
            return  # Sent twice, counted once.
        self.replies.add(key)
        if reply["request"] == self._prompt:
            self._prompt = None
        played = 0
        for move in reply["moves"]:
            played += self._floor.play(self.seat, without_nulls(move) | {"table": move["table"]}, now)
        if self.session.stands_in:
            self._seats.note_stand_in(self.seat, played)
        for forfeit in reply.get("forfeits", ()):
            if self._note_default(forfeit["table"], "failed", reason=forfeit["reason"]):
                self._seats.incident(self.seat, "failed", forfeit["reason"], now, forfeit["table"])

    def end_turn(self, now: float) -> None:
        owed = self._prompted if self._prompt else []
        if missed := [table for table in owed if self._note_default(table, "missed")]:
            words = "It did not answer a prompt within its turn of the open floor."
            self._seats.incident(self.seat, "missed", words, now, missed[0])
        self._prompt = None

    def close(self) -> None:
        self.session.remember_late(self._ids)
        self.session.close_ids(self._ids)

    def _note_default(self, table: int, cause: str, **detail: str) -> bool:
        """Note that it failed to move at a table where it was prompted, if it still could have."""
        block, seat = self.block, self.seat
        if table not in self._prompted or not block.play.tables[table].open or (seat, table) in block.moved:
            return False
        notice = {"type": "defaulted", "table": table, "cause": cause, **detail}
        self._seats.publish(Kind.TURN, block.move(seat, notice), urgent=True)
        return True


class OpenFloor:
    """Turns only mark the time. A program is prompted on its own turns, so it need know no other pacing."""

    def __init__(self, seats: Seats) -> None:
        self._seats = seats
        self._block = seats.block
        self._on_floor: dict[str, FloorSeat] = {}  # Empty between episodes.
        self.held = False
        self._deferred: list[tuple[FloorSeat, dict[str, Any]]] = []  # Replies that wait for the clock to run.
        self._deferred_counts = Counter[FloorSeat]()
        self._made: dict[tuple[str, int], list[Move]] = defaultdict(list)  # In this turn.
        self._refusals = Counter[str]()  # Likewise.
        self._turn_ends = self._added = 0.0
        self._stretch = 0.0  # What added time gives each turn that is left.

    @property
    def _turn_seconds(self) -> float:
        return self._seats.state.settings.floor_seconds / self._block.play.turns + self._stretch

    @property
    def _bell(self) -> float:
        return self._turn_ends + (self._block.play.turns - self._block.play.turn) * self._turn_seconds

    def begin_turn(self, now: float, extra_seconds: Mapping[str, float]) -> None:
        if opening := not self._on_floor:
            self._turn_ends = now
            self._on_floor = {seat: FloorSeat(self, self._seats, seat) for seat in self._seats.sessions}
        self._turn_ends += self._turn_seconds
        self._seats.set_alarm(self._turn_ends)
        for seat, floor_seat in self._on_floor.items():
            if opening:
                self.catch_up(seat, now)
            else:
                floor_seat.prompt(self._turn_ends - self._seats.state.time(now))

    def end_turn(self, now: float) -> list[Event]:
        for floor_seat in self._on_floor.values():
            floor_seat.end_turn(now)
        self._made.clear()
        self._refusals.clear()
        events = self._block.tick()
        if not self._block.in_episode:
            for floor_seat in self._on_floor.values():
                floor_seat.close()
            self._on_floor.clear()
            self._added = self._stretch = 0
        return events

    def catch_up(self, seat: str, now: float) -> None:
        if floor_seat := self._on_floor.get(seat):
            time = self._seats.state.time(now)
            floor_seat.invite(self._bell - time)
            floor_seat.prompt(self._turn_ends - time)

    def handed_over(self, seat: str) -> None:
        if floor_seat := self._on_floor.get(seat):
            floor_seat.close()
            self._on_floor[seat] = FloorSeat(self, self._seats, seat)

    def lengthen(self, seconds: float, turn: int) -> float:
        """Programs move once a turn, so the turns that are left share it. Else they would fall silent."""
        share = seconds / (self._block.play.turns - turn + 1)
        self._added += seconds
        self._stretch += share
        return share

    def put_off(self, seconds: float) -> None:
        self._turn_ends += seconds

    def needs(self, seat: str) -> bool:
        return any(table.open and seat in table.seats for table in self._block.play.tables.values())

    def defer(self, floor_seat: FloorSeat, reply: dict[str, Any]) -> None:
        if self._deferred_counts[floor_seat] < limits.SAYS:
            self._deferred_counts[floor_seat] += 1
            self._deferred.append((floor_seat, reply))

    def hold(self, now: float, *, held: bool) -> None:
        self.held = held
        deferred, self._deferred = self._deferred, []
        self._deferred_counts.clear()
        for floor_seat, reply in deferred:
            if self._on_floor.get(floor_seat.seat) is floor_seat:
                floor_seat.take(reply, now)

    def phase(self, seat: str | None) -> Phase:
        return Phase("floor", self._bell, self._seats.state.settings.floor_seconds + self._added)

    def play(self, seat: str, move: Move, now: float) -> bool:
        """Return whether the move took effect."""
        block = self._block
        try:
            if move["type"] == MALFORMED:
                raise Refusal(Code.BAD_MOVE, move["message"])
            block.check_on_floor(seat, move)
            if len(made := self._made[seat, move["table"]]) >= limits.SAYS:
                raise Refusal(Code.TOO_MUCH_TALK, f"A turn allows {limits.SAYS} moves at one table.")
            check_talk([*made, move])
        except Refusal as refusal:
            self._refuse(seat, move, refusal, now)
            return False
        made.append(move)
        self._seats.publish(Kind.TURN, block.move(seat, move), urgent=True)
        tables = block.play.tables
        if not tables[move["table"]].open and not any(table.open for table in tables.values()):
            self._seats.ring_alarm_early(now)
        return True

    def _refuse(self, seat: str, move: Move, refusal: Refusal, now: float) -> None:
        """Past a limit, a seat's refusals go untold until the next turn, lest they fill the disk."""
        self._refusals[seat] += 1
        left = limits.FLOOR_REFUSALS - self._refusals[seat]
        event = refused_event(seat, self._block.play.turn, move, refusal, left)
        if refusal.code != Code.CROSSED:
            self._seats.note_refusal(event, now)
        if left >= 0:
            self._seats.publish_refusals([event])
