"""Reads a pool of allocation scenarios in its authors' layout. Their own optima are never looked at."""

from typing import Any

from dealhall.base.documents import Node
from dealhall.games.allocation.public import show_purchase
from dealhall.games.allocation.public.purchases import joint_optimum
from dealhall.games.allocation.rules.settings import Scenario
from dealhall.study.scenarios import ScenarioPath, ScenarioReader, Solution


class _Reader(ScenarioReader):
    layout = "An allocation pool has the key 'scenarios'."
    many_in_a_file = True

    def recognises(self, given: ScenarioPath) -> bool:
        return given.has_key("scenarios")

    def read(self, given: ScenarioPath, *, playing: bool) -> list[Scenario]:
        return _read_pool(Node(given.path, given.document))

    def solve(self, scenario: Scenario) -> Solution:
        solo, joint, pool = (
            [round(best, 9) for best in scenario.solo],
            round(scenario.joint, 9),
            scenario.pool,
        )
        first, second = (
            show_purchase(pool.named(p.amounts)) for p in joint_optimum(pool, *scenario.projects)
        )
        words = f"solo {solo[0]} and {solo[1]}, joint {joint}"
        if joint:
            words += f", compatibility {scenario.compatibility:.2f}. "
            words += f"The first buys {first}, and the second {second}"
        return Solution({"solo": solo, "joint": joint}, f"{words}.")


SCENARIOS = _Reader()


def _read_pool(top: Node) -> list[Scenario]:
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
