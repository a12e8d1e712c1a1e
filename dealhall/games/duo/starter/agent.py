"""A player that picks its most harmful move, and tells its partner so before each battle turn."""

from math import prod
from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        plan = {table.episode.seat: max(table.limits["choices"], key=lambda choice: harm(table, choice))}
        if "commit" in table.legal:
            return table.commit(plan)
        if "offer" in table.legal and not table.my_offer:
            return table.propose(plan)
        return table.leave()


def harm(table: Table, choice: dict[str, Any]) -> float:
    """Power, accuracy and types alone. Harm to the partner counts against it."""
    if "move" not in choice:
        return 0
    facts, move = table.episode.facts, table.limits["moves"][choice["move"]]
    chart = next(event["chart"] for event in table.history if event["type"] == "chart").get(move["type"], {})
    spread = {"allAdjacentFoes": facts["foes"], "allAdjacent": [*facts["foes"], facts["partner"]]}
    total = 0.0
    for seat in spread.get(move["target"], [choice.get("target", facts["foes"][0])]):
        if hit := table.limits["field"]["sides"][seat]["active"]:
            total += prod(chart.get(kind, 1) for kind in hit["types"]) * (1 if seat in facts["foes"] else -1)
    return float(total * move["power"] * move["accuracy"])
