"""A round of the allocation game: talk that binds nobody, then purchases that do."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, repeat
from typing import Any, ClassVar

from dealhall.games.allocation.public import BUYER, Allocation, can_be_kept, least_for_person, show_purchase
from dealhall.games.allocation.rules.generator import check_reachable, draw_scenario
from dealhall.games.allocation.rules.settings import AllocationRules, Scenario
from dealhall.market.game import Game, Play, Seat
from dealhall.market.seeds import Draws, derive
from dealhall.market.table import Table, as_asked
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts, listed
from dealhall.protocol.shapes import Event, Move, Terms, bare

SEATS = ("buyer-1", "buyer-2")  # Under the oracle, nobody holds the second.


class AllocationGame(Game):
    public = Allocation()
    rules_type = AllocationRules
    version = 1
    stand_ins: ClassVar = {BUYER: "careful"}

    def __init__(self, rules: AllocationRules, seats: Sequence[Seat], seed: int) -> None:
        self._rules = rules
        self._seats = tuple(seat.name for seat in seats)
        self._opener = Draws(seed, "opener").index(2)
        self._round = 0
        self._scenarios = _scenarios(rules, seed)
        if rules.projects == "fixed":
            self._scenarios = repeat(next(self._scenarios))
        if rules.partner == "shifting":
            self.forgetful = self._seats[-1:]

    def next_episode(self) -> "Round":
        self._round += 1
        rounds = {seat: 1 if seat in self.forgetful else self._round for seat in self._seats}
        return Round(self._rules, next(self._scenarios), rounds, (self._opener + self._round) % 2)

    @classmethod
    def default_seats(cls, rules: AllocationRules, agents: Mapping[str, int]) -> dict[str, int]:
        return {BUYER: 1 if rules.baseline == "oracle" else 2}

    @classmethod
    def check_seats(cls, rules: AllocationRules, seats: Mapping[str, int]) -> None:
        if seats != (wanted := cls.default_seats(rules, seats)):
            who = "The oracle is one buyer" if wanted[BUYER] == 1 else "The game is for two buyers"
            raise ValueError(f"{who}, not {seats[BUYER]}.")
        if not rules.scenarios:
            check_reachable(rules)


def _scenarios(rules: AllocationRules, seed: int) -> Iterator[Scenario]:
    for index in count():
        if rules.scenarios:
            yield from Draws(seed, "scenarios", index).shuffled(rules.suitable)
        else:
            yield draw_scenario(rules, derive(seed, "scenario", index))


class Round(Play):
    def __init__(
        self, rules: AllocationRules, scenario: Scenario, rounds: dict[str, int], opener: int
    ) -> None:
        self._rules = rules
        self._scenario = scenario
        self._rounds = rounds  # Of each seat, as far as it remembers.
        self._opener = opener
        self._table = Table(1, tuple(rounds), Allocation.acceptance)
        self._bought: Terms = {}
        self._news: list[Event] = []
        self._talking = rules.baseline in ("none", "transparent")
        self._ending = False  # Somebody has ended the talk early.
        self.tables = {1: self._table}
        self.turns = 2 * rules.exchanges * self._talking + 1
        self.public_rules = rules.model_dump(
            include={"partner", "projects", "baseline", "readback", "exchanges"}
        )
        self.turn = 1
        self._call_next()

    def _call_next(self) -> None:
        if self._talking:
            self.due = {SEATS[(self._opener + self.turn) % 2]: [self._table]}
        else:
            self.due = {seat: [self._table] for seat in self._table.seats if seat not in self._bought}

    def opening(self) -> list[Event]:
        scenario = self._scenario
        truth: Event = {"type": "truth", "to": [], "scenario": scenario.id, "joint": int(scenario.joint)}
        truth["solo"] = {seat: int(solo) for seat, solo in zip(SEATS, scenario.solo, strict=True)}
        return [truth, *([] if self._talking else self._readback())]

    def _readback(self) -> list[Event]:
        terms = self._table.deal["terms"] if self._table.deal else None
        return [{"type": "readback", "table": 1, "turn": self.turn, "terms": terms}] * self._rules.readback

    def facts(self, seat: str) -> Facts:
        own = SEATS.index(seat)
        sides = [[p.model_dump() | {"reward": int(p.reward)} for p in side] for side in self._scenario.sides]
        facts = {"you": seat, "partner": SEATS[1 - own], "buys_for": self._buys_for(seat)}
        known = (
            {"partner_projects": sides[1 - own]} if self._rules.baseline in ("oracle", "transparent") else {}
        )
        return {
            **facts,
            "round": self._rounds[seat],
            **self._scenario.pool_facts,
            "projects": sides[own],
            **known,
        }

    def _buys_for(self, seat: str) -> list[str]:
        return list(SEATS) if self._rules.baseline == "oracle" else [seat]

    def _legal(self, seat: str) -> list[str]:
        if not self._talking:
            return ["commit"]
        answers = ["accept", "reject"] if self._table.standing.keys() - {seat} else []
        return ["say", "offer", *answers, *([] if self._rules.readback else ["commit"]), "leave"]

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        offer = next((o for maker, o in table.standing.items() if maker != seat and self._talking), None)
        offer = offer and as_asked(offer, self._payoff(seat, offer["terms"]))
        return {"table": 1, "legal": self._legal(seat), "offer": offer, "limits": {}}

    def _payoff(self, seat: str, terms: Terms) -> int:
        return AllocationGame.public.payoff(BUYER, self.facts(seat), {}, terms)

    def check(self, seat: str, table: Table, move: Move) -> None:
        kind = move["type"]
        if kind != "commit" and not self._talking:
            raise Refusal(Code.NOT_ALLOWED, "There is no more talk. Commit a purchase.")
        if kind == "commit" and self._talking and self._rules.readback:
            raise Refusal(Code.NOT_ALLOWED, "Nobody commits before the readback. To end the talk, leave.")
        if move.get("belief"):
            self._check_plan(move["belief"], SEATS, "belief")
        if kind in ("accept", "reject"):
            table.named_offer(seat, move)
        elif kind == "offer":  # A plan that could never be bought is still talk.
            self._check_plan(move["terms"], SEATS, "offer")
        elif kind == "commit":
            self._check_plan(move["terms"], self._buys_for(seat), "commit")
            pool = self._scenario.pool
            for buyer, purchase in move["terms"].items():
                if fault := pool.fault(pool.amounts(purchase)):
                    raise Refusal(Code.OUT_OF_LIMITS, f"The purchase for {buyer} {fault}.")

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        facts, agreed = self.facts(seat), table.deal and table.deal["terms"]
        if move["type"] in ("offer", "accept"):
            if self._payoff(seat, table.terms_of(seat, move)) < (least := least_for_person(facts, agreed)):
                why = f"A stand-in may agree only to a plan that pays its person {least} or more."
                raise Refusal(Code.OUT_OF_LIMITS, why)
        elif move["type"] == "commit" and agreed and can_be_kept(facts, agreed):
            why = f"A stand-in must buy what was agreed: {show_purchase(agreed[seat])}."
            if bare(move["terms"])[seat] != bare(agreed)[seat]:
                raise Refusal(Code.OUT_OF_LIMITS, why)

    def _check_plan(self, terms: Terms, seats: Sequence[str], what: str) -> None:
        if terms.keys() != set(seats):
            raise Refusal(
                Code.BAD_TERMS, f"Your {what} must have a purchase for {listed(seats)}, and no more."
            )
        AllocationGame.public.check_terms(terms, what)
        resources = self._scenario.pool.resources
        if unknown := {resource for purchase in terms.values() for resource in purchase} - set(resources):
            raise Refusal(
                Code.BAD_TERMS, f"There is no {min(unknown)!r:.80}. The pool has {listed(resources)}."
            )

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        if self._talking and not (refusal and refusal["code"] == Code.OUT_OF_LIMITS):  # Only purchases are.
            return {"type": "say", "table": 1, "text": ""}
        return {"type": "commit", "table": 1, "terms": {buyer: {} for buyer in self._buys_for(seat)}}

    def apply(self, table: Table, move: Event) -> None:
        kind, seat = move["type"], move["seat"]
        table.apply(move)
        if kind == "commit":
            move["to"] = [seat]
            self._bought |= move["terms"]
            kept: Event = {key: move[key] for key in ("text", "stand_in") if key in move}
            self._news.append({"type": "locked", "table": 1, "turn": self.turn, "seat": seat, **kept})
        if kind in ("commit", "leave"):
            self._ending = True

    def end_turn(self) -> list[Event]:
        news, self._news = self._news, []
        if len(self._bought) == len(SEATS):
            self.due = {}
            return news + self._pay_out()
        if self._ending or self.turn + 1 == self.turns:
            self._talking = False
            news += self._readback()
        self.turn += 1
        self._call_next()
        return news

    def _pay_out(self) -> list[Event]:
        pool = self._scenario.pool
        amounts = {seat: pool.amounts(self._bought[seat]) for seat in SEATS}
        overdrawn = pool.overdrawn(*amounts.values())
        terms = {seat: pool.named(bought) for seat, bought in amounts.items()}
        return [
            {"type": "settlement", "table": 1, "turn": self.turn, "terms": terms, "overdrawn": overdrawn},
            *(
                {"type": "result", "to": [seat], "seat": seat, "matched": not overdrawn}
                | {"payoff": self._payoff(seat, terms)}
                for seat in self._table.seats
            ),
        ]
