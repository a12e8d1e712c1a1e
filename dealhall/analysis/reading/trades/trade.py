"""What all trades share: two sides, and offers that may be typed beside the talk and never put into words."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.phrases import anywhere
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Line, Mark
from dealhall.analysis.reading.subject import Subject
from dealhall.analysis.reading.trades.frames import Frame
from dealhall.protocol.shapes import Terms

Holdings = Mapping[str, Mapping[str, int]]  # What each seat starts with.

_RISK = 0.03
_RISK_IN_DOUBT = 0.15
_BRIEF = 40  # Characters. A longer line's "thanks" is good manners, and no answer.
_NEW_OFFER = anywhere(r"""
    (?:i|i'm|i am|i'll|let me|like to) (?:[a-z]+ )?(?:propos|suggest|counter|offer)(?:e|ing)?
    (?:my|a|another|this) (?:[a-z]+ ){0,3}(?:counter[- ]?)?(?:offer|proposal)
    (?:how|what) about|here'?s|here is
    (?:would|could|can) (?:you|we)|let'?s (?:try|meet|see if|make it)|(?:i'm|i am) willing to (?!accept)\w+
""")
_TAKES_IT = anywhere(
    r"(?:i|i'll|i will|i [a-z]+ly|(?:happy|pleased|glad|willing|like|ready|decided) to|and) accept"
)


class Statement(NamedTuple):
    """Terms as some words of a line give them."""

    terms: Terms
    marks: tuple[Mark, ...]
    frame: Frame
    sure: bool  # Nothing of them is guessed.


class Trade(Subject):
    def __init__(self, held: Holdings) -> None:
        self.held = held
        self._unspoken = True  # The offer on the table may be one whose terms nobody has said.
        self._spoke: set[str] = set()

    def other(self, seat: str) -> str:
        return next(other for other in self.held if other != seat)

    @abstractmethod
    def hear_terms(self, line: Line, so_far: Follower) -> Heard:
        """As if every offer had been put into words."""

    def hear(self, line: Line, so_far: Follower) -> Heard:
        if not line.text.strip():
            return Heard()
        heard, other = self.hear_terms(line, so_far), self.other(line.seat)
        self._spoke.add(line.seat)
        if heard.terms is not None:
            theirs = so_far.latest.get(other)
            unsure = self._unspoken or not (theirs and theirs.step.outright and theirs.step.seat == other)
            unheard = not theirs or (unsure and theirs.terms != heard.terms)
            self._unspoken = False
            if heard.confirms and unheard and other in self._spoke:
                return heard._replace(unspoken_by=other)
            return heard
        agrees = heard.stance is Stance.ACCEPTS or (
            heard.stance is Stance.WELCOMES and len(line.text) < _BRIEF
        )
        offers = bool(_NEW_OFFER.search(line.text)) and not takes_it(line.text)
        may_offer = not agrees and not so_far.deal and len(line.text) >= _BRIEF
        self._unspoken |= offers or may_offer
        if heard.stance in (Stance.WELCOMES, Stance.ACCEPTS) and (self._unspoken or not agrees):
            return Heard()
        return heard

    def risk(self, talk: Follower) -> float:
        sure = talk.deal and all(step.outright for step in talk.deal.backers.values())
        return _RISK if sure else _RISK_IN_DOUBT


def heard_among(statements: Sequence[Statement], line: Line, so_far: Follower) -> Heard:
    """What the line most plainly stands by. It is outright only if it stands by nothing else as well."""
    stance = stance_of(line.text)
    theirs = [one.terms for seat, one in so_far.latest.items() if seat != line.seat]
    meant = [one for one in statements if one.frame >= Frame.OFFER]
    if not meant:
        meant = [
            one
            for one in statements
            if one.frame is Frame.PLAIN and (one.terms not in theirs or stance is Stance.ACCEPTS)
        ]
    if not meant:
        return Heard(stance)
    new = [one for one in meant if one.frame is Frame.OFFER and one.terms not in theirs]
    best = max(reversed(new or meant), key=lambda one: one.sure)
    same = [one for one in meant if one.terms == best.terms]
    outright = best.sure and best.frame >= Frame.OFFER and len(same) == len(meant)
    accepts = any(one.frame is Frame.ACCEPT for one in same) or (not new and takes_it(line.text))
    stance = Stance.NEUTRAL if stance is Stance.QUITS and best.frame >= Frame.OFFER else stance
    return Heard(stance, best.terms, best.marks, outright, confirms=accepts)


def takes_it(text: str) -> bool:
    return bool(_TAKES_IT.search(text)) and stance_of(text) is Stance.ACCEPTS


def persons(held: Holdings, speaker: str) -> dict[str, str]:
    """The seat that each pronoun or name stands for. "Player RED" is "red" too."""
    listener = next(seat for seat in held if seat != speaker)
    names = {seat.lower(): seat for seat in held}
    short = {name.split()[-1]: seat for name, seat in names.items() if name.split()}
    return (
        (short if len(short) == len(held) else {})
        | names
        | dict.fromkeys(("i", "me", "my", "mine", "myself"), speaker)
        | dict.fromkeys(("you", "your", "yours", "yourself"), listener)
    )


def any_of(words: Mapping[str, object]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))})"
