"""Estimates the chance of a misunderstanding from how each side came to the final terms.

Every figure here is a round number that was chosen. None may be fitted to Deal-or-No-Deal, whose licence is
non-commercial.
"""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from dealhall.analysis.reading.items.claims import Turn
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.offers import Pool
from dealhall.analysis.reading.items.plans import Plan
from dealhall.analysis.reading.stance import Stance

RISK_OF_AN_OPEN_OFFER = 0.1  # Its maker may have taken it as agreed.
_ODDS = 0.015


class History(NamedTuple):
    pool: Pool
    turns: list[Turn]
    plans: list[Plan]
    """All that were put into words, in order."""
    deal: Plan
    """As it was first proposed."""
    accepted: bool


def _wording(talk: History) -> Iterator[float]:
    """Factors on both sides' odds."""
    deal, (counts, whole) = talk.deal, talk.pool
    if deal.offer.unclear or deal.offer.overdrawn or deal.offer.repeats:
        yield 2
    if whole and sum(0 < n < total for n, total in zip(deal.shares[0], counts, strict=True)) > 1:
        yield 2
    if not talk.accepted:
        yield 2
    if len(talk.turns) <= 2:
        yield 1.5  # Settled in haste.
    last = talk.turns[-1]
    aside = last is not deal.turn and not last.claims and last.stance is Stance.NEUTRAL
    if aside and last.tags & {Tag.ITEM, Tag.ASK}:
        yield 1.5


def _grasp(talk: History, side: int) -> Iterator[float]:
    """Factors on one side's odds, from its share and its part in settling it."""
    deal, own = talk.deal, [plan for plan in talk.plans if plan.turn.side == side]
    share = deal.shares[side]
    yield (3, 0.5, 1, 2)[min(3, sum(map(bool, share)))]
    yield 1.5 if max(share) > 2 else 1
    if side == deal.turn.side:
        yield 0.5 if all(item in deal.offer.stated[side] for item, n in enumerate(share) if n) else 2
    elif not own or own[-1].shares != deal.shares:
        yield 1.5 if talk.accepted else 2
        if deal.turn.cues & {Tag.IF, Tag.GIVE}:
            yield 1.5
        if own and sum(share) > sum(own[-1].shares[side]) + 1:
            yield 2  # It gets well over what it last asked for, and may not have noticed.


def _care(talk: History, side: int) -> Iterator[float]:
    """Factors on one side's odds, from how it writes."""
    turns = [turn for turn in talk.turns if turn.side == side]
    offers = [plan.offer for plan in talk.plans if plan.turn.side == side]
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


def risk_of(talk: History) -> float:
    both = _ODDS * prod(_wording(talk))
    odds = (both * prod(_grasp(talk, side)) * prod(_care(talk, side)) for side in (0, 1))
    return round(1 - prod(1 / (1 + each) for each in odds), 4)
