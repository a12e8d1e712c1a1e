"""Sets the ranking in a duel beside the rankings in markets, and finds where they part."""

from bisect import bisect_left
from dataclasses import dataclass

from dealhall.analysis.boards import Board
from dealhall.analysis.headlines import listed
from dealhall.analysis.results import Results
from dealhall.journal.study import Condition

_MOST_TOLD = 20


@dataclass(frozen=True)
class Parting:
    """One role's duel against one of its markets."""

    role: str
    duel: str
    market: str
    ranks: dict[str, tuple[int, int]]  # By mean payoff: in the duel, and in the market.
    reversals: list[tuple[str, str]]  # The first is shown to beat the second in the duel, and to lose here.

    def in_words(self) -> str:
        losses: dict[str, list[str]] = {}
        for winner, loser in self.reversals:
            losses.setdefault(winner, []).append(loser)
        faller = max(self.ranks, key=lambda agent: self.ranks[agent][1] - self.ranks[agent][0])
        before, after = self.ranks[faller]
        doubt = "" if faller in losses else ", which may be chance"
        fall = f"{faller} falls furthest, from rank {before} to {after}{doubt}."
        turned = [f"{a} beats {listed(b, 'and')} in the duel, but is beaten here." for a, b in losses.items()]
        if len(turned) > _MOST_TOLD:
            turned[_MOST_TOLD:] = [
                f"comparisons.csv shows such a change for {len(turned) - _MOST_TOLD:,} more."
            ]
        return " ".join([fall if after > before else "The order is the duel's.", *turned])


def partings(results: Results) -> list[Parting]:
    """By case, role and market. A market is set only against a duel on its own case."""
    cases: dict[str | None, list[Condition]] = {}
    for condition in [] if results.study.people else results.study.conditions:
        cases.setdefault(results.labels.settings[condition.name].case, []).append(condition)
    return [parting for conditions in cases.values() for parting in _partings(results, conditions)]


def _partings(results: Results, conditions: list[Condition]) -> list[Parting]:
    """The duel is the first condition of one seat a role, with all its line-ups."""
    markets = {c.name for c in conditions if max(c.seats.values()) > 1}
    duel = next((c.name for c in conditions if c.name not in markets and c.lineups > 1), None)
    found = []
    for alone in (board for board in results.boards if board.condition == duel and not board.unlinked):
        among = [board for board in results.boards if board.role == alone.role and board.condition in markets]
        # Ranks can be compared only within one field: the agents that played in all of them.
        fields = [{score.agent for score in board.scores} for board in among]
        field = [s.agent for s in alone.scores if all(s.agent in one for one in fields)]
        found += [_parting(alone, market, field) for market in among if len(field) > 1]
    return found


def _parting(duel: Board, market: Board, field: list[str]) -> Parting:
    def ranks_on(board: Board) -> list[int]:
        behind = {score.agent: -score.mean_payoff for score in board.scores}
        ordered = sorted(behind[agent] for agent in field)
        return [1 + bisect_left(ordered, behind[agent]) for agent in field]

    def turned(agent: str) -> list[str]:
        rivals = duel.comparisons.rivals(agent, "better") & market.comparisons.rivals(agent, "worse")
        return [rival for rival in field if rival in rivals] if rivals else []

    reversals = [(agent, rival) for agent in field for rival in turned(agent)]
    ranks = dict(zip(field, zip(ranks_on(duel), ranks_on(market), strict=True), strict=True))
    return Parting(duel.role, duel.condition, market.condition, ranks, reversals)
