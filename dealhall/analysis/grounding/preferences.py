"""Says whether some terms are better for a seat than others, and by how much where that is known."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.positions import OFFER, Position
from dealhall.protocol.shapes import Terms, bare

BUYER, SELLER = "buyer", "seller"
_SIDES = {
    BUYER: re.compile(r"buyer|purchaser|customer|tenant|renter"),
    SELLER: re.compile(r"seller|vendor|supplier|landlord|dealer"),
}


class Gain(NamedTuple):
    sign: int  # 1 for better, -1 for worse, and 0 for just as good.
    amount: float | None  # Signed. In cents for a price, and otherwise in the payoff's unit on the wire.


def _of(amount: float) -> Gain:
    return Gain((amount > 0) - (amount < 0), amount)


class Preferences:
    """Of the seats at one table. Its `positions` tell who sells, where nothing else does."""

    def __init__(self, episode: Episode, table: int, positions: Sequence[Position]) -> None:
        self._episode = episode
        self._table = table
        self._first: dict[str, int] = {}
        self._sides: dict[str, str | None] = {}
        for one in positions:
            if one.kind == OFFER and (price := price_in(episode, one.terms)) is not None:
                self._first.setdefault(one.seat, price)

    def gain(self, seat: str, before: Terms, after: Terms) -> Gain | None:
        """What the seat gains if `after` replaces `before`, or None where that cannot be told."""
        if is_price(before) and is_price(after) and "issues" not in self._episode.any_facts:
            rise, side = after["price"] - before["price"], self.side(seat)
            return _of(rise if side == SELLER else -rise) if side or not rise else None
        if bare(before) == bare(after):
            return _of(0)
        if "resources" in self._episode.facts(seat):
            return self._of_trade(seat, before, after)
        if before.keys() != after.keys():
            return None
        was, now = self.worth(seat, before), self.worth(seat, after)
        if was is not None and now is not None:
            return _of(now - was)
        if not self._episode.items or seat not in after:
            return None
        return _dominance(_less(after[seat], before[seat]))

    def worth(self, seat: str, terms: Terms) -> float | None:
        """The game's payoff, where the brief tells it."""
        game, brief = self._episode.game, self._episode.briefs[seat]
        facts = next(table["facts"] for table in brief["tables"] if table["table"] == self._table)
        if game.values_terms:
            with suppress(KeyError, TypeError, ValueError):  # Spoken terms need not be a deal of the game.
                return game.payoff(brief["role"], brief["facts"], facts, terms)
        return None

    def side(self, seat: str) -> str | None:
        """BUYER or SELLER, where the talk is about a price."""
        if seat not in self._sides:
            self._sides[seat] = self._told_side(seat) or self._facing_side(seat)
        return self._sides[seat]

    def _told_side(self, seat: str) -> str | None:
        brief = self._episode.briefs[seat]
        if (side := brief["facts"].get("side")) in _SIDES:
            return str(side)
        low, high = (self.worth(seat, {"price": cents}) for cents in (1, 2))
        if low is not None and high is not None and low != high:
            return SELLER if high > low else BUYER
        named = [side for side, words in _SIDES.items() if words.search(f"{brief['role']} {seat}".lower())]
        return named[0] if len(named) == 1 else None

    def _facing_side(self, seat: str) -> str | None:
        if len(seats := self._episode.seats_at[self._table]) != 2:
            return None
        other = seats[1 - seats.index(seat)]
        if side := self._told_side(other):
            return BUYER if side == SELLER else SELLER
        own, theirs = self._first.get(seat), self._first.get(other)
        return None if own is None or theirs is None or own == theirs else SELLER if own > theirs else BUYER

    def _of_trade(self, seat: str, before: Terms, after: Terms) -> Gain | None:
        facts, change = self._episode.facts(seat), _less(net(seat, after), net(seat, before))
        if change.keys() == {facts.get("currency")}:
            return _of(100 * sum(change.values()))
        if change and change.keys() <= facts.get("values", {}).keys():
            return _of(sum(facts["values"][item] * more for item, more in change.items()))
        return _dominance(change)


def is_price(terms: Terms) -> bool:
    return terms.keys() == {"price"} and type(terms["price"]) is int


def price_in(episode: Episode, terms: Terms) -> int | None:
    """In cents, where a sum is all that is at stake: a price, a case's only issue, or the money in a sale."""
    if is_price(terms) and "issues" not in episode.any_facts:
        return int(terms["price"])
    if len(episode.any_facts.get("issues", ())) == len(terms) == 1:
        (value,) = terms.values()
        return round(100 * value) if type(value) in (int, float) else None
    if not (currency := episode.any_facts.get("currency")) or "price" in terms:
        return None
    paid = {seat: share[currency] for seat, share in terms.items() if share.get(currency)}
    goods = sum(n for share in terms.values() for item, n in share.items() if item != currency)
    to_seller = all(episode.facts(seat).get("side") != BUYER for seat in paid)
    return 100 * sum(paid.values()) if len(paid) == 1 and to_seller and goods <= 1 else None


def net(seat: str, trade: Terms) -> dict[str, int]:
    """What the seat gets, less what it gives."""
    total = Counter[str]()
    for who, share in trade.items():
        total.update({item: n if who == seat else -n for item, n in share.items()})
    return total


def _less(one: dict[str, int], other: dict[str, int]) -> dict[str, int]:
    return {item: n for item in one | other if (n := one.get(item, 0) - other.get(item, 0))}


def _dominance(change: dict[str, int]) -> Gain | None:
    """With no values known, more of some things and no less of any is better."""
    signs = {1 if more > 0 else -1 for more in change.values()}
    return _of(0) if not signs else Gain(signs.pop(), None) if len(signs) == 1 else None
