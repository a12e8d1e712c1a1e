"""The public half of a game: what any agent may know about it."""

from abc import ABC, abstractmethod
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.registry import Registry
from dealhall.protocol.shapes import Event, Terms

if TYPE_CHECKING:
    from pydantic import ValidationError

GAMES = Registry("dealhall.games", {"freight": "dealhall.protocol.games.freight:Freight"})

Facts = dict[str, Any]


class Public(ABC):
    name: ClassVar[str]
    roles: ClassVar[tuple[str, ...]]
    terms: ClassVar[Any]  # The type of an offer's terms and of a belief.
    rules_half: ClassVar[str]  # "module:Class". Only the hub's side imports it.
    say_spends_turn: ClassVar[bool] = False
    # Whether an agent can work out what is legal by itself, and be sent far smaller requests.
    lean: ClassVar[bool] = False
    unit: ClassVar[str] = "points"
    decimals: ClassVar[int] = 0  # Payoffs are whole numbers on the wire, and results show this many places.

    @abstractmethod
    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        """What a seat with this brief earns if these terms are carried out."""

    def make_terms(self, terms: Terms) -> Terms:
        """Terms as an agent's author wrote them, in the form that the wire wants."""
        return terms

    def read_limits(self, role: str, limits: dict[str, Any]) -> Any:
        """Without `lean`: a request's limits, in the form that the SDK hands to an agent."""
        return limits

    def what_is_legal(
        self, brief: Event, table_facts: Facts, mine: Terms | None, theirs: Terms | None
    ) -> tuple[list[str], Any]:
        """With `lean` set: the legal moves and the limits, from a seat's last offer and the standing one."""
        raise NotImplementedError

    def show_terms(self, terms: Terms) -> str:
        return ", ".join(f"{key} {value}" for key, value in terms.items())

    def show_facts(self, facts: Facts) -> str:
        return self.show_terms(facts)

    def show_payoff(self, payoff: int) -> str:
        return f"{payoff / 10**self.decimals:,.{self.decimals}f} {self.unit}"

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
    public: Public = GAMES.load(name)()
    return public
