"""The leaderboard of one role in one condition: each agent's score, and each pair's comparison."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dealhall.analysis.intervals import Flags, Interval, Ratio, Values, mean_interval, share_interval
from dealhall.analysis.labels import USUAL_PLACES, places_for
from dealhall.analysis.luck import slopes
from dealhall.analysis.pairs import Means, Pairs
from dealhall.journal.outcomes import Outcome

_CONDUCT = ("moves", "missed", "refused", "failed", "defaults")


@dataclass(frozen=True)
class Score:
    agent: str
    episodes: int
    blocks: int
    match_rate: float
    match_interval: Interval
    mean_payoff: float  # Net of what the agent was dealt, and of whom it faced in a duel.
    payoff_interval: Interval
    raw_mean_payoff: float
    moves: int
    missed: int
    refused: int
    failed: int
    defaults: int


def is_forfeited(outcome: Outcome) -> bool:
    """The seat was asked to move, and never did. What it was paid is the work of others."""
    return not outcome.moves and bool(outcome.missed or outcome.failed or outcome.refused)


class ByBlock(NamedTuple):
    """A row for each agent, whose mean is its figure, and whose spread is that figure's error.

    A forfeited episode counts as paying nothing.
    """

    agents: list[str]
    net: Values  # As `Score.mean_payoff`.
    gains: Values  # The payoff, with any loss taken as 0.
    losses: Values  # Likewise.
    forfeits: Values  # The share of its episodes.
    seen: Flags  # The blocks that it played.


@dataclass(frozen=True)
class Board:
    condition: str
    role: str
    scores: list[Score]  # Highest mean payoff first.
    comparisons: Pairs
    unseated: list[str]  # Agents whose turn never came, for want of blocks.
    uneven_opponents: bool = False  # Some line-ups were left out, so the agents did not all face the same.
    unlinked: bool = False  # Nor does any chain of opponents link them, as with two agents in both roles.
    places: int = USUAL_PLACES  # The decimals with which its payoffs are shown.
    sample: ByBlock | None = None  # If any episode has an outcome.

    def beaten_by(self, agent: str) -> list[str]:
        return sorted(self.comparisons.rivals(agent, "better"), key=self._places.__getitem__)

    def differences(self, agent: str, rival: str) -> Values:
        """By block, with NaN where either sat out. It is empty if either has no score."""
        if not (self.sample and {agent, rival} <= self._places.keys()) or agent == rival:
            return np.zeros(0)
        by_unit = self.comparisons.by_unit(agent, rival)
        return np.asarray(by_unit.reshape(self.sample.seen.shape[1], -1).mean(axis=1))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {score.agent: place for place, score in enumerate(self.scores)}

    @property
    def leaders(self) -> list[str]:
        """Those with the highest mean. Several may share it."""
        return [score.agent for score in self.scores if score.mean_payoff == self.scores[0].mean_payoff]

    def rank(self, agent: str) -> int:
        """Equal means have equal ranks."""
        own = self.scores[self._places[agent]]
        return 1 + bisect_left(self.scores, -own.mean_payoff, key=lambda score: -score.mean_payoff)

    @property
    def winner(self) -> str | None:
        """The agent that alone has the highest mean, if it also significantly beats every rival."""
        if len(self.scores) < 2 or len(leaders := self.leaders) > 1:
            return None
        return leaders[0] if len(self.beaten_by(leaders[0])) == len(self.scores) - 1 else None

    @property
    def is_untested(self) -> bool:
        """Its leader shared too few units with each rival for any result to count."""
        return len(self.comparisons.rivals(self.scores[0].agent, "too_few")) == len(self.scores) - 1

    @cached_property
    def is_adjusted(self) -> bool:
        """Some agent's score is not the plain mean of its payoffs."""
        visible = 0.5 / 10**self.places
        return any(abs(score.mean_payoff - score.raw_mean_payoff) >= visible for score in self.scores)


class Scoring(NamedTuple):
    alpha: float
    scale: int  # Of the wire's unit, to a dollar or a point.
    focus: str | None = None  # Its comparisons are a family of their own.
    pays_wins: bool = False  # A payoff is 1 or 0, and so its mean is a share.
    fractional: bool = False  # A payoff is any number, however small.


class Sums:
    """Sums for each unit, agent and opponent. Opponents are told apart only where that can be allowed for."""

    def __init__(self, agents: Iterable[str], blocks: int, units_a_block: int, opponents: int = 1) -> None:
        self._columns = {agent: column for column, agent in enumerate(agents)}
        self._blocks, self._units_a_block = blocks, units_a_block
        self._sums = np.zeros((9, blocks * units_a_block, len(self._columns), opponents))
        self._conduct = {agent: Counter[str]() for agent in self._columns}

    def add(self, outcome: Outcome, position: int, stake: int = 0, opponent: int = 0) -> None:
        """Line-ups that play the same day of the same block add to the same unit."""
        unit = (outcome.block - 1) * self._units_a_block + position % self._units_a_block
        if (payoff := outcome.payoff) is not None:
            luck = stake, payoff, float(stake) * stake, float(stake) * payoff
            earned = (0, 1, payoff) if is_forfeited(outcome) else (max(payoff, 0), 0, 0)
            terms = 1, *luck, outcome.matched, *earned
            self._sums[:, unit, self._columns[outcome.agent], opponent] += terms
        conduct = self._conduct[outcome.agent]
        for key in _CONDUCT:
            conduct[key] += getattr(outcome, key)

    def board(self, condition: str, role: str, scoring: Scoring) -> Board:
        agents = {agent: c for agent, c in self._columns.items() if self._sums[0, :, c].any()}
        unseated = [agent for agent in self._columns if not self._conduct[agent]]
        if not agents:
            nobody = Means(np.zeros((0, 0, 0)), np.zeros((0, 0, 0)), np.zeros((0, 0, 0), bool))
            return Board(condition, role, [], Pairs([], nobody, scoring.alpha), unseated)
        names, payoffs = list(agents), _Payoffs(self._sums[:, :, list(agents.values())], scoring.scale)
        scores = [self._score(agent, column, payoffs, scoring) for column, agent in enumerate(names)]
        scores.sort(key=lambda score: -score.mean_payoff)
        pairs = Pairs(names, payoffs.means(), scoring.alpha, scoring.focus, are_shares=scoring.pays_wins)
        places = places_for(s.raw_mean_payoff for s in scores) if scoring.fractional else USUAL_PLACES
        opponents = payoffs.uneven_opponents, payoffs.unlinked
        sample = payoffs.by_block(names, self._blocks)
        return Board(condition, role, scores, pairs, unseated, *opponents, places, sample)

    def _score(self, agent: str, column: int, payoffs: "_Payoffs", scoring: Scoring) -> Score:
        raw, sample = payoffs.raw(column), payoffs.level(column)
        matches = Ratio(self._sums[5, :, self._columns[agent]].sum(axis=1), raw.counts)
        return Score(
            agent,
            int(raw.counts.sum()),
            int(raw.counts.reshape(self._blocks, -1).any(axis=1).sum()),
            matches.value,
            share_interval(matches, scoring.alpha),
            round(float(sample.mean()), 9),  # So that equal agents keep the study's order.
            share_interval(raw, scoring.alpha)
            if scoring.pays_wins and not payoffs.uneven_opponents
            else mean_interval(sample, scoring.alpha, raw.units),
            raw.value,
            *(self._conduct[agent][key] for key in _CONDUCT),
        )


class _Payoffs:
    """Payoffs with the luck of the draw taken out. Where no stakes were given, nothing is taken out.

    A seat's own luck is its stake less the mean stake of its unit, at the agent's slope. Seats are dealt by
    lot, so that averages to zero for every agent.
    """

    def __init__(self, sums: Values, scale: int) -> None:
        self._played, stakes, self._raw = sums[0], sums[1] / scale, sums[2] / scale
        gains, forfeits, unearned = sums[6:]
        self._parts = unearned / scale, gains / scale, (gains + unearned - sums[2]) / scale, forfeits
        moments = sums[:5].sum(axis=3).T  # By agent, then unit.
        self._slopes, left_out = zip(*map(slopes, moments), strict=True)
        self._stakes = Ratio(stakes.sum(axis=(1, 2)), self._played.sum(axis=(1, 2)))
        self._mean_stakes = self._stakes.totals / np.maximum(self._stakes.counts, 1)
        luck = np.array(left_out).T[:, :, None] * (stakes - self._played * self._mean_stakes[:, None, None])
        self._net = self._raw - luck
        met = self._played.any(axis=0)
        self.uneven_opponents = bool((met != met.any(axis=0)).any())
        allowance = self._opponent_allowance(met) if self.uneven_opponents else None
        self.unlinked = self.uneven_opponents and allowance is None
        self._for_opponents = 0 * moments[:, :, 0] if allowance is None else allowance

    def raw(self, agent: int) -> Ratio:
        return Ratio(self._raw[:, agent].sum(axis=1), self._played[:, agent].sum(axis=1))

    def level(self, agent: int) -> Values:
        """By unit, values whose mean is what the agent would earn on the board's mean stake.

        So one that sat out the best blocks is not marked down. Their spread includes the doubt about that
        mean stake, which all the agents share.
        """
        played, slope = self._played[:, agent].sum(axis=1), self._slopes[agent]
        shift = self._for_opponents[agent] - slope * self._mean_stakes
        own = Ratio(self._net[:, agent].sum(axis=1) + played * shift, played)
        values: Values = own.by_unit + slope * self._stakes.by_unit
        return values

    def by_block(self, names: list[str], blocks: int) -> ByBlock:
        played, agents = self._played.sum(axis=2).T, range(len(names))
        parts = (
            [Ratio(totals[:, agent].sum(axis=1), played[agent]).by_unit for agent in agents]
            for totals in self._parts
        )
        rows = np.array([[self.level(agent) for agent in agents], *parts, played])
        net, unearned, gains, losses, forfeits, seats = rows.reshape(6, len(names), blocks, -1).mean(axis=3)
        return ByBlock(names, net - unearned, gains, losses, forfeits, seats > 0)

    def means(self) -> Means:
        played, net, raw = (np.moveaxis(one, 1, 0).copy() for one in (self._played, self._net, self._raw))
        return Means(net / np.maximum(played, 1), raw / np.maximum(played, 1), played > 0)

    def _opponent_allowance(self, met: Values) -> Values | None:
        """By agent and unit, how much easier all the opponents were than those that the agent faced.

        An agent never faces itself, and must gain nothing by being hard on all its rivals in its other role.
        Each opponent's effect is fitted beside each agent's own: within a unit that has every pairing, and
        otherwise over the run. None if the effects cannot be told apart.
        """
        agents, opponents = np.nonzero(met)
        design = np.hstack([np.eye(met.shape[0])[agents], np.eye(met.shape[1])[opponents]])
        if np.linalg.matrix_rank(design) < len(met) + met.any(axis=0).sum() - 1:
            return None
        played, net = self._played[:, agents, opponents], self._net[:, agents, opponents]
        whole = played.all(axis=1, keepdims=True)
        means = np.where(whole, net / np.maximum(played, 1), net.sum(axis=0) / played.sum(axis=0))
        effects = (np.linalg.pinv(design) @ means.T)[len(met) :]
        everyone, faced = met.any(axis=0) / met.any(axis=0).sum(), self._played.sum(axis=0)
        allowance: Values = (everyone - faced / faced.sum(axis=1, keepdims=True)) @ effects
        return allowance
