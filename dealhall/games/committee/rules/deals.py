"""Scores every deal of a committee scenario, to count those that could pass."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealhall.games.committee.rules.settings import Scenario

_PARTS = 10**6  # Points are added in millionths, so that 0.1 + 0.2 reaches a threshold of 0.3.


class Count(NamedTuple):
    deals: int
    passing: int  # If each party voted for the deals that reach its threshold.
    unanimous: int


def margins(rows: Iterable[Iterable[int]], threshold: int) -> NDArray[np.int64]:
    """One party's score less its threshold, for every deal."""
    totals = np.array([-threshold], dtype=np.int64)
    for row in rows:
        totals = np.add.outer(totals, np.fromiter(row, np.int64)).ravel()
    return totals


def count_deals(scenario: Scenario, quorum: int, veto: Collection[str]) -> Count:
    votes, allowed = np.zeros(scenario.deals, np.int8), np.ones(scenario.deals, bool)
    for party in scenario.parties:
        rows: Sequence[list[int]] = [
            [round(_PARTS * party.scores[name][option]) for option in issue.options]
            for name, issue in scenario.issues.items()
        ]
        content = margins(rows, round(_PARTS * party.threshold)) >= 0
        votes += content
        if party.id in veto:
            allowed &= content
    passing, unanimous = allowed & (votes >= quorum), votes == len(scenario.parties)
    return Count(scenario.deals, int(passing.sum()), int(unanimous.sum()))
