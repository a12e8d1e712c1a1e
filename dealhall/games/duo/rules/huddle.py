"""One team's table: its talk before a battle turn, and what may be said in it."""

from collections.abc import Mapping
from typing import Any

from dealhall.games.duo.public import deed, follows, show_choice
from dealhall.games.duo.rules.settings import DuoRules
from dealhall.market.table import Table
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import listed
from dealhall.protocol.shapes import Event, Move, Terms

Choices = Mapping[str, list[dict[str, Any]]]  # Of each seat that has one to make.


class Huddle:
    def __init__(self, rules: DuoRules, table: Table, foes: list[str]) -> None:
        self.table = table
        self.foes = foes
        self.speakers: list[str] = []  # Those still to speak, in order.
        self._rules = rules
        self._choices: Choices = {}
        self._announced: dict[str, list[dict[str, Any]]] = {}

    def partner(self, seat: str) -> str:
        return self.table.seats[seat == self.table.seats[0]]

    def begin(self, choices: Choices, opener: int | None) -> None:
        """With no `opener` there is no talk."""
        self._choices, self._announced = choices, {seat: [] for seat in self.table.seats}
        self.table.start_over()
        talks = opener is not None and self._rules.talk != "none" and choices.keys() >= set(self.table.seats)
        self.speakers = [
            self.table.seats[((opener or 0) + n) % 2] for n in range(2 * self._rules.exchanges * talks)
        ]

    def known_of_partner(self, seat: str) -> list[dict[str, Any]]:
        """The partner's choices that a seat has been shown."""
        partner = self.partner(seat)
        return self._choices.get(partner, []) if self._rules.shared else self._announced[partner]

    def legal(self, seat: str) -> list[str]:
        offer, talk = self.table.standing.get(self.partner(seat)), self._rules.talk
        answers = [*["accept"] * self._can_do(seat, offer["terms"].get(seat, {})), "reject"] if offer else []
        return [*["say"] * (talk != "plans"), *(["offer", *answers] if talk != "text" else []), "leave"]

    def _can_do(self, seat: str, part: dict[str, Any]) -> bool:
        return any(follows(choice, part) for choice in self._choices[seat])

    def check(self, seat: str, move: Move) -> None:
        kind = move["type"]
        if kind in ("accept", "reject") and self._rules.talk != "text":
            self.table.named_offer(seat, move)
        if kind not in (legal := self.legal(seat)):
            why = (
                "Your part of that plan is no choice of yours."
                if kind == "accept" and "reject" in legal
                else ""
            )
            raise Refusal(Code.NOT_ALLOWED, why or f"You cannot {kind} now. You may {listed(legal, 'or')}.")
        if move.get("text") and self._rules.talk == "plans":
            raise Refusal(
                Code.NOT_ALLOWED, "Only typed plans can be sent in this battle. Leave out the text."
            )
        if kind == "offer":
            self._check_plan(seat, move["terms"])

    def _check_plan(self, seat: str, terms: Terms) -> None:
        partner, everybody = self.partner(seat), {*self.table.seats, *self.foes}
        if seat not in terms or terms.keys() - {seat, partner}:
            raise Refusal(Code.BAD_TERMS, f"A plan has a choice for {seat}, and may have one for {partner}.")
        check_choice(terms[seat], self._choices[seat])
        if {
            name for part in terms.values() for name in (*part.get("damage", ()), part.get("target", seat))
        } - everybody:
            raise Refusal(
                Code.BAD_TERMS, f"A plan's target and damage name only {listed(sorted(everybody), 'or')}."
            )
        if self._rules.talk == "plans":
            self.check_partners_part(seat, terms)

    def check_partners_part(self, seat: str, terms: Terms) -> None:
        # Whether the partner can do it is never said, or offers would be a way to search its team.
        asked = deed(terms.get(partner := self.partner(seat), {}))
        if asked.keys() - {"target"} and asked not in self.known_of_partner(seat):
            raise Refusal(
                Code.OUT_OF_LIMITS, f"For {partner}, name a target alone, or a choice that it has offered."
            )

    def apply(self, move: Event) -> None:
        kind, seat = move["type"], move["seat"]
        self.speakers = [] if kind in ("accept", "leave") else self.speakers[1:]
        self.table.apply(move)
        if kind == "offer" and (choice := deed(move["terms"][seat])) not in self._announced[seat]:
            self._announced[seat] = [*self._announced[seat], choice]


def check_choice(choice: dict[str, Any], choices: list[dict[str, Any]]) -> None:
    if deed(choice) not in choices:
        known = "; ".join(show_choice(one) for one in choices if "tera" not in one)
        raise Refusal(Code.OUT_OF_LIMITS, f"You cannot {show_choice(choice)!r}. Your choices are: {known}.")
