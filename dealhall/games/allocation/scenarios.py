"""Reads a pool of allocation scenarios in its authors' layout. Their own optima are never looked at."""

from pathlib import Path
from typing import Any

from dealhall.base.documents import Node
from dealhall.games.allocation.rules.settings import Scenario


def read_pool(path: Path, document: Any) -> list[Scenario]:
    top = Node(path, document)
    about = top["metadata"]
    supply, costs = about["resource_supply"], about["resource_costs"]
    resources = [node.text() for node in about.get("resource_types", list(supply.numbers()))]
    pool = {
        "supply": {resource: supply[resource].number() for resource in resources},
        "costs": {resource: costs[resource].number() for resource in resources},
        "budget": about["agent_budget"].number(),
        "kinds": about["max_resource_types"].number(),
    }
    if not (scenarios := [_scenario(node, pool) for node in top["scenarios"]]):
        raise top["scenarios"].error("There are none.")
    return scenarios


def _scenario(node: Node, pool: dict[str, Any]) -> Scenario:
    sides = [
        [
            {
                "name": project["name"].text().removeprefix("project_"),
                "needs": project["requirements"].numbers(),
                "reward": project["reward"].number(),
            }
            for project in side
        ]
        for side in node["agent_projects"]
    ]
    if len(sides) != 2:
        raise node["agent_projects"].error(f"It must list two agents' projects, not {len(sides)}.")
    id = node["candidate_id"]
    return node.settle(
        Scenario, {"id": id.value if type(id.value) is int else id.text(), "sides": sides, **pool}
    )
