"""Estimates by block, for the measures of a game's own: means, shares, and paired differences of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dealhall.analysis.method import Method
from dealhall.analysis.statistics import Interval, Values, exact_bound, intervals
from dealhall.analysis.transcript import Transcript, transcripts
from dealhall.broker.journal import Journal

Condition = dict[str, Any]
Row = dict[str, Any]


class Ratio(NamedTuple):
    """A total over a count, each kept by block."""

    totals: Values
    counts: Values

    def first(self, blocks: int) -> "Ratio":
        return Ratio(self.totals[:blocks], self.counts[:blocks])

    @property
    def by_block(self) -> Values:
        """Values whose mean is the ratio, and whose spread is its error, however uneven the counts."""
        value = self.totals.sum() / self.counts.sum()
        spread: Values = value + (self.totals - value * self.counts) / self.counts.mean()
        return spread


class Measure(NamedTuple):
    condition: str
    name: str
    against: str  # The other condition of a difference.
    value: float
    interval: Interval
    n: int  # What it is a share or a mean of.
    blocks: int


def _has_spread(by_block: Values, *ratios: Ratio) -> bool:
    """Blocks that all agree give no scale for doubt, which is not the same as leaving none."""
    return bool(min(np.count_nonzero(ratio.counts) for ratio in ratios) > 1 and np.ptp(by_block) > 1e-12)


def estimates(
    ratios: Sequence[Ratio], method: Method, seed: int, *, share: bool
) -> list[tuple[float, Interval] | None]:
    """Each one's value and interval, or None where there is nothing to count."""
    samples = [r.by_block if r.counts.any() and _has_spread(r.by_block, r) else np.zeros(0) for r in ratios]
    found: list[tuple[float, Interval] | None] = []
    for ratio, span in zip(ratios, intervals(samples, method, seed), strict=True):
        units = int(np.count_nonzero(ratio.counts))
        value = float(ratio.totals.sum() / ratio.counts.sum()) if units else 0
        if share and value in (0, 1) and units > 1:
            bound = exact_bound(units, method.alpha)
            span = (bound, 1) if value else (0, 1 - bound)
        elif share and span:
            span = max(0, span[0]), min(1, span[1])
        found.append((value, span) if units else None)
    return found


class GameResults(ABC):
    """`rows` has one for each episode. Where a column is None, that episode does not count toward it."""

    shares: ClassVar[tuple[str, ...]]  # Columns from 0 to 1.
    means: ClassVar[tuple[str, ...]]
    headline: ClassVar[tuple[str, ...]]  # The measures for a terminal.
    of_teams: ClassVar[bool] = False  # Partners score alike, so a leaderboard of them says little.

    def __init__(self, journal: Journal, method: Method) -> None:
        study = journal.header["study"]
        self.conditions: dict[str, Condition] = {c["name"]: c for c in study["conditions"]}
        self.rows: dict[str, list[Row]] = {name: [] for name in self.conditions}
        self.measures: dict[tuple[str, str], Measure] = {}
        self._method, self._seed = method, study["seed"]
        for transcript in (one for one in transcripts(journal) if one.of_type("result")):
            rows, position = self.rows[transcript.plan.condition], transcript.position
            read = self.read(transcript, rows[-1] if position > 1 else None)
            rows.append(transcript.where | {"position": position} | read)
        for name in self.conditions:
            for column in (*self.shares, *self.means):
                self.keep(name, column, "", self.ratio(name, column), share=column in self.shares)
        for condition in self.conditions.values():
            self.compare(condition)

    @abstractmethod
    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        """`previous` is the row of the episode before it in its block."""

    @abstractmethod
    def compare(self, condition: Condition) -> None:
        """Keep the measures that set this condition against others."""

    @abstractmethod
    def findings(self) -> Iterator[str]:
        """Those comparisons, as sentences."""

    def ratio(self, condition: str, column: str, position: int | None = None) -> Ratio:
        totals, counts = np.zeros((2, self.conditions[condition]["blocks"]))
        for row in self.rows[condition]:
            if row[column] is not None and position in (None, row["position"]):
                totals[row["block"] - 1] += row[column]
                counts[row["block"] - 1] += 1
        return Ratio(totals, counts)

    def estimate(self, ratio: Ratio, *, share: bool) -> tuple[float, Interval] | None:
        return estimates([ratio], self._method, self._seed, share=share)[0]

    def keep(self, condition: str, name: str, against: str, ratio: Ratio, *, share: bool = False) -> None:
        if found := self.estimate(ratio, share=share):
            size = round(ratio.counts.sum()), len(ratio.counts)
            self.measures[condition, name] = Measure(condition, name, against, *found, *size)

    def keep_difference(self, condition: str, name: str, column: str, first: str, second: str) -> None:
        """The first condition's mean less the second's, on the blocks that both have."""
        a, b = self.paired(column, first, second)
        if a.counts.any() and b.counts.any():
            differences = a.by_block - b.by_block
            span = (
                intervals([differences], self._method, self._seed)[0]
                if _has_spread(differences, a, b)
                else None
            )
            against = second if first == condition else first
            span = span and (max(-1, span[0]), min(1, span[1]))  # All are differences of shares.
            size = round(min(a.counts.sum(), b.counts.sum())), len(differences)
            self.measures[condition, name] = Measure(
                condition, name, against, float(differences.mean()), span, *size
            )

    def paired(self, column: str, *names: str) -> list[Ratio]:
        blocks = min(self.conditions[name]["blocks"] for name in names)
        return [self.ratio(name, column).first(blocks) for name in names]

    def named(self, names: Sequence[str]) -> list[Measure]:
        return [measure for measure in self.measures.values() if measure.name in names]


def in_points(measure: Measure) -> str:
    """A difference of shares, in percentage points."""
    span = measure.interval
    return f"{100 * measure.value:+.1f}" + (
        f" ({100 * span[0]:+.1f} to {100 * span[1]:+.1f})" if span else ""
    )
