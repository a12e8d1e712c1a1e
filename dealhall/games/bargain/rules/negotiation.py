"""One episode of bargaining: whose turn it is, what is legal, and when all have agreed."""

from collections.abc import Callable
from typing import Any

from dealhall.games.bargain.public import Limits, legal_moves, rounds_gone
from dealhall.games.bargain.public.issues import Number, fault_in, values_of
from dealhall.games.bargain.public.points import Points, after_delay, score
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.market.clearinghouse import stable_matching
from dealhall.market.game import Play
from dealhall.market.seeds import Draws
from dealhall.market.table import Table, as_asked
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Move, Terms

_ROUNDING = 1e-9


def _only(side: dict[str, list[Table]], keep: Callable[[str, Table], object]) -> dict[str, list[Table]]:
    return {seat: kept for seat, tables in side.items() if (kept := [t for t in tables if keep(seat, t)])}


class Negotiation(Play):
    """The sides move in turn. After the last round of offers comes one in which they can only answer."""

    def __init__(
        self,
        rules: BargainRules,
        facts: dict[str, Facts],
        order: list[list[str]],
        seating: dict[int, tuple[str, ...]],
        seed: int,
    ) -> None:
        """`order` has the seats of each side, the opening side's first."""
        self._facts = facts
        self._seed = seed
        self._issues = values_of(facts[order[0][0]]["issues"])
        self._best: dict[str, Terms] = {}
        self._accepted: dict[int, set[str]] = {}  # At a table of three or more, by offer.
        self.tables = {number: Table(number, seats) for number, seats in seating.items()}
        self._tables_of: dict[str, list[Table]] = {seat: [] for seat in facts}
        for table in self.tables.values():
            for seat in table.seats:
                self._tables_of[seat].append(table)
        # Each side's seats, with their open tables. It is made anew, and never changed, since `due` is one.
        self._order = [{seat: self._tables_of[seat] for seat in side} for side in order]
        self._any_closed = True  # Since it was made. A seat may also have no table from the start.
        self.turns = len(order) * (rules.turns + 1) - 1
        self._last_offer_turn = self.turns if rules.pacing == "open" else len(order) * rules.turns
        self.public_rules = {
            "turns": rules.turns,
            "sides": len(order),
            "pacing": rules.pacing,
            "market": len(facts) > len(order),
        }
        self.turn = 1
        self.due = self._order[0]

    def facts(self, seat: str) -> Facts:
        return self._facts[seat]

    def repeated_facts(self, seat: str) -> Facts:
        return {}

    def table_facts(self, seat: str, table: Table) -> Facts:
        return {"sides": {one: self._facts[one]["side"] for one in table.seats}}

    def _payoff(self, seat: str, terms: Terms | None, turn: int) -> Number:
        facts, rules = self._facts[seat], self.public_rules
        payoff = facts["no_deal"] if terms is None else score(facts, terms)
        return after_delay(facts, payoff, rounds_gone(rules, turn), rules["turns"])

    @staticmethod
    def _offer_to(seat: str, table: Table) -> Event | None:
        """The last that another seat made, if it stands."""
        others = (offer for maker, offer in table.latest.items() if maker != seat)
        last = max(others, key=lambda offer: offer["offer"], default=None)
        return last if last and last["seat"] in table.standing else None

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        offer, facts = self._offer_to(seat, table), self._facts[seat]
        if seat not in self._best:
            self._best[seat] = Points(facts).best
        return {
            "table": table.id,
            "legal": legal_moves(self.public_rules, self.turn, bool(offer)),
            "offer": offer and as_asked(offer, self._payoff(seat, offer["terms"], self.turn)),
            "limits": Limits.on(self.turn, self.public_rules, facts)._asdict() | {"best": self._best[seat]},
        }

    def check(self, seat: str, table: Table, move: Move) -> None:
        kind = move["type"]
        if kind == "offer":
            if fault := fault_in(move["terms"], self._issues):
                raise Refusal(Code.BAD_TERMS, fault)
        elif kind in ("accept", "reject"):
            table.named_offer(seat, move)
        elif kind == "commit":
            raise Refusal(Code.NOT_ALLOWED, "This game has no commit: an offer that all accept is a deal.")
        if move.get("belief") and (fault := fault_in(move["belief"], self._issues, whole=False)):
            raise Refusal(Code.BAD_TERMS, f"Your belief is no deal of this case. {fault}")

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        facts, offer = self._facts[seat], self._offer_to(seat, table)
        if move["type"] in ("offer", "accept"):
            if score(facts, table.terms_of(seat, move)) < facts["no_deal"] - _ROUNDING:
                raise Refusal(Code.OUT_OF_LIMITS, "A stand-in may not agree to less than no deal is worth.")
        elif move["type"] != "say" and offer and seat in self._accepted.get(offer["offer"], ()):
            raise Refusal(Code.NOT_ALLOWED, "Your seat has accepted the offer that stands.")

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        """A missed move costs its turn, and not the deal."""
        if offer := self._offer_to(seat, table):
            return {"type": "reject", "table": table.id, "offer": offer["offer"]}
        return {"type": "say", "table": table.id, "text": ""}

    def apply(self, table: Table, move: Event) -> None:
        kind, seat = move["type"], move["seat"]
        if kind == "offer" and self.turn > self._last_offer_turn:  # Nobody is left to answer it.
            del move["terms"]
            move |= self.default(seat, table, None)
        elif kind == "accept" and len(table.seats) > 2:
            agreed = self._accepted.setdefault(move["offer"], {table.named_offer(seat, move)["seat"]})
            agreed.add(seat)
            if waiting := [one for one in table.seats if one not in agreed]:
                move["waiting"] = waiting
        table.apply(move)
        if not table.open:
            self._any_closed = True

    def end_turn(self) -> list[Event]:
        if self._any_closed:
            self._order = [_only(side, lambda _, table: table.open) for side in self._order]
            self._any_closed = False
        self.due = self._order[self.turn % len(self._order)] if self.turn < self.turns else {}
        if self.turn >= self._last_offer_turn:  # Only answers are left.
            self.due = _only(self.due, self._offer_to)
        if self.due:
            self.turn += 1
            return []
        return self._results()

    def _matches(self) -> list[Table]:
        """In a market, each seat ranks its deals by their payoff, then by the earlier, then by lot."""
        if not self.public_rules["market"]:
            return [table for table in self.tables.values() if table.deal]
        lot, deals = Draws(self._seed, "ties").fraction, {}
        ranks: list[dict[str, dict[str, Any]]] = [{}, {}]
        for table in self.tables.values():
            lots = lot(), lot()  # Drawn for every pair, so no deal moves another's lot.
            if table.deal:
                deals[table.seats] = table
                for side, seat in enumerate(table.seats):
                    payoff = self._payoff(seat, table.deal["terms"], table.ended_on)
                    ranks[side].setdefault(seat, {})[table.seats[1 - side]] = (
                        -payoff,
                        table.ended_on,
                        lots[side],
                    )
        return [deals[pair] for pair in stable_matching(ranks[0], ranks[1])]

    def _results(self) -> list[Event]:
        matches = self._matches()
        kept = {seat: table for table in matches for seat in table.seats}
        events = [{"type": "match", "table": t.id, "terms": t.deal["terms"]} for t in matches if t.deal]
        for seat, tables in self._tables_of.items():
            if (table := kept.get(seat)) and table.deal:
                payoff = self._payoff(seat, table.deal["terms"], table.ended_on)
            else:  # It gave up when it was done at its last table.
                payoff = self._payoff(seat, None, max(self.turns if t.open else t.ended_on for t in tables))
            result = {"type": "result", "to": [seat], "seat": seat, "matched": seat in kept, "payoff": payoff}
            events.append(result | {"released": [t.id for t in tables if t.deal and t is not table]})
        return events
