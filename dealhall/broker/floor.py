"""A block on an open floor: each move takes effect as it arrives, until the bell."""

import math
from collections import Counter, defaultdict
from typing import Any

from dealhall.broker.answers import check_talk, refused_event, without_nulls
from dealhall.broker.block import Block
from dealhall.broker.desk import Desk
from dealhall.broker.entries import Kind
from dealhall.broker.live import LiveBlock, digest
from dealhall.broker.member import Member
from dealhall.protocol import limits
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import MALFORMED
from dealhall.protocol.shapes import Event, Message, Move


class Stall:
    """One seat's place on the floor, for one episode. A reply to any of its ids counts, until the bell."""

    def __init__(self, floor: "OpenFloor", seat: str, member: Member) -> None:
        self.floor = floor
        self.seat = seat
        self.member = member
        self.ids: list[str] = []
        self.replies: set[bytes] = set()
        self.prompt: str | None = None  # The id of its latest request, until it replies.
        self.prompted: list[int] = []  # The tables of that request.
        self.held: int = 0  # Replies that wait for a pause to end.


class OpenFloor(LiveBlock):
    """Turns only mark the time. A program is prompted on its own turns, so it need know no other pacing."""

    def __init__(self, desk: Desk, block: Block, members: dict[str, Member]) -> None:
        super().__init__(desk, block, members)
        self._stalls: dict[str, Stall] = {}
        self._held: list[tuple[Stall, dict[str, Any]]] = []
        self._made: dict[tuple[str, int], list[Move]] = defaultdict(list)  # In this turn.
        self._refusals = Counter[str]()  # Likewise.
        self._turn_ends = 0.0

    @property
    def _turn_seconds(self) -> float:
        return self._desk.settings.floor_seconds / self.block.play.turns

    @property
    def _bell(self) -> float:
        return self._turn_ends + (self.block.play.turns - self.block.play.turn) * self._turn_seconds

    def _phase(self, seat: str | None) -> tuple[str, float, float] | None:
        if not self.block.in_episode:
            return super()._phase(seat)
        return "floor", self._bell, self._desk.settings.floor_seconds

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
        self.alarm = self._desk.due_at(self._turn_ends)
        for seat in self.members:
            if opening:
                self._open_stall(seat, now)
            self._prompt(self._stalls[seat], now)

    def _open_stall(self, seat: str, now: float) -> None:
        self._stalls[seat] = stall = Stall(self, seat, self.members[seat])
        self._invite(stall, now)

    def _invite(self, stall: Stall, now: float) -> None:
        """The id stays the same through a reconnection, so that a reply can safely be sent again."""
        floor = {"type": "floor", "block": self.block.id_for(stall.seat), "episode": self.block.episode}
        self._issue(stall, floor, self._bell - self._desk.time(now), stall.ids[0] if stall.ids else None)

    def _issue(self, stall: Stall, message: Message, seconds: float, id: str | None = None) -> str:
        if id is None:
            stall.ids.append(id := self._desk.new_id(stall.member))
            stall.member.stalls[id] = stall
        message |= {"id": id, "ms": max(0, round(1000 * seconds))}
        self._desk.output.tell(stall.member, message, urgent=True)
        return id

    def _prompt(self, stall: Stall, now: float) -> None:
        block, seat, member = self.block, stall.seat, stall.member
        tables = [t for t in block.play.due.get(seat, ()) if t.open and (seat, t.id) not in block.moved]
        if tables and not (member.walk_in and not member.stands_in) and not member.live:
            request = block.request(seat, tables, member.lean) | {"type": "request"}
            member.budget.adjust(2 + 2 * len(tables))
            stall.prompt = self._issue(stall, request, self._turn_ends - self._desk.time(now))
            stall.prompted = [table.id for table in tables]

    def ask_again(self, seat: str, now: float) -> None:
        if stall := self._stalls.get(seat):
            self._invite(stall, now)
            self._prompt(stall, now)
        else:
            super().ask_again(seat, now)

    def hand_over(self, seat: str, member: Member, now: float) -> None:
        super().hand_over(seat, member, now)
        if stall := self._stalls.get(seat):
            self._shut(stall)
            self._stalls[seat] = Stall(self, seat, member)

    def _shut(self, stall: Stall) -> None:
        for id in stall.ids:
            del stall.member.stalls[id]
            stall.member.remember_late(id)

    def _end_turn(self, now: float) -> list[Event]:
        for stall in self._stalls.values():
            if stall.prompt and [n for n in stall.prompted if self._lapse(stall, n, "missed")]:
                words = "It did not answer a prompt within its turn of the open floor."
                self._desk.output.incident(stall.member.who, "missed", words, now)
            stall.prompt = None
        self._made.clear()
        self._refusals.clear()
        events = self.block.chime()
        if not self.block.in_episode:
            for stall in self._stalls.values():
                self._shut(stall)
            self._stalls.clear()
        return events

    def _lapse(self, stall: Stall, table: int, cause: str, **detail: str) -> bool:
        """Note that a seat failed to move at a table where it was prompted, if it still could have."""
        block, seat = self.block, stall.seat
        if table not in stall.prompted or not block.play.tables[table].open or (seat, table) in block.moved:
            return False
        notice = {"type": "defaulted", "table": table, "cause": cause, **detail}
        self._publish(Kind.TURN, block.move(seat, notice), urgent=True)
        return True

    def hear(self, stall: Stall, reply: dict[str, Any], now: float) -> None:
        if self._desk.paused_at is not None:
            if stall.held < limits.SAYS:
                stall.held += 1
                self._held.append((stall, reply))
            return
        if (key := digest(reply)) in stall.replies:
            return  # Sent twice, counted once.
        stall.replies.add(key)
        if reply["request"] == stall.prompt:
            stall.prompt = None
        played = 0
        for move in reply["moves"]:
            played += self._play(stall, without_nulls(move) | {"table": move["table"]}, now)
        if stall.member.stands_in:
            self._note_stand_in(stall.seat, played)
        for forfeit in reply.get("forfeits", ()):
            if self._lapse(stall, forfeit["table"], "failed", reason=forfeit["reason"]):
                self._desk.output.incident(stall.member.who, "failed", forfeit["reason"], now)

    def resume(self, now: float) -> None:
        held, self._held = self._held, []
        for stall, reply in held:
            stall.held = 0
            if self._stalls.get(stall.seat) is stall:
                self.hear(stall, reply, now)

    def _play(self, stall: Stall, move: Move, now: float) -> bool:
        """Return whether the move took effect."""
        block, seat = self.block, stall.seat
        try:
            if move["type"] == MALFORMED:
                raise Refusal(Code.BAD_MOVE, move["message"])
            block.check_on_floor(seat, move)
            if len(made := self._made[seat, move["table"]]) >= limits.SAYS:
                raise Refusal(Code.TOO_MUCH_TALK, f"A turn allows {limits.SAYS} moves at one table.")
            check_talk([*made, move])
        except Refusal as refusal:
            self._refuse(stall, move, refusal, now)
            return False
        made.append(move)
        self._publish(Kind.TURN, block.move(seat, move), urgent=True)
        tables = block.play.tables
        if (
            not tables[move["table"]].open
            and self.alarm < math.inf
            and not any(t.open for t in tables.values())
        ):
            self.alarm = self._desk.due_at(now)
        return True

    def _refuse(self, stall: Stall, move: Move, refusal: Refusal, now: float) -> None:
        """Past a limit, a seat's refusals go untold until the next turn, lest they fill the disk."""
        self._refusals[stall.seat] += 1
        if refusal.code != Code.CROSSED:
            self._desk.output.incident(stall.member.who, "refused", refusal.message, now)
        if (left := limits.FLOOR_REFUSALS - self._refusals[stall.seat]) >= 0:
            event = refused_event(stall.seat, self.block.play.turn, move, refusal, left)
            self.block.refusals.append(event)
            self._publish(Kind.REFUSAL, [event], urgent=True)
