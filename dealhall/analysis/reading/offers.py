"""Turns a line's claims into an offer: the amounts that it states for each side."""

from dataclasses import dataclass, field

from dealhall.analysis.reading.amounts import Kind
from dealhall.analysis.reading.claims import Claim

Shares = tuple[list[int], list[int]]


@dataclass
class Offer:
    stated: tuple[dict[int, int], dict[int, int]] = field(default_factory=lambda: ({}, {}))
    rest: int | None = None
    """The side that gets everything else."""
    loose: set[int] = field(default_factory=set)
    """Items whose amount was not put as a number."""
    added: bool = False
    overdrawn: bool = False

    @property
    def items(self) -> set[int]:
        return {*self.stated[0], *self.stated[1]}

    @property
    def sides(self) -> set[int]:
        return {side for side in (0, 1) if self.stated[side] or self.rest == side}


def offer_of(claims: list[Claim], counts: tuple[int, ...], standing: Shares | None) -> Offer:
    offer = Offer()
    firm: set[tuple[int, int]] = set()
    said: dict[tuple[int, int], int] = {}
    for owner, item, kind, count, sentence, _ in claims:
        assert owner is not None
        own, other = offer.stated[owner], offer.stated[1 - owner]
        if kind is Kind.REST:
            offer.rest = owner
        elif kind is Kind.EACH:
            for each in range(len(counts)):
                own.setdefault(each, min(count, counts[each]))
        elif item is not None:
            total = counts[item]
            exact = kind in (Kind.EXACT, Kind.MORE)
            if kind is Kind.MORE and item in other:
                count = total - other[item]
            elif kind is Kind.MORE and standing:
                count += standing[owner][item]
                offer.added = True
            elif kind is Kind.HALF:
                count = total // 2
                other.setdefault(item, count)
            elif not exact and other.get(item, total) < total:
                count = total - other[item]
            if not exact and (owner, item) in firm:
                continue
            offer.overdrawn |= count > total and kind is Kind.EXACT
            own[item] = count = min(count, total)
            said[owner, item] = sentence
            if exact:
                firm.add((owner, item))
                offer.loose.discard(item)
            elif item not in other:
                offer.loose.add(item)
            if item in other and (
                count + other[item] > total or said.get((1 - owner, item), sentence) < sentence
            ):
                if not exact and (1 - owner, item) in firm and total > 1:
                    own[item] = total - other[item]
                elif count + other[item] > total:
                    offer.overdrawn |= exact and (1 - owner, item) in firm
                    other[item] = total - count
    return offer
