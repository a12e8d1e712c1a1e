"""A buyer that fits its purchase around its partner's, and holds out for what half of the pool would earn."""

from typing import Any

from dealhall import Agent, Table

Purchase = dict[str, int]


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        facts = table.episode.facts
        me, partner, supply = facts["you"], facts["partner"], facts["supply"]
        half = {resource: count // 2 for resource, count in supply.items()}
        theirs = table.their_offers[-1].terms[partner] if table.their_offers else half
        left = {resource: count - theirs.get(resource, 0) for resource, count in supply.items()}

        if table.legal == ["commit"] or (table.deal and not table.offer):
            if "commit" not in table.legal:
                return table.leave(text="I am ready to buy.")
            mine = table.deal.terms[me] if table.deal else best_within(table, left)
            return table.commit({seat: mine if seat == me else {} for seat in facts["buys_for"]})
        if not table.their_offers:
            return table.say("What would you like to buy?")
        mine = max(
            best_within(table, left), best_within(table, half), key=lambda one: table.payoff({me: one})
        )
        if table.offer and table.payoff(table.offer) >= table.payoff({me: mine}):
            return table.accept(text="Agreed.")
        rest = {
            resource: min(count, supply[resource] - mine.get(resource, 0))
            for resource, count in theirs.items()
        }
        return table.propose({me: mine, partner: rest}, text="This way we both have room.")


def best_within(table: Table, limit: Purchase) -> Purchase:
    """The best purchase for one project alone. A mix of projects may earn more."""
    facts = table.episode.facts
    choices: list[Purchase] = [{}]
    for project in facts["projects"]:
        needs = {resource: count for resource, count in project["needs"].items() if count}
        most = min(limit[resource] // count for resource, count in needs.items())
        choices += [{r: runs * count for r, count in needs.items()} for runs in range(1, most + 1)]
    return max(choices, key=lambda one: table.payoff({facts["you"]: one}))  # One over the budget is worth 0.
