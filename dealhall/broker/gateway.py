"""Lets agents in by token, and lets through only well-formed frames at a bearable rate."""

from typing import Any, Protocol

from dealhall.base import log
from dealhall.broker.output import Output, error_frame
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.session import UNIT_BYTES, Connection, Session, token_hash
from dealhall.broker.status import Status, Trigger
from dealhall.protocol import PROTOCOL, limits
from dealhall.protocol.codec import Codec, codec_of
from dealhall.protocol.decoding import decode_frame
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import read_frame
from dealhall.protocol.shapes import Message

HELLO_BYTES = 4096
_RUBBISH_FINE = 10  # Times the frame's own cost.
_PARTS_A_UNIT = 16  # Moves cost more to validate than their bytes suggest.
_HELLO_COST = 100


class FrameHandler(Protocol):
    """What the gateway needs of the hub."""

    offers_queues: bool

    def joined(self, session: Session, was: Status, now: float, *, resumed: bool) -> None: ...
    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None: ...
    def clocks(self, session: Session, now: float) -> list[Message]: ...
    def retire(self, session: Session) -> None: ...


class Gateway:
    def __init__(self, handler: FrameHandler, output: Output, game: str) -> None:
        self._handler = handler
        self._output = output
        self._game = game
        self._tokens: dict[str, Session] = {}  # By hash.
        self._connected: dict[Connection, Session] = {}
        self._answers_to_strangers = RateLimit(200, 2000)

    def add_token(self, hashed: str, session: Session) -> None:
        self._tokens[hashed] = session

    def revoke_token(self, hashed: str) -> None:
        if connection := self._tokens.pop(hashed).connection:
            self.disconnected(connection)

    def receive(self, connection: Connection, data: bytes, now: float) -> None:
        session = self._connected.get(connection)
        if session is None:
            self._from_stranger(connection, data, now)
            return
        if session.status is Status.EXPELLED:
            return
        cost = 1 + min(len(data), limits.FRAME_BYTES) // UNIT_BYTES
        if not session.admits_frame(cost, now):
            self._drop(session, now)
            return
        try:
            codec = codec_of(data)
            frame = decode_frame(codec, data)
            if frame["type"] == "replies":
                parts = len(frame["replies"]) + len(frame.get("records", ()))
                for reply in frame["replies"]:
                    parts += len(reply["moves"])
                    if "forfeits" in reply:
                        parts += len(reply["forfeits"])
                session.frame_limit.adjust(-parts / _PARTS_A_UNIT)
                self._handler.replied(session, frame, now)
            elif frame["type"] == "hello":
                self._admit(connection, codec, frame, now)
            else:
                self._pong(session, now)
        except Refusal as refusal:
            session.frame_limit.adjust(-_RUBBISH_FINE * cost)
            kind = "flooded" if refusal.code == Code.RATE_LIMITED else "rubbish"
            self._output.incident(session.who, kind, refusal.message, now)
            self._output.complain(session, refusal.code, refusal.message)

    def knows(self, connection: Connection) -> Session | None:
        return self._connected.get(connection)

    def has_expelled(self, connection: Connection) -> bool:
        return connection in self._connected and self._connected[connection].status is Status.EXPELLED

    def disconnected(self, connection: Connection) -> None:
        if session := self._connected.pop(connection, None):
            log.info("disconnected", agent=str(session.who))
            session.disconnect()

    def _from_stranger(self, connection: Connection, data: bytes, now: float) -> None:
        codec = codec_of(data)
        try:
            value = codec.decode(data) if len(data) <= HELLO_BYTES else None
            if type(value) is not dict or value.get("type") != "hello":
                raise Refusal(Code.HELLO_FIRST, "The hub does not know this connection. Send a hello.")
            self._admit(connection, codec, read_frame(value), now)
        except Refusal as refusal:
            if self._answers_to_strangers.spend(1, now):
                self._output.send(connection, codec.encode(error_frame(refusal.code, refusal.message)))

    def _admit(self, connection: Connection, codec: Codec, hello: dict[str, Any], now: float) -> None:
        session = self._tokens.get(token_hash(hello["token"]))
        if session is None or self._connected.get(connection, session) is not session:
            raise Refusal(Code.BAD_TOKEN, "That token has no seat here, or this connection holds another.")
        if session.status.out:
            raise Refusal(Code.EXPELLED, "This agent is out of the run.")
        stream, missed, was = session.stream, None, session.status
        if stream and stream.id == hello.get("stream") and stream.codec is codec and not was.restarting:
            missed = stream.since(hello.get("after") or 0)
        cost = _HELLO_COST + sum(map(len, missed or ())) // (4 * UNIT_BYTES)
        affordable = session.frame_limit.spend(cost, now) and (
            missed is not None or session.resend_limit.spend(0, now)
        )
        if stream and not was.restarting and not affordable:
            raise Refusal(Code.RATE_LIMITED, "Too many hellos. Wait a second, then send another.")
        if session.connection and session.connection != connection:
            self._output.complain(
                session, Code.REPLACED, "Another connection has said hello with this token."
            )
            self.disconnected(session.connection)
        self._connected[connection] = session
        if not self._handler.offers_queues:
            hello.pop("queue", None)
        session.connect(connection, hello, now)
        resumed = missed is not None
        if stream is None or not resumed:
            stream = session.new_stream(codec)
        welcome = {"type": "welcome", "protocol": PROTOCOL, **session.who._asdict(), "game": self._game}
        welcome |= {"stream": stream.id, "resumed": resumed, "limits": limits.STATED}
        if self._handler.offers_queues:
            welcome["queues"] = True
        for frame in (codec.encode(welcome), *(missed or ())):
            self._output.send(connection, frame)
        log.info("joined", agent=str(session.who), transport=connection.transport, resumed=resumed)
        self._handler.joined(session, was, now, resumed=resumed)

    def _pong(self, session: Session, now: float) -> None:
        assert session.stream
        self._output.flush(session)
        pong = {"type": "pong", "stream": session.stream.id, "seq": session.stream.seq}
        pong["waiting"] = session.owed_ids
        if session.interactive:
            pong["clocks"] = self._handler.clocks(session, now)
        self._output.send_to(session, pong)

    def _drop(self, session: Session, now: float) -> None:
        self._output.incident(session.who, "flooded", "Frames over its rate limit were dropped.", now)
        if not session.drop_limit.spend(1, now):
            session.change(Trigger.EXPEL)
            self._output.complain(
                session, Code.EXPELLED, "This agent kept flooding the hub, and is out of the run."
            )
            self._output.incident(session.who, "expelled", "It kept flooding the hub.", now)
            self._handler.retire(session)
        elif session.warning_limit.spend(1, now):
            self._output.complain(session, Code.RATE_LIMITED, "Too much too fast: frames are being dropped.")
