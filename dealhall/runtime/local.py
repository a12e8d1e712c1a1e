"""Plays a block in this process: the hub's own `Block` on one side, and the SDK's own views on the other."""

import inspect
from collections import deque
from collections.abc import Sequence
from typing import Any

from dealhall.agents.agent import Agent
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.journal.block import Block
from dealhall.journal.plan import Plan
from dealhall.market.game import rules_half
from dealhall.protocol.errors import Refusal
from dealhall.protocol.shapes import Event, Move

WAIT: Move = {"type": "wait"}  # From `decide`: this move will come from outside, through `LocalBlock.move`.


class LocalBlock:
    """`agents` are in the order of the plan's places. There is no clock, and an illegal move raises."""

    def __init__(self, game: str, plan: Plan, agents: Sequence[Agent]) -> None:
        self.block = Block(rules_half(game), plan)
        self.agents = {place.seat: agent for place, agent in zip(plan.places, agents, strict=True)}
        self.views: dict[str, Episode] = {}
        self.waiting: dict[str, Table] = {}  # Empty when the episode is over.
        self._observers = {seat for seat, a in self.agents.items() if type(a).observe is not Agent.observe}
        self._asks: dict[str, deque[dict[str, Any]]] = {}
        self._held: dict[str, dict[int, list[Move]]] = {}

    def open_episode(self) -> None:
        """Play the next episode, to its end or until some seats are `waiting`."""
        for seat, (brief, *events) in self.block.route(self.block.open_episode()).items():
            self.views[seat] = Episode(self.block.public, self.block.episode, brief)
            self._at_once(seat, self.agents[seat].begin(self.views[seat]))
            self._tell(seat, events)
        self._open_turn()
        self.play_on()

    def move(self, seat: str, decision: Any) -> None:
        """Make a waiting seat's move. Call `play_on` when every one of them has moved."""
        self.waiting.pop(seat, None)
        view, number = self.views[seat], self._asks[seat].popleft()["table"]
        moves = [decision] if type(decision) is dict else self._at_once(seat, decision)
        if not (isinstance(moves, list | tuple) and moves and moves[-1].get("table") == number):
            raise UserError(
                f"{self._name(seat)} answered {decision!r:.80}, which is no move at table {number}."
            )
        try:
            for move in moves:
                self.block.check(seat, self.block.play.tables[number], move)
        except Refusal as refusal:
            raise UserError(f"{self._name(seat)} made an illegal move. {refusal}") from None
        self._held[seat][number] = list(moves)
        view.apply_pending(view.tables[number], moves[-1])

    def play_on(self) -> None:
        while self.block.in_episode:
            turn = self.block.play.turn
            for seat, asks in self._asks.items():
                view, decide = self.views[seat], self.agents[seat].decide
                while asks and seat not in self.waiting:
                    if (decision := decide(table := view.visit(turn, asks[0]))) is WAIT:
                        self.waiting[seat] = table
                    else:
                        self.move(seat, decision)
            if self.waiting:
                return
            for seat, events in self.block.route(self.block.step(self._held)).items():
                self._tell(seat, events)
            self._open_turn()
        for seat, agent in self.agents.items():
            self._at_once(seat, agent.end(self.views[seat]))

    def _open_turn(self) -> None:
        due = self.block.play.due
        self._asks = {seat: deque(self.block.request(seat, due[seat], lean=True)["tables"]) for seat in due}
        self._held = {seat: {} for seat in due}

    def _tell(self, seat: str, events: list[Event]) -> None:
        view = self.views[seat]
        if seat not in self._observers:
            view.see(events)
            return
        for event in events:
            view.see([event])
            self._at_once(seat, self.agents[seat].observe(event, view))

    def _at_once(self, seat: str, result: Any) -> Any:
        if result is not None and inspect.iscoroutine(result):
            result.close()
            raise UserError(f"{self._name(seat)} is async, and only plain agents can play in training.")
        return result

    def _name(self, seat: str) -> str:
        return type(self.agents[seat]).__name__
