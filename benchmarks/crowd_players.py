"""The scripted people of crowd.py, and the tally of what they sent and saw."""

import argparse
import asyncio
import json
import math
import random
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from websockets.asyncio.client import ClientConnection, connect

from dealhall.games.freight.public import Freight

PING = '{"type": "ping"}'
clock = time.perf_counter


class Sent(NamedTuple):
    at: float
    player: int
    counterpart: str  # A seat in the player's market.
    frame: str


@dataclass
class Tally:
    """Each move's text is a tag of its own, by which it is known wherever it turns up."""

    sent: dict[str, Sent] = field(default_factory=dict)
    seen: dict[str, list[tuple[int, float]]] = field(default_factory=lambda: defaultdict(list))
    refused: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    seats: dict[tuple[int, str], int] = field(default_factory=dict)  # By market and seat.
    markets: dict[int, int] = field(default_factory=dict)  # By player.

    def recipient(self, move: Sent) -> int:
        return self.seats[self.markets[move.player], move.counterpart]

    def delays(self) -> list[float]:
        """The median, the 99th percentile and the worst, in milliseconds."""
        times = sorted(1000 * (at - self.sent[tag].at) for tag, seen in self.seen.items() for _, at in seen)
        return [times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.99, 1)]


async def ping(link: ClientConnection, first: float) -> None:
    await asyncio.sleep(first)
    while True:
        await link.send(PING)
        await asyncio.sleep(2)


def dial(port: int, path: str) -> connect:
    return connect(f"ws://127.0.0.1:{port}{path}", compression=None, ping_interval=None, proxy=None)


class Player:
    """Haggles by the cent, with some chat and rejections, and accepts only near the end."""

    def __init__(self, number: int, tally: Tally, options: argparse.Namespace) -> None:
        self.number, self.tally, self.options = number, tally, options
        self.random = random.Random(f"{options.seed} {number}")
        self.brief: dict[str, Any] = {}
        self.tables: dict[int, dict[str, Any]] = {}  # Those still open.
        self.mine: dict[int, dict[str, int]] = {}
        self.theirs: dict[int, dict[str, Any]] = {}
        self.unanswered: dict[int, deque[str]] = defaultdict(deque)

    async def play(self, port: int, token: str, base: str) -> None:
        async with dial(port, f"{base}/ws") as link, asyncio.TaskGroup() as tasks:
            await link.send(json.dumps({"type": "hello", "protocol": 1, "token": token, "live": True}))
            pinging = tasks.create_task(ping(link, self.random.uniform(0, 2)))
            async for text in link:
                now, frame = clock(), json.loads(text)
                if frame["type"] == "error":
                    self.tally.errors[frame["code"]] += 1
                for message in frame.get("messages", ()):
                    for event in message.get("events", ()):
                        self.note(event, now)
                    if message["type"] == "floor":
                        tasks.create_task(self.haggle(link, message["id"], now))
                    if message["type"] == "end":
                        pinging.cancel()
                        return
            raise ConnectionError("The server hung up before the end.")

    def note(self, event: dict[str, Any], now: float) -> None:
        kind = event["type"]
        if kind == "brief":
            self.brief, self.tables = event, {table["table"]: table for table in event["tables"]}
        elif kind == "refused":
            # A refusal repeats no words, but moves are answered in the order sent.
            self.tally.refused[self.unanswered[event["table"]].popleft()].append((self.number, event["code"]))
        elif "text" in event and event["seat"] == self.brief["seat"]:
            if event["text"] in self.unanswered[event["table"]]:
                self.unanswered[event["table"]].remove(event["text"])
            else:
                self.tally.errors["echoed twice"] += 1
        elif "text" in event:
            self.tally.seen[event["text"]].append((self.number, now))
            if kind == "offer":
                self.theirs[event["table"]] = event
        if kind == "accept":
            del self.tables[event["table"]]

    async def haggle(self, link: ClientConnection, floor: str, opened: float) -> None:
        at = 0.0
        while (at := at + self.random.expovariate(self.options.rate)) < self.options.seconds:
            await asyncio.sleep(opened + at - clock())
            if not self.tables:
                return
            table = self.random.choice(list(self.tables.values()))
            tag = f"move {len(self.tally.sent)}"
            move = self.choose(table, at > 0.9 * self.options.seconds) | {
                "table": table["table"],
                "text": tag,
            }
            frame = json.dumps(
                {"type": "replies", "replies": [{"request": floor, "key": tag, "moves": [move]}]}
            )
            (counterpart,) = set(table["seats"]) - {self.brief["seat"]}
            self.tally.sent[tag] = Sent(clock(), self.number, counterpart, frame)
            self.unanswered[table["table"]].append(tag)
            await link.send(frame)

    def choose(self, table: dict[str, Any], closing: bool) -> dict[str, Any]:
        id, draw = table["table"], self.random.random()
        offer = self.theirs.get(id)
        legal, limits = Freight().what_is_legal(
            self.brief, table["facts"], self.mine.get(id), offer and offer["terms"], turn=1
        )
        if offer and closing and "accept" in legal and draw < 0.3:
            return {"type": "accept", "offer": offer["offer"]}
        if offer and draw < 0.1:
            return {"type": "reject", "offer": self.theirs.pop(id)["offer"]}
        if draw > 0.8:
            return {"type": "say"}
        opening = limits.max if limits.selling or id in self.mine else self.brief["facts"]["estimate"]
        last = self.mine.get(id, {"price": opening})["price"]
        self.mine[id] = {"price": limits.clamp(last + (-1 if limits.selling else 1))}
        return {"type": "offer", "terms": self.mine[id]}
