"""Rates the versions of a ladder from the sums over their games."""

from typing import NamedTuple


class Estimate(NamedTuple):
    rating: float
    low: float
    high: float
    games: int
