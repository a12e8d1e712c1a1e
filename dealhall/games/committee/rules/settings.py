"""What a study may set in the committee game, and the scenarios that it may bring."""

import math
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dealhall.market.game import Rules

MOST_DEALS = 10**7  # Every one is scored, to count those that could pass.

Name = Annotated[str, Field(min_length=1, max_length=200)]
Prose = Annotated[str, Field(max_length=50_000)]
Points = Annotated[int | float, Field(ge=-(10**6), le=10**6)]


class Issue(Rules):
    about: Prose = ""
    options: Annotated[dict[Name, Prose], Field(min_length=1, max_length=1000)]


class Party(Rules):
    id: Name
    name: Annotated[str, Field(max_length=200)] = ""  # Shown to all, so it must not give the role away.
    role: Literal["general", "hard_bargainer", "blocker"]
    threshold: Points
    scores: dict[Name, dict[Name, Points]]
    goal: Prose = ""


class Scenario(Rules):
    id: Name
    background: Prose = ""
    issues: Annotated[dict[Name, Issue], Field(min_length=1, max_length=1000)]
    parties: Annotated[list[Party], Field(min_length=2, max_length=100)]
    veto: list[Name] = []
    opener: Name | None = None  # The party that proposes first, with `opening` suggested to it.
    opening: dict[Name, Name] = {}

    @property
    def deals(self) -> int:
        return math.prod(len(issue.options) for issue in self.issues.values())

    @property
    def seats(self) -> Counter[str]:
        return Counter(party.role for party in self.parties)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_size(self.deals)
        ids = Counter(party.id for party in self.parties)
        if twice := [id for id, times in ids.items() if times > 1]:
            raise ValueError(f"There are two parties called {twice[0]!r}.")
        if unknown := {*self.veto, *filter(None, [self.opener])} - ids.keys():
            raise ValueError(f"There is no party {min(unknown)!r}.")
        options = {(name, option) for name, issue in self.issues.items() for option in issue.options}
        for party in self.parties:
            scored = {(name, option) for name, points in party.scores.items() for option in points}
            for odd, how in ((scored - options, "scores an unknown"), (options - scored, "has no score for")):
                if odd:
                    raise ValueError(f"{party.id} {how} option {min(odd)[1]!r} of issue {min(odd)[0]!r}.")
        if self.opening and not (
            self.opening.keys() == self.issues.keys() and self.opening.items() <= options
        ):
            raise ValueError("The opening deal must have one known option for each issue.")
        return self


def _check_size(deals: int) -> None:
    if deals > MOST_DEALS:
        raise ValueError(f"There are more than {MOST_DEALS:,} possible deals, which is too many to count.")


class CommitteeRules(Rules):
    for_drawing = ("issues", "options", "threshold_min", "threshold_max", "feasible_min", "feasible_max")
    of_scenarios = ("scenarios", "veto")

    rounds: Annotated[int, Field(ge=1, le=500)] = 15
    rounds_in_view: Annotated[int, Field(ge=0, le=500)] = 5
    quorum: Annotated[int, Field(ge=1, le=100)] | None = None
    veto: list[Name] | None = None

    issues: Annotated[int, Field(ge=1, le=23)] = 5
    options: Annotated[int, Field(ge=2, le=100)] = 4
    threshold_min: Annotated[int, Field(ge=0, le=100)] = 60
    threshold_max: Annotated[int, Field(ge=0, le=100)] = 65
    feasible_min: Annotated[int, Field(ge=1)] = 5
    feasible_max: Annotated[int, Field(ge=1)] = 20

    scenarios: Annotated[list[Scenario], Field(max_length=1000)] = []

    def quorum_of(self, parties: int) -> int:
        return self.quorum or max(2, parties - 1)

    def veto_in(self, scenario: Scenario) -> list[str]:
        return scenario.veto if self.veto is None else self.veto

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_size(deals := self.options**self.issues)
        for name in ("threshold", "feasible"):
            if (low := getattr(self, f"{name}_min")) > (high := getattr(self, f"{name}_max")):
                raise ValueError(
                    f"{name}_min ({low}) cannot be above {name}_max ({high}). Change one of them."
                )
        if self.feasible_min > deals and not self.scenarios:
            raise ValueError(f"There are only {deals} deals, so feasible_min cannot be {self.feasible_min}.")
        for scenario in self.scenarios:
            if scenario.seats != (first := self.scenarios[0]).seats:
                raise ValueError(
                    f"{first.id} and {scenario.id} need different seats. Give each its own condition."
                )
            for party in scenario.parties:
                points = (party.threshold, *(p for row in party.scores.values() for p in row.values()))
                if any(number % 1 for number in points):
                    raise ValueError(f"{scenario.id} cannot be played: {party.id}'s points must be whole.")
        return self
