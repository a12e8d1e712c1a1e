"""One score for each agent, over all roles, cases and conditions. The manual gives the method."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dealhall.analysis.cells import Cell
from dealhall.analysis.intervals import Flags, Interval, Values, bounded_interval, mean_interval
from dealhall.analysis.pairs import Comparison
from dealhall.analysis.ranks import Contests


class Terms(NamedTuple):
    """What the study says of its ranking."""

    entered: Mapping[str, Collection[str]]  # Each agent's roles. Equal scores are listed in this order.
    alpha: float = 0.05
    unit: str = "block"  # What counts as one observation: that, or "case".
    bounded: bool = False  # Every score is from 0 to 1.
    entrants: Collection[str] = ()  # Whom it is about, if not everybody. Their roles are those that count.
    focus: str | None = None


@dataclass(frozen=True)
class Standing:
    agent: str
    group: int  # From 1. Agents of two groups cannot be compared.
    rank: int  # Among the agents of its group with which it shares a role.
    rank_interval: tuple[int, int]  # The best first.
    score: float
    interval: Interval
    raw_score: float  # Over just what it played.
    beats: int
    units: int
    roles: dict[str, float]  # Its score in each that it played.
    stayed_out: list[str]  # The roles that it did not enter, and in which it scores 0.


@dataclass(frozen=True)
class Overall:
    unit: str
    standings: list[Standing]  # By group, and then best first.
    cells: list[Cell]
    _places: dict[str, tuple[Contests, int]]

    def compare(self, agent: str, rival: str) -> Comparison | None:
        """None unless they are ranked against each other."""
        (contests, own), (others, theirs) = self._places[agent], self._places[rival]
        return (
            contests.comparison(own, theirs) if contests is others and contests.rivals[own, theirs] else None
        )

    def beaten_by(self, agent: str) -> list[str]:
        contests, own = self._places[agent]
        places = ((one.agent, *self._places[one.agent]) for one in self.standings)
        return [rival for rival, others, at in places if others is contests and contests.beats[own, at]]

    @property
    def groups(self) -> int:
        return max((one.group for one in self.standings), default=0)

    @cached_property
    def adjusted(self) -> list[str]:
        return [one.agent for one in self.standings if abs(one.score - one.raw_score) >= 0.0005]


def overall_of(cells: Sequence[Cell], terms: Terms) -> Overall:
    standings, places = list[Standing](), dict[str, tuple[Contests, int]]()
    for number, (agents, counted) in enumerate(_groups(cells, terms), start=1):
        group = _Group(agents, counted, terms)
        standings += sorted(group.standings(number), key=lambda one: -one.score)
        places |= {agent: (group.contests, at) for at, agent in enumerate(agents)}
    return Overall(terms.unit, standings, list(cells), places)


def _groups(cells: Sequence[Cell], terms: Terms) -> Iterator[tuple[list[str], list[Cell]]]:
    """The roles that count are those that most entrants entered. Agents with none of them are ranked apart,
    and so are any that no chain of conditions links.
    """
    played: dict[str, set[int]] = {agent: set() for agent in terms.entered}
    for at, cell in enumerate(cells):
        for agent in cell.agents:
            played[agent].add(at)
    left = [agent for agent, own in played.items() if own]
    while left:
        voters = [agent for agent in left if agent in terms.entrants] or left
        votes = Counter(frozenset(terms.entered[agent]) for agent in voters)
        roles = max(votes, key=lambda roles: (votes[roles], len(roles)))
        counted = {at for at, cell in enumerate(cells) if cell.role in roles}
        first = next(agent for agent in voters if roles == frozenset(terms.entered[agent]))
        linked, group = set(played[first]), list[str]()
        while len(more := [agent for agent in left if not linked.isdisjoint(played[agent])]) > len(group):
            group = more
            linked.update(*(played[agent] & counted for agent in group))
        yield group, [cells[at] for at in sorted(linked)]
        left = [agent for agent in left if linked.isdisjoint(played[agent])]


class _Group:
    """Its arrays have a row for each agent, and a column for each cell or for each unit."""

    def __init__(self, agents: list[str], cells: list[Cell], terms: Terms) -> None:
        self._agents, self._terms, by_case = agents, terms, terms.unit == "case"
        self._roles = np.array([cell.role for cell in cells])
        rows, units = {agent: at for at, agent in enumerate(agents)}, dict[Hashable, int]()
        columns = [[units.setdefault(unit, len(units)) for unit in cell.units] for cell in cells]
        members = [[at for at, agent in enumerate(cell.agents) if agent in rows] for cell in cells]
        players = [[rows[agent] for agent in cell.agents if agent in rows] for cell in cells]
        self._means, counts = np.zeros((2, len(agents), len(cells)))
        for at, cell in enumerate(cells):
            self._means[players[at], at] = cell.scores[members[at]].mean(axis=1)
            counts[players[at], at] = cell.seen[members[at]].sum(axis=1)
        entered = np.array([[cell.role in terms.entered[agent] for cell in cells] for agent in agents])
        weights, played = _weights(cells, by_case), counts > 0
        self._known, due = played * weights, entered * weights

        ease = _ease(self._means, played)
        skill = _mean(self._means - ease, self._known)
        expected = np.clip(skill[:, None] + ease, 0, 1 if terms.bounded else None)
        self._scores = np.round((np.where(played, self._means, expected) * due).sum(axis=1), 9)

        self._errors = np.zeros((len(agents), len(units)))
        self._seen = np.zeros(self._errors.shape, bool)
        stretch, usual = due.sum(axis=1) / self._known.sum(axis=1), _mean(ease, due)
        for at, cell in enumerate(cells):
            own, share = players[at], weights[at] / len(cell.units)
            centre = skill[own] + ease[at] if by_case else self._means[own, at]
            here = np.ix_(own, columns[at])
            self._errors[here] += share * stretch[own, None] * (cell.scores[members[at]] - centre[:, None])
            self._seen[here] |= cell.seen[members[at]]
            if by_case:  # Other cases would have been easier or harder for everybody.
                self._errors[:, columns[at]] += (share * entered[:, at] * (ease[at] - usual))[:, None]
        # A cell with few blocks tells little of its own spread, and one with a single block nothing.
        typical = np.floor(1e-9 + 1 / _mean(1 / np.maximum(counts, 1), self._known))
        self._effective = (
            self._seen.sum(axis=1) if by_case else np.where((counts == 1).any(axis=1), 1, typical)
        )

        self._stayed_out = [list(dict.fromkeys(self._roles[~own].tolist())) for own in entered]
        rivals = (entered.astype(float) @ entered.T > 0) & ~np.eye(len(agents), dtype=bool)
        focus = rows.get(terms.focus or "")
        self.contests = Contests(
            self._scores, self._errors, self._seen, self._effective, rivals, terms.alpha, focus
        )

    def standings(self, group: int) -> Iterator[Standing]:
        raw = _mean(self._means, self._known)
        in_role = {role: self._known * (self._roles == role) for role in dict.fromkeys(self._roles.tolist())}
        by_role = {role: (_mean(self._means, known), known.any(axis=1)) for role, known in in_role.items()}
        for at, (rank, best, worst) in enumerate(self.contests.ranks):
            yield Standing(
                self._agents[at],
                group,
                rank,
                (best, worst),
                float(self._scores[at]),
                self._interval(at),
                float(raw[at]),
                int(self.contests.beats[at].sum()),
                int(self._seen[at].sum()),
                {role: float(scores[at]) for role, (scores, played) in by_role.items() if played[at]},
                self._stayed_out[at],
            )

    def _interval(self, agent: int) -> Interval:
        score, errors, alpha = self._scores[agent], self._errors[agent], self._terms.alpha
        if not self._terms.bounded:
            span = mean_interval(score + len(errors) * errors, alpha, int(self._effective[agent]))
            return span and (max(span[0], 0), span[1])
        # The units that it played stand for all, with the whole of the error.
        own = errors[self._seen[agent]] - errors[self._seen[agent]].mean()
        if (spread := np.linalg.norm(own)) > 1e-12:
            own *= np.linalg.norm(errors) / spread
        low, high = bounded_interval(score + len(own) * own, alpha)
        return max(low, 0), min(high, 1)


def _mean(values: Values, weights: Values) -> Values:
    means: Values = (values * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-300)
    return means


def _weights(cells: Sequence[Cell], by_case: bool) -> Values:
    """Every case, or else every condition, counts the same, and so does every cell within it."""
    parts: list[Sequence[Hashable]] = [cell.units if by_case else [cell.condition] for cell in cells]
    sharing = Counter(part for own in parts for part in own)
    return np.array([sum(1 / sharing[part] for part in own) / len(sharing) for own in parts])


def _ease(means: Values, played: Flags) -> Values:
    """How high each cell scores, by a least-squares fit of an effect for each agent and one for each cell.

    The cells' effects are eliminated first, so there is only an equation for each agent.
    """
    if played.all():
        return np.asarray(means.mean(axis=0))
    shares = played / played.sum(axis=0)
    equations = np.diag(played.sum(axis=1)) - shares @ played.T
    # Only the effects' differences are determined. Adding 1 throughout makes them sum to zero.
    skill = np.linalg.solve(equations + 1, means.sum(axis=1) - shares @ means.sum(axis=0))
    return np.asarray((shares * (means - skill[:, None])).sum(axis=0))
