"""Plays one block with one instance of an agent, and keeps that agent's faults from spreading."""

import asyncio
import hashlib
import inspect
import math
import sys
import traceback
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from dealhall.agents.agent import Agent, Forfeit
from dealhall.agents.client import Client
from dealhall.agents.clock import in_time
from dealhall.agents.spending import Spending
from dealhall.agents.view import Episode, Table
from dealhall.protocol import ERROR_RECORD, limits
from dealhall.protocol.codec import MSGPACK, check_record, pack_strictly
from dealhall.protocol.errors import printable
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import Event, Message, Move

_OURS = f"{Path(__file__).parents[1]}/"
_LAST = ("offer", "accept", "leave")
_shown: set[str] = set()


def _explain(error: Exception) -> str:
    """One line for the results. The first fault from each place also prints its traceback."""
    if isinstance(error, Forfeit):
        return printable(str(error))[: limits.REASON_CHARS]
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_OURS)]
    place = f" ({frames[-1].filename.rpartition('/')[2]}, line {frames[-1].lineno})" if frames else ""
    if (key := f"{type(error)}{place}") not in _shown:
        _shown.add(key)
        traceback.print_exception(error, file=sys.stderr)
    return printable(f"{type(error).__name__}: {error}")[: limits.REASON_CHARS // 2] + printable(place)[:200]


class Player:
    episode: Episode

    def __init__(self, kind: type[Agent], client: Client, begin: Message, spending: Spending) -> None:
        self._client = client
        self._spending = spending
        self._records: list[Message] = []
        self._handed: list[Message] = []
        self._made: dict[tuple[int, str], int] = {}
        self._game = public_half(begin["game"])
        self._for_person = begin.get("for_person", False)
        self._number = 0
        self.broken = ""  # Why the agent could not be made, if so.
        self._observes = kind.observe is not Agent.observe
        self._reacts = kind.react is not Agent.react
        self._floor: str | None = None  # While one is open, the id to reply to.
        self._keys = count()
        try:
            self.agent = kind(**begin["options"])
        except Exception as error:
            self.agent, self.broken = Agent(), _explain(error)

    def handle(self, message: Message) -> Awaitable[None] | None:
        """Whatever calls the agent is returned, and must be awaited before the next message."""
        kind = message["type"]
        if kind == "events":
            events = message["events"]
            within = message["episode"] == self._number and events and events[-1]["type"] != "result"
            if self._observes or self._floor or not within:
                return self._follow(message["episode"], events)
            self.episode.see(events)
        elif kind == "request":
            return self._answer(message)
        elif kind == "floor":
            self._floor, self.episode.deadline = message["id"], math.inf
            self.episode.turn = self.episode.turn or 1
        elif kind == "past_record":
            kept = self._handed if message["handed"] else self._records
            kept.append({key: message[key] for key in ("episode", "kind", "data")})
        elif kind == "past_request":
            return self._replay(message)
        elif kind == "end" and "id" in message:
            self._client.reply(message["id"])
        return None

    async def _follow(self, number: int, events: list[Event]) -> None:
        if number != self._number:
            brief, *events = events
            await self._open(number, brief)
        if self._observes:
            for event in events:
                self.episode.see([event])
                await self._call(self.agent.observe, event, self.episode)
        else:
            self.episode.see(events)
        if events and events[-1]["type"] == "result":
            self._floor = None
            await self._call(self.agent.end, self.episode)
        elif self._floor and self._reacts:
            await self._react(self._floor, events)

    async def _open(self, number: int, brief: Message) -> None:
        self.episode = Episode(self._game, number, brief, self._record)
        self.episode.records, self.episode.handed = self._records, self._handed
        self.episode.paying = self._spending.paying
        self.episode.for_person = self._for_person
        self._number = number
        await self._call(self.agent.begin, self.episode)

    async def _call(self, method: Any, *arguments: Any) -> None:
        try:
            if (result := method(*arguments)) is not None and inspect.isawaitable(result):
                await result
        except Exception as error:
            self._record(self.episode.number, ERROR_RECORD, f"{method.__name__}() raised {_explain(error)}")

    def _record(self, episode: int, kind: str, data: Any) -> None:
        # Checked here, so that bad data raises in the author's own call.
        if not isinstance(kind, str) or not 0 < len(kind) <= 200:
            raise ValueError("A record needs a kind of 1 to 200 characters.")
        kind, data = MSGPACK.parse(packed := pack_strictly([kind, data]))
        # The id follows from the content, so a record made again after a restart is the same record.
        content = hashlib.blake2b(packed, digest_size=8).hexdigest()
        self._made[episode, content] = self._made.get((episode, content), 0) + 1
        id = f"{content}-{self._made[episode, content]}"
        self._client.record({"id": id, "episode": episode, "kind": kind, "data": check_record(data)})

    async def _answer(self, request: Message) -> None:
        client, asks, id = self._client, request["tables"], request["id"]
        if (side_by_side := self.agent.side_by_side) and len(asks) > 1:
            await asyncio.gather(*(self._answer({**request, "tables": [ask]}) for ask in asks))
            return
        decide = self.decide if self.broken else self.agent.decide
        for table in self.due(request):
            if client.slow and client.drain:
                await client.drain()
            try:
                decision: Any = decide(table)
                if type(decision) is not dict and inspect.isawaitable(decision):
                    client.flush()
                    decision = await in_time(decision, client.clock, request["deadline"])
                self.reply(id, table, decision)
            except Exception as error:
                if not (isinstance(error, TimeoutError) and client.clock() >= request["deadline"]):
                    self.forfeit(id, table, error)
        if side_by_side:
            client.flush()

    def due(self, request: Message) -> Iterator[Table]:
        """A request's tables in visiting order, for as long as there is time."""
        client, episode, turn = self._client, self.episode, request["turn"]
        deadline, clock = request["deadline"], client.clock
        for ask in request["tables"]:
            if (now := clock()) >= client.pace_at:
                client.pace(now)
            if now >= deadline:
                client.reply(request["id"])  # Even a late, empty reply tells the hub that the agent is back.
                return
            episode.deadline = deadline + client.stood_still
            table = episode.visit(turn, ask)
            if self._floor and table.status != "open":
                client.reply(request["id"])
            else:
                yield table

    def reply(self, request: str, table: Table, decision: Any) -> None:
        """Raise if the decision is no move at that table."""
        if type(decision) is dict and decision.get("table") == table.id and decision.get("type") in _LAST:
            self.episode.apply_pending(table, decision)  # Nearly every decision, with nothing more to check.
            self._client.reply(request)["moves"].append(decision)
        else:
            moves = self._moves(table, decision)
            self._client.reply(request)["moves"] += moves

    def forfeit(self, request: str, table: Table, error: Exception) -> None:
        forfeit = {"table": table.id, "reason": self.broken or _explain(error)}
        self._client.reply(request).setdefault("forfeits", []).append(forfeit)

    async def _react(self, floor: str, events: list[Event]) -> None:
        episode = self.episode
        for event in events:
            offered = event["type"] == "offer" and event["seat"] != episode.seat
            if not offered and event.get("code") != "crossed":
                continue
            if (table := episode.tables[event["table"]]).status != "open" or not table.offer:
                continue
            try:
                decision = self.agent.react(episode.visit(episode.turn, {"table": table.id}))
                moves = self._moves(table, await decision if inspect.isawaitable(decision) else decision)
            except Exception as error:
                self._record(episode.number, ERROR_RECORD, f"react() raised {_explain(error)}")
                continue
            if moves:
                reply = self._client.reply(floor)
                reply["moves"] += moves
                reply["key"] = str(next(self._keys))

    def decide(self, table: Table) -> Any:
        if self.broken:
            raise RuntimeError(self.broken)
        return self.agent.decide(table)

    def _moves(self, table: Table, decision: Any) -> list[Move]:
        if decision is None and self._floor:
            return []
        moves = [decision] if type(decision) is dict else decision
        if type(decision) is not dict and not (
            isinstance(moves, list | tuple) and moves and all(type(move) is dict for move in moves)
        ):
            raise TypeError(f"decide() returned {decision!r:.80}, not a move such as table.accept().")
        if moves[-1].get("type") == "say" and not self._game.say_spends_turn and not self._floor:
            raise ValueError("decide() ended with a say. In this game a list of says needs a move after it.")
        if moves[-1].get("table") != table.id or any(move.get("table") != table.id for move in moves[:-1]):
            raise ValueError(f"decide() was asked about table {table.id}, and moved at another.")
        self.episode.apply_pending(table, moves[-1])
        return list(moves)

    async def _replay(self, request: Message) -> None:
        episode = self.episode
        for ask in request["tables"]:
            episode.rollback(episode.visit(request["turn"], ask))
        for ask in request["tables"] if self.agent.rehearses else ():
            with suppress(Exception):  # It forfeited this move the first time too.
                decision = self.decide(table := episode.tables[ask["table"]])
                self._moves(table, await decision if inspect.isawaitable(decision) else decision)
        # Whatever it decided this time, what counts is what it did then.
        for ask in request["tables"]:
            episode.rollback(episode.tables[ask["table"]])
        for move in request["moves"]:
            episode.apply_pending(episode.tables[move["table"]], move)
