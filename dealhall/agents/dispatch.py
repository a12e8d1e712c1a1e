"""Hands each message of the stream to the player of its block."""

import asyncio
import inspect

from dealhall.agents.agent import Agent
from dealhall.agents.batching import answer_in_batches, decides_many
from dealhall.agents.client import Client
from dealhall.agents.player import Player
from dealhall.agents.queueing import QUEUE, Queue
from dealhall.agents.self_contained import may_queue
from dealhall.agents.spending import Spending
from dealhall.protocol.shapes import UNANSWERED, Message


class Dispatcher:
    """A plain agent's blocks take turns. An async agent's run side by side, each in its own task."""

    def __init__(self, kind: type[Agent], client: Client) -> None:
        self._kind = kind
        self._client = client
        self.concurrent = any(
            map(inspect.iscoroutinefunction, (kind.decide, kind.react, kind.begin, kind.observe, kind.end))
        )
        self._in_batches = decides_many(kind) and not self.concurrent
        self._batched: dict[int, tuple[Player, Message]] = {}  # Requests for the next batches, by block.
        self._stream = 0
        self._queue = Queue(client.clock)
        client.queue = QUEUE if may_queue(kind) else 0
        self._spending = Spending(client)
        self._players: dict[int, Player] = {}
        self._inboxes: dict[int, asyncio.Queue[Message]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._fault: BaseException | None = None

    @property
    def idle(self) -> bool:
        return not (self._players or self._tasks or self._queue.news or self._queue.put_off)

    async def take(self, frames: list[bytes]) -> None:
        """Act on all the frames that have come, and send whatever that decides."""
        if self._fault:
            raise self._fault
        messages = list(self._queue.put_off)
        behind = len(frames) > 1 or bool(messages)
        for frame in frames:
            news = self._client.receive(frame)
            if self._client.stream != self._stream:
                self._stream, messages = self._client.stream, []
                self.stop()
            messages += news
        if behind:
            _expire_overtaken(messages)
        for message in self._queue.in_turn(messages) if self._client.queues else messages:
            block, kind = message.get("block", 0), message["type"]
            if block in self._batched:
                await self._answer_batched()
            if kind == "begin":
                self._begin(block, message)
            elif kind == "halt":
                self._spending.halt(message["id"])
            elif self.concurrent and block in self._inboxes:
                self._inboxes[block].put_nowait(message)
            elif player := self._players.get(block):
                if self._in_batches and kind == "request" and not player.broken:
                    self._batched[block] = player, message
                elif work := player.handle(message):
                    await work
            if kind == "end":
                self._players.pop(block, None)
                self._inboxes.pop(block, None)
        if self._batched:
            await self._answer_batched()
        self._client.flush()

    async def _answer_batched(self) -> None:
        requests, self._batched = list(self._batched.values()), {}
        await answer_in_batches(self._kind, self._client, requests)

    def _begin(self, block: int, message: Message) -> None:
        self._players[block] = player = Player(self._kind, self._client, message, self._spending)
        if self.concurrent:
            self._inboxes[block] = inbox = asyncio.Queue[Message]()
            task = asyncio.create_task(self._work(player, inbox))
            self._tasks.add(task)
            task.add_done_callback(self._ended)

    async def _work(self, player: Player, inbox: "asyncio.Queue[Message]") -> None:
        while True:
            if work := player.handle(message := await inbox.get()):
                await work
            if inbox.empty() or message["type"] == "end":
                self._client.flush()
            if message["type"] == "end":
                return

    def _ended(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self._fault = self._fault or task.exception()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._players.clear()
        self._inboxes.clear()
        self._queue = Queue(self._client.clock)
        self._spending = Spending(self._client)


def _expire_overtaken(messages: list[Message]) -> None:
    """An agent that fell behind must not spend its time on requests that the hub has given up on."""
    requests: dict[int, list[Message]] = {}
    for message in messages:
        if message["type"] == "request":
            requests.setdefault(message["block"], []).append(message)
        elif message.get("block") in requests and any(
            event.get("cause") in UNANSWERED for event in message.get("events", ())
        ):
            for request in requests.pop(message["block"]):
                request["deadline"] = float("-inf")
