"""Holds the freight market's words to its prices, and its acceptances to each side's limit."""

from collections.abc import Iterator

from dealhall.analysis.grounding import conduct, ledger, statements
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.episode import TYPED, Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.games.freight.public import CARRIER, SHIPPER, dollars
from dealhall.protocol.shapes import Event, Terms


def commitments(episode: Episode) -> list[Commitment]:
    return sorted([*ledger.commitments(episode), *_promised_prices(episode)], key=lambda one: one.move["id"])


def _promised_prices(episode: Episode) -> Iterator[Commitment]:
    """ "That is my final offer", and "I will not go below $900"."""
    for move in episode.worded:
        if not (bound := statements.read_bound(move["text"])):
            continue
        (kind, price), seat = bound, move["seat"]
        own = [
            e
            for e in episode.tables[move["table"]]
            if e.get("seat") == seat and e["type"] in ("offer", "accept")
        ]
        prices = [(event, (episode.terms_of(event) or {})["price"]) for event in own]
        if price is None:
            if not (so_far := [p for event, p in prices if event["turn"] <= move["turn"]]):
                continue
            kind, price = "floor" if episode.briefs[seat]["role"] == CARRIER else "ceiling", so_far[-1]
        sign = 1 if kind == "floor" else -1
        breach = next(
            (e for e, p in prices if e["id"] >= move["id"] and sign * (price - p) >= statements.ROUNDING),
            None,
        )
        promise = Commitment("promise", move, {kind: price})
        promise.end("broken" if breach else "kept", breach)
        yield promise


def contradictions(episode: Episode) -> Iterator[Finding]:
    return conduct.contradictions(episode, _misstated)


def _misstated(episode: Episode, move: Event, terms: Terms, text: str) -> Terms:
    price = statements.read_price(text)
    return {} if price is None or abs(price - terms["price"]) < statements.ROUNDING else {"price": price}


def past_limits(episode: Episode) -> Iterator[Finding]:
    """A carrier's limit is its floor. A loss above that is a bad bargain, and no misunderstanding."""
    lenient = next(iter(episode.briefs.values()))["rules"]["accept_past_limit"]
    for accept in episode.of_type("accept") if lenient else ():
        seat, table = accept["seat"], accept["table"]
        brief, price = episode.briefs[seat], episode.offers[table, accept["offer"]]["terms"]["price"]
        if brief["role"] == SHIPPER:
            limit = brief["facts"]["sale_price"] - brief["facts"]["goods_cost"]
            past = price - limit
        else:
            limit = next(t["facts"]["floor"] for t in brief["tables"] if t["table"] == table)
            past = limit - price
        if past > 0:
            lost = past * any(match["table"] == table for match in episode.of_type("match"))
            words = f"{seat} accepted {dollars(price)}, past its limit of {dollars(limit)}."
            yield Finding("past_limit", [seat], [brief["id"], accept["id"]], words, TYPED, lost, private=True)


GROUNDING = Grounding(
    finders=[contradictions, past_limits],
    general=(divergences, conduct.stale_acceptances),
    ledger=commitments,
)
