"""The public half of the freight market. All money is in whole cents."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from annotated_types import Interval
from typing_extensions import TypedDict

from dealhall.protocol.games import Facts, Public, form_of
from dealhall.protocol.shapes import Event, Terms, strict

SHIPPER = "shipper"
CARRIER = "carrier"
LARGEST_PRICE = 10**12  # Leaves room for sums of prices below 2^53.

# The moves that are legal, by the state of the counterpart's offer.
_NO_OFFER = ["offer", "leave", "say"]
_OFFER_PAST_LIMIT = ["offer", "reject", "leave", "say"]
_OFFER_WITHIN_LIMIT = ["offer", "accept", "reject", "leave", "say"]


@strict
class FreightTerms(TypedDict):
    price: Annotated[int, Interval(ge=-LARGEST_PRICE, le=LARGEST_PRICE)]


class ShipperFacts(TypedDict):
    """A shipper's brief, the same at all its tables."""

    sale_price: int
    goods_cost: int
    estimate: int
    spread: int


class LaneFacts(TypedDict):
    """What a carrier knows of the lane at one table."""

    lane_price: int
    spread: int
    floor: int
    ceiling: int


class PriceLimits(NamedTuple):
    """The prices that a seat may offer now. A shipper's first offer has no `min`."""

    min: int | None
    max: int
    selling: bool

    @property
    def best(self) -> int:
        """The legal offer that is best for the seat; 0 where there is no lower limit."""
        low, high, selling = self
        return high if selling else min(0, high) if low is None else low

    @property
    def worst(self) -> int:
        low, high, selling = self
        return high if not selling else min(0, high) if low is None else low

    def clamp(self, price: float) -> int:
        """The legal whole cent nearest to `price`."""
        low, high, _ = self
        price = high if high < price else price
        return round(low if low is not None and low > price else price)


def price_range(selling: bool, facts: Mapping[str, Any], mine: Terms | None) -> tuple[int | None, int]:
    """A bid may never fall, nor pass the load's worth. An ask may never rise, nor leave its lane's range.

    `facts` are the lane's or the shipper's, and `mine` is the seat's last offer at this table.
    """
    if selling:
        return facts["floor"], mine["price"] if mine else facts["ceiling"]
    return mine["price"] if mine else None, facts["sale_price"] - facts["goods_cost"]


def legal_moves(
    selling: bool, low: int | None, high: int, theirs: Terms | None, past_limit: bool
) -> list[str]:
    """Given the seat's `price_range`, the offer that stands, and the rule `accept_past_limit`."""
    if theirs is None:
        return _NO_OFFER
    within = theirs["price"] >= low if selling else theirs["price"] <= high
    return _OFFER_WITHIN_LIMIT if within or past_limit else _OFFER_PAST_LIMIT


def dollars(cents: int) -> str:
    return f"{'-' if cents < 0 else ''}${abs(cents) / 100:,.2f}"


class Freight(Public):
    name = "freight"
    roles = (SHIPPER, CARRIER)
    terms = FreightTerms
    lean = True
    unit = "dollars"
    decimals = 2

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        payoff: int = (
            facts["sale_price"] - facts["goods_cost"] - terms["price"]
            if role == SHIPPER
            else terms["price"] - table_facts["lane_price"]
        )
        return payoff

    def make_terms(self, terms: Terms) -> Terms:
        price = terms.get("price")
        if type(price) is not int and hasattr(price, "__float__") and not isinstance(price, bool):
            return {**terms, "price": round(float(terms["price"]))}
        return terms

    def what_is_legal(
        self, brief: Event, table_facts: Facts, mine: Terms | None, theirs: Terms | None, turn: int
    ) -> tuple[list[str], PriceLimits]:
        selling = brief["role"] == CARRIER
        low, high = price_range(selling, table_facts if selling else brief["facts"], mine)
        legal = legal_moves(selling, low, high, theirs, brief["rules"]["accept_past_limit"])
        return legal, tuple.__new__(PriceLimits, (low, high, selling))  # The constructor costs a call more.

    def show_terms(self, terms: Terms) -> str:
        return dollars(terms["price"])

    def show_facts(self, facts: Facts) -> str:
        return ", ".join(f"{key.replace('_', ' ')} {dollars(value)}" for key, value in facts.items())

    def show_payoff(self, payoff: int) -> str:
        return dollars(payoff)

    def show_event(self, event: Event) -> str | None:
        return {"tick": f"Turn {event.get('turn')} begins.", "bell": "The bell rings."}.get(event["type"])

    def rules_in_words(self, brief: Event) -> str:
        rules = brief["rules"]
        pacing = (
            "The floor is open: either side may move at any time."
            if rules.get("pacing") == "open"
            else "Shippers move on odd turns and carriers on even ones."
        )
        if brief["role"] == CARRIER:
            own = "You are a carrier. You earn the price less the lane's price. Your ask may never rise."
            kept = f"The shipper keeps its cheapest deal, and you can keep {rules['carrier_capacity']}."
        else:
            own = "You are a shipper. You earn the load's worth less the price. Your bid may never fall."
            kept = f"The carrier keeps the deals that are best for it by {rules['carriers_rank_by']}."
        return "\n".join(
            [
                f"Shippers buy transport from carriers. {own}",
                f"At this table you bargain over the price of one load, for up to {brief['turns']} turns. "
                f"{pacing} A move is to offer a price, accept or "
                "reject the other's offer, or leave. A table with no accepted offer ends with no deal.",
                "You and your counterpart each bargain with others too, unseen. An accepted offer is a deal, "
                f"but after the last turn only some deals are matched, and the rest earn nothing. {kept}",
                "Aim for a good price that still wins the match.",
            ]
        )

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        if brief["role"] == CARRIER:
            lane, floor, ceiling = (dollars(table_facts[key]) for key in ("lane_price", "floor", "ceiling"))
            return f"The lane's price is {lane}. Your floor is {floor}, and your ceiling is {ceiling}."
        facts = brief["facts"]
        return (
            f"The load is worth {dollars(facts['sale_price'] - facts['goods_cost'])} to you. You put the "
            f"lane's price at {dollars(facts['estimate'])}, give or take {dollars(facts['spread'])}."
        )

    def limits_in_words(self, limits: PriceLimits) -> str:
        least = "" if limits.min is None else f"at least {dollars(limits.min)} and "
        return f"An offer of yours must be {least}at most {dollars(limits.max)}."

    def refusal_in_words(self, refused: Event) -> str:
        if refused["code"] not in ("out_of_limits", "crossed"):
            return super().refusal_in_words(refused)
        return re.sub(r"(?<![\w-])(-?\d+)( cents)?", lambda cents: dollars(int(cents[1])), refused["message"])

    def form(self, brief: Event, move: str) -> dict[str, Any]:
        return form_of({"dollars": {"type": "number"}})

    def read_form(self, filled: Terms) -> Terms:
        amount = filled.get("dollars")
        if len(filled) != 1 or type(amount) not in (int, float) or not abs(filled["dollars"]) < LARGEST_PRICE:
            raise ValueError('The terms must be a price as a plain number, as in {"dollars": 1234.5}.')
        return {"price": round(100 * filled["dollars"])}
