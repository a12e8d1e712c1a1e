"""Compares every pair of a leaderboard's agents at once. A large field has too many to take one by one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealhall.analysis.intervals import Flags, Interval, Ratio, Values, difference_interval, mean_intervals
from dealhall.analysis.statistics import VERDICTS, Pair, by_length, judge, signed_ranks

_BETTER, _WORSE, _TOO_FEW = map(VERDICTS.index, ("better", "worse", "too_few"))
_AT_ONCE = 250_000  # Pairs times units times opponents, which bounds the memory.

Places = NDArray[np.intp]


@dataclass(frozen=True)
class Comparison:
    shared: int  # Units.
    difference: float | None
    interval: Interval
    p_holm: float | None
    verdict: str
    raw_difference: float | None


class Means(NamedTuple):
    """By agent, unit and opponent."""

    net: Values
    raw: Values
    played: Flags

    def side_by_side(self, first: Places, second: Places) -> tuple[Flags, Values, Values]:
        """For each pair, the units in which both faced some opponent.

        Then, for each such unit in turn, their difference against those opponents, and their two raw means.
        """
        shared = np.asarray((self.played[first] & self.played[second]).any(axis=2))
        pair, unit = np.nonzero(shared)
        sides = (first[pair], unit), (second[pair], unit)
        both = self.played[sides[0]] & self.played[sides[1]]
        net, raw = (
            np.array([(both * means[side]).sum(axis=1) / both.sum(axis=1) for side in sides])
            for means in (self.net, self.raw)
        )
        return shared, np.round(net[0] - net[1], 9), raw  # Rounded, so that equal payoffs tie exactly.


class Pairs(Mapping[Pair, Comparison]):
    """Every ordered pair, in the study's order. Figures are kept only for the pairs that met."""

    def __init__(
        self,
        names: Sequence[str],
        means: Means,
        alpha: float,
        focus: str | None = None,
        *,
        are_shares: bool = False,
    ) -> None:
        self.names, self._means = names, means
        self._at = {name: at for at, name in enumerate(names)}
        seen = np.asarray(means.played.any(axis=2), np.float32)
        first, second = np.nonzero(np.triu(seen @ seen.T, 1))
        step = 1 + _AT_ONCE // (1 + means.played[:1].size)
        parts = (
            _figures(means, first[at : at + step], second[at : at + step], alpha, are_shares)
            for at in range(0, len(first), step)
        )
        shared, difference, low, high, raw, p, lean = np.hstack([np.zeros((7, 0)), *parts])
        own = self._at.get(focus or "", -1)
        p_holm, verdict = judge(p, lean, difference, shared, (first == own) | (second == own), alpha)
        reversed_verdict = np.where(verdict == _BETTER, _WORSE, np.where(verdict == _WORSE, _BETTER, verdict))

        # Place 0 is for all pairs that never met. Those that did come next, and then the same reversed.
        self._places = np.zeros((len(names), len(names)), np.int32)
        self._places[first, second] = np.arange(1, len(first) + 1)
        self._places[second, first] = self._places[first, second] + len(first)
        forth, back = [difference, p_holm, low, high, raw], [-difference, p_holm, -high, -low, -raw]
        self._figures = np.hstack([np.full((5, 1), np.nan), forth, back])
        self._shared = np.concatenate([[0], shared, shared]).astype(int)
        self._verdicts = np.concatenate([[_TOO_FEW], verdict, reversed_verdict]).astype(np.int8)

    def __len__(self) -> int:
        return len(self.names) * (len(self.names) - 1)

    def __iter__(self) -> Iterator[Pair]:
        return ((agent, rival) for agent in self.names for rival in self.names if agent != rival)

    def __getitem__(self, pair: Pair) -> Comparison:
        if pair[0] == pair[1]:
            raise KeyError(pair)
        place = self._places[self._at[pair[0]], self._at[pair[1]]]
        difference, p, low, high, raw = (None if isnan(x) else x for x in self._figures[:, place].tolist())
        span, verdict = None if low is None or high is None else (low, high), VERDICTS[self._verdicts[place]]
        return Comparison(int(self._shared[place]), difference, span, p, verdict, raw)

    def columns_of(self, agent: str) -> list[list[Any]]:
        """Each rival, and the difference, p-value, verdict, ends, shared units and raw difference."""
        at = self._at[agent]
        places, rivals = np.delete(self._places[at], at), [*self.names[:at], *self.names[at + 1 :]]
        difference, p, low, high, raw = _or_none(self._figures[:, places])
        verdicts = np.array(VERDICTS, object)[self._verdicts[places]].tolist()
        return [rivals, difference, p, verdicts, low, high, self._shared[places].tolist(), raw]

    def rivals(self, agent: str, verdict: str) -> set[str]:
        """Those against which it has this verdict."""
        found = np.flatnonzero(self._verdicts[self._places[self._at[agent]]] == VERDICTS.index(verdict))
        return {self.names[at] for at in found.tolist()} - {agent}

    def count_verdicts(self) -> Counter[str]:
        """Each pair counts once, as the first of the two in the study's order has it."""
        met = self._verdicts[1 : 1 + len(self._verdicts) // 2]
        counts = Counter(dict(zip(VERDICTS, np.bincount(met, minlength=len(VERDICTS)).tolist(), strict=True)))
        return counts + Counter(too_few=len(self) // 2 - len(met))

    @property
    def shared(self) -> list[int]:
        """The distinct numbers of units that pairs shared, the least first."""
        all_met = len(self._shared) > len(self)
        return sorted(set(self._shared[int(all_met) :].tolist()))

    def by_unit(self, agent: str, rival: str) -> Values:
        """Their difference, or NaN where they faced no opponent in common."""
        shared, differences, _ = self._means.side_by_side(*np.array([[self._at[agent]], [self._at[rival]]]))
        values = np.full(shared.shape, np.nan)
        values[shared] = differences
        return values.ravel()


def _or_none(values: Values) -> list[Any]:
    found, known = np.full(values.shape, None), ~np.isnan(values)
    found[known] = values[known]
    return list(found.tolist())


def _figures(means: Means, first: Places, second: Places, alpha: float, are_shares: bool) -> Values:
    """By pair: its units, difference, interval's ends and raw difference, and its test's p-value and lean."""
    shared, differences, raw = means.side_by_side(first, second)
    counts, raw_by_unit = shared.sum(axis=1), np.zeros((2, *shared.shape))
    raw_by_unit[0][shared], raw_by_unit[1][shared] = raw
    own, rival = raw_by_unit.sum(axis=2) / np.where(counts, counts, np.nan)
    mean, low, high, p, lean = np.full((5, len(first)), np.nan)
    for pairs, samples in by_length(differences, counts):
        mean[pairs] = samples.mean(axis=1)
        p[pairs], lean[pairs] = signed_ranks(samples)
        low[pairs], high[pairs] = mean_intervals(samples, alpha)
    for pair in range(len(first)) if are_shares else ():
        sides = (Ratio(totals, 1.0 * shared[pair]) for totals in raw_by_unit[:, pair])
        low[pair], high[pair] = difference_interval(next(sides), next(sides), alpha) or (np.nan, np.nan)
    return np.array([counts, mean, low, high, own - rival, p, lean])
