"""Lets a game put questions to an outside program.

The referee sits in a seat that no player sees, and its answers are that seat's moves. So the hub asks,
times and journals it like any agent, and a replay takes the answers from the journal.
"""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel, ValidationError

from dealhall.market.game import Play
from dealhall.market.table import Table
from dealhall.protocol import REFEREE
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Move

_BENCH = 0  # The referee's table.


class Consulting(Play):
    """A play that waits for its referee whenever it has a `question`. Its game wraps it in `Refereed`."""

    answer_type: ClassVar[type[BaseModel]]
    question: dict[str, Any] | None = None

    @abstractmethod
    def hear(self, answer: Any) -> list[Event]:
        """As `end_turn`, given an `answer_type`. The question is cleared first."""


class Refereed(Play):
    """If the referee fails, the episode is void: every result has None for its payoff, and counts nowhere."""

    def __init__(self, play: Consulting) -> None:
        self._play = play
        self._bench = Table(_BENCH, (REFEREE,))
        self._answer: BaseModel | None = None
        self.tables = play.tables | {_BENCH: self._bench}
        self.turns, self.public_rules = play.turns, play.public_rules
        self._follow()

    def _follow(self) -> None:
        self.turn = self._play.turn
        self.due = self._play.due if self._play.question is None else {REFEREE: [self._bench]}

    def opening(self) -> list[Event]:
        return self._play.opening()

    def facts(self, seat: str) -> Facts:
        return {} if seat == REFEREE else self._play.facts(seat)

    def table_facts(self, seat: str, table: Table) -> Facts:
        return {} if seat == REFEREE else self._play.table_facts(seat, table)

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        if seat != REFEREE:
            return self._play.ask(seat, table)
        return {"table": _BENCH, "legal": ["commit"], "offer": None, "limits": self._play.question}

    def check(self, seat: str, table: Table, move: Move) -> None:
        if seat != REFEREE:
            self._play.check(seat, table, move)
        elif move["type"] != "commit":
            raise Refusal(Code.NOT_ALLOWED, "A referee commits its answer.")
        else:
            try:
                self._play.answer_type.model_validate(move["terms"])
            except ValidationError as error:
                raise Refusal.invalid(Code.BAD_TERMS, "answer", error) from None

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        return (
            {"type": "leave", "table": _BENCH}
            if seat == REFEREE
            else self._play.default(seat, table, refusal)
        )

    def apply(self, table: Table, move: Event) -> None:
        if table is not self._bench:
            self._play.apply(table, move)
            return
        move["to"] = []
        self._answer = self._play.answer_type.model_validate(move["terms"]) if "terms" in move else None

    def end_turn(self) -> list[Event]:
        play = self._play
        question, play.question = play.question, None
        if question is None:
            events = play.end_turn()
        else:
            events = play.hear(self._answer) if self._answer else void(play, "The referee failed.")
        self._follow()
        ending = {"type": "result", "to": [REFEREE], "seat": REFEREE, "matched": None, "payoff": None}
        return events if self.due else [*events, ending]


def void(play: Play, reason: str) -> list[Event]:
    """End an episode without an outcome."""
    play.due = {}
    seats = dict.fromkeys(seat for table in play.tables.values() for seat in table.seats)
    return [
        {"type": "result", "to": [seat], "seat": seat, "matched": None, "payoff": None, "void": reason}
        for seat in seats
    ]
