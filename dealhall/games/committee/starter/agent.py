"""A party that backs any deal that reaches its threshold, and amends the last proposal until it does."""

from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        scores, threshold = table.episode.facts["scores"], table.episode.facts["threshold"]
        if table.offer:  # A blocker's threshold is above every deal, so it backs none.
            if table.payoff(table.offer) >= threshold:
                return table.accept(text="I can live with that.")
            return table.reject(text="That leaves me too little.")
        best = {issue: max(points, key=points.get) for issue, points in scores.items()}
        deal = dict(table.their_offers[-1].terms if table.their_offers else best)
        for issue in sorted(deal, key=lambda issue: scores[issue][deal[issue]] - scores[issue][best[issue]]):
            if table.payoff(deal) < threshold:
                deal[issue] = best[issue]
        return table.propose(deal, text="I have changed only what I must.")
