"""Completes an offer into a plan, which gives both sides an amount of every item."""

from dataclasses import dataclass

from dealhall.analysis.reading.items.claims import Turn
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.offers import Offer, Pool, Shares


@dataclass
class Plan:
    turn: Turn
    offer: Offer
    shares: Shares
    named: set[int]
    """The items whose division was put into words, in this line or in those that it builds on."""

    def distance(self, other: "Plan | None") -> int:
        """How many things would change hands."""
        return sum(abs(a - b) for a, b in zip(self.shares[0], other.shares[0], strict=True)) if other else 0

    @property
    def is_lopsided(self) -> bool:
        return not all(map(any, self.shares))

    @property
    def is_plain(self) -> bool:
        """Every amount and its owner were stated, and nothing was said twice or denied."""
        offer = self.offer
        doubtful = offer.unclear or offer.overdrawn or offer.repeats or offer.relative or not offer.items
        owned = all(
            claim.owner is not None and claim.firm and not claim.implied for claim, _ in offer.sources
        )
        return owned and not doubtful and not self.turn.in_doubt and not self.turn.cues & {Tag.NOT, Tag.OR}


def _amends(offer: Offer, turn: Turn, counts: tuple[int, ...], standing: Plan) -> bool:
    """Whether what the offer leaves out stays as it was.

    Less than one item's worth is no whole share, and where all are plentiful, people settle them in turn.
    """
    if offer.relative or len(offer.sides) == 2 or Tag.ALSO in turn.cues:
        return True
    portion = sum(n / max(1, counts[item]) for own in offer.stated for item, n in own.items())
    restates = all(
        standing.shares[side][item] == n for side in (0, 1) for item, n in offer.stated[side].items()
    )
    if restates and not turn.narrows and min(counts) > 2 and len(standing.named) == len(counts):
        return True
    moves_on = bool(standing.offer.numbered) and offer.items.isdisjoint(standing.offer.items)
    return portion < 1 or (min(counts) > 2 and (len(offer.items) == 1 or moves_on))


def divided(turn: Turn, offer: Offer, pool: Pool, standing: Plan | None) -> Plan:
    """Where what one side does not get goes to the other."""
    sides, items = offer.sides, offer.items
    kept = standing if standing and _amends(offer, turn, pool.counts, standing) else None
    held = [sum(own.values()) for own in offer.stated]
    if offer.rest is not None:
        heir = offer.rest
    elif len(sides) == 1:
        heir = 1 - min(sides)
    else:
        heir = 1 - turn.side if held[0] == held[1] else held.index(min(held))
    first = []
    for item, total in enumerate(pool.counts):
        said = [side for side in (1 - heir, heir) if item in offer.stated[side]]
        if said:
            amount = offer.stated[said[0]][item]
            first.append(total - amount if said[0] else amount)
        elif kept and offer.rest is None and (item in kept.named or len(sides) == 1 or len(items) == 1):
            first.append(kept.shares[0][item])
        else:
            first.append(0 if heir else total)
    shares = first, [total - n for total, n in zip(pool.counts, first, strict=True)]
    named = set(range(len(first))) if offer.rest is not None else items | (kept.named if kept else set())
    return Plan(turn, offer, shares, named)


def bought(turn: Turn, offer: Offer, pool: Pool, standing: Plan | None) -> Plan:
    """Where each side buys its own part, so that a side which is not mentioned keeps its plan."""
    adds = offer.relative or Tag.ALSO in turn.cues
    shares: Shares = ([], [])
    for side, stated in enumerate(offer.stated):
        kept = standing.shares[side] if standing and (adds or not stated) else [0] * len(pool.counts)
        shares[side].extend(stated.get(item, n) for item, n in enumerate(kept))
    if offer.rest is not None:
        for item, total in enumerate(pool.counts):
            if item not in offer.stated[offer.rest]:
                shares[offer.rest][item] = max(0, total - shares[1 - offer.rest][item])
    return Plan(turn, offer, shares, set(range(len(pool.counts))))
