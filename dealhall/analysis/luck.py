"""What each seat was dealt, in the games where that decides much of its payoff, and what it was worth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dealhall.analysis.intervals import Values
from dealhall.analysis.parts import part_of
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition, Study
from dealhall.protocol.shapes import Event


class Luck(NamedTuple):
    """A manifest's `luck`. The scores of one role are then net of what each of its seats was dealt."""

    role: str
    what: str  # That the role is dealt, as a plural for a sentence.
    stakes: Callable[[list[Event]], dict[str, int]]  # By seat, in the wire's unit, from an episode's briefs.
    # Whether a condition repeats a published experiment, whose scores had the luck left in.
    as_published: Callable[[Study, Condition], bool] = lambda study, condition: False

    def by_episode(self, journal: Journal) -> dict[int, dict[str, int]]:
        return {entry.episode: self.stakes(entry.body) for entry in journal.of_kind(Kind.BRIEF)}


def luck_of(study: Study) -> Luck | None:
    luck: Luck | None = part_of(study.game, "luck")
    return luck


def slopes(moments: Values) -> tuple[float, Values]:
    """How much of a further unit at stake an agent keeps: over all units, and over all but each one.

    `moments` has a row for each unit: the count, and the sums of stake, payoff, stake² and stake × payoff.
    A unit's luck is priced by the slope of the others, which cannot depend on that luck, and so adds no bias.
    """
    total = moments.sum(axis=0)
    n, stake, payoff, square, product = np.vstack([total, total - moments]).T
    spread, together = n * square - stake**2, n * product - stake * payoff
    known = spread > 1e-9 * total[0] * total[3]
    found = np.clip(together / np.where(known, spread, np.inf), 0, 1)
    return float(found[0]), np.where(known[1:], found[1:], found[0])
