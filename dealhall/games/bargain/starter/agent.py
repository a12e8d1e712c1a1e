"""A bargainer that starts at its best deal, and gives way as the deadline nears."""

from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        points = table.points  # What any terms are worth to us. The other side's points are secret.
        if points.highest < points.no_deal:
            return table.leave()
        # Progress goes from 0 at our first offer to 1 at our last.
        aim = points.no_deal + (points.highest - points.no_deal) * (1 - table.limits.progress**3)
        if table.offer and points.of(table.offer) >= aim:
            return table.accept()
        if "offer" not in table.legal:  # The closing round has answers only.
            return table.reject()
        # Of the deals that meet our aim, the one that has most in common with their offer.
        deals = points.between(aim, points.highest) or [points.best]
        theirs = table.offer.terms.items() if table.offer else set()
        return table.propose(min(reversed(deals), key=lambda terms: len(terms.items() - theirs)))
