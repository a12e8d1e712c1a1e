"""Lets agents in by token, and lets through only well-formed frames at a bearable rate."""

from collections.abc import Mapping
from typing import Any, Protocol

from dealhall import log
from dealhall.broker.budget import Budget
from dealhall.broker.member import UNIT_BYTES, Connection, Member, token_hash
from dealhall.broker.output import Output
from dealhall.broker.stream import Stream
from dealhall.protocol import PROTOCOL, limits
from dealhall.protocol.bare_replies import read_bare_replies
from dealhall.protocol.codec import Codec, codec_of
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import read_frame

_HELLO_BYTES = 4096
_RUBBISH_FINE = 10  # Times the frame's own cost.
_PARTS_A_UNIT = 16  # Moves cost more to validate than their bytes suggest.
_HELLO_COST = 100
_STREAMS_A_START = 1_000_000


class Hall(Protocol):
    """What lies behind the gate."""

    def joined(self, member: Member, resumed: bool, now: float) -> None: ...
    def replied(self, member: Member, frame: dict[str, Any], now: float) -> None: ...
    def retire(self, member: Member, kind: str, detail: str, now: float) -> None: ...


class Gate:
    def __init__(
        self, hall: Hall, output: Output, tokens: Mapping[str, Member], game: str, start: int
    ) -> None:
        self._hall = hall
        self._output = output
        self._tokens = tokens
        self._game = game
        self._start = start
        self._connected: dict[Connection, Member] = {}
        self._answers_to_strangers = Budget(200, 2000)

    def receive(self, connection: Connection, data: bytes, now: float) -> None:
        member = self._connected.get(connection)
        if member is None:
            self._from_stranger(connection, data, now)
            return
        if member.expelled:
            return
        member.heard_at = now
        cost = 1 + min(len(data), limits.FRAME_BYTES) // UNIT_BYTES
        if not member.budget.spend(cost, now):
            self._drop(member, now)
            return
        try:
            codec = codec_of(data)
            frame = read_bare_replies(codec, data) or read_frame(codec.decode(data))
            if frame["type"] == "replies":
                parts = sum(1 + len(r["moves"]) + len(r.get("forfeits", ())) for r in frame["replies"])
                member.budget.adjust(-(parts + len(frame.get("records", ()))) / _PARTS_A_UNIT)
                self._hall.replied(member, frame, now)
            elif frame["type"] == "hello":
                self._admit(connection, codec, frame, now)
            else:
                self._pong(connection, member, now)
        except Refusal as refusal:
            member.budget.adjust(-_RUBBISH_FINE * cost)
            kind = "flooded" if refusal.code == Code.RATE_LIMITED else "rubbish"
            self._output.incident(member.who, kind, refusal.message, now)
            self.complain(member, refusal.code, refusal.message)

    def knows(self, connection: Connection) -> Member | None:
        return self._connected.get(connection)

    def has_expelled(self, connection: Connection) -> bool:
        return connection in self._connected and self._connected[connection].expelled

    def complain(self, member: Member, code: Code, message: str) -> None:
        if member.connection and member.stream:
            self._output.error(member.connection, member.stream.codec, code, message)

    def disconnected(self, connection: Connection) -> None:
        if member := self._connected.pop(connection, None):
            log.info("disconnected", agent=str(member.who))
            member.connection = None

    def _from_stranger(self, connection: Connection, data: bytes, now: float) -> None:
        codec = codec_of(data)
        try:
            value = codec.decode(data) if len(data) <= _HELLO_BYTES else None
            if type(value) is not dict or value.get("type") != "hello":
                raise Refusal(Code.HELLO_FIRST, "The hub does not know this connection. Send a hello.")
            self._admit(connection, codec, read_frame(value), now)
        except Refusal as refusal:
            if self._answers_to_strangers.spend(1, now):
                self._output.error(connection, codec, refusal.code, refusal.message)

    def _admit(self, connection: Connection, codec: Codec, hello: dict[str, Any], now: float) -> None:
        member = self._tokens.get(token_hash(hello["token"]))
        if member is None or self._connected.get(connection, member) is not member:
            raise Refusal(Code.BAD_TOKEN, "That token has no seat here, or this connection holds another.")
        if member.presence.gone:
            raise Refusal(Code.EXPELLED, "This agent is out of the run.")
        stream, missed = member.stream, None
        if stream and stream.id == hello.get("stream") and stream.codec is codec and not member.restarting:
            missed = stream.since(hello.get("after") or 0)
        cost = _HELLO_COST + sum(map(len, missed or ())) // (4 * UNIT_BYTES)
        affordable = member.budget.spend(cost, now) and (
            missed is not None or member.retellings.spend(0, now)
        )
        if stream and not member.restarting and not affordable:
            raise Refusal(Code.RATE_LIMITED, "Too many hellos. Wait a second, then send another.")
        if member.connection and member.connection != connection:
            self.complain(member, Code.REPLACED, "Another connection has said hello with this token.")
            self.disconnected(member.connection)
        self._connected[connection] = member
        member.connection = connection
        member.capacity = hello.get("capacity", 1)
        member.confirms = hello.get("confirms", False)
        member.lean = hello.get("lean", False)
        member.live = hello.get("live", False)
        member.heard_at = now
        resumed = missed is not None
        if stream is None or not resumed:
            member.streams += 1
            member.stream = stream = Stream(self._start * _STREAMS_A_START + member.streams, codec)
        welcome = {"type": "welcome", "protocol": PROTOCOL, **member.who._asdict(), "game": self._game}
        welcome |= {"stream": stream.id, "resumed": resumed, "limits": limits.STATED}
        for frame in (codec.encode(welcome), *(missed or ())):
            self._output.send(connection, frame)
        log.info("joined", agent=str(member.who), transport=connection.transport, resumed=resumed)
        self._hall.joined(member, resumed, now)

    def _pong(self, connection: Connection, member: Member, now: float) -> None:
        assert member.stream
        self._output.flush(member)
        prompts = (id for id, stall in member.stalls.items() if id == stall.prompt)
        pong = {"type": "pong", "stream": member.stream.id, "seq": member.stream.seq}
        pong["waiting"] = [*member.requests, *prompts]
        if member.live:
            pong["clocks"] = [clock for live, s in member.seats.items() if (clock := live.clock(now, s))]
        self._output.send(connection, member.stream.codec.encode(pong))

    def _drop(self, member: Member, now: float) -> None:
        self._output.incident(member.who, "flooded", "Frames over its rate limit were dropped.", now)
        if not member.patience.spend(1, now):
            member.expelled = True
            self.complain(member, Code.EXPELLED, "This agent kept flooding the hub, and is out of the run.")
            self._hall.retire(member, "expelled", "It kept flooding the hub.", now)
        elif member.warnings.spend(1, now):
            self.complain(member, Code.RATE_LIMITED, "Too much too fast: frames are being dropped.")
