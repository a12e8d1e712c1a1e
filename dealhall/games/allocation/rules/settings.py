"""What a study may set in the allocation game, and the scenarios that it may bring."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dealhall.games.allocation.public.purchases import Pool, Projects, best_within, joint_optimum
from dealhall.market.game import Rules

Name = Annotated[str, Field(min_length=1, max_length=80)]
Quantity = Annotated[int, Field(ge=0, le=1000)]
Money = Annotated[float, Field(ge=0, le=10**6)]


class _Pooled(Rules):
    supply: Annotated[dict[Name, Quantity], Field(min_length=1, max_length=20)] = {
        "r1": 10,
        "r2": 10,
        "r3": 6,
    }
    costs: dict[Name, Money] = {"r1": 1.0, "r2": 1.5, "r3": 3.0}
    budget: Money = 18.0
    kinds: Annotated[int, Field(ge=1, le=20)] = 2

    @model_validator(mode="after")
    def _check_costs(self) -> Self:
        if odd := self.supply.keys() ^ self.costs.keys():
            raise ValueError(f"The resource {min(odd)!r} needs both a supply and a cost.")
        return self

    @cached_property
    def pool_facts(self) -> dict[str, object]:
        return self.model_dump(include=set(_Pooled.model_fields))

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.pool_facts)


class Project(Rules):
    name: Name
    needs: dict[Name, Quantity]
    reward: Annotated[int | float, Field(ge=0, le=10**9)]


Side = Annotated[list[Project], Field(min_length=1, max_length=26)]


class Scenario(_Pooled):
    id: str | int
    sides: Annotated[list[Side], Field(min_length=2, max_length=2)]

    @model_validator(mode="after")
    def _check_projects(self) -> Self:
        for project in (project for side in self.sides for project in side):
            if unknown := project.needs.keys() - self.supply.keys():
                raise ValueError(f"Project {project.name} needs {min(unknown)!r}, which is not in the pool.")
            if not any(project.needs.values()):
                raise ValueError(f"Project {project.name} needs nothing, so it could be run without end.")
        _ = self.solo  # It raises for a pool too large to solve.
        return self

    @cached_property
    def projects(self) -> tuple[Projects, ...]:
        return tuple(self.pool.projects(project.model_dump() for project in side) for side in self.sides)

    @cached_property
    def solo(self) -> list[int]:
        return [best_within(self.pool, side, self.pool.supply).reward for side in self.projects]

    @cached_property
    def joint(self) -> int:
        return sum(purchase.reward for purchase in joint_optimum(self.pool, *self.projects))

    @property
    def compatibility(self) -> float:
        return self.joint / sum(self.solo)


class AllocationRules(_Pooled):
    for_drawing = tuple(_Pooled.model_fields)
    of_scenarios = ("scenarios", "compatibility")

    compatibility: Annotated[float, Field(ge=0.5, le=1)] | None = None
    tolerance: Annotated[float, Field(ge=0, le=0.5)] = 0.05
    partner: Literal["stable", "shifting"] = "stable"
    projects: Literal["fixed", "changing"] = "fixed"
    baseline: Literal["none", "oracle", "no_talk", "transparent"] = "none"
    readback: bool = False
    exchanges: Annotated[int, Field(ge=1, le=500)] = 5
    scenarios: Annotated[list[Scenario], Field(max_length=10_000)] = []

    @cached_property
    def suitable(self) -> list[Scenario]:
        """The study's own scenarios, at the chosen compatibility if there is one."""
        return [one for one in self.scenarios if self.miss(one.compatibility) == 0]

    def miss(self, compatibility: float) -> float:
        """How far a compatibility lies outside the chosen band."""
        if self.compatibility is None:
            return 0
        return max(0, round(abs(compatibility - self.compatibility) - self.tolerance, 9))

    @model_validator(mode="after")
    def _check_scenarios(self) -> Self:
        for scenario in self.scenarios:
            if any(project.reward % 1 for side in scenario.sides for project in side):
                raise ValueError(f"Scenario {scenario.id} cannot be played: rewards must be whole numbers.")
            if not scenario.joint:
                raise ValueError(f"Scenario {scenario.id} cannot be played: nobody can earn anything in it.")
        if self.scenarios and not self.suitable:
            found = sorted(scenario.compatibility for scenario in self.scenarios)
            raise ValueError(
                f"No scenario has a compatibility within {self.tolerance:g} of {self.compatibility:g}. "
                f"Theirs run from {found[0]:.2f} to {found[-1]:.2f}."
            )
        return self
