"""Turns the signs of a misunderstanding into a chance, by round factors on the odds."""

from collections.abc import Iterable
from enum import Enum, auto
from math import prod


class Sign(Enum):
    UNANSWERED = auto()
    ONE_SIDED = auto()
    RESTATED = auto()
    CONTESTED = auto()


_ODDS = 0.04
_FACTORS = {Sign.UNANSWERED: 2, Sign.ONE_SIDED: 2, Sign.RESTATED: 0.5, Sign.CONTESTED: 2}


def risk_of(signs: Iterable[Sign]) -> float:
    odds = _ODDS * prod(_FACTORS[sign] for sign in signs)
    return round(odds / (1 + odds), 3)
