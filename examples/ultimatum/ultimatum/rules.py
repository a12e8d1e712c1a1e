"""What only the hub runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import PositiveInt

from dealhall.market.game import Game, Play, Rules, Seat
from dealhall.market.seeds import Draws
from dealhall.market.table import Table
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Move
from ultimatum.public import Ultimatum


class UltimatumRules(Rules):
    largest_pot: PositiveInt = 100


class UltimatumGame(Game):
    public = Ultimatum()
    rules_type = UltimatumRules
    version = 1

    def __init__(self, rules: UltimatumRules, seats: Sequence[Seat], seed: int) -> None:
        self.rules, self.seats, self.draws = rules, seats, Draws(seed, "pots")

    def next_episode(self) -> Play:
        return Round(self.seats, self.draws.between(1, self.rules.largest_pot))

    @classmethod
    def check_seats(cls, rules: UltimatumRules, seats: Mapping[str, int]) -> None:
        if set(seats.values()) != {1}:
            raise ValueError("The game has one proposer and one responder.")


class Round(Play):
    turns = 2

    def __init__(self, seats: Sequence[Seat], pot: int) -> None:
        self.roles, self.pot = {seat.name: seat.role for seat in seats}, pot
        self.table = Table(1, tuple(self.roles))
        self.tables, self.public_rules = {1: self.table}, {}
        self.turn, self.due = 1, {self.table.seats[0]: [self.table]}

    def facts(self, seat: str) -> Facts:
        return {"pot": self.pot}

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        if not (made := table.standing.get(table.seats[0])):
            return {"table": 1, "legal": ["offer", "leave"], "offer": None, "limits": {"most": self.pot}}
        offer = {"id": made["offer"], "terms": made["terms"], "payoff": made["terms"]["gift"]}
        return {"table": 1, "legal": ["accept", "reject", "leave"], "offer": offer, "limits": {}}

    def check(self, seat: str, table: Table, move: Move) -> None:
        if move["type"] not in self.ask(seat, table)["legal"]:
            raise Refusal(Code.NOT_ALLOWED, f"You cannot {move['type']} now.")
        if move["type"] == "offer":
            UltimatumGame.public.check_terms(move["terms"])
            if not 0 <= move["terms"]["gift"] <= self.pot:
                raise Refusal(Code.OUT_OF_LIMITS, f"A gift is from 0 to {self.pot}.")
        elif move["type"] != "leave":
            table.named_offer(seat, move)

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        return {"type": "leave", "table": 1}

    def end_turn(self) -> list[Event]:
        if self.turn == 1 and self.table.open:
            self.turn, self.due = 2, {self.table.seats[1]: [self.table]}
            return []
        self.due, deal, public = {}, self.table.deal, UltimatumGame.public
        events: list[Event] = [{"type": "match", "table": 1, "terms": deal["terms"]}] if deal else []
        for seat, role in self.roles.items():
            payoff = public.payoff(role, self.facts(seat), {}, deal["terms"]) if deal else 0
            events.append(
                {"type": "result", "to": [seat], "seat": seat, "matched": bool(deal), "payoff": payoff}
            )
        return events
