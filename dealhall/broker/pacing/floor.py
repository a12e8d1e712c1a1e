"""A block on an open floor: each move takes effect as it arrives, until the bell."""

import math
from collections import Counter, defaultdict
from typing import Any

from dealhall.broker.pacing.turn_moves import check_talk, refused_event, without_nulls
from dealhall.broker.pacing.turns import ActiveBlock, digest
from dealhall.broker.session import Session
from dealhall.broker.state import HubState
from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.protocol import limits
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import MALFORMED
from dealhall.protocol.shapes import Event, Message, Move


class FloorSeat:
    """One seat's place on the floor, for one episode. A reply to any of its ids counts, until the bell."""

    def __init__(self, floor: "OpenFloor", seat: str, session: Session) -> None:
        self.floor = floor
        self.seat = seat
        self.session = session
        self.ids: list[str] = []
        self.replies: set[bytes] = set()
        self.prompt: str | None = None  # The id of its latest request, until it replies.
        self.prompted: list[int] = []  # The tables of that request.
        self.held: int = 0  # Replies that wait for a pause to end.


class OpenFloor(ActiveBlock):
    """Turns only mark the time. A program is prompted on its own turns, so it need know no other pacing."""

    def __init__(self, state: HubState, block: Block, sessions: dict[str, Session]) -> None:
        super().__init__(state, block, sessions)
        self._stalls: dict[str, FloorSeat] = {}
        self._held: list[tuple[FloorSeat, dict[str, Any]]] = []
        self._made: dict[tuple[str, int], list[Move]] = defaultdict(list)  # In this turn.
        self._refusals = Counter[str]()  # Likewise.
        self._turn_ends = 0.0

    @property
    def _turn_seconds(self) -> float:
        return self._state.settings.floor_seconds / self.block.play.turns

    @property
    def _bell(self) -> float:
        return self._turn_ends + (self.block.play.turns - self.block.play.turn) * self._turn_seconds

    def _phase(self, seat: str | None) -> tuple[str, float, float] | None:
        if not self.block.in_episode:
            return super()._phase(seat)
        return "floor", self._bell, self._state.settings.floor_seconds

    def put_off(self, seconds: float, *, added: bool) -> None:
        super().put_off(seconds, added=added)
        self._turn_ends += seconds

    def _call(self, now: float, extra: dict[str, float] | None) -> None:
        if self.ending:
            super()._call(now, extra)
            return
        if opening := not self._stalls:
            self._added = 0
        self._turn_ends = (now if opening else self._turn_ends) + self._turn_seconds
        self.alarm = self._state.due_at(self._turn_ends)
        for seat in self.sessions:
            if opening:
                self._open_stall(seat, now)
            self._prompt(self._stalls[seat], now)

    def _open_stall(self, seat: str, now: float) -> None:
        self._stalls[seat] = floor_seat = FloorSeat(self, seat, self.sessions[seat])
        self._invite(floor_seat, now)

    def _invite(self, floor_seat: FloorSeat, now: float) -> None:
        """The id stays the same through a reconnection, so that a reply can safely be sent again."""
        floor = {"type": "floor", "block": self.block.id_for(floor_seat.seat), "episode": self.block.episode}
        self._issue(
            floor_seat,
            floor,
            self._bell - self._state.time(now),
            floor_seat.ids[0] if floor_seat.ids else None,
        )

    def _issue(self, floor_seat: FloorSeat, message: Message, seconds: float, id: str | None = None) -> str:
        if id is None:
            floor_seat.ids.append(id := self._state.new_id(floor_seat.session))
            floor_seat.session.floor_seats[id] = floor_seat
        message |= {"id": id, "ms": max(0, round(1000 * seconds))}
        self._state.output.tell(floor_seat.session, message, urgent=True)
        return id

    def _prompt(self, floor_seat: FloorSeat, now: float) -> None:
        block, seat, session = self.block, floor_seat.seat, floor_seat.session
        tables = [t for t in block.play.due.get(seat, ()) if t.open and (seat, t.id) not in block.moved]
        if tables and not (session.walk_in and not session.stands_in) and not session.live:
            request = block.request(seat, tables, session.lean) | {"type": "request"}
            session.budget.adjust(2 + 2 * len(tables))
            floor_seat.prompt = self._issue(floor_seat, request, self._turn_ends - self._state.time(now))
            floor_seat.prompted = [table.id for table in tables]

    def ask_again(self, seat: str, now: float) -> None:
        if floor_seat := self._stalls.get(seat):
            self._invite(floor_seat, now)
            self._prompt(floor_seat, now)
        else:
            super().ask_again(seat, now)

    def hand_over(self, seat: str, session: Session, now: float) -> None:
        super().hand_over(seat, session, now)
        if floor_seat := self._stalls.get(seat):
            self._shut(floor_seat)
            self._stalls[seat] = FloorSeat(self, seat, session)

    def _shut(self, floor_seat: FloorSeat) -> None:
        for id in floor_seat.ids:
            del floor_seat.session.floor_seats[id]
            floor_seat.session.remember_late(id)

    def _end_turn(self, now: float) -> list[Event]:
        for floor_seat in self._stalls.values():
            if floor_seat.prompt and [n for n in floor_seat.prompted if self._lapse(floor_seat, n, "missed")]:
                words = "It did not answer a prompt within its turn of the open floor."
                self._state.output.incident(floor_seat.session.who, "missed", words, now)
            floor_seat.prompt = None
        self._made.clear()
        self._refusals.clear()
        events = self.block.tick()
        if not self.block.in_episode:
            for floor_seat in self._stalls.values():
                self._shut(floor_seat)
            self._stalls.clear()
        return events

    def _lapse(self, floor_seat: FloorSeat, table: int, cause: str, **detail: str) -> bool:
        """Note that a seat failed to move at a table where it was prompted, if it still could have."""
        block, seat = self.block, floor_seat.seat
        if (
            table not in floor_seat.prompted
            or not block.play.tables[table].open
            or (seat, table) in block.moved
        ):
            return False
        notice = {"type": "defaulted", "table": table, "cause": cause, **detail}
        self._publish(Kind.TURN, block.move(seat, notice), urgent=True)
        return True

    def hear(self, floor_seat: FloorSeat, reply: dict[str, Any], now: float) -> None:
        if self._state.paused_at is not None:
            if floor_seat.held < limits.SAYS:
                floor_seat.held += 1
                self._held.append((floor_seat, reply))
            return
        if (key := digest(reply)) in floor_seat.replies:
            return  # Sent twice, counted once.
        floor_seat.replies.add(key)
        if reply["request"] == floor_seat.prompt:
            floor_seat.prompt = None
        played = 0
        for move in reply["moves"]:
            played += self._play(floor_seat, without_nulls(move) | {"table": move["table"]}, now)
        if floor_seat.session.stands_in:
            self._note_stand_in(floor_seat.seat, played)
        for forfeit in reply.get("forfeits", ()):
            if self._lapse(floor_seat, forfeit["table"], "failed", reason=forfeit["reason"]):
                self._state.output.incident(floor_seat.session.who, "failed", forfeit["reason"], now)

    def resume(self, now: float) -> None:
        held, self._held = self._held, []
        for floor_seat, reply in held:
            floor_seat.held = 0
            if self._stalls.get(floor_seat.seat) is floor_seat:
                self.hear(floor_seat, reply, now)

    def _play(self, floor_seat: FloorSeat, move: Move, now: float) -> bool:
        """Return whether the move took effect."""
        block, seat = self.block, floor_seat.seat
        try:
            if move["type"] == MALFORMED:
                raise Refusal(Code.BAD_MOVE, move["message"])
            block.check_on_floor(seat, move)
            if len(made := self._made[seat, move["table"]]) >= limits.SAYS:
                raise Refusal(Code.TOO_MUCH_TALK, f"A turn allows {limits.SAYS} moves at one table.")
            check_talk([*made, move])
        except Refusal as refusal:
            self._refuse(floor_seat, move, refusal, now)
            return False
        made.append(move)
        self._publish(Kind.TURN, block.move(seat, move), urgent=True)
        tables = block.play.tables
        if (
            not tables[move["table"]].open
            and self.alarm < math.inf
            and not any(t.open for t in tables.values())
        ):
            self.alarm = self._state.due_at(now)
        return True

    def _refuse(self, floor_seat: FloorSeat, move: Move, refusal: Refusal, now: float) -> None:
        """Past a limit, a seat's refusals go untold until the next turn, lest they fill the disk."""
        self._refusals[floor_seat.seat] += 1
        if refusal.code != Code.CROSSED:
            self._state.output.incident(floor_seat.session.who, "refused", refusal.message, now)
        if (left := limits.FLOOR_REFUSALS - self._refusals[floor_seat.seat]) >= 0:
            event = refused_event(floor_seat.seat, self.block.play.turn, move, refusal, left)
            self.block.refusals.append(event)
            self._publish(Kind.REFUSAL, [event], urgent=True)
