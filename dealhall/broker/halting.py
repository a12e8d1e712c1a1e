"""Stops a run between moves, when its token budget is spent or an agent's model is out of reach."""

import math
from collections.abc import Iterable
from typing import Any

from dealhall.broker.output import Output
from dealhall.broker.session import Session
from dealhall.protocol import HALT_RECORD, limits
from dealhall.protocol.model_records import BILLED_RECORDS

_LONGEST_WAIT = 300.0


def tokens_in(record: dict[str, Any]) -> int:
    data = record["data"]
    if record["kind"] not in BILLED_RECORDS or type(data) is not dict:
        return 0
    counts = data.get("prompt_tokens"), data.get("completion_tokens")
    return sum(count for count in counts if type(count) is int and count > 0)


def budget_spent(spent: int, budget: int | None) -> str | None:
    if budget is None or spent < budget:
        return None
    return f"{spent:,} tokens are spent, and the budget is {budget:,}. Raise it with --token-budget."


class Halting:
    """Play stands still at once. The hub then waits for the model calls under way, so that none is lost.

    Only built-in agents are believed. Any other could claim what it liked, and must not stop others' play.
    """

    def __init__(self, output: Output, budget: int | None, spent: int, wait_seconds: float) -> None:
        self.reason: str | None = None
        self.deadline = math.inf
        self._output = output
        self._budget = budget
        self._spent = spent
        self._wait_seconds = min(wait_seconds, _LONGEST_WAIT)
        self._awaited: dict[str, Session] = {}

    def see_record(
        self, session: Session, record: dict[str, Any], everyone: Iterable[Session], now: float
    ) -> None:
        self._spent += tokens_in(record)
        if self.reason:
            return
        if record["kind"] == HALT_RECORD:
            self.reason = f"{session.who} cannot play on. {str(record['data'])[: limits.REASON_CHARS]}"
        else:
            self.reason = budget_spent(self._spent, self._budget)
        if self.reason:
            self.deadline = now + self._wait_seconds
            for number, one in enumerate(everyone):
                if one.built_in and one.confirms:
                    self._awaited[id := f"halt.{number}"] = one
                    halt = {"type": "halt", "id": id, "ms": round(1000 * self._wait_seconds)}
                    self._output.tell(one, halt, urgent=True)

    def replied(self, session: Session, id: str) -> None:
        if self._awaited.get(id) is session:
            del self._awaited[id]

    def rejoined(self, session: Session) -> None:
        """It has started afresh, so it has no call under way."""
        self._awaited = {id: one for id, one in self._awaited.items() if one is not session}

    def is_over(self, now: float) -> bool:
        return now >= self.deadline or not any(one.connection for one in self._awaited.values())
