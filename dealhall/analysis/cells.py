"""Puts the payoffs of each role in each condition on one scale, for the overall score."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dealhall.analysis.boards import ByBlock
from dealhall.analysis.intervals import Flags, Values

_LOSSES_TO_ZERO = 2
_SURELY_BELOW = 3  # Standard errors.


class Cell(NamedTuple):
    """One role in one condition. Its arrays have a row for each agent, and a column for each unit."""

    condition: str
    role: str
    agents: Sequence[str]
    units: Sequence[Hashable]  # Cells that share one have its luck in common.
    scores: Values  # A row's mean is the agent's score, and its spread is that score's error.
    seen: Flags  # The units that it played.
    ends: tuple[float, float] | None = None  # The payoffs that score 0 and 1, where the run set them.


class Played(NamedTuple):
    """One seat's episode, in a game that has a scale of its own."""

    agent: str
    condition: str
    role: str
    case: Hashable
    block: int
    score: float  # From 0 to 1.


def on_own_scale(played: Iterable[Played]) -> tuple[list[Cell], str]:
    """The cells, and what their unit is: the case, or the block in a run of one case."""
    found: dict[tuple[str, str], list[Played]] = {}
    for one in played:
        found.setdefault((one.condition, one.role), []).append(one)
    by_case = len({one.case for some in found.values() for one in some}) > 1
    return list(_cells(found, by_case)), "case" if by_case else "block"


def _cells(found: dict[tuple[str, str], list[Played]], by_case: bool) -> Iterator[Cell]:
    for key, some in found.items():
        agents, units = dict[str, int](), dict[Hashable, int]()
        rows = [agents.setdefault(one.agent, len(agents)) for one in some]
        columns = [units.setdefault(one.case if by_case else one.block, len(units)) for one in some]
        totals, counts = np.zeros((2, len(agents), len(units)))
        np.add.at(totals, (rows, columns), [one.score for one in some])
        np.add.at(counts, (rows, columns), 1)
        seen, means = counts > 0, totals / np.maximum(counts, 1)
        share = seen.mean(axis=1, keepdims=True)
        score = means.mean(axis=1, keepdims=True) / share
        yield Cell(*key, list(agents), list(units), score + seen * (means - score) / share, seen)


def against_par(condition: str, role: str, sample: ByBlock, units: Sequence[Hashable]) -> Cell:
    """A score of 1 is par: the mean of the agents' gains, each weighted by itself.

    So one that gains nothing, however much it loses, has no say in it, and neither has an exact copy. The
    scale starts from a payoff of 0 and not from the worst agent, so that small differences stay small. Where
    even the most careful loses at times, it starts lower. Both ends carry their doubt into the scores.
    """
    # Forfeits do not make an agent careful.
    lost = sample.losses / np.maximum(1 - sample.forfeits.mean(axis=1, keepdims=True), 1e-12)
    gains, losses = sample.gains.mean(axis=1), lost.mean(axis=1)
    par, zero = np.zeros((2, len(units)))
    if (earners := gains > 1e-12 * np.abs(sample.gains).max(initial=0)).any():
        distinct = np.unique(np.round(gains / gains.max(), 9), return_index=True)[1]
        own = gains[distinct]
        mean = own @ own / own.sum()
        par = mean + (2 * own - mean) / own.sum() @ (sample.gains[distinct] - own[:, None])
    if (active := earners if earners.any() else losses > 0).any():
        zero = -_LOSSES_TO_ZERO * lost[np.where(active, losses, np.inf).argmin()]
    span, above = par - zero, sample.net - zero + zero.mean() * sample.forfeits
    scores = np.zeros_like(above)
    if (size := span.mean()) > 0:
        score = above.mean(axis=1, keepdims=True) / size
        doubt = (above - score * span) / size
        # No score is below 0, so that crashing or staying out never beats playing.
        reach = _SURELY_BELOW * np.linalg.norm(doubt, axis=1, keepdims=True) / len(units)
        scores = np.maximum(score, 0) + doubt * np.clip(1 + score / np.maximum(reach, 1e-300), 0, 1)
    ends = float(zero.mean()), float(par.mean())
    return Cell(condition, role, sample.agents, units, scores, sample.seen, ends)
