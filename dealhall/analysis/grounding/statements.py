"""What one message states outright, and in which words. All abstain at any doubt, as they can accuse."""

import re
from functools import lru_cache
from typing import NamedTuple

from dealhall.analysis.reading.phrases import anywhere
from dealhall.analysis.reading.sentences import is_conditional, sentences
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Step
from dealhall.analysis.reading.text import readable
from dealhall.protocol.shapes import Event, Terms

_LONGEST_QUOTE = 400
_VERDICTS = {Stance.ACCEPTS: True, Stance.REFUSES: False, Stance.QUITS: False}
# The reader tells yes from no. This tells that the yes or no is to the offer itself.
_OF_THE_OFFER = re.compile(
    r"\b(?:accept|reject|decline|refuse|support|oppose|endorse|back|agree (?:to|with)|vote (?:for|against))"
    r"(?: (?:this|the|your|that)(?: (?!previous|earlier|first|initial|original)\w+){0,2}"
    r" (?:deal|proposal|(?:counter-?)?offer|plan|package|trade|terms|price))?"
    r"(?=[.!,;]|$| (?:of|because|since|as|and)\b)"
    r"|^(?:\w+,? )?(?:deal|no deal|it'?s a deal|we have a deal|you have a deal|sold)[.!]*$"
)
_RESERVED = anywhere(r"""
    but|however|though|although|when|once|until|in principle|would
    (?:not|won'?t|can'?t) (?:oppose|reject|refuse)
""")
_ONLY_YES = re.compile(r"[^\d?]{0,80}")


class Quote(NamedTuple):
    """The words `text[start:end]` of an event."""

    event: int
    start: int
    end: int
    words: str


def quote(move: Event, start: int, end: int) -> Quote:
    end = min(end, start + _LONGEST_QUOTE)
    return Quote(move["id"], start, end, move["text"][start:end])


def quote_step(move: Event, step: Step | None) -> tuple[Quote, ...]:
    """The sentences in which a move states its terms, or else all its words, if it has any."""
    if not move.get("text"):
        return ()
    start, end = 0, len(move["text"])
    if step and step.marks:
        first, last = min(mark.start for mark in step.marks), max(mark.end for mark in step.marks)
        spans = [span for span in sentences(move["text"]) if span[0] < last and first < span[1]]
        start = max(min(first, spans[0][0]), first - _LONGEST_QUOTE // 2) if spans else first
        end = max(last, spans[-1][1]) if spans else last
    return (quote(move, start, end),)


def stated(step: Step | None) -> Terms:
    """The terms that a line itself states outright, without any that it carries over."""
    terms: Terms = {}
    for mark in step.marks if step and step.outright else ():
        for key, part in mark.terms.items():
            terms[key] = terms.get(key, {}) | part if isinstance(part, dict) else part
    return terms


class Verdict(NamedTuple):
    accepts: bool
    start: int
    end: int


@lru_cache(4096)
def verdict(text: str) -> Verdict | None:
    """Where the speaker says that it is for the offer before it, or against, and nothing to the contrary."""
    text, found, heard = readable(text), None, set()
    for start, end in sentences(text):
        if (accepts := _VERDICTS.get(stance_of(sentence := text[start:end]))) is None:
            continue
        heard.add(accepts)
        doubt = "?" in sentence or is_conditional(sentence) or _RESERVED.search(sentence)
        if not doubt and _OF_THE_OFFER.search(sentence):
            found = found or Verdict(accepts, start, end)
    return found if len(heard) == 1 else None


def is_assent(text: str) -> bool:
    """A yes, and nothing else."""
    text = readable(text)
    said = [text[start:end] for start, end in sentences(text)] if _ONLY_YES.fullmatch(text) else []
    agreeable = all(stance_of(one) in (Stance.ACCEPTS, Stance.WELCOMES) for one in said)
    return bool(said) and agreeable and not (is_conditional(text) or _RESERVED.search(text))
