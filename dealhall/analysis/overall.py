"""One score for each agent, over all cases and roles. The manual gives the method."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dealhall.analysis.boards import Comparison
from dealhall.analysis.intervals import Values, bounded_interval, mean_interval
from dealhall.analysis.statistics import contests


class Played(NamedTuple):
    """One seat's episode."""

    agent: str
    condition: str
    role: str
    case: Hashable
    block: int
    score: float  # From 0 to 1.
    payoff: float
    matched: bool


@dataclass(frozen=True)
class Standing:
    agent: str
    group: int  # From 1. Agents of two groups share no role, even by way of others, and cannot be compared.
    rank: int  # Within its group.
    score: float
    interval: tuple[float, float]
    raw_score: float  # With no allowance for the roles and cases that it did not play.
    mean_payoff: float
    match_rate: float
    episodes: int
    units: int
    roles: list[str]


@dataclass(frozen=True)
class Overall:
    unit: str  # What counts as one observation: "case", or "block" in a run of one case.
    standings: list[Standing]  # By group, and then best first.
    comparisons: dict[tuple[str, str], Comparison]  # Every ordered pair within a group.

    def beaten_by(self, agent: str) -> list[str]:
        pairs = ((one.agent, self.comparisons.get((agent, one.agent))) for one in self.standings)
        return [rival for rival, found in pairs if found and found.verdict == "better"]

    @property
    def groups(self) -> int:
        return max((one.group for one in self.standings), default=0)

    @property
    def adjusted(self) -> list[str]:
        return [one.agent for one in self.standings if abs(one.score - one.raw_score) >= 0.0005]


Cell = tuple[str, str]  # A condition and a role.
_Scores = dict[Cell, dict[Hashable, list[float]]]  # One agent's, by cell and unit.


def overall_of(played: Iterable[Played], agents: Iterable[str], alpha: float, focus: str | None) -> Overall:
    """`agents` gives the order in which those with equal scores are listed."""
    by_agent: dict[str, list[Played]] = {agent: [] for agent in agents}
    for one in played:
        by_agent.setdefault(one.agent, []).append(one)
    by_case = len({one.case for own in by_agent.values() for one in own}) > 1
    scores: dict[str, _Scores] = {agent: {} for agent, own in by_agent.items() if own}
    for agent, cells in scores.items():
        for one in by_agent[agent]:
            units = cells.setdefault((one.condition, one.role), {})
            units.setdefault(one.case if by_case else one.block, []).append(one.score)
    standings, comparisons = [], dict[tuple[str, str], Comparison]()
    for number, group in enumerate(_groups(scores), start=1):
        samples = _samples({agent: scores[agent] for agent in group})
        means = {agent: round(float(np.nanmean(samples[agent].level)), 9) for agent in group}
        for agent in sorted(group, key=lambda agent: -means[agent]):
            own, (raw, _, level) = by_agent[agent], samples[agent]
            sample = level[~np.isnan(level)]
            standings.append(
                Standing(
                    agent,
                    number,
                    1 + sum(mean > means[agent] for mean in means.values()),
                    means[agent],
                    bounded_interval(sample, alpha),
                    float(np.nanmean(raw)),
                    sum(one.payoff for one in own) / len(own),
                    sum(one.matched for one in own) / len(own),
                    len(own),
                    len(sample),
                    list(dict.fromkeys(one.role for one in own)),
                )
            )
        comparisons |= dict(_compared(samples, alpha, focus))
    return Overall("case" if by_case else "block", standings, comparisons)


def _groups(scores: Mapping[str, _Scores]) -> Iterator[list[str]]:
    """Agents that played a cell in common are in one group."""
    left = list(scores)
    while left:
        cells, group = set(scores[left[0]]), list[str]()
        while len(linked := [agent for agent in left if not cells.isdisjoint(scores[agent])]) > len(group):
            group = linked
            cells.update(*(scores[agent] for agent in group))
        yield group
        left = [agent for agent in left if agent not in group]


class _Sample(NamedTuple):
    """One agent's score in each unit, or NaN where it sat out. Within a unit, every cell counts the same."""

    raw: Values
    paired: Values  # With an allowance for the cells of each unit that it did not play.
    level: Values  # And with one for the units that it sat out, which would spoil a comparison in the others.


def _samples(scores: Mapping[str, _Scores]) -> dict[str, _Sample]:
    ease = _ease(scores)
    played = (key for own in scores.values() for key in _cell_means(own))
    usual = _unit_means({(cell, unit): ease[cell] for cell, unit in played})
    samples = {}
    for agent, own in scores.items():
        plain = _unit_means(means := _cell_means(own))
        met = _unit_means({(cell, unit): ease[cell] for cell, unit in means})
        raw = np.array([plain.get(unit, np.nan) for unit in usual])
        paired = raw + np.array([usual[unit] - met.get(unit, np.nan) for unit in usual])
        missed = fmean(usual.values()) - fmean(usual[unit] for unit in plain)
        samples[agent] = _Sample(raw, paired, paired + missed)
    return samples


def _cell_means(own: _Scores) -> dict[tuple[Cell, Hashable], float]:
    return {(cell, unit): fmean(some) for cell, units in own.items() for unit, some in units.items()}


def _unit_means(values: Mapping[tuple[Cell, Hashable], float]) -> dict[Hashable, float]:
    units: dict[Hashable, list[float]] = {}
    for (_, unit), value in values.items():
        units.setdefault(unit, []).append(value)
    return {unit: fmean(some) for unit, some in units.items()}


def _ease(scores: Mapping[str, _Scores]) -> dict[Cell, float]:
    """How high each cell scores, by a least-squares fit of an effect for each agent and one for each cell.

    The cells' effects are eliminated first, so there is only an equation for each agent.
    """
    places = {cell: at for at, cell in enumerate(dict.fromkeys(c for own in scores.values() for c in own))}
    played, means = np.zeros((2, len(scores), len(places)))
    for row, own in enumerate(scores.values()):
        for cell, units in own.items():
            played[row, places[cell]], means[row, places[cell]] = 1, fmean(map(fmean, units.values()))
    shares = played / played.sum(axis=0)
    equations = np.diag(played.sum(axis=1)) - shares @ played.T
    # Only the effects' differences are determined. Adding 1 throughout makes them sum to zero.
    skill = np.linalg.solve(equations + 1, means.sum(axis=1) - shares @ means.sum(axis=0))
    return dict(zip(places, (shares * (means - skill[:, None])).sum(axis=0).tolist(), strict=True))


def _compared(
    samples: Mapping[str, _Sample], alpha: float, focus: str | None
) -> Iterator[tuple[tuple[str, str], Comparison]]:
    differences = {
        (a, b): np.round(samples[a].paired - samples[b].paired, 9) for a, b in combinations(samples, 2)
    }
    for (a, b), (shared, p, verdict) in contests(differences, alpha, focus).items():
        mean = float(shared.mean()) if len(shared) else None
        found = Comparison(len(shared), mean, mean_interval(shared, alpha), p, verdict, None)
        yield from (((a, b), found), ((b, a), found.reversed()))
