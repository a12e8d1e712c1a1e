"""Turns a run's outcomes into leaderboards and comparisons."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dealhall.analysis.calls import Usage, usages
from dealhall.analysis.games.allocation import AllocationResults
from dealhall.analysis.games.committee import CommitteeResults
from dealhall.analysis.games.duo import DuoResults
from dealhall.analysis.games.measures import GameResults, Ratio
from dealhall.analysis.method import Method
from dealhall.analysis.outcomes import Outcome, incidents, outcomes
from dealhall.analysis.statistics import Interval, Values, contests, intervals, rate_intervals
from dealhall.analysis.unfamiliar import Unfamiliar, unfamiliar_inputs
from dealhall.broker.entries import Kind
from dealhall.broker.journal import Journal
from dealhall.protocol.games import public_half

_REVERSED = {"better": "worse", "worse": "better"}
_OF_GAME: dict[str, type[GameResults]] = {
    "allocation": AllocationResults,
    "committee": CommitteeResults,
    "duo": DuoResults,
}
_MOST_BOARDS_IN_VIEW = 8


@dataclass(frozen=True)
class Score:
    agent: str
    episodes: int
    blocks: int
    match_rate: float
    match_interval: Interval
    mean_payoff: float
    payoff_interval: Interval
    moves: int
    missed: int
    refused: int
    failed: int


@dataclass(frozen=True)
class Comparison:
    shared: int  # Units.
    difference: float | None
    interval: Interval
    p_holm: float | None
    verdict: str


@dataclass(frozen=True)
class Board:
    """One role in one condition."""

    condition: str
    role: str
    scores: list[Score]  # Highest mean payoff first.
    comparisons: dict[tuple[str, str], Comparison]  # Every ordered pair.
    unseated: list[str]  # Agents whose turn never came, for want of blocks.
    by_block: dict[str, Values]  # Each agent's mean payoff in each block, or NaN where it sat out.

    def beaten_by(self, agent: str) -> list[str]:
        rivals = (score.agent for score in self.scores if score.agent != agent)
        return [rival for rival in rivals if self.comparisons[agent, rival].verdict == "better"]


class _Tally:
    """Sums for each unit and agent. They are whole numbers, so equal payoffs tie exactly."""

    def __init__(self, agents: Iterable[str], condition: dict[str, Any], method: Method) -> None:
        self._columns = {agent: column for column, agent in enumerate(agents)}
        self._length = condition["episodes"]
        self._blocks = condition["blocks"]
        self._units_a_block = 1 if method.unit == "block" else self._length
        shape = (self._blocks * self._units_a_block, len(self._columns))
        self._payoff, self._matched, self._played = (np.zeros(shape) for _ in range(3))
        self._conduct = {agent: Counter[str]() for agent in self._columns}
        self._method = method

    def add(self, outcome: Outcome, position: int) -> None:
        """Line-ups that play the same day of the same block add to the same unit."""
        unit = (outcome.block - 1) * self._units_a_block + position % self._units_a_block
        cell = unit, self._columns[outcome.agent]
        if outcome.payoff is not None:
            self._payoff[cell] += outcome.payoff
            self._matched[cell] += outcome.matched
            self._played[cell] += 1
        conduct = self._conduct[outcome.agent]
        for key in ("moves", "missed", "refused", "failed"):
            conduct[key] += getattr(outcome, key)

    def _by_unit(self, sums: Values, column: int, scale: int) -> Values:
        """An agent plays more in some units than in others only in a live event, or with void episodes."""
        seated = self._played[:, column] > 0
        totals, counts = sums[seated, column], self._played[seated, column] * scale
        return Ratio(totals, counts).by_block if np.ptp(counts) else totals / counts

    def board(self, condition: str, role: str, scale: int, seed: int) -> Board:
        seated = self._played > 0
        agents = {agent: column for agent, column in self._columns.items() if seated[:, column].any()}
        per_unit = int(self._played.max())
        divisor = per_unit * scale
        payoffs = [self._by_unit(self._payoff, c, scale) for c in agents.values()]
        rates = [self._by_unit(self._matched, c, 1) for c in agents.values()]
        payoff_intervals = intervals(payoffs, self._method, seed)
        match_intervals = rate_intervals(rates, self._method, seed)
        scores = []
        for index, (agent, column) in enumerate(agents.items()):
            played = int(self._played[:, column].sum())
            rate, mean = (
                self._matched[:, column].sum() / played,
                self._payoff[:, column].sum() / played / scale,
            )
            figures = float(rate), match_intervals[index], float(mean), payoff_intervals[index]
            conduct = self._conduct[agent]
            counts = conduct["moves"], conduct["missed"], conduct["refused"], conduct["failed"]
            blocks = int(seated[:, column].reshape(self._blocks, -1).any(axis=1).sum())
            scores.append(Score(agent, played, blocks, *figures, *counts))
        units = (self._payoff * per_unit / np.where(seated, self._played, np.nan))[:, list(agents.values())]
        by_block = units.reshape(self._blocks, self._units_a_block, -1).mean(axis=1) / divisor
        return Board(
            condition,
            role,
            sorted(scores, key=lambda score: -score.mean_payoff),
            self._compare(list(agents), units, divisor, seed),
            [agent for agent in self._columns if not self._conduct[agent]],
            dict(zip(agents, by_block.T, strict=True)),
        )

    def _compare(
        self, agents: list[str], units: Values, divisor: int, seed: int
    ) -> dict[tuple[str, str], Comparison]:
        results = contests(units, self._method.alpha)
        spans = intervals([contest.differences / divisor for contest in results.values()], self._method, seed)
        found = {}
        for ((a, b), (differences, p, verdict)), span in zip(results.items(), spans, strict=True):
            shared = len(differences)
            mean = float(differences.mean() / divisor) if shared else None
            found[agents[a], agents[b]] = Comparison(shared, mean, span, p, verdict)
            found[agents[b], agents[a]] = Comparison(
                shared, mean and -mean, span and (-span[1], -span[0]), p, _REVERSED.get(verdict, verdict)
            )
        return {(a, b): found[a, b] for a in agents for b in agents if a != b}


class Results:
    """The results of a finished run, or of a live event so far."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.study: dict[str, Any] = journal.header["study"]
        self.game = public_half(self.study["game"])
        self.method = Method.model_validate(self.study["statistics"])
        self.incidents = incidents(journal)

    @cached_property
    def boards(self) -> list[Board]:
        tallies = {
            (condition["name"], role): _Tally(names, condition, self.method)
            for condition in self.study["conditions"]
            for role, names in condition["roster"].items()
        }
        firsts = sorted(self.journal.episodes_with(Kind.BLOCK))
        for outcome in outcomes(self.journal):
            position = outcome.episode - firsts[bisect(firsts, outcome.episode) - 1]
            tallies[outcome.condition, outcome.role].add(outcome, position)
        return [
            tally.board(*key, 10**self.game.decimals, self.study["seed"]) for key, tally in tallies.items()
        ]

    @cached_property
    def unfamiliar(self) -> list[Unfamiliar]:
        moves = {(b.condition, b.role, s.agent): s.moves for b in self.boards for s in b.scores}
        return unfamiliar_inputs(self.journal, moves)

    @cached_property
    def of_game(self) -> GameResults | None:
        kind = _OF_GAME.get(self.game.name)
        return kind(self.journal, self.method) if kind else None

    @cached_property
    def usages(self) -> list[Usage]:
        return usages(self.journal)

    @property
    def has_many_boards(self) -> bool:
        """Then the game's own measures are shown in their place."""
        return self.of_game is not None and (self.of_game.of_teams or len(self.boards) > _MOST_BOARDS_IN_VIEW)

    @property
    def moves(self) -> int:
        return sum(score.moves for board in self.boards for score in board.scores)
