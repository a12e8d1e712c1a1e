"""Tests every pair of overall scores at once, and bounds each rank by those tests."""

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.

from dealhall.analysis.intervals import Flags, Values
from dealhall.analysis.pairs import Comparison
from dealhall.analysis.statistics import holm_array

# Of Cornish and Fisher's term. That of a lone interval would hide plain leads at the levels of Holm's tests.
_SKEW_ALLOWANCE = 1.5


class Contests:
    """Each array has a row for an agent, and a column for its rival.

    `errors` has each unit's share in the error of each score. Luck that two agents shared cancels in their
    difference, and the rest adds up, so a pair need never have met. `effective` counts the units that tell
    each score's spread. The pairs of the agent in `focus` are a family of their own.
    """

    def __init__(
        self,
        scores: Values,
        errors: Values,
        seen: Flags,
        effective: Values,
        rivals: Flags,
        alpha: float,
        focus: int | None,
    ) -> None:
        self.rivals, self._alpha = rivals, alpha
        self._differences = np.round(scores[:, None] - scores, 9)
        units = seen.sum(axis=1)
        self._shared = seen.astype(float) @ seen.T
        either = units[:, None] + units - self._shared
        n = np.minimum.outer(effective, effective)
        self._freedom = np.maximum(n - 1, 1) * either / np.maximum.outer(units, units)

        products, cubes = errors @ errors.T, errors**2 @ errors.T
        squares = np.add.outer(products.diagonal(), products.diagonal())
        self._has_spread = (n > 1) & (squares - 2 * products > 1e-12 * squares + 1e-24)
        spread = np.sqrt(np.where(self._has_spread, squares - 2 * products, 1))
        third = np.subtract.outer(cubes.diagonal(), cubes.diagonal()) - 3 * (cubes - cubes.T)
        skew = np.clip(third / spread**3, -1, 1) * np.sqrt(n * (n - 1)) / np.maximum(n - 2, 1) * (n > 2)
        self._error, self._lean = spread * np.sqrt(n / np.maximum(n - 1, 1)), _SKEW_ALLOWANCE * skew / 6

        # The level at which the interval would just reach zero, but never surer than a win on every unit.
        lean = np.maximum(0, -np.sign(self._differences) * self._lean)
        beyond = np.maximum(np.abs(self._differences) / self._error - lean, 0)
        t = 2 * beyond / (1 + np.sqrt(1 + 8 * lean * beyond))
        least = np.where(n > 1, 2.0 ** (1 - either), 1)
        student, tested = np.zeros_like(t), np.triu(self._has_spread & rivals)  # Only this half is read.
        if tested.any():
            student[tested] = 2 * scipy.special.stdtr(self._freedom[tested], -t[tested])
        p = np.where(self._differences == 0, 1, np.maximum(student, least))

        self._p, self._too_few = np.ones_like(p), np.zeros_like(rivals)
        own = np.arange(len(scores)) == focus
        for family in (focused := np.logical_or.outer(own, own), ~focused):
            pairs = np.nonzero(np.triu(rivals & family))
            self._p[pairs] = self._p.T[pairs] = holm_array(p[pairs])
            self._too_few |= family & (len(pairs[0]) * least > alpha)
        self.beats = (self._p <= alpha) & (self._differences > 0)

    @property
    def ranks(self) -> list[tuple[int, int, int]]:
        """Each agent's, and the best and the worst that the tests leave open."""
        rank = 1 + (self.rivals & (self._differences < 0)).sum(axis=1)
        best, worst = 1 + self.beats.sum(axis=0), 1 + (self.rivals & ~self.beats).sum(axis=1)
        return list(zip(rank.tolist(), best.tolist(), worst.tolist(), strict=True))

    def comparison(self, agent: int, rival: int) -> Comparison:
        at = agent, rival
        difference, interval = float(self._differences[at]), None
        if self._has_spread[at]:
            t = -float(scipy.special.stdtrit(self._freedom[at], self._alpha / 2))
            error, lean = float(self._error[at]), float(self._lean[at]) * (2 * t**2 + 1)
            interval = difference - error * (t + max(0, -lean)), difference + error * (t + max(0, lean))
        unsure = "too_few" if self._too_few[at] else "tie"
        verdict = "better" if self.beats[at] else "worse" if self.beats[rival, agent] else unsure
        return Comparison(int(self._shared[at]), difference, interval, float(self._p[at]), verdict, None)
