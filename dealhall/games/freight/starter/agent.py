"""A freight negotiator that starts firm and gives way a little each turn. All money is in cents."""

from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        if table.role == "carrier":
            going_rate, margin = table.facts["lane_price"], 0.4 * table.facts["spread"]
        else:
            going_rate, margin = table.episode.facts["estimate"], -0.4 * table.episode.facts["spread"]
        # From a margin in our favour on the first turn, to the going rate on the last.
        price = table.limits.clamp(going_rate + margin * table.turns_left / table.episode.turns)
        if table.offer and "accept" in table.legal:
            last_chance = table.turns_left < 2 and table.payoff(table.offer) > 0
            if last_chance or table.payoff(table.offer) >= table.payoff(price=price):
                return table.accept()
        return table.propose(price=price)
