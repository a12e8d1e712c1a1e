"""Turns a line's claims into an offer: the amounts that it states for each side."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.reading.items.amounts import AmountKind
from dealhall.analysis.reading.items.claims import Claim

Shares = tuple[list[int], list[int]]


class Pool(NamedTuple):
    counts: tuple[int, ...]
    whole: bool


@dataclass
class Offer:
    stated: tuple[dict[int, int], dict[int, int]] = field(default_factory=lambda: ({}, {}))
    rest: int | None = None
    """The side that gets everything else."""
    numbered: set[tuple[int, int]] = field(default_factory=set)
    """Each side and item whose amount was beyond doubt."""
    unclear: bool = False
    """An amount had to be guessed, as for "some hats", or for "the hat" when there are three."""
    relative: bool = False
    overdrawn: bool = False
    repeats: int = 0
    sources: list[tuple[Claim, int]] = field(default_factory=list)
    """The claims that it was made from, each with its owner."""

    @property
    def items(self) -> set[int]:
        return {*self.stated[0], *self.stated[1]}

    @property
    def sides(self) -> set[int]:
        """Those that are given something or, failing that, told what they do not get."""
        getting = {side for side in (0, 1) if any(self.stated[side].values()) or self.rest == side}
        return getting or {side for side in (0, 1) if self.stated[side]}

    def items_of(self, claim: Claim, owner: int, kinds: int) -> list[int]:
        """Those of which one of its claims gives the owner's amount."""
        if claim.kind is AmountKind.REST:
            return [item for item in range(kinds) if item not in self.stated[owner]]
        if claim.kind is AmountKind.EACH:
            return [item for item in range(kinds) if (owner, item) not in self.numbered]
        return [claim.item] if claim.item in self.stated[owner] and claim.item is not None else []


def _amount(claim: Claim, total: int, held: int, opposite: int | None, *, is_all: bool) -> int:
    """`held` is the owner's amount in the standing terms, `opposite` what this line gave the other side."""
    if claim.kind is AmountKind.EXACT:
        return claim.amount
    if claim.kind is AmountKind.HALF:
        return total // 2
    if opposite is not None and opposite < total:
        return total - opposite
    if claim.kind is AmountKind.MORE or (claim.kind is AmountKind.OTHER and claim.amount == 1):
        return min(total, held + claim.amount)
    if claim.kind is AmountKind.BARE and held and not is_all:
        return held
    return total if claim.implied and claim.kind is not AmountKind.OTHER else claim.amount


def _state(offer: Offer, claim: Claim, owner: int, item: int, pool: Pool, held: int) -> None:
    own, other = offer.stated[owner], offer.stated[1 - owner]
    total = pool.counts[item]
    exact = claim.kind in (AmountKind.EXACT, AmountKind.MORE)
    is_all = claim.firm and claim.amount == total and min(pool.counts) > 2  # "You take the water".
    count = _amount(claim, total, held, other.get(item) if pool.whole else None, is_all=is_all)
    if (not exact and (owner, item) in offer.numbered) or (claim.implied and count > total):
        return
    offer.overdrawn |= count > total
    offer.repeats += item in own
    offer.relative |= claim.kind is AmountKind.MORE and item not in other
    offer.unclear |= claim.kind in (AmountKind.BARE, AmountKind.VAGUE) and item not in other
    own[item] = count = min(count, total) if pool.whole else count
    if exact:
        offer.numbered.add((owner, item))
    if claim.kind is AmountKind.HALF:
        other.setdefault(item, count)
        offer.unclear |= total % 2 == 1
    if item in other and count + other[item] > total:
        offer.overdrawn |= exact and (1 - owner, item) in offer.numbered
        if pool.whole and not exact and (1 - owner, item) in offer.numbered:
            own[item] = total - other[item]
        elif pool.whole:
            other[item] = total - count


def _is_other_half(claim: Claim, owner: int, offer: Offer, pool: Pool) -> bool:
    """Where one sentence gives a side two amounts that add up to all, the second is the other side's."""
    if claim.item is None or claim.kind is not AmountKind.EXACT or claim.item in offer.stated[1 - owner]:
        return False
    if (owner, claim.item) not in offer.numbered or offer.sources[-1][0].sentence != claim.sentence:
        return False
    first = offer.stated[owner][claim.item]
    return first != claim.amount and first + claim.amount == pool.counts[claim.item]


def offer_of(claims: Iterable[Claim], pool: Pool, standing: Shares | None, guess: int) -> Offer:
    """`guess` is the side that gets what has no named owner."""
    offer = Offer()
    for claim in claims:
        owner = guess ^ claim.in_return if claim.owner is None else claim.owner
        if pool.whole and _is_other_half(claim, owner, offer, pool):
            owner, offer.unclear = 1 - owner, True
        offer.sources.append((claim, owner))
        if claim.kind is AmountKind.REST:
            offer.rest = owner
        elif claim.kind is AmountKind.EACH:
            for item, total in enumerate(pool.counts):
                has_room = offer.stated[1 - owner].get(item, 0) <= max(0, total - claim.amount)
                if item not in offer.stated[owner] and has_room:
                    offer.overdrawn |= claim.amount > total
                    offer.stated[owner][item] = min(claim.amount, total)
        elif claim.item is not None:
            _state(offer, claim, owner, claim.item, pool, standing[owner][claim.item] if standing else 0)
    return offer
