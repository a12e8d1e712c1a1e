"""Estimates by block, for the measures of a game's own: means, shares, and paired differences of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dealhall.analysis.intervals import (
    Interval,
    Ratio,
    count_interval,
    difference_interval,
    mean_interval,
    share_interval,
)
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import header_as_played, idle_seats
from dealhall.journal.settings import StatisticsSettings
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition
from dealhall.journal.transcript import Transcript, transcripts

Row = dict[str, Any]


class Measure(NamedTuple):
    condition: str
    name: str
    against: str  # The other condition of a difference.
    value: float
    interval: Interval
    n: int  # What it is a share or a mean of.
    blocks: int


class GameResults(ABC):
    """`rows` has one for each episode. Where a column is None, that episode does not count toward it."""

    shares: ClassVar[tuple[str, ...]]  # Columns from 0 to 1.
    means: ClassVar[tuple[str, ...]]
    signed: ClassVar[tuple[str, ...]] = ()  # The means that can be below zero.
    headline: ClassVar[tuple[str, ...]]  # The measures for a terminal.
    of_teams: ClassVar[bool] = False  # Partners score alike, so a leaderboard of them says little.
    pays_wins: ClassVar[bool] = False  # A payoff is 1 for a win, and otherwise 0.

    def __init__(self, journal: Journal, method: StatisticsSettings) -> None:
        study, self.study = header_as_played(journal).study, journal.header.study
        self.conditions: dict[str, Condition] = {c.name: c for c in study.conditions}
        self.rows: dict[str, list[Row]] = {name: [] for name in self.conditions}
        self.measures: dict[tuple[str, str], Measure] = {}
        self.alpha = method.alpha
        self._idle = {episode for episode, _ in idle_seats(journal.of_kind(Kind.IDLE))}
        self._seeds: dict[str, set[tuple[int, int]]] = {name: set() for name in self.conditions}
        for transcript in (one for one in transcripts(journal) if one.of_type("result")):
            rows, position = self.rows[transcript.plan.condition], transcript.position
            self._seeds[transcript.plan.condition].add((transcript.plan.block, transcript.plan.seed))
            read = self.read(transcript, rows[-1] if position > 1 else None)
            rows.append(transcript.where | {"position": position} | read)
        self.measure()

    def measure(self) -> None:
        """From `rows`."""
        self.measures = {}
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
        totals, counts = np.zeros((2, self.conditions[condition].blocks))
        for row in self.rows[condition]:
            counted = row[column] is not None and row["episode"] not in self._idle
            if counted and position in (None, row["position"]):
                totals[row["block"] - 1] += row[column]
                counts[row["block"] - 1] += 1
        return Ratio(totals, counts)

    def keep(self, condition: str, name: str, against: str, ratio: Ratio, *, share: bool = False) -> None:
        if not ratio.units:
            return
        if name in self.signed:
            span = mean_interval(ratio.by_unit, self.alpha, ratio.units)
        else:
            span = (share_interval if share else count_interval)(ratio, self.alpha)
        size = round(ratio.counts.sum()), len(ratio.counts)
        self.measures[condition, name] = Measure(condition, name, against, ratio.value, span, *size)

    def keep_difference(self, condition: str, name: str, against: str, first: Ratio, second: Ratio) -> None:
        """The first share less the second, from `paired`."""
        if first.units and second.units:
            figures = first.value - second.value, difference_interval(first, second, self.alpha)
            size = round(min(first.counts.sum(), second.counts.sum())), len(first.counts)
            self.measures[condition, name] = Measure(condition, name, against, *figures, *size)

    def scenarios_in_words(self, measures: Sequence[Measure]) -> str:
        """Whether these differences are between conditions that played on the same seeds."""
        for measure in measures:
            shorter, longer = sorted((self._seeds[measure.condition], self._seeds[measure.against]), key=len)
            if not shorter <= longer:
                return "on scenarios that were not all the same"
        return "on the same scenarios"

    def paired(self, column: str, *names: str) -> list[Ratio]:
        blocks = min(self.conditions[name].blocks for name in names)
        return [self.ratio(name, column).first(blocks) for name in names]

    def named(self, names: Sequence[str]) -> list[Measure]:
        return [measure for measure in self.measures.values() if measure.name in names]


def in_points(measure: Measure) -> str:
    """A difference of shares, in percentage points."""
    span = measure.interval
    return f"{100 * measure.value:+.1f}" + (
        f" ({100 * span[0]:+.1f} to {100 * span[1]:+.1f})" if span else ""
    )
