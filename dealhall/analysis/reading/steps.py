"""What goes into a reading, and what comes out."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from dealhall.protocol.shapes import Terms


class Line(NamedTuple):
    seat: str
    text: str


class Mark(NamedTuple):
    """The words `text[start:end]` of a line, and what was read from them."""

    start: int
    end: int
    terms: Terms


class Act(StrEnum):
    PROPOSES = auto()
    ACCEPTS = auto()
    REFUSES = auto()
    RETRACTS = auto()  # It takes its own offer back.
    QUITS = auto()


class Step(NamedTuple):
    """What one line did. A line that did nothing has no step."""

    line: int  # Its place in the talk, from 0.
    seat: str
    act: Act
    terms: Terms | None  # Those that it makes or answers, with whatever they carry over from earlier lines.
    answers: int | None  # The line of the proposal that it answers.
    marks: tuple[Mark, ...]  # Where it states terms itself.
    outright: bool  # Its words leave no real doubt, so its speaker can be held to them.


class Outcome(StrEnum):
    DEAL = auto()
    UNANSWERED = auto()  # The last terms were neither accepted nor refused.
    NO_DEAL = auto()
    DIFFERENT_TERMS = auto()  # Two sides closed, each on its own terms.


class Unread(StrEnum):
    NO_TEXT = auto()
    NO_TERMS = auto()
    OTHER_LANGUAGE = auto()
    MORE_SPEAKERS = auto()
    WORDS_WITHDRAWN = auto()  # Somebody took their words out of the record.


@dataclass(frozen=True)
class Reading:
    spoken: Terms | None = None
    """The deal, or None when there was none or the text does not tell."""
    risk: float | None = None
    """The chance that the sides understood the deal differently, or None where nothing was read."""
    outcome: Outcome | None = None
    unread: Unread | None = None
    """Why nothing was read."""
    steps: tuple[Step, ...] = ()
    closings: tuple[Step, Step] | None = None
    """With `Outcome.DIFFERENT_TERMS`: the two that disagree."""
