"""Puts events into words, with the game's own public half wherever it has any."""

import json
from collections.abc import Callable, Collection
from typing import Any

from dealhall.journal.transcript import CAUSES, match_in_words, outcome_in_words, waiting_in_words
from dealhall.protocol.games import Facts, Public
from dealhall.protocol.shapes import MOVE_TYPES, Event

# What a game's words may raise on data that they were not written for, such as an imported file's.
MISFIT = (LookupError, TypeError, ValueError, AttributeError)
_ENVELOPE = ("type", "to", "table", "turn", "seat", "text", "note", "belief", "id")


def is_brief(event: Event) -> bool:
    """And not just the part of one that tells where its seat sat."""
    return event["type"] == "brief" and "facts" in event


def _plainly(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)


def _said(say: Callable[[Any], str], value: Any) -> str:
    try:
        return say(value)
    except MISFIT:
        return _plainly(value)


class Wording:
    def __init__(self, game: Public, events: Collection[Event]) -> None:
        self._game, self._events = game, events
        self._briefs = {event["seat"]: event for event in events if is_brief(event)}
        self._offers = {(e.get("table"), e.get("offer")): e for e in events if e["type"] == "offer"}

    def terms(self, terms: Any) -> str:
        return _said(self._game.show_terms, terms)

    def own(self, seat: str, terms: Any) -> str:
        """Terms, in a sentence whose subject is this seat."""
        if isinstance(terms, dict) and terms.keys() == {seat}:
            return _said(lambda part: self._game.show_part(seat, part), terms[seat])
        return self.terms(terms)

    def facts(self, facts: Any) -> str:
        return _said(self._game.show_facts, facts) if facts else ""

    def brief(self, brief: Event, table_facts: Facts) -> str | None:
        """As the game tells it to a player, if it has words of its own for that."""
        if type(self._game).brief_in_words is Public.brief_in_words:
            return None
        return _said(lambda brief: self._game.brief_in_words(brief, table_facts), brief)

    def belief(self, belief: Any) -> str:
        return self.terms(belief) if belief else "nothing is agreed"

    def terms_of(self, move: Event) -> Any:
        """Those that a move makes, or answers."""
        return move.get("terms") or self._offers.get((move.get("table"), move.get("offer")), {}).get("terms")

    def outcome(self, result: Event) -> str:
        return "void" if "void" in result else outcome_in_words(self._game, result, self._events)

    def payoff(self, payoff: float | None, seat: str) -> str:
        """In the seat's own unit, where its brief has one."""
        if payoff is None:
            return "unknown"
        if seat not in self._briefs:
            return _said(self._game.show_payoff, payoff)
        return _said(lambda payoff: self._game.payoff_in_words(self._briefs[seat], payoff), payoff)

    def tell(self, event: Event) -> tuple[str | None, str]:
        """The seat that is its subject, if it has one, and the rest of the sentence."""
        kind = event["type"]
        if kind in MOVE_TYPES:
            verb = "passes" if kind == "say" and not event.get("text") else f"{kind}s"
            if not (terms := self.terms_of(event)):
                return event["seat"], verb
            verb += " to" * (kind == "commit")
            return event["seat"], f"{verb} {self.own(event['seat'], terms)}{waiting_in_words(event)}"
        if kind == "refused":
            void = ", in a turn that a restart cut short" * ("void" in event)
            return event["seat"], f"is refused{void}: {_said(self._game.refusal_in_words, event)}"
        if kind == "defaulted":
            reason = f": {event['reason']}" if "reason" in event else ""
            return event["seat"], f"{CAUSES.get(event['cause'], event['cause'])}{reason}"
        return None, _said(lambda event: self._game.show_event(event) or self._unworded(event), event)

    def _unworded(self, event: Event) -> str:
        if event["type"] == "match":
            return f"{match_in_words(self._game)} {self.terms(event['terms'])}."
        name = (
            "Hidden from the players"
            if event.get("to") == []
            else event["type"].replace("_", " ").capitalize()
        )
        whose = f" ({event['seat']})" if "seat" in event else ""
        rest = ", ".join(f"{key} {_plainly(value)}" for key, value in event.items() if key not in _ENVELOPE)
        return f"{name}{whose}: {rest}." if rest else f"{name}{whose}."
