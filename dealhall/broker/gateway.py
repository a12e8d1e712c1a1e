"""Lets agents in by token, and lets through only well-formed frames at a bearable rate."""

from collections.abc import Mapping
from typing import Any, Protocol

from dealhall.base import log
from dealhall.broker.output import Output
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.session import UNIT_BYTES, Connection, Session, token_hash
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


class FrameHandler(Protocol):
    """What lies behind the gate."""

    def joined(self, session: Session, resumed: bool, now: float) -> None: ...
    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None: ...
    def retire(self, session: Session, kind: str, detail: str, now: float) -> None: ...


class Gateway:
    def __init__(
        self, hall: FrameHandler, output: Output, tokens: Mapping[str, Session], game: str, start: int
    ) -> None:
        self._hall = hall
        self._output = output
        self._tokens = tokens
        self._game = game
        self._start = start
        self._connected: dict[Connection, Session] = {}
        self._answers_to_strangers = RateLimit(200, 2000)

    def receive(self, connection: Connection, data: bytes, now: float) -> None:
        session = self._connected.get(connection)
        if session is None:
            self._from_stranger(connection, data, now)
            return
        if session.expelled:
            return
        session.heard_at = now
        cost = 1 + min(len(data), limits.FRAME_BYTES) // UNIT_BYTES
        if not session.budget.spend(cost, now):
            self._drop(session, now)
            return
        try:
            codec = codec_of(data)
            frame = read_bare_replies(codec, data) or read_frame(codec.decode(data))
            if frame["type"] == "replies":
                parts = sum(1 + len(r["moves"]) + len(r.get("forfeits", ())) for r in frame["replies"])
                session.budget.adjust(-(parts + len(frame.get("records", ()))) / _PARTS_A_UNIT)
                self._hall.replied(session, frame, now)
            elif frame["type"] == "hello":
                self._admit(connection, codec, frame, now)
            else:
                self._pong(connection, session, now)
        except Refusal as refusal:
            session.budget.adjust(-_RUBBISH_FINE * cost)
            kind = "flooded" if refusal.code == Code.RATE_LIMITED else "rubbish"
            self._output.incident(session.who, kind, refusal.message, now)
            self.complain(session, refusal.code, refusal.message)

    def knows(self, connection: Connection) -> Session | None:
        return self._connected.get(connection)

    def has_expelled(self, connection: Connection) -> bool:
        return connection in self._connected and self._connected[connection].expelled

    def complain(self, session: Session, code: Code, message: str) -> None:
        if session.connection and session.stream:
            self._output.error(session.connection, session.stream.codec, code, message)

    def disconnected(self, connection: Connection) -> None:
        if session := self._connected.pop(connection, None):
            log.info("disconnected", agent=str(session.who))
            session.connection = None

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
        session = self._tokens.get(token_hash(hello["token"]))
        if session is None or self._connected.get(connection, session) is not session:
            raise Refusal(Code.BAD_TOKEN, "That token has no seat here, or this connection holds another.")
        if session.presence.gone:
            raise Refusal(Code.EXPELLED, "This agent is out of the run.")
        stream, missed = session.stream, None
        if stream and stream.id == hello.get("stream") and stream.codec is codec and not session.restarting:
            missed = stream.since(hello.get("after") or 0)
        cost = _HELLO_COST + sum(map(len, missed or ())) // (4 * UNIT_BYTES)
        affordable = session.budget.spend(cost, now) and (
            missed is not None or session.retellings.spend(0, now)
        )
        if stream and not session.restarting and not affordable:
            raise Refusal(Code.RATE_LIMITED, "Too many hellos. Wait a second, then send another.")
        if session.connection and session.connection != connection:
            self.complain(session, Code.REPLACED, "Another connection has said hello with this token.")
            self.disconnected(session.connection)
        self._connected[connection] = session
        session.connection = connection
        session.capacity = hello.get("capacity", 1)
        session.confirms = hello.get("confirms", False)
        session.lean = hello.get("lean", False)
        session.live = hello.get("live", False)
        session.heard_at = now
        resumed = missed is not None
        if stream is None or not resumed:
            session.streams += 1
            session.stream = stream = Stream(self._start * _STREAMS_A_START + session.streams, codec)
        welcome = {"type": "welcome", "protocol": PROTOCOL, **session.who._asdict(), "game": self._game}
        welcome |= {"stream": stream.id, "resumed": resumed, "limits": limits.STATED}
        for frame in (codec.encode(welcome), *(missed or ())):
            self._output.send(connection, frame)
        log.info("joined", agent=str(session.who), transport=connection.transport, resumed=resumed)
        self._hall.joined(session, resumed, now)

    def _pong(self, connection: Connection, session: Session, now: float) -> None:
        assert session.stream
        self._output.flush(session)
        prompts = (id for id, floor_seat in session.floor_seats.items() if id == floor_seat.prompt)
        pong = {"type": "pong", "stream": session.stream.id, "seq": session.stream.seq}
        pong["waiting"] = [*session.requests, *prompts]
        if session.live:
            pong["clocks"] = [clock for live, s in session.seats.items() if (clock := live.clock(now, s))]
        self._output.send(connection, session.stream.codec.encode(pong))

    def _drop(self, session: Session, now: float) -> None:
        self._output.incident(session.who, "flooded", "Frames over its rate limit were dropped.", now)
        if not session.patience.spend(1, now):
            session.expelled = True
            self.complain(session, Code.EXPELLED, "This agent kept flooding the hub, and is out of the run.")
            self._hall.retire(session, "expelled", "It kept flooding the hub.", now)
        elif session.warnings.spend(1, now):
            self.complain(session, Code.RATE_LIMITED, "Too much too fast: frames are being dropped.")
