"""The public half of the bargain game. Payoffs are plain numbers, in the unit of the case."""

from typing import Any, NamedTuple

from dealhall.games.bargain.public import forms, words
from dealhall.games.bargain.public.issues import Number, fault_in, values_of
from dealhall.games.bargain.public.points import Points, after_delay, score
from dealhall.protocol.games import Facts, Public
from dealhall.protocol.quoting import as_json
from dealhall.protocol.shapes import Event, Terms

BargainTerms = dict[str, str | int | float]  # An option, or a number, for each issue.

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NO_OFFER = ["offer", "leave", "say"]
_OFFER_STANDS = ["offer", "accept", "reject", "leave", "say"]
_CLOSING = ["accept", "reject", "leave", "say"]


def roles_by_place(sides: int) -> list[str]:
    return [*_ORDINALS[:sides], *(f"side_{number + 1}" for number in range(len(_ORDINALS), sides))]


def rounds_gone(rules: Facts, turn: int) -> int:
    """In a round each side moves once. `rules["turns"]` rounds of offers are followed by one of answers."""
    gone: int = (turn - 1) // rules["sides"] if turn > 0 else 0
    return gone


def legal_moves(rules: Facts, turn: int, offer_stands: bool) -> list[str]:
    if not offer_stands:
        return _NO_OFFER
    return (
        _OFFER_STANDS if rules["pacing"] == "open" or rounds_gone(rules, turn) < rules["turns"] else _CLOSING
    )


class Limits(NamedTuple):
    progress: float  # 0 at a side's first offer, and 1 at its last.
    offers_left: int  # Counting this turn's.
    no_deal: Number  # What leaving now would pay.

    @classmethod
    def on(cls, turn: int, rules: Facts, facts: Facts) -> "Limits":
        gone, rounds = rounds_gone(rules, turn), rules["turns"]
        progress = gone / (rounds - 1) if gone < rounds - 1 else 1.0
        no_deal = after_delay(facts, facts["no_deal"], gone, rounds)
        return tuple.__new__(cls, (progress, rounds - gone, no_deal))  # The constructor costs a call more.


class Bargain(Public):
    name = "bargain"
    roles = tuple(roles_by_place(2))
    terms = BargainTerms
    lean = True
    matched_word = "agreed"
    fractional = True
    partial_beliefs = True
    sides_compare = False
    delay_costs = True

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> Number:
        return Points(facts).of(terms)

    def payoff_on_turn(self, brief: Event, table_facts: Facts, terms: Terms, turn: int) -> Number:
        facts, rules = brief["facts"], brief["rules"]
        try:
            payoff = score(facts, terms)
        except (KeyError, TypeError):
            raise ValueError(fault_in(terms, values_of(facts["issues"]))) from None
        return after_delay(facts, payoff, rounds_gone(rules, turn), rules["turns"])

    def points(self, facts: Facts) -> Points:
        return Points(facts)

    def what_is_legal(
        self, brief: Event, table_facts: Facts, mine: Terms | None, theirs: Terms | None, turn: int
    ) -> tuple[list[str], Limits]:
        rules = brief["rules"]
        return legal_moves(rules, turn, theirs is not None), Limits.on(turn, rules, brief["facts"])

    def show_role(self, brief: Event) -> str:
        return str(brief["facts"]["side"])

    def show_terms(self, terms: Terms) -> str:
        return words.terms_in_words(terms)

    def show_facts(self, facts: Facts) -> str:
        return words.facts_in_short(facts)

    def show_payoff(self, payoff: Number) -> str:
        return words.number_in_words(payoff)

    def show_event(self, event: Event) -> str | None:
        return {"tick": f"Turn {event.get('turn')} begins.", "bell": "The bell rings."}.get(event["type"])

    def rules_in_words(self, brief: Event) -> str:
        return words.rules_in_words(brief)

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        return words.brief_in_words(brief, table_facts)

    def moment_in_words(self, brief: Event, turn: int) -> str:
        gone, rounds = rounds_gone(brief["rules"], turn), brief["rules"]["turns"]
        return f"round {gone + 1} of {rounds}" if gone < rounds else "the closing round"

    def limits_in_words(self, limits: Limits) -> str:
        last = " This is your last round of offers." * (limits.offers_left == 1)
        return f"No deal, as of now, is worth {words.number_in_words(limits.no_deal)}.{last}"

    def terms_in_words(self, terms: Terms) -> str:
        return as_json(terms)

    def payoff_in_words(self, brief: Event, payoff: Number) -> str:
        return words.amount_in_words(brief["facts"], payoff)

    def form(self, brief: Event, move: str) -> dict[str, Any]:
        return forms.form_for(brief["facts"]["issues"])

    def read_terms(self, brief: Event, filled: Terms, *, whole: bool) -> Terms:
        return forms.read_terms(brief["facts"]["issues"], filled, whole=whole)
