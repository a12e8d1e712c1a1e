"""Puts one number on terms, for one seat, so that its offers can be compared, charted and regressed on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.preferences import BUYER, SELLER, Preferences, is_price, net
from dealhall.analysis.reading.issues import issues_in
from dealhall.protocol.shapes import Terms

CURRENCY, ITEMS = "currency", "items"


class Gauge(NamedTuple):
    unit: str
    of: Callable[[Terms], float | None]
    better: int | None = 1  # -1 for a seat that wants it low, and None where that is not known.
    private: bool = False  # It rests on the seat's own values.
    is_price: bool = False


def gauge_for(
    episode: Episode, preferences: Preferences, seat: str, sample: Terms, unit: str
) -> Gauge | None:
    """For terms like `sample`: a price, or else their worth to the seat in `unit`, or else its items."""
    facts = episode.facts(seat)
    if is_price(sample) and not facts.keys() & {"issues", "scores"}:
        return Gauge(CURRENCY, _price, _better(preferences, seat), is_price=True)
    if "resources" in facts:
        if currency := facts.get("currency"):
            return Gauge(currency, partial(_paid, seat, currency), _better(preferences, seat), is_price=True)
        if values := facts.get("values"):
            return Gauge(unit, partial(_gained, seat, values), private=True)
        return Gauge(ITEMS, partial(_held, seat, sum(facts["resources"].get(seat, {}).values())))
    if episode.game.values_terms and (not episode.is_imported or facts.keys() & {"values", "scores"}):
        return Gauge(
            unit,
            partial(_worth, preferences, seat, set(issues_in(facts)), 10**episode.game.decimals),
            private=True,
        )
    return Gauge(ITEMS, partial(items_of, seat)) if episode.items else None


def items_of(seat: str, terms: Terms) -> int | None:
    """How many the seat gets, of whatever kind."""
    share = terms.get(seat)
    counted = isinstance(share, dict) and all(type(count) is int for count in share.values())
    return sum(terms[seat].values()) if counted else None


def _better(preferences: Preferences, seat: str) -> int | None:
    return {SELLER: 1, BUYER: -1}.get(preferences.side(seat) or "")


def _price(terms: Terms) -> float | None:
    return terms["price"] / 100 if is_price(terms) else None


def _is_trade(terms: Terms) -> bool:
    return all(isinstance(share, dict) for share in terms.values())


def _paid(seat: str, currency: str, terms: Terms) -> float | None:
    return abs(net(seat, terms).get(currency, 0)) if _is_trade(terms) else _price(terms)


def _held(seat: str, before: int, terms: Terms) -> float | None:
    return before + sum(net(seat, terms).values()) if _is_trade(terms) else None


def _gained(seat: str, values: dict[str, float], terms: Terms) -> float | None:
    if not _is_trade(terms) or not (change := net(seat, terms)).keys() <= values.keys():
        return None
    return sum(values[item] * more for item, more in change.items())


def _worth(preferences: Preferences, seat: str, issues: set[str], scale: int, terms: Terms) -> float | None:
    """Terms that leave an issue open have no worth yet."""
    worth = preferences.worth(seat, terms) if terms.keys() >= issues else None
    return None if worth is None else worth / scale
