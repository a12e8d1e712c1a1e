"""Estimates by block, for the measures of a game's own: means, shares, and paired differences of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dealhall.analysis.intervals import (
    Interval,
    Ratio,
    count_interval,
    difference_interval,
    mean_interval,
    share_interval,
    unpaired_interval,
)
from dealhall.analysis.left_out import LeftOut, episodes_in_words
from dealhall.analysis.one_pass import Reader
from dealhall.analysis.table_format import ResultTable, Row
from dealhall.base.errors import UserError
from dealhall.journal.outcomes import header_as_played
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition
from dealhall.journal.transcript import Transcript


class Measure(NamedTuple):
    condition: str
    name: str
    against: str  # The other condition of a difference.
    value: float
    interval: Interval
    n: int  # What it is a share or a mean of.
    blocks: int


class Remark(NamedTuple):
    """For the terminal and the report."""

    heading: str
    lines: Sequence[str] = ()


class GameResults(ABC):
    """A manifest's `measures`. Write `read`, and name the columns to estimate in `shares` and `means`.

    Each is estimated for each condition, with an interval whose unit is the block.
    """

    shares: ClassVar[tuple[str, ...]] = ()  # Columns from 0 to 1.
    means: ClassVar[tuple[str, ...]] = ()
    signed: ClassVar[tuple[str, ...]] = ()  # The means that can be below zero.
    headline: ClassVar[tuple[str, ...]] = ()  # The measures for a terminal. By default, the first three.
    tables: ClassVar[Mapping[str, ResultTable[Transcript]]] = {}  # Further result files, as NAME.csv.
    summaries: ClassVar[Mapping[str, ResultTable[Any]]] = {}  # Likewise, with rows made from this object.
    of_teams: ClassVar[bool] = False  # Partners score alike, so a leaderboard of them says little.
    pays_wins: ClassVar[bool] = False  # A payoff is 1 for a win, and otherwise 0.

    def __init__(self, journal: Journal) -> None:
        study, self.study = header_as_played(journal).study, journal.header.study
        self.conditions: dict[str, Condition] = {c.name: c for c in study.conditions}
        self.rows: dict[str, list[Row]] = {name: [] for name in self.conditions}
        self.measures: dict[tuple[str, str], Measure] = {}
        self.alpha = study.statistics.alpha
        self.left_out: dict[int, str] = {}  # Episodes of a live event, with why. `read` can look here.
        self._seeds: dict[str, set[tuple[int, int]]] = {name: set() for name in self.conditions}

    def reader(self, journal: Journal) -> Reader[None]:
        """Fills `rows` and `measures`."""
        rule, players = LeftOut(journal), None
        while visit := (yield):
            if not (transcript := visit.transcript) or not transcript.of_type("result"):
                continue
            rows, position = self.rows[transcript.plan.condition], transcript.position
            self._seeds[transcript.plan.condition].add((transcript.plan.block, transcript.plan.seed))
            if reason := rule.reason(transcript):
                self.left_out[transcript.number] = reason
            before, players = players, None if reason else transcript.plan.places
            read = self.read(transcript, rows[-1] if position > 1 and players and players == before else None)
            self._check(read, transcript)
            read |= {"left_out": reason} if self.study.people else {}
            rows.append(transcript.where | {"position": position} | read)
        self.measure()

    def _check(self, row: Row, transcript: Transcript) -> None:
        """A value outside its range would get a wrong interval."""
        for name in (*self.shares, *self.means):
            value = row.get(name, "nothing")
            low, high = -math.inf if name in self.signed else 0, 1 if name in self.shares else math.inf
            if value is not None and (isinstance(value, str) or not low <= value <= high):
                raise UserError(
                    f"{type(self).__name__}.read gave {value} for {name} in episode {transcript.number}. A "
                    "share is from 0 to 1, a mean is below 0 only if it is `signed`, and None is no value."
                )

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
        """An episode's row of episodes.csv. Where a column is None, the episode does not count toward it.

        `previous` is the row of the episode before it in its block, if both count and had the same players.
        """

    def compare(self, condition: Condition) -> None:  # noqa: B027
        """Keep any measures that set this condition against others."""

    def remarks(self) -> Iterable[Remark]:
        """Those comparisons in words, the most telling first."""
        return ()

    def counted(self, condition: str) -> list[Row]:
        return [row for row in self.rows[condition] if row["episode"] not in self.left_out]

    @property
    def left_out_in_words(self) -> str:
        return episodes_in_words(self.left_out, sum(map(len, self.rows.values())))

    def ratio(self, condition: str, column: str, position: int | None = None) -> Ratio:
        totals, counts = np.zeros((2, self.conditions[condition].blocks))
        for row in self.counted(condition):
            if row[column] is not None and position in (None, row["position"]):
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
            interval = unpaired_interval if self.study.people else difference_interval
            figures = first.value - second.value, interval(first, second, self.alpha)
            blocks = min(len(first.counts), len(second.counts))
            size = round(min(first.counts.sum(), second.counts.sum())), blocks
            self.measures[condition, name] = Measure(condition, name, against, *figures, *size)

    def scenarios_in_words(self, measures: Sequence[Measure]) -> str:
        """Whether these differences are between conditions that played on the same seeds."""
        if self.study.people:
            return "between different groups of people"
        for measure in measures:
            shorter, longer = sorted((self._seeds[measure.condition], self._seeds[measure.against]), key=len)
            if not shorter <= longer:
                return "on scenarios that were not all the same"
        return "on the same scenarios"

    def paired(self, column: str, *names: str) -> list[Ratio]:
        """On the blocks that all have. Markets of people have no counterparts, so there each one counts."""
        if self.study.people:
            return [self.ratio(name, column) for name in names]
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
