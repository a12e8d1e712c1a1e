"""Reads talk about the issues of a case, as `{issue: option}` by the case's own names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from dealhall.analysis.reading.issues.amounts import plain
from dealhall.analysis.reading.issues.packages import Packages
from dealhall.analysis.reading.issues.vocabulary import Issues, vocabulary_of
from dealhall.analysis.reading.prices import Price
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Line, Reading, Step
from dealhall.analysis.reading.subject import read
from dealhall.analysis.reading.text import readable
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Terms

__all__ = ["Issues", "issues_in", "read_case"]

_NEUTRAL = re.compile(
    r"(?i)\b(?:moderator|mediator|facilitator|chair|host|instructor|observer|referee|narrator|experimenter)\b"
)


def issues_in(facts: Facts) -> Issues:
    """Those of a brief, if it has any."""
    issues = facts.get("issues")
    if isinstance(issues, dict) and all(isinstance(one, dict | list) for one in issues.values()):
        return issues
    scores = facts.get("scores")
    if isinstance(scores, dict) and all(isinstance(one, dict) for one in scores.values()):
        return {issue: list(points) for issue, points in scores.items()}
    return {}


def read_case(talk: Sequence[Line], issues: Issues, sides: Sequence[str]) -> Reading:
    """All `sides` must agree. Those that speak under another name are made up from the other speakers.

    `spoken` leaves out an issue that was never named, or was settled at a value that the case has not.
    """
    case = vocabulary_of(issues)
    first, *others = case.issues.values()
    sides = [side for side in sides if not _NEUTRAL.search(side)] if len(sides) > 2 else sides
    if not others and not first.options and first.money and len(sides) <= 2:
        reading = _as_issue(read(talk, Price()), first.name)
    else:
        reading = read(talk, Packages(case, max(2, len(sides)), _bystanders(talk, sides)))
    spoken = {name: value for name, value in (reading.spoken or {}).items() if case.issues[name].has(value)}
    return replace(reading, spoken=spoken or None)


def _bystanders(talk: Sequence[Line], sides: Sequence[str]) -> set[str]:
    """Where names do not tell, they are those who never say yes or no."""
    speakers = {line.seat for line in talk}
    others, absent = speakers - set(sides), len(set(sides) - speakers)
    if not absent:
        return others
    found = {seat for seat in others if _NEUTRAL.search(seat)}
    if len(others - found) > absent:
        firm = (Stance.ACCEPTS, Stance.REFUSES)
        deciding = {seat for seat, text in talk if stance_of(readable(text)) in firm} & (others - found)
        return others - deciding if len(deciding) >= absent else found
    return found


def _as_issue(reading: Reading, issue: str) -> Reading:
    """A case of one sum of money is a haggle, which the reader of prices follows better."""

    def terms(priced: Terms) -> Terms:
        return {issue: plain(Decimal(priced["price"]) / 100, issue)}

    def step(one: Step) -> Step:
        marks = tuple(mark._replace(terms=terms(mark.terms)) for mark in one.marks)
        return one._replace(terms=one.terms and terms(one.terms), marks=marks)

    return replace(
        reading,
        spoken=reading.spoken and terms(reading.spoken),
        steps=tuple(map(step, reading.steps)),
        closings=reading.closings and (step(reading.closings[0]), step(reading.closings[1])),
    )
