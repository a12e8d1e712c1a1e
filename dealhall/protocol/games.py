"""The public half of a game: what any agent may know about it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, cast

from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.registry import manifest_of
from dealhall.protocol.shapes import Event, Terms
from dealhall.protocol.tables import TABLE_KINDS, Acceptance, TableKind

if TYPE_CHECKING:
    from pydantic import ValidationError


TALK = "talk"  # Imported runs name it as their game. It has no rules, so no study may.
Facts = dict[str, Any]


def listed(names: Sequence[str], word: str = "and") -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {word} {names[-1]}"


def form_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The JSON Schema of a map with just these fields, as strict model servers want it."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


class Public(ABC):
    name: ClassVar[str]
    roles: ClassVar[tuple[str, ...]]
    terms: ClassVar[Any]  # The type of an offer's terms and of a belief.
    rules_half: ClassVar[str]  # As "module:Class", in a game that has no manifest.
    referee: ClassVar[str | None] = None  # The registered agent that answers its questions, if it has any.
    values_terms: ClassVar[bool] = True  # Whether `payoff` tells what an offer is worth.
    say_spends_turn: ClassVar[bool] = False
    # An accepted offer closes its table, stands agreed while the talk goes on, or has one more vote.
    acceptance: ClassVar[Acceptance] = "closes"
    alias: ClassVar[str | None] = None  # Where roles are secret, the word that all seats are numbered under.
    remembered: ClassVar[int] = 0  # Earlier episodes of a block that a player is meant to have in mind.
    matched_word: ClassVar[str] = "matched"  # What a result's `matched` means here.
    matched_meaning: ClassVar[str] = ""  # A sentence on that word, where it is not the same as a deal.
    # Whether an agent can work out what is legal by itself, and be sent far smaller requests.
    lean: ClassVar[bool] = False
    unit: ClassVar[str] = "points"
    decimals: ClassVar[int] = 0  # Payoffs are whole numbers on the wire, and results show this many places.
    fractional: ClassVar[bool] = False  # Instead, they are any number, in the unit itself.
    partial_beliefs: ClassVar[bool] = False  # A belief may leave terms out, and says nothing of those.
    sides_compare: ClassVar[bool] = True  # Whether different roles' payoffs are on one scale.
    delay_costs: ClassVar[bool] = False  # What terms pay depends on the turn: see `payoff_on_turn`.

    @property
    def table_kind(self) -> TableKind:
        return TABLE_KINDS[self.acceptance]

    @abstractmethod
    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> float:
        """What a seat with this brief earns if these terms are carried out."""

    def payoff_on_turn(self, brief: Event, table_facts: Facts, terms: Terms, turn: int) -> float:
        """With `delay_costs` set: the payoff of terms that are agreed on this turn."""
        return self.payoff(brief["role"], brief["facts"], table_facts, terms)

    def points(self, facts: Facts) -> Any:
        """What an agent gets as `table.points`, to search a seat's payoffs with."""
        raise AttributeError(f"The {self.name} game has no table.points. Use table.payoff.")

    def make_terms(self, terms: Terms) -> Terms:
        """Terms as an agent's author wrote them, in the form that the wire wants."""
        return terms

    def read_limits(self, role: str, limits: dict[str, Any]) -> Any:
        """Without `lean`: a request's limits, in the form that the SDK hands to an agent."""
        return limits

    def what_is_legal(
        self, brief: Event, table_facts: Facts, mine: Terms | None, theirs: Terms | None, turn: int
    ) -> tuple[list[str], Any]:
        """With `lean` set: the legal moves and the limits, from a seat's last offer and the standing one."""
        raise NotImplementedError

    def show_role(self, brief: Event) -> str:
        """What the whole room may know a seat's side as."""
        return f"{brief['role']}s"

    def show_terms(self, terms: Terms) -> str:
        return ", ".join(f"{key} {value}" for key, value in terms.items())

    def show_part(self, seat: str, part: Any) -> str:
        """Where terms are by seat: one seat's, for a sentence that has named it already."""
        return self.show_terms({seat: part})

    def show_facts(self, facts: Facts) -> str:
        return self.show_terms(facts)

    def show_payoff(self, payoff: Any) -> str:
        amount = f"{payoff / 10**self.decimals:,.{self.decimals}f}"
        return f"{amount} {'point' if self.unit == 'points' and amount in ('1', '-1') else self.unit}"

    def show_event(self, event: Event) -> str | None:
        """A sentence for one of the game's own events, or for a tick of its open floor."""
        return None

    # The rest of the game's own description, for those who read it: language models and people.

    def rules_in_words(self, brief: Event) -> str:
        return f"You play {self.name} as a {brief['role']}, under these rules: {json.dumps(brief['rules'])}"

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        return f"You are {brief['seat']}. You know: {json.dumps(brief['facts'] | table_facts)}"

    def moment_in_words(self, brief: Event, turn: int) -> str:
        return f"turn {turn} of {brief['turns']}"

    def limits_in_words(self, limits: Any) -> str:
        """`limits` is in the form that the SDK hands to an agent."""
        return f"Your limits: {json.dumps(limits)}" if limits else ""

    def terms_in_words(self, terms: Terms) -> str:
        """For a model. Names that somebody else chose must be quoted."""
        return self.show_terms(terms)

    def payoff_in_words(self, brief: Event, payoff: Any) -> str:
        """As `show_payoff`, for a game whose unit is in the brief."""
        return self.show_payoff(payoff)

    def refusal_in_words(self, refused: Event) -> str:
        return str(refused["message"])

    def form(self, brief: Event, move: str) -> dict[str, Any]:
        """The JSON Schema in which a reader writes the terms of an offer or a commit."""
        from pydantic import TypeAdapter

        return TypeAdapter(self.terms).json_schema()

    def form_now(self, brief: Event, move: str, limits: Any) -> dict[str, Any]:
        """As `form`, for a game whose choices change from turn to turn."""
        return self.form(brief, move)

    def hears_text(self, brief: Event) -> bool:
        return True

    def read_form(self, filled: Terms) -> Terms:
        """The terms that a filled `form` stands for. Raise ValueError rather than guess."""
        return filled

    def read_terms(self, brief: Event, filled: Terms, *, whole: bool) -> Terms:
        """As `read_form`, for a game whose form depends on the brief. A belief need not be `whole`."""
        return self.read_form(filled)

    def first_turn_in_view(self, brief: Event, turn: int) -> int:
        return 0

    def check_terms(self, terms: Terms, what: str = "terms") -> None:
        try:
            self._validate(terms)
        except ValueError as error:
            raise Refusal.invalid(Code.BAD_TERMS, what, cast("ValidationError", error)) from None

    @cached_property
    def _validate(self) -> Any:
        from pydantic import TypeAdapter  # Only the hub's side checks terms.

        return TypeAdapter(self.terms).validator.validate_python


@cache
def public_half(name: str) -> Public:
    if name == TALK:
        kind = resolve_name("dealhall.protocol.talk:Talk")
    else:
        kind = (manifest := manifest_of(name)).load(manifest.public)
    public: Public = kind()
    return public
