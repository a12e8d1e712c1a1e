"""A hub that misbehaves on purpose, step by step, and judges how one agent takes it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, Server
from dealhall.broker.session import Connection
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId, Plan
from dealhall.protocol.codec import codec_of
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Public

_MOVES_A_STEP = 12
_PLAY = "legal play"
_LEGAL = "It must answer each request with one legal move for each of its tables."
_ENDINGS = ("crashed", "never_joined")  # Kinds of incident.


class StepResult(NamedTuple):
    step: str
    failure: str | None


class Over(Exception):
    """Stops the run, once the last step is taken or one has failed."""


class _Failed(Exception):
    pass


class _Misplayed(_Failed):
    """Its strategy is at fault, whichever step is under way."""


class CheckingServer(Server):
    def __init__(
        self,
        hub: Hub,
        writer: Appender,
        after_each: Callable[[], None],
        game: Public,
        who: AgentId,
        seconds: float,
        steps: int | None,
    ) -> None:
        super().__init__(hub, writer, after_each)
        hub.keep_process(who)  # The steps follow one process from its hello to its exit.
        hub.offers_queues = False  # And one episode to its end, which in a queue might be the shortest.
        self.findings: list[StepResult] = []
        self.heard = False
        self._session = hub.sessions[who]
        self._seconds = seconds
        self._game = game
        self._seats: dict[int, str] = {}  # The candidate's, by episode.
        self._moves = self._episodes = 0
        self._misplay = ""
        self._trouble: list[str] = []
        self._last_frame = ""
        self._adding_unknowns = self._will_corrupt = self._corrupted = self._retried = self._silent = False
        self.spawn(self._take_steps(steps))

    async def _take_steps(self, count: int | None) -> None:
        steps: dict[str, Callable[[], Awaitable[None]]] = {
            "handshake": self._handshake,
            _PLAY: self._play,
            "unknown fields": self._unknown,
            "an error": self._error,
            "reconnection": self._reconnection,
            "goodbye": self._goodbye,
        }
        for name, step in list(steps.items())[:count]:
            try:
                await step()
            except _Misplayed as failure:
                self.findings[1:] = [StepResult(_PLAY, str(failure))]
                break
            except _Failed as failure:
                self.findings.append(StepResult(name, str(failure)))
                break
            self.findings.append(StepResult(name, None))
        raise Over

    async def _until(self, condition: Callable[[], object], advice: str, *, lapse: str | None = None) -> None:
        """Wait for the condition. Without a `lapse`, the hub's own deadlines end the wait."""
        limit = self.now() + self._seconds
        while self._misplay or self._trouble or not condition():
            if self._misplay:
                raise _Misplayed(self._misplay)
            if lapse and self.now() > limit:
                self._trouble.append(f"{lapse} within {self._seconds:g} seconds.")
            if self._trouble:
                raise _Failed(f"{self._trouble[0]} {advice}")
            await asyncio.sleep(0.01)

    async def _play_on(self, advice: str) -> None:
        target = self._moves + _MOVES_A_STEP
        await self._until(lambda: self._moves >= target, advice)

    async def _handshake(self) -> None:
        hello = json.dumps({"type": "hello", "protocol": 1, "token": "..."})
        advice = f"It must connect to DEALHALL_URL and send {hello}, with the token in DEALHALL_TOKEN."
        try:
            await self._until(lambda: self._session.stream, advice)
        except _Failed:
            if (
                not self._session.stream
            ):  # Otherwise the trouble came after its hello, and is the next step's.
                raise

    async def _play(self) -> None:
        await self._play_on(_LEGAL)
        await self._until(lambda: self._episodes, _LEGAL)  # Some faults show only on late turns.

    async def _unknown(self) -> None:
        self._adding_unknowns = True
        await self._play_on("It must ignore the frames, messages, events and fields that it does not know.")
        self._adding_unknowns = False

    async def _error(self) -> None:
        advice = "One of its moves was refused on purpose. It must answer the new request that follows, "
        advice += "and go on after an error that is not fatal."
        self._will_corrupt = True
        self.hub.output.complain(self._session, Code.TOO_LATE, "This is a test of how you take an error.")
        await self._until(lambda: self._retried, advice)
        await self._play_on(advice)

    async def _reconnection(self) -> None:
        advice = "Its connection was cut on purpose. It must say hello again when a WebSocket closes. Over "
        advice += "ZeroMQ or MQTT it must ping when all is quiet, and say hello on the error hello_first."
        connection = self._session.connection
        assert connection
        self.transports[connection.transport].cut(connection.peer)
        self.hub.gateway.disconnected(connection)
        await self._until(lambda: self._session.connection, advice, lapse="It did not come back")
        await self._play_on(advice)

    async def _goodbye(self) -> None:
        self._send({"type": "bye"}, self._session.connection)
        self._silent = True
        await self._until(lambda: self._session.status.out, "It must stop at bye.", lapse="It did not exit")

    def _send(self, frame: dict[str, Any], connection: Connection | None) -> None:
        if connection and self._session.stream:
            super().deliver(connection, self._session.stream.codec.encode(frame))

    def _is_candidates(self, connection: Connection) -> bool:
        return connection == self._session.connection or not self.hub.gateway.knows(connection)

    def receive(self, connection: Connection, frame: bytes) -> None:
        if connection == self._session.connection and self._will_corrupt:
            frame = self._corrupt(frame)
        super().receive(connection, frame)
        if self._is_candidates(connection):
            self.heard, self._last_frame = True, repr(frame[:200])

    def _corrupt(self, data: bytes) -> bytes:
        codec = codec_of(data)
        with suppress(Refusal, LookupError, TypeError):
            frame = codec.decode(data)
            move = frame["replies"][0]["moves"][-1]
            move.update(type="spoiled")
            self._will_corrupt, self._corrupted = False, True
            return codec.encode(frame)
        return data

    def deliver(self, connection: Connection, data: bytes) -> None:
        if self._is_candidates(connection):
            frame = codec_of(data).parse(data)
            if self._silent:
                return
            # Replies that were on their way when the connection was cut earn a harmless hello_first.
            harmless = (Code.TOO_LATE, *([Code.HELLO_FIRST] if self._session.stream else []))
            if frame["type"] == "error" and frame["code"] not in harmless:
                self._trouble.append(f"It sent {self._last_frame}. The hub said: {frame['message']}")
            if self._adding_unknowns and frame["type"] == "update":
                self._send({"type": "novelty"}, connection)
                data = codec_of(data).encode(_with_unknowns(frame))
        super().deliver(connection, data)

    def commit(self, entries: list[Entry]) -> None:
        super().commit(entries)
        who = self._session.who
        for kind, episode, body, *_ in entries:
            if kind == Kind.BLOCK:
                plan = Plan.from_body(body)
                self._seats |= {
                    n: place.seat for place in plan.places if place.who == who for n in plan.episodes
                }
            elif kind == Kind.INCIDENT and body["agent"] == who.agent and body["kind"] in _ENDINGS:
                if not (self._silent and (body["kind"] != "crashed" or "status 0" in body["detail"])):
                    self._trouble.append(body["detail"].partition(" It printed:")[0])
            elif kind == Kind.INCIDENT and body["agent"] == who.agent and body["kind"] == "error":
                self._note_misplay(f"It reported an error: {body['detail'].rstrip('.')}.")
            elif kind == Kind.OUTCOME:
                self._episodes += episode in self._seats
            elif kind in (Kind.TURN, Kind.REFUSAL) and not self._silent:
                for event in body:
                    if "turn" in event and event.get("seat", "") == self._seats.get(episode):
                        self._judge(event)

    def _note_misplay(self, words: str) -> None:
        if not (self._misplay or self._trouble or self._silent):
            aside = " It was being sent fields that it must ignore, in case that is why."
            self._misplay = words + aside * self._adding_unknowns

    def _judge(self, event: dict[str, Any]) -> None:
        place = f"at table {event['table']} on turn {event['turn']}"
        if event["type"] == "refused" and self._corrupted:
            self._corrupted, self._retried = False, True
        elif event["type"] == "refused":
            why = self._game.refusal_in_words(event)
            self._note_misplay(f"Its move {place} was refused ({event['code']}): {why}")
        elif event["type"] == "defaulted" and event["cause"] == "failed":
            self._note_misplay(f"It failed to decide {place}: {event['reason'].rstrip('.')}.")
        elif event["type"] == "defaulted":
            self._trouble.append(f"It made no move {place} within {self._seconds:g} seconds.")
        elif event["type"] != "say":
            self._moves += 1


def _with_unknowns(update: dict[str, Any]) -> dict[str, Any]:
    """An update as a later version of the hub might send it."""
    for message in update["messages"]:
        for part in (message, *message.get("tables", ()), *message.get("events", ())):
            part["novelty"] = 1
        if events := message.get("events"):
            events.insert(1 if events[0]["type"] == "brief" else 0, {"type": "novelty"})
    return {**update, "novelty": 1, "messages": [{"type": "novelty"}, *update["messages"]]}
