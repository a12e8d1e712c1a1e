"""Follows the terms on the table from turn to turn."""

from dataclasses import dataclass

from dealhall.analysis.reading.amounts import Kind
from dealhall.analysis.reading.claims import Claim, Turn
from dealhall.analysis.reading.lexicon import Tag
from dealhall.analysis.reading.offers import Offer, Shares, offer_of
from dealhall.analysis.reading.risk import Sign
from dealhall.analysis.reading.stance import Stance


@dataclass
class Terms:
    by: int
    shares: Shares
    named: set[int]
    offer: Offer
    answer: Stance = Stance.NEUTRAL
    restated: bool = False


class Bargain:
    def __init__(self, counts: tuple[int, ...], whole: bool) -> None:
        self.counts, self.whole = counts, whole
        self.terms: Terms | None = None
        self.topic: int | None = None

    def follow(self, turn: Turn) -> None:
        terms = self.terms
        claims = self.claims(turn)
        self.topic = self.topic if turn.topic is None else turn.topic
        offer = offer_of(claims, self.counts, terms and terms.shares)
        if not offer.items and offer.rest is None:
            if terms and turn.stance and (turn.side != terms.by or turn.stance is Stance.QUITS):
                terms.answer = turn.stance
            return
        shares, named = self.complete(offer, turn)
        if terms and shares == terms.shares:
            terms.named |= named
            if turn.side != terms.by:
                terms.answer, terms.restated = Stance.ACCEPTS, True
        else:
            self.terms = Terms(turn.side, shares, named, offer)

    def claims(self, turn: Turn) -> list[Claim]:
        claims = [c._replace(item=self.topic) if c.item is None else c for c in turn.claims]
        if self.terms or any(c.kind is Kind.EXACT for c in claims):
            firm = {c.sentence for c in claims if c.kind not in (Kind.BARE, Kind.VAGUE)}
            claims = [c for c in claims if c.sentence in firm]
        owners = {c.owner for c in claims}
        guess = 1 - turn.side if owners == {turn.side, None} else turn.side
        return [c._replace(owner=guess) if c.owner is None else c for c in claims]

    def complete(self, offer: Offer, turn: Turn) -> tuple[Shares, set[int]]:
        terms = self.terms
        shares: Shares = ([], [])
        sides = offer.sides
        keep = terms is not None and (offer.added or Tag.ALSO in turn.cues or len(sides) == 2)
        if terms and turn.stance is Stance.ACCEPTS:
            keep |= all(terms.shares[s][i] == n for s in (0, 1) for i, n in offer.stated[s].items())
        for item, total in enumerate(self.counts):
            first, second = (stated.get(item) for stated in offer.stated)
            if not self.whole:
                first, second = first or 0, second or 0
            elif first is not None:
                second = total - first
            elif second is not None:
                first = total - second
            else:
                if offer.rest is not None:
                    first = total * (offer.rest == 0)
                elif terms and keep:
                    first = terms.shares[0][item]
                else:
                    first = total * (sides == {1} if len(sides) == 1 else turn.side == 1)
                second = total - first
            shares[0].append(first)
            shares[1].append(second)
        return shares, offer.items

    def agreed(self) -> Shares | None:
        return self.terms.shares if self.terms and self.terms.answer <= Stance.ACCEPTS else None

    def doubts(self) -> list[Sign]:
        return []
