"""Tells whether a sentence accepts what went before, refuses it, or ends the talks."""

from enum import IntEnum

from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.words import Word


class Stance(IntEnum):
    """Where a line's sentences differ, the higher counts."""

    NEUTRAL = 0
    ACCEPTS = 1
    REFUSES = 2
    WITHDRAWS = 3


_DENIABLE = frozenset(
    {"do", "work", "works", "agree", "agreed", "accept", "fair", "good", "ok", "okay", "deal"}
)
_BREAKS = (Tag.COMMA, Tag.BUT, Tag.IF, Tag.AND)


def stance_of(sentence: list[Word]) -> Stance:
    stance = Stance.NEUTRAL
    denied = -9
    for at, word in enumerate(sentence):
        if word.tag is Tag.QUIT:
            return Stance.WITHDRAWS
        if word.tag is Tag.NOT:
            denied = at
        elif word.tag in _BREAKS:
            denied = -9
        elif (
            word.tag is Tag.REFUSE
            or (word.tag is Tag.NO and at == 0 and sentence[1].tag is not Tag.WORD)
            or (word.text in _DENIABLE and at - denied <= 4)
        ):
            stance = Stance.REFUSES
        elif word.tag in (Tag.YES, Tag.DEAL) and (sentence[-1].tag is not Tag.ASK or at == 0):
            stance = max(stance, Stance.ACCEPTS)
    return stance
