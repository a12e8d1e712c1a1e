"""The arithmetic of many figures at once, since an agent in a large market has two for each opponent.

A stack is an array by figure, then the agent's total and count and the rival's, and then unit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.

from dealhall.analysis.diagnosis.record import FEWEST_UNITS
from dealhall.analysis.intervals import Values

_NOTHING = 1e-9


class Figure(NamedTuple):
    own: float | None
    rival: float | None
    units: int  # With anything to count, for whichever agent has fewer.
    differences: Values  # By unit. Their mean is `own` less `rival`.


def units_of(stack: Values) -> list[int]:
    return list(np.count_nonzero(stack[:, 1::2], axis=2).min(axis=1).tolist())


def compared(stack: Values) -> tuple[Values, Values]:
    """For each figure, the two agents' values, and their difference by unit as `Ratio.by_unit` has it.

    They are NaN where an agent has nothing to count.
    """
    totals, counts = stack[:, ::2], stack[:, 1::2]
    whole = counts.sum(axis=2, keepdims=True)
    whole[whole == 0] = np.nan
    values = totals.sum(axis=2, keepdims=True) / whole
    spread = values + (totals - values * counts) / (whole / max(stack.shape[2], 1))
    return values[:, :, 0], spread[:, 0] - spread[:, 1]


def figures(stack: Values) -> list[Figure]:
    """Each is over the units in which either agent has anything to count."""
    counted, units = (stack[:, 1] > 0) | (stack[:, 3] > 0), units_of(stack)
    lengths, found = counted.sum(axis=1), dict[int, Figure]()
    for length in set(lengths.tolist()):
        rows = np.flatnonzero(lengths == length)
        kept = np.nonzero(counted[rows])[1].reshape(len(rows), 1, length)
        values, differences = compared(np.take_along_axis(stack[rows], kept, axis=2))
        for row, pair, by_unit in zip(rows.tolist(), values.tolist(), differences, strict=True):
            own, rival = (None if math.isnan(value) else value for value in pair)
            found[row] = Figure(own, rival, units[row], by_unit if units[row] else np.zeros(0))
    return [found[row] for row in range(len(stack))]


def p_values(differences: Values, units: Sequence[int]) -> list[float | None]:
    """Student's, two-sided, for each row.

    Units that all agree give no scale for doubt, so there only the signs count.
    """
    found: list[float | None] = [None] * len(units)
    largest = np.abs(differences).max(axis=1, initial=0)
    if len(rows := np.flatnonzero((np.array(units) >= FEWEST_UNITS) & (largest >= _NOTHING))):
        means = np.abs(differences[rows].mean(axis=1)).tolist()
        errors = (differences[rows].std(axis=1, ddof=1) / math.sqrt(differences.shape[1])).tolist()
        for row, mean, error in zip(rows.tolist(), means, errors, strict=True):
            if error <= _NOTHING * mean:
                found[row] = 2.0 ** (1 - units[row])
            else:
                found[row] = 2 * float(scipy.special.stdtr(units[row] - 1, -mean / error))
    return found
