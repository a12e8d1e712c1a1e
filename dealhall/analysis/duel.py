"""Sets the ranking in a duel beside the rankings in markets, and finds where they part."""

from dataclasses import dataclass
from itertools import permutations

from dealhall.analysis.headlines import listed
from dealhall.analysis.results import Board, Results


@dataclass(frozen=True)
class Parting:
    """One role's duel against one of its markets, among the agents that played both."""

    duel: Board
    market: Board
    ranks: dict[str, tuple[int, int]]  # By mean payoff: in the duel, and in the market.
    reversals: list[
        tuple[str, str]
    ]  # The first is shown to beat the second in the duel, and to lose to it here.

    def in_words(self) -> str:
        faller = max(self.ranks, key=lambda agent: self.ranks[agent][1] - self.ranks[agent][0])
        before, after = self.ranks[faller]
        words = "Nobody falls."
        if after > before:
            words = f"{faller} falls furthest, from rank {before} to {after}."
        if not self.reversals:
            return words + " That may be chance: no pair is shown to change places." * (after > before)
        losses: dict[str, list[str]] = {}
        for winner, loser in self.reversals:
            losses.setdefault(winner, []).append(loser)
        turned = (
            f"{a} beats {listed(rivals, 'and')} in the duel, but is beaten here."
            for a, rivals in losses.items()
        )
        return " ".join([words, *turned])


def partings(results: Results) -> list[Parting]:
    """By role, then market. The duel is the first condition of one seat a role, with all its line-ups."""
    conditions = results.study["conditions"]
    markets = {c["name"] for c in conditions if max(c["seats"].values()) > 1}
    duel = next((c["name"] for c in conditions if c["name"] not in markets and c["lineups"] > 1), None)
    found = (
        _parting(alone, market)
        for alone in results.boards
        for market in results.boards
        if alone.condition == duel and market.condition in markets and market.role == alone.role
    )
    return [parting for parting in found if len(parting.ranks) > 1]


def _parting(duel: Board, market: Board) -> Parting:
    agents = [score.agent for score in duel.scores if score.agent in market.by_block]
    reversals = [
        pair
        for pair in permutations(agents, 2)
        if (duel.comparisons[pair].verdict, market.comparisons[pair].verdict) == ("better", "worse")
    ]
    return Parting(duel, market, {a: (duel.rank(a), market.rank(a)) for a in agents}, reversals)
