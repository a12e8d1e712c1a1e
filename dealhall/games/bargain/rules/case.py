"""A case as the journal keeps it, whichever kind of file it was read from."""

import math
from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from dealhall.games.bargain.public.issues import Steps, Values, values_of
from dealhall.market.game import Rules
from dealhall.protocol.games import Facts

MOST_SIDES = 100
MOST_ISSUES = 200
MOST_OPTIONS = 1000  # Of one issue.
MOST_STEPS = 1_000_000  # Of one numeric issue.
MOST_VALUES = 5_000_000  # Of all issues together.
MOST_BONUSES = 2000
LARGEST = 10**12

Name = Annotated[str, Field(min_length=1, max_length=200)]
Prose = Annotated[str, Field(max_length=50_000)]
Number = Annotated[int | float, Field(ge=-LARGEST, le=LARGEST)]
Pair = Annotated[list[Number], Field(min_length=2, max_length=2)]


class Choice(Rules):
    about: Prose = ""
    options: Annotated[list[Name], Field(min_length=1, max_length=MOST_OPTIONS)]


class Range(Rules):
    about: Prose = ""
    min: Number
    max: Number
    step: Annotated[int | float, Field(ge=1e-6, le=LARGEST)] = 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) cannot be above max ({self.max}).")
        if (self.max - self.min) / self.step > MOST_STEPS:
            raise ValueError(f"A range may have {MOST_STEPS:,} steps. Give it a larger step.")
        if any(round(number, 6) != number for number in (self.min, self.max, self.step)):
            raise ValueError("min, max and step may have six decimal places.")
        if self.max not in Steps(self.min, self.max, self.step):
            raise ValueError(f"Steps of {self.step} from {self.min} do not reach max ({self.max}) exactly.")
        return self


class Bonus(Rules):
    """Points for a combination. `when` has, for some issues, the options or [min, max] spans that earn it."""

    points: Number
    when: dict[Name, list[Name] | list[Pair]]


class Side(Rules):
    name: Name
    brief: Prose = ""
    # For a choice, each option's points. For a range, [value, points] pairs, joined by straight lines.
    points: dict[Name, dict[Name, Number] | Annotated[list[Pair], Field(min_length=1)]]
    bonuses: Annotated[list[Bonus], Field(max_length=MOST_BONUSES, default_factory=list)]
    no_deal: Number = 0
    discount: Annotated[int | float, Field(gt=0, le=1)] = 1  # The share of a payoff left at the deadline.
    delay_cost: Annotated[int | float, Field(ge=0, le=LARGEST)] = 0  # Lost with each round.


class Case(Rules):
    id: Name
    title: Annotated[str, Field(max_length=200)] = ""
    story: Prose = ""
    unit: Annotated[str, Field(min_length=1, max_length=40)] = "points"
    issues: Annotated[dict[Name, Choice | Range], Field(min_length=1, max_length=MOST_ISSUES)]
    sides: Annotated[list[Side], Field(min_length=2, max_length=MOST_SIDES)]

    @property
    def values(self) -> dict[str, Values]:
        return values_of(self.model_dump(include={"issues"})["issues"])

    @property
    def deals(self) -> int:
        return math.prod(map(len, self.values.values()))

    def facts(self) -> list[Facts]:
        """What each side is told. `Points` and `Scorer` take one."""
        dumped = self.model_dump()
        shared = {key: dumped[key] for key in ("title", "story", "unit", "issues")}
        return [shared | {"side": side.pop("name")} | side for side in dumped["sides"]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        issues = self.values
        if sum(map(len, issues.values())) > MOST_VALUES:
            raise ValueError(
                f"The issues may have {MOST_VALUES:,} values in all. Give the ranges larger steps."
            )
        if len({side.name.casefold() for side in self.sides}) < len(self.sides):
            raise ValueError("Two sides have the same name.")
        for side in self.sides:
            if odd := side.points.keys() ^ issues.keys():
                raise ValueError(
                    f"{side.name} must have points for just the issues, and {min(odd)!r} differs."
                )
            for name, values in issues.items():
                _check_points(side, name, values)
            for name, allowed in (pair for bonus in side.bonuses for pair in bonus.when.items()):
                values = issues.get(name, [])
                if name not in issues or not all(
                    isinstance(one, list) if isinstance(values, Steps) else one in values for one in allowed
                ):
                    raise ValueError(
                        f"A bonus of {side.name} asks for what the issue {name!r} does not have."
                    )
        return self


def _check_points(side: Side, issue: str, values: Values) -> None:
    points = side.points[issue]
    if not isinstance(values, Steps):
        if not isinstance(points, dict) or sorted(points) != sorted(values):
            raise ValueError(f"{side.name} must have points for each option of {issue!r}, once.")
    elif (
        isinstance(points, dict)
        or (points[0][0], points[-1][0]) != (values.min, values.max)
        or any(left[0] >= right[0] for left, right in pairwise(points))
    ):
        raise ValueError(
            f"{side.name}'s points for {issue!r} must be given at rising values, "
            f"from {values.min} to {values.max}."
        )
