"""What a study may set in the bargain game."""

from itertools import combinations
from math import comb
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dealhall.games.bargain.public import roles_by_place
from dealhall.games.bargain.rules.case import MOST_SIDES, Case, Name
from dealhall.market.game import Rules
from dealhall.protocol.games import listed

MOST_CASES = 5000


class BargainRules(Rules):
    for_drawing = ("issues", "options")
    of_scenarios = ("scenarios", "sides")

    turns: Annotated[int, Field(ge=1, le=100_000)] = 20
    pacing: Literal["turns", "open"] = "turns"
    opener: Literal["first", "lot"] = "first"
    variation: Annotated[float, Field(ge=0, le=0.9)] = 0.2

    scenarios: Annotated[list[Case], Field(max_length=MOST_CASES)] = []
    sides: Annotated[list[Name], Field(min_length=2)] | None = None
    parties: Annotated[int, Field(ge=2, le=MOST_SIDES)] | None = None

    issues: Annotated[int, Field(ge=1, le=50)] = 5
    options: Annotated[int, Field(ge=2, le=100)] = 5

    roles: list[str] = []  # In the order of the sides. The study's loader sets it.

    @property
    def side_roles(self) -> list[str]:
        return self.roles or roles_by_place(
            len(self.scenarios[0].sides) if self.scenarios else self.parties or 2
        )

    def cases(self) -> list[Case]:
        """The scenarios, with just the `sides` that are named, and cut into tables of so many `parties`."""
        cases = []
        for case in self.scenarios:
            named = {side.name.casefold(): side for side in case.sides}
            sides = [named[name.casefold()] for name in self.sides] if self.sides else case.sides
            for some in combinations(sides, self.parties or len(sides)):
                label = f": {', '.join(side.name for side in some)}" * (len(some) < len(sides))
                cases.append(case.model_copy(update={"id": f"{case.id}{label}"[:200], "sides": list(some)}))
        return cases

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.sides and not self.scenarios:
            raise ValueError("sides chooses among the sides of the scenarios, and there are none.")
        wanted, count = [name.casefold() for name in self.sides or ()], 0
        for case in self.scenarios:
            names = [side.name for side in case.sides]
            if len(set(wanted) & set(map(str.casefold, names))) < len(wanted):
                raise ValueError(f"sides must name different sides of {case.id}, which has {listed(names)}.")
            if (self.parties or 0) > (size := len(wanted or names)):
                raise ValueError(f"{case.id} has {size} sides, so parties cannot be {self.parties}.")
            count += comb(size, self.parties or size)
        if count > MOST_CASES:
            raise ValueError(f"Those parties make {count:,} cases, and a study may have {MOST_CASES:,}.")
        return self
