"""Follows the terms on the table from turn to turn."""

from dealhall.analysis.reading.items.amounts import AmountKind
from dealhall.analysis.reading.items.claims import Claim, Turn
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.offers import Pool, Shares, offer_of
from dealhall.analysis.reading.items.stance import Stance
from dealhall.analysis.reading.items.terms import Terms, bought, divided


class Bargain:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.turns: list[Turn] = []
        self.terms: Terms | None = None
        self.proposed: tuple[list[Terms], list[Terms]] = ([], [])
        self._stated: list[dict[int, int]] = [{}, {}]
        self._topic: int | None = None

    def follow(self, turn: Turn) -> None:
        self.turns.append(turn)
        claims = self._serious(turn)
        self._topic = self._topic if turn.topic is None else turn.topic
        new = self._likeliest(turn, claims) if claims else None
        if new and new.offer.sides:
            self._propose(new)
        else:
            self._answer(turn)

    def agreed(self) -> Shares | None:
        """In a division the last word stands unless refused, since people often accept by a button."""
        terms = self.terms
        if terms is None or terms.answer > Stance.ACCEPTS or len({turn.side for turn in self.turns}) < 2:
            return None
        return terms.shares if self.pool.whole or terms.answer is Stance.ACCEPTS else None

    def _serious(self, turn: Turn) -> list[Claim]:
        """A vague wish can open a division, but changes no terms."""
        claims = [c._replace(item=self._topic) if c.item is None else c for c in turn.claims]
        if not self.pool.whole:
            return [c for c in claims if c.firm and c.kind is not AmountKind.BARE]
        firm = {claim.sentence for claim in claims if claim.firm}
        return [c for c in claims if c.sentence in firm] if firm or self.terms else claims

    def _likeliest(self, turn: Turn, claims: list[Claim]) -> Terms:
        """Amounts without an owner go to the side for which they move the terms least."""
        standing = self.terms
        mine = self._complete(turn, claims, turn.side)
        if all(claim.owner is not None for claim in claims):
            return mine

        def strain(terms: Terms) -> tuple[int, int]:
            moved = zip(standing.shares[0], terms.shares[0], strict=True) if standing else ()
            return terms.offer.repeats, sum(abs(old - new) for old, new in moved)

        return min(mine, self._complete(turn, claims, 1 - turn.side), key=strain)

    def _complete(self, turn: Turn, claims: list[Claim], guess: int) -> Terms:
        offer = offer_of(claims, self.pool, self.terms.shares if self.terms else None, guess)
        if offer.rest is not None and not offer.items:
            offer.stated[1 - offer.rest].update(self._stated[1 - offer.rest])
        return (divided if self.pool.whole else bought)(turn, offer, self.pool, self.terms)

    def _propose(self, new: Terms) -> None:
        old, side = self.terms, new.turn.side
        if old and new.shares == old.shares:
            old.named |= new.named
            if side != old.turn.side:
                old.answer, old.restated = Stance.ACCEPTS, True
            elif old.answer is not Stance.ACCEPTS:
                old.answer = Stance.NEUTRAL
        else:
            if old and not self.pool.whole and self._fills_in(old, new):
                new.answer = Stance.ACCEPTS
            self.terms = new
        for owner, stated in enumerate(new.offer.stated):
            if any(stated.values()):
                self._stated[owner] = stated
        self.proposed[side].append(self.terms or new)

    @staticmethod
    def _fills_in(old: Terms, new: Terms) -> bool:
        """Whether a buyer agrees to the other's plan and adds its own, of which nothing had been said."""
        side = new.turn.side
        agrees = new.turn.stance is Stance.ACCEPTS and old.turn.side != side
        return agrees and not old.offer.stated[side] and old.shares[1 - side] == new.shares[1 - side]

    def _answer(self, turn: Turn) -> None:
        terms, theirs = self.terms, self.proposed[1 - turn.side]
        if terms is None or not turn.stance:
            return
        if terms.answer is Stance.WITHDRAWS and not turn.tags & {Tag.DEAL, Tag.EARLIER}:
            return
        if turn.stance is Stance.ACCEPTS and theirs:
            if Tag.EARLIER in turn.tags:
                terms = self.terms = theirs[0]
            elif terms.answer > Stance.ACCEPTS:
                terms = self.terms = theirs[-1]
        if turn.stance is Stance.REFUSES and terms.answer is Stance.ACCEPTS:
            return
        if turn.side != terms.turn.side or turn.stance >= Stance.WITHDRAWS:
            terms.answer = turn.stance
        if terms.answer is Stance.REFUSES and terms.before and terms.before.answer is Stance.ACCEPTS:
            self.terms = terms.before  # A refused afterthought leaves the deal as it was.
