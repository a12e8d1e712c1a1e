"""Estimates the chance of a misunderstanding from how each side came to the final terms.

Every figure here is a round number that was chosen. None may be fitted to Deal-or-No-Deal, whose licence is
non-commercial.
"""

from collections.abc import Iterator
from math import prod

from dealhall.analysis.reading.items.bargain import Bargain
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.stance import Stance
from dealhall.analysis.reading.items.terms import Terms

_ODDS = 0.015
_NO_DEAL = 0.02
_DEAL_WITHOUT_TERMS = 0.3


def _wording(bargain: Bargain, terms: Terms) -> Iterator[float]:
    """Factors on both sides' odds."""
    offer, (counts, whole) = terms.offer, bargain.pool
    if offer.unclear or offer.overdrawn or offer.repeats:
        yield 2
    if whole and sum(0 < n < total for n, total in zip(terms.shares[0], counts, strict=True)) > 1:
        yield 2
    if len(bargain.turns) <= 2:
        yield 1.5  # Settled in haste.
    last = bargain.turns[-1]
    if last is not terms.turn and not last.claims and not last.stance and last.tags & {Tag.ITEM, Tag.ASK}:
        yield 1.5
    if not whole and terms.before and terms.turn.stance is Stance.ACCEPTS and not terms.answer:
        yield 10  # "Agreed", followed by other terms.


def _grasp(bargain: Bargain, terms: Terms, side: int) -> Iterator[float]:
    """Factors on one side's odds, from its share and its part in settling it."""
    share, proposed = terms.shares[side], bargain.proposed[side]
    yield (3, 0.5, 1, 2)[min(3, sum(map(bool, share)))]
    yield 1.5 if max(share) > 2 else 1
    if side == terms.turn.side:
        yield 0.5 if all(item in terms.offer.stated[side] for item, n in enumerate(share) if n) else 2
    elif not terms.restated:
        yield 1.5 if terms.answer is Stance.ACCEPTS else 4
        if Tag.IF in terms.turn.cues:
            yield 1.5
        if proposed and sum(share) > sum(proposed[-1].shares[side]) + 1:
            yield 2  # It gets well over what it last asked for, and may not have noticed.


def _care(bargain: Bargain, side: int) -> Iterator[float]:
    """Factors on one side's odds, from how it writes."""
    turns = [turn for turn in bargain.turns if turn.side == side]
    offers = [terms.offer for terms in bargain.proposed[side] if terms.turn.side == side]
    if any(turn.miscounts for turn in turns) or any(offer.overdrawn for offer in offers):
        yield 2
    if any(claim.owner is None for turn in turns for claim in turn.claims):
        yield 1.5
    if not any(turn.punctuated for turn in turns):
        yield 1.5
    if not any(len(offer.sides) == 2 for offer in offers):
        yield 1.5
    if turns and turns[-1].closes:
        yield 0.5


def risk_of(bargain: Bargain) -> float:
    terms = bargain.terms
    if terms is None:
        closed = any(Tag.DEAL in turn.tags and turn.stance is Stance.ACCEPTS for turn in bargain.turns[-2:])
        return _DEAL_WITHOUT_TERMS if closed else _NO_DEAL
    if terms.answer > Stance.ACCEPTS:
        return _NO_DEAL
    both = _ODDS * prod(_wording(bargain, terms))
    odds = (both * prod(_grasp(bargain, terms, side)) * prod(_care(bargain, side)) for side in (0, 1))
    return round(1 - prod(1 / (1 + each) for each in odds), 4)
