"""Collects what the hub has to write down and to send, so that both go out in batches."""

import math
from typing import Any

from dealhall.base import log
from dealhall.broker.session import Connection, Session
from dealhall.broker.stream import Stream
from dealhall.journal.entries import Entry, Kind, Moment
from dealhall.journal.plan import AgentId
from dealhall.protocol.errors import FATAL, Code
from dealhall.protocol.shapes import Event

LINGER = 0.2  # Seconds that news may wait for a request to share its frame with.
_INCIDENT_PERIOD = 1.0

Frames = list[tuple[Connection, bytes]]


def error_frame(code: Code, message: str) -> dict[str, Any]:
    return {"type": "error", "code": code.value, "message": message, "fatal": code in FATAL}


class Output:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._frames: Frames = []
        self._urgent: dict[Session, None] = {}
        self._lingering: dict[Session, None] = {}
        self._linger_until = math.inf
        self._repeats: dict[tuple[AgentId, str], tuple[int, str, Moment | None]] = {}
        self._repeats_due = math.inf

    @property
    def wake(self) -> float:
        return min(self._linger_until, self._repeats_due)

    def write(self, kind: Kind, episode: int, body: Any) -> None:
        self.entries.append(tuple.__new__(Entry, (kind, episode, body, 0.0, 0)))  # Twice as fast as Entry().

    def incident(self, who: AgentId, kind: str, detail: str, now: float, at: Moment | None = None) -> None:
        """Journal the first of a kind at once. Each second, add a count of the rest and their earliest."""
        if (who, kind) in self._repeats:
            count, kept_detail, kept_at = self._repeats[who, kind]
            if count and kept_at and not (at and at.is_before(kept_at)):
                detail, at = kept_detail, kept_at
            self._repeats[who, kind] = (count + 1, detail, at)
        else:
            self._repeats[who, kind] = (0, detail, at)
            self._repeats_due = min(self._repeats_due, now + _INCIDENT_PERIOD)
            self._write_incident(who, kind, detail, 1, at)

    def write_repeats(self) -> None:
        for (who, kind), (count, detail, at) in self._repeats.items():
            if count:
                self._write_incident(who, kind, detail, count, at)
        self._repeats.clear()
        self._repeats_due = math.inf

    def _write_incident(self, who: AgentId, kind: str, detail: str, count: int, at: Moment | None) -> None:
        body = {"agent": who.agent, "role": who.role, "kind": kind, "detail": detail, "count": count}
        body |= at._asdict() if at else {}
        log.warning("incident", **body)
        self.write(Kind.INCIDENT, 0, body)

    def tell(self, session: Session, message: dict[str, Any], *, urgent: bool = False) -> None:
        """Add a message to an agent's numbered stream, after any news of the same block."""
        if (stream := session.stream) and not session.status.out:
            if news := stream.news.pop(message.get("block", 0), None):
                stream.unsent.append(news)
            stream.unsent.append(message)
            (self._urgent if urgent or session.interactive else self._lingering)[session] = None

    def tell_events(
        self, session: Session, block: int, episode: int, events: list[Event], urgent: bool
    ) -> None:
        """Those that can wait are gathered, so that a seat gets one message for each of its own turns."""
        if not (stream := session.stream) or session.status.out:
            return
        news = stream.news.get(block)
        if news and news["episode"] == episode and not urgent and not session.interactive:
            news["events"] += events
            return
        message = {"type": "events", "block": block, "episode": episode, "events": events}
        if urgent or session.interactive:
            self.tell(session, message, urgent=True)
            return
        if news:
            stream.unsent.append(news)
        stream.news[block] = message
        self._lingering[session] = None

    def send(self, connection: Connection, frame: bytes) -> None:
        self._frames.append((connection, frame))

    def send_to(self, session: Session, frame: dict[str, Any]) -> None:
        """A frame outside its stream, which is lost if the agent is not connected."""
        if session.connection and session.stream:
            self.send(session.connection, session.stream.codec.encode(frame))

    def complain(self, session: Session, code: Code, message: str) -> None:
        self.send_to(session, error_frame(code, message))

    def flush(self, session: Session) -> None:
        """Send all that it has been told."""
        if stream := session.stream:
            stream.unsent.extend(stream.news.values())
            stream.news.clear()
            self._send_unsent(session, stream)

    def _send_unsent(self, session: Session, stream: Stream) -> None:
        if stream.unsent:
            frames = stream.flush()
            if session.connection:
                self._frames += [(session.connection, frame) for frame in frames]

    def take(self, now: float) -> tuple[list[Entry], Frames]:
        if now >= self._repeats_due:
            self.write_repeats()
        if now >= self._linger_until:
            for session in self._lingering:
                self.flush(session)
            self._lingering.clear()
        for session in self._urgent:
            if stream := session.stream:
                self._send_unsent(session, stream)
                if not stream.news:
                    self._lingering.pop(session, None)
        self._urgent.clear()
        if not self._lingering:
            self._linger_until = math.inf
        elif self._linger_until == math.inf:
            self._linger_until = now + LINGER
        batch = self.entries, self._frames
        self.entries, self._frames = [], []
        return batch
