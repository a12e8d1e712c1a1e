"""Who sits where in the bargain game, and how a study's cases become its conditions."""

import json
from collections.abc import Mapping, Sequence
from itertools import count, product
from types import MappingProxyType
from typing import Any

from dealhall.games.bargain.public import Bargain
from dealhall.games.bargain.rules.generator import draw_case, varied
from dealhall.games.bargain.rules.negotiation import Negotiation
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.market.game import Game, Seat
from dealhall.market.pairs import can_keep_apart, kept_apart
from dealhall.market.seeds import Draws, derive
from dealhall.protocol import REFEREE

_LONGEST_ROLE = 60
_BONUSES_AS_SLOW_AS_A_RANKING = 40


class BargainGame(Game):
    public = Bargain()
    rules_type = BargainRules
    version = 1
    round_robin = True
    # Somebody who changed sides would know the points of both.
    people_defaults = MappingProxyType({"reading_seconds": 900, "rotate": False})
    event_hub_defaults = MappingProxyType({"move_seconds": 300, "floor_seconds": 1200, "break_seconds": 30})

    def __init__(self, rules: BargainRules, seats: Sequence[Seat], seed: int) -> None:
        self._rules = rules
        sides = [[seat for seat in seats if seat.role == role] for role in rules.side_roles]
        self._sides = [[seat.name for seat in side] for side in sides]
        self._is_market = len(seats) > len(sides)
        # Conditions share a block's seed, and one case's draws must tell nothing of another's.
        self._seed = derive(seed, rules.scenarios[0].id) if rules.scenarios else seed
        self._apart = kept_apart(sides[0], sides[1], seed) if self._is_market else set()
        self._episodes = count()
        self.open_floor = rules.pacing == "open"

    def next_episode(self) -> Negotiation:
        rules, seed = self._rules, derive(self._seed, "episode", next(self._episodes))
        cases = rules.scenarios or [draw_case(rules.side_roles, rules.issues, rules.options, seed)]
        facts = {
            seat: varied(own, rules.variation, Draws(seed, "variation", seat)) if self._is_market else own
            for side, own in zip(self._sides, cases[0].facts(), strict=True)
            for seat in side
        }
        first = Draws(seed, "opener").index(len(self._sides)) if rules.opener == "lot" else 0
        tables = enumerate(product(*self._sides), start=1)
        seating = {number: seats for number, seats in tables if seats not in self._apart}
        return Negotiation(rules, facts, self._sides[first:] + self._sides[:first], seating, seed)

    @classmethod
    def by_case(cls, rules: BargainRules) -> list[tuple[str, BargainRules]]:
        if rules.roles:
            raise ValueError("The roles are the sides of the cases. To choose among those, set sides.")
        alone = {"sides": None, "parties": None}
        cases = [(one.id, rules.model_copy(update=alone | {"scenarios": [one]})) for one in rules.cases()]
        return cases or [("", rules)]

    @classmethod
    def with_roles(cls, all_rules: Sequence[BargainRules]) -> tuple[list[str], list[BargainRules]]:
        """Each role of an agent is a process, so cases whose sides differ share roles by their places."""
        names = [[side.name for one in rules.scenarios for side in one.sides] for rules in all_rules]
        alike = all(sides and set(sides) == set(names[0]) for sides in names)
        if not (alike and all(map(_suits_a_role, names[0]))):
            names = [rules.side_roles for rules in all_rules]
        named = zip(all_rules, names, strict=True)
        return max(names, key=len), [rules.model_copy(update={"roles": roles}) for rules, roles in named]

    @classmethod
    def memorable(cls, rules: Mapping[str, Any], seed: int) -> set[int | str]:
        """A case is known by its issues, whichever of its sides play and whatever its file is called."""
        return {json.dumps(sorted(case["issues"])) for case in rules["scenarios"]} or {seed}

    @classmethod
    def default_seats(cls, rules: BargainRules, agents: Mapping[str, int]) -> dict[str, int]:
        return {role: int(role in rules.side_roles) for role in agents}

    @classmethod
    def check_seats(cls, rules: BargainRules, seats: Mapping[str, int]) -> None:
        roles = rules.side_roles
        for role, number in seats.items():
            if role in roles and number < 1:
                raise ValueError(f"There must be at least one seat for {role}.")
            if role not in roles and number:
                raise ValueError(f"This case has {len(roles)} sides, and so no seat for {role}.")
            if number > 1 and len(roles) > 2:
                raise ValueError(
                    f"A case of {len(roles)} sides has one seat for each. A market needs two sides."
                )

    @classmethod
    def deals_ranked(cls, rules: BargainRules, seats: Mapping[str, int]) -> int:
        """In a market each seat has points of its own. Otherwise a side's ranking is made once, and kept."""
        rankings = sum(seats.values()) if max(seats.values()) > 1 else 1
        if not rules.scenarios:
            return rankings * int(rules.options**rules.issues)
        bonuses = max(len(side.bonuses) for side in rules.scenarios[0].sides)
        return rankings * rules.scenarios[0].deals * (1 + bonuses // _BONUSES_AS_SLOW_AS_A_RANKING)

    @classmethod
    def can_keep_apart(cls, seats: Sequence[Seat]) -> bool:
        roles = list(dict.fromkeys(seat.role for seat in seats))
        if len(seats) == len(roles):
            return super().can_keep_apart(seats)
        return can_keep_apart(*([seat for seat in seats if seat.role == role] for role in roles))


def _suits_a_role(name: str) -> bool:
    """It becomes part of a seat's name, and a cell of the result files."""
    return name.isprintable() and name[0].isalnum() and len(name) <= _LONGEST_ROLE and name != REFEREE
