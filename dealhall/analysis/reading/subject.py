"""What talk can be about, and the one way in which any of it is read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from dealhall.analysis.reading.follower import Follower, Heard, Proposal
from dealhall.analysis.reading.stance import asks_something_else, in_reply
from dealhall.analysis.reading.steps import Line, Outcome, Reading, Unread
from dealhall.analysis.reading.text import is_english, readable

RISK_OF_DIFFERENT_TERMS = 0.9
RISK_WITHOUT_DEAL = 0.02
_ITS_SENTENCE = re.compile(r"[^.!?]*[.!?]*")  # The end of the one that states the terms.


class Subject(ABC):
    """Hears terms of one kind. It may remember earlier lines, so each dialogue needs its own."""

    quorum = 2
    """How many must stand by terms, their maker included, to make them a deal."""

    unread = Unread.NO_TERMS
    """Why nothing was read, should no line give terms."""

    def can_follow(self, speakers: int) -> bool:
        return True

    def prose(self, text: str) -> str:
        """Without the names of what is at stake, which tell nothing of the talk's language."""
        return text

    @abstractmethod
    def hear(self, line: Line, so_far: Follower) -> Heard:
        """The line's text has been made `readable`."""

    def ratifies(self, proposal: Proposal) -> bool:
        """Whether terms that have their quorum are a deal."""
        return True

    def stands_unanswered(self, talk: Follower) -> bool:
        """Whether the last terms are the likely deal all the same. People often accept by a button."""
        return False

    def risk_without_deal(self, talk: Follower) -> float:
        return RISK_WITHOUT_DEAL

    @abstractmethod
    def risk(self, talk: Follower) -> float:
        """The chance that the sides understood the deal differently, where there is one."""


def read(talk: Sequence[Line], subject: Subject) -> Reading:
    lines = [Line(seat, readable(text)) for seat, text in talk]
    by_seat: dict[str, list[str]] = {}
    for seat, text in lines:
        if text.strip():
            by_seat.setdefault(seat, []).append(text)
    if not by_seat:
        return Reading(unread=Unread.NO_TEXT)
    if not all(is_english([subject.prose(" ".join(texts))]) for texts in by_seat.values()):
        return Reading(unread=Unread.OTHER_LANGUAGE)
    if not subject.can_follow(len(by_seat)):
        return Reading(unread=Unread.MORE_SPEAKERS)
    follower = Follower(subject.quorum, subject.ratifies)
    asker = earlier_asker = None  # Who asked about something other than the terms, in the last two lines.
    for line in lines:
        heard = subject.hear(line, follower)
        stance = in_reply(
            heard.stance,
            line.text,
            to_a_question=asker not in (None, line.seat),
            to_an_answer=earlier_asker == line.seat,
        )
        follower.follow(line.seat, heard._replace(stance=stance))
        rest = line.text[heard.marks[-1].end :] if heard.marks else line.text
        rest = rest if heard.terms is None else _ITS_SENTENCE.sub("", rest, count=1)
        earlier_asker, asker = asker, line.seat if asks_something_else(rest) else None
    if not any(step.terms for step in follower.steps):
        return Reading(unread=subject.unread)
    outcome, steps = follower.outcome, tuple(follower.steps)
    if outcome is Outcome.DIFFERENT_TERMS:
        return Reading(None, RISK_OF_DIFFERENT_TERMS, outcome, steps=steps, closings=follower.closings)
    stands = outcome is Outcome.UNANSWERED and len(by_seat) > 1 and subject.stands_unanswered(follower)
    deal = follower.standing if stands else follower.deal
    if deal is None:
        return Reading(None, subject.risk_without_deal(follower), outcome, steps=steps)
    return Reading(deal.terms, subject.risk(follower), outcome, steps=steps)
