"""A block in play: asks its seats for their moves, keeps their deadlines, and tells them what happened."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dealhall.broker.answers import Answers
from dealhall.broker.block import Block
from dealhall.broker.catchup import begin_message, events_message, past_requests
from dealhall.broker.entries import Kind
from dealhall.broker.member import Member
from dealhall.broker.output import Output
from dealhall.broker.plan import Settings
from dealhall.market.table import Table
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.shapes import Event, Message, Move

# Legal moves that are made for a seat before it is asked, by episode, turn and seat.
Injected = Mapping[tuple[int, int, str], list[Move]]


def digest(value: Any) -> bytes:
    return hashlib.blake2b(MSGPACK.encode(value), digest_size=16).digest()


@dataclass
class Desk:
    """What all of a hub's live blocks share."""

    settings: Settings
    output: Output
    start: int  # How many hubs have had this run. It keeps request ids from repeating.
    ready: list["LiveBlock"]  # Those with nobody left to wait for.
    next_deadline: float = math.inf  # No open request ends before this.
    injected: Injected = field(default_factory=dict)


class Request:
    """What one seat owes in one turn. A retry gets a new id, but the same deadline."""

    __slots__ = ("answers", "asked_at", "deadline", "ids", "live", "member", "replies")

    def __init__(self, live: "LiveBlock", member: Member, answers: Answers) -> None:
        self.live = live
        self.member = member
        self.answers = answers
        self.ids: dict[str, int] = {}  # With the number of updates sent before each.
        self.replies: set[bytes] = set()  # Digests of those that would count again if taken twice.
        self.asked_at = self.deadline = 0.0


class LiveBlock:
    def __init__(self, desk: Desk, block: Block, members: dict[str, Member]) -> None:
        self.block = block
        self.members = members
        self.waiting: dict[str, Request] = {}
        self.ending = False
        self.record_keys: set[bytes] = set()
        self._desk = desk
        self._answers: dict[str, Answers] = {}

    def step(self, now: float) -> bool:
        """Apply the gathered turn and ask for the next. Return whether that ended an episode."""
        block = self.block
        for refusal in block.refusals:  # Only now, since a turn that a restart cuts short does not count.
            self._desk.output.incident(self.members[refusal["seat"]].who, "refused", refusal["message"], now)
        for seat, answers in self._answers.items():
            for reason in answers.forfeits:
                self._desk.output.incident(self.members[seat].who, "failed", reason, now)
        events = block.step({seat: answers.held for seat, answers in self._answers.items()})
        self._publish(Kind.TURN, events)
        if ended := not block.in_episode:
            self._desk.output.write(Kind.OUTCOME, block.episode, block.outcome(events))
        self.ask_all(now)
        return ended

    def ask_all(self, now: float, extra: dict[str, float] | None = None) -> None:
        """Ask every seat that is due, with `extra` seconds for those that must first catch up."""
        block, settings, injected = self.block, self._desk.settings, self._desk.injected
        self.ending = block.over
        if not block.in_episode and not self.ending:
            self._open_episode()
        due: dict[str, list[Table]] = {seat: [] for seat in self.members} if self.ending else block.play.due
        self._answers = {}
        for seat, tables in due.items():
            member = self.members[seat]
            self._answers[seat] = answers = Answers(block, seat, tables, settings.tries)
            if (
                injected
                and not self.ending
                and (moves := injected.get((block.episode, block.play.turn, seat)))
            ):
                answers.take([dict(move) for move in moves])
                if not answers.open:
                    continue
            if self.ending and (member.presence.absent or not member.confirms):
                self._desk.output.tell(member, self._end(seat))
            elif member.presence.absent:
                if member.presence.should_probe(now):
                    member.remember_late(self._send(Request(self, member, answers), tables, 0))
                answers.give_up_all("absent")
            else:
                self.waiting[seat] = request = Request(self, member, answers)
                self.start_clock(request, now, extra.get(seat, 0) if extra else 0)
                self._ask(request, tables, now)
        if not self.waiting:
            self._desk.ready.append(self)

    def _open_episode(self) -> None:
        block = self.block
        ends = {seat: self._end(seat) for seat in block.forgetful if block.episode >= block.plan.first}
        opening = block.open_episode()
        for seat, end in ends.items():
            for message in (end, begin_message(block, seat)):
                self._desk.output.tell(self.members[seat], message)
        self._publish(Kind.BRIEF, opening)

    def _end(self, seat: str) -> Message:
        return {"type": "end", "block": self.block.id_for(seat)}

    def start_clock(self, request: Request, now: float, extra: float) -> None:
        request.asked_at = now
        request.deadline = deadline = now + self._desk.settings.move_seconds + extra
        if deadline < self._desk.next_deadline:
            self._desk.next_deadline = deadline

    def ask_again(self, seat: str, now: float) -> None:
        """Tell a seat that has just been retold the block where the open turn stands."""
        member, answers, request = self.members[seat], self._answers.get(seat), self.waiting.get(seat)
        if answers and not self.ending:
            moves = [move for held in answers.held.values() for move in held]
            for message in past_requests(self.block, seat, moves, answers.refusals, answers.open):
                self._desk.output.tell(member, message)
        if request:
            for id in request.ids:
                del member.requests[id]
            request.ids.clear()
            first_tries_first = sorted(
                request.answers.open.values(), key=lambda t: t.id in request.answers.errors
            )
            self._ask(request, first_tries_first, now)
        elif self.ending:
            self._desk.output.tell(member, self._end(seat))

    def take(self, request: Request, reply: dict[str, Any], now: float) -> None:
        if request.replies and digest(reply) in request.replies:
            return  # Sent twice, counted once.
        answers = request.answers
        refused = [] if self.ending else answers.take(reply["moves"])
        for forfeit in reply.get("forfeits", ()):
            if answers.give_up(forfeit["table"], "failed", reason=forfeit["reason"]):
                answers.forfeits += (forfeit["reason"],)
        if refused:
            self.block.refusals += refused
            self._publish(Kind.REFUSAL, refused, urgent=True)
        if not answers.open:
            request.member.presence.answered()
            self.close(request)
            return
        if refused or any(move["type"] == "say" and move["table"] in answers.open for move in reply["moves"]):
            request.replies.add(digest(reply))
        spoiled = {event["table"] for event in refused}
        if again := [table for number, table in answers.open.items() if number in spoiled]:
            self._ask(request, again, now)

    def give_up(self, request: Request, cause: str) -> None:
        request.answers.give_up_all(cause)
        for id in request.ids:
            request.member.remember_late(id)
        self.close(request)

    def close(self, request: Request) -> None:
        for id in request.ids:
            del request.member.requests[id]
        del self.waiting[request.answers.seat]
        if not self.waiting:
            self._desk.ready.append(self)

    def _ask(self, request: Request, tables: Iterable[Table], now: float) -> None:
        member = request.member
        id = self._send(request, tables, max(0, round(1000 * (request.deadline - now))))
        request.ids[id] = member.stream.seq if member.stream else 0
        member.requests[id] = request

    def _send(self, request: Request, tables: Iterable[Table], ms: int) -> str:
        member, answers = request.member, request.answers
        member.asked += 1
        if self.ending:
            message = self._end(answers.seat)
        else:
            message = self.block.request(answers.seat, tables, member.lean)
            message["type"] = "request"
            if answers.errors:
                for ask in message["tables"]:
                    if ask["table"] in answers.errors:
                        ask["error"] = answers.errors[ask["table"]]
        message["id"] = id = f"{self._desk.start}.{member.asked}"
        message["ms"] = ms
        member.budget.adjust(2 + 2 * len(answers.open))
        self._desk.output.tell(member, message, urgent=True)
        return id

    def _publish(self, kind: Kind, events: list[Event], *, urgent: bool = False) -> None:
        output = self._desk.output
        output.write(kind, self.block.episode, events)
        for seat, seen in self.block.route(events).items():
            if seen:
                output.tell(self.members[seat], events_message(self.block, seat, seen), urgent=urgent)
