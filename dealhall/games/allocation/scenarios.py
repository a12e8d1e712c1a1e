"""Reads a pool of allocation scenarios in its authors' layout. Their own optima are never looked at."""

from typing import Annotated, Any

from pydantic import Field, StrictInt

from dealhall.base.documents import Layout, Number
from dealhall.base.sources import Source
from dealhall.games.allocation.public import show_purchase
from dealhall.games.allocation.public.purchases import joint_optimum
from dealhall.games.allocation.rules.settings import Scenario
from dealhall.study.scenarios import ScenarioPath, ScenarioReader, Solution


class _Metadata(Layout):
    resource_supply: dict[str, Number]
    resource_costs: dict[str, Number]
    resource_types: list[str] | None = None
    agent_budget: Number
    max_resource_types: Number


class _Project(Layout):
    name: str
    requirements: dict[str, Number]
    reward: Number

    @property
    def as_ours(self) -> dict[str, Any]:
        return {"name": self.name.removeprefix("project_"), "needs": self.requirements, "reward": self.reward}


class _Candidate(Layout):
    candidate_id: StrictInt | str
    agent_projects: Annotated[list[list[_Project]], Field(min_length=2, max_length=2)]


class _File(Layout):
    metadata: _Metadata
    scenarios: Annotated[list[_Candidate], Field(min_length=1)]


class _Reader(ScenarioReader):
    layout = "An allocation pool has the key 'scenarios'."
    many_in_a_file = True

    def recognises(self, given: ScenarioPath) -> bool:
        return given.has_key("scenarios")

    def read(self, given: ScenarioPath, *, playing: bool) -> list[Scenario]:
        file = (source := Source(given.path)).validate(_File, given.document)
        pool, scenarios = _pool(source, file.metadata), []
        for index, one in enumerate(file.scenarios):
            sides = [[project.as_ours for project in side] for side in one.agent_projects]
            fields = {"id": one.candidate_id, "sides": sides, **pool}
            scenarios.append(source.validate(Scenario, fields, ("scenarios", index)))
        return scenarios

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


def _pool(source: Source, about: _Metadata) -> dict[str, Any]:
    resources = list(about.resource_supply) if about.resource_types is None else about.resource_types
    pool: dict[str, Any] = {"budget": about.agent_budget, "kinds": about.max_resource_types}
    for key, given in (("supply", about.resource_supply), ("costs", about.resource_costs)):
        for resource in (resource for resource in resources if resource not in given):
            raise source.error(("metadata", f"resource_{key}"), f"It has no {resource!r}.")
        pool[key] = {resource: given[resource] for resource in resources}
    return pool


SCENARIOS = _Reader()
