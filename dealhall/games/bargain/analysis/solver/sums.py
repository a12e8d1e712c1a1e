"""Builds a frontier a part at a time. A deal beaten on some issues stays beaten, whatever the rest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealhall.games.bargain.analysis.solver.dominance import Rows, Sieve, TooLarge, thinned
from dealhall.games.bargain.analysis.solver.issue_payoffs import Part, Run
from dealhall.games.bargain.public.ranking import Payoffs

MOST_PAYOFFS = 10_000_000  # Points times sides, of a frontier that is kept whole.
_BATCH = 2_000_000  # Payoffs that are sifted at once.
_ROUGH_WORK = 3_000_000
_ROUGH_POINTS = 5000


class _Points(NamedTuple):
    payoffs: Payoffs
    parents: NDArray[np.int32]  # The point that each was, before this part.
    numbers: NDArray[np.int32]  # Its choice in this part.

    def at(self, rows: Rows) -> "_Points":
        return _Points(self.payoffs.take(rows, axis=0), self.parents[rows], self.numbers[rows])


class Sums:
    """The frontier of some parts. With `keep`, about so many points near it. Without, maybe TooLarge."""

    def __init__(self, parts: Sequence[Part], sieve: Sieve, keep: int | None = None) -> None:
        self._sieve, self._keep = sieve, keep
        self.payoffs: Payoffs = np.zeros((1, len(sieve.noise)))
        self._steps: list[tuple[list[int], Rows | None, NDArray[np.int32], NDArray[np.int32]]] = []
        parts = sorted(map(self._pruned, parts), key=lambda part: part.size)
        to_come = sum(len(part.numbers) for part in parts)
        for part in parts:
            if len(self.payoffs) * to_come > sieve.work:  # A frontier seldom shrinks, so give up early.
                raise TooLarge
            to_come -= len(part.numbers)
            self.payoffs, parents, numbers = self._with(part)
            self._steps.append((part.issues, part.deals, parents, numbers))

    @classmethod
    def rough(cls, parts: Sequence[Part], noise: Payoffs) -> "Sums":
        """In a bounded time, whatever the parts."""
        crossed = _ROUGH_WORK // len(parts) // (1 if len(noise) == 2 else 4 * len(noise))
        most, sieve, smaller = max(4, math.isqrt(crossed) // 2), Sieve(noise), []
        for part in parts:
            part = part.listed(most)
            kept = _best(part.payoffs, sieve, most)
            smaller.append(part._replace(numbers=part.numbers[kept], payoffs=part.payoffs[kept]))
        average = sum(part.size for part in smaller) / len(parts)
        return cls(smaller, sieve, min(max(int(crossed / average), 12), _ROUGH_POINTS))

    @property
    def bytes_held(self) -> int:
        return sum(array.nbytes for step in self._steps for array in step[1:] if array is not None)

    def fill(self, deals: Rows, rows: Rows) -> None:
        """Write these points' choices into `deals`, which has a column for each issue of the case."""
        for issues, table, parents, numbers in reversed(self._steps):
            deals[:, issues] = numbers[rows, None] if table is None else table[numbers[rows]]
            rows = parents[rows].astype(np.intp)

    def _pruned(self, part: Part) -> Part:
        kept = self._sieve.undominated(part.payoffs)
        return part._replace(numbers=part.numbers[kept], payoffs=part.payoffs[kept])

    def _with(self, part: Part) -> _Points:
        found: list[_Points] = []
        fresh = 0
        for points in self._batches(part):
            found.append(points)
            if (fresh := fresh + points.payoffs.size) >= _BATCH:
                found, fresh = [self._sifted(found)], 0
        is_sifted = len(found) == 1 and not (fresh and len(part.numbers))
        return found[0] if is_sifted else self._sifted(found)

    def _batches(self, part: Part) -> Iterator[_Points]:
        numbers, payoffs, sums = part.numbers.astype(np.int32), part.payoffs, self.payoffs
        parents, step = np.arange(len(sums), dtype=np.int32), max(1, _BATCH // sums.size)
        for start in range(0, len(numbers), step):
            some = numbers[start : start + step]
            crossed = (payoffs[start : start + step, None] + sums).reshape(-1, sums.shape[1])
            yield _Points(crossed, np.tile(parents, len(some)), some.repeat(len(sums)))
        for run in part.runs:
            yield self._along(run, parents)

    def _along(self, run: Run, parents: NDArray[np.int32]) -> _Points:
        """A run is as good as a few issues of two options: to go 1 step further or not, then 2, then 4."""
        points = _Points(self.payoffs + run.payoffs, parents, np.full(len(parents), run.first, np.int32))
        covered = 1
        while steps := min(covered, run.length - covered):
            further = _Points(points.payoffs + steps * run.stride, points.parents, points.numbers + steps)
            points, covered = self._sifted([points, further]), covered + steps
        return points

    def _sifted(self, batches: list[_Points]) -> _Points:
        points = (
            batches[0] if len(batches) == 1 else _Points(*map(np.concatenate, zip(*batches, strict=True)))
        )
        if self._keep:
            return points.at(_best(points.payoffs, self._sieve, self._keep))
        kept = self._sieve.undominated(points.payoffs)
        if len(kept) * points.payoffs.shape[1] > MOST_PAYOFFS:
            raise TooLarge
        return points.at(kept)


def _best(payoffs: Payoffs, sieve: Sieve, most: int) -> Rows:
    # Among three or more sides, the cost of sifting grows with the square.
    rows = thinned(payoffs, 4 * most) if payoffs.shape[1] > 2 else np.arange(len(payoffs))
    rows = rows[sieve.undominated(payoffs[rows])]
    return rows[thinned(payoffs[rows], most)]
