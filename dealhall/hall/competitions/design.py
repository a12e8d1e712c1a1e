"""Turns a host's plan into the study of a final, with seats, line-ups and blocks that suit its field."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic import BaseModel

from dealhall.journal.plan import Place
from dealhall.journal.study import Condition, Study
from dealhall.market.game import rules_half
from dealhall.protocol.registry import short_name
from dealhall.study.agents import own_agents
from dealhall.study.authoring import Tables, authoring_of
from dealhall.study.preflight import prepared
from dealhall.study.rotation import Lineups
from dealhall.study.stand_ins import usual_stand_in

ENTRIES = "entries"  # The folder.
MOST_WHO_ALL_MEET = 50  # In a round robin, as `check_design` has it.
_FEWEST_UNITS = 6  # Cases or blocks. With fewer, no difference is significant.
_MARKET_SEATS = 8  # In each role.
# Each line-up needs fresh processes. Beyond so many, opponents are drawn by lot.
_ROUND_ROBIN_LINEUPS, _OTHER_LINEUPS = 400, 45
_DRAWN_BY_LOT = 10  # Times the size. Then each game has a new case, and needs no fresh process.
_GRANTS = {"memory_gib": 1, "processes": 64}  # As in practice.
_HUB = {"move_seconds": 20, "join_seconds": 120}  # More than in practice.


class Part(BaseModel):
    """The drawn cases, a built-in case, or the cases of one uploaded file."""

    name: str
    hidden: bool
    scenarios: str | None = None  # As a study names them. None means drawn.
    cases: dict[str, dict[str, int]] = {}  # By name, with their seats.
    episodes: int = 1


class Plan(BaseModel):
    game: str
    parts: list[Part]
    size: int  # Blocks for each entrant, in each role of each case.
    house: list[str]  # As `use` names them.

    def case_names(self, *, hidden: bool) -> list[str]:
        return [name for part in self.parts if part.hidden == hidden for name in part.cases]

    @property
    def all_must_meet(self) -> bool:
        """In a round robin each drawn case counts as much as a fixed one. With opponents by lot, there would
        be so many that the fixed ones counted for nothing.
        """
        return rules_half(self.game).round_robin and len({not part.scenarios for part in self.parts}) > 1

    @property
    def fixed_cases(self) -> int | None:
        """How many cases a round robin's score rests on, if none is drawn."""
        if rules_half(self.game).round_robin and all(part.scenarios for part in self.parts):
            return sum(len(part.cases) for part in self.parts)
        return None

    @property
    def roles_played(self) -> int:
        """By one entrant, at most."""
        seats = [one for part in self.parts for one in part.cases.values()]
        if rules_half(self.game).round_robin:
            return max(map(len, seats))
        return len(authoring_of(self.game).roles or {role for one in seats for role in one})


def study_tables(plan: Plan, entrants: int, title: str, seed: int) -> Tables:
    design = _RoundRobin if rules_half(plan.game).round_robin else _Seated
    agents, conditions = design(plan, entrants).tables()
    # More at once would only slow each bot's moves.
    hub = _HUB | {"blocks_at_once": min(128, max(16, 4 * (os.cpu_count() or 1)))}
    top = {"game": plan.game, "title": title, "seed": seed, "hub": hub}
    return top | {"agents": agents, "conditions": conditions}


def with_enough_blocks(tables: Tables, plan: Plan, study: Study) -> Tables:
    """Line-ups in which an entrant would meet itself are skipped, so turns by lot can fall unevenly."""
    resolved, conditions = iter(study.conditions), []
    for table, part in zip(tables["conditions"], plan.parts, strict=True):
        own = list(islice(resolved, len(part.cases)))
        needed = (_blocks_to_seat_all(study, one, plan.size) for one in own if table["lineups"] == "rotate")
        conditions.append(table | {"blocks": max([table["blocks"], *needed])})
    return tables | {"conditions": conditions}


def _blocks_to_seat_all(study: Study, condition: Condition, size: int) -> int:
    owed = Counter({one.who: size for one in study.agents if one.entry and condition.has(one)})
    lineups, blocks = Lineups(study.game, study.agents, condition), 0
    while owed:  # A study is refused if any entrant has no line-up at all.
        owed -= Counter(one.who for one in lineups[blocks])
        blocks += 1
    return blocks


def _field() -> dict[str, Any]:
    return {"name": "(entrants)", "entries": ENTRIES, **_GRANTS}  # No bot's name has brackets.


def _rules(plan: Plan, part: Part) -> dict[str, Any]:
    return {"scenarios": part.scenarios} if part.scenarios else dict(authoring_of(plan.game).rules)


def _extras(use: str | None, count: int, role: str | None = None) -> Iterator[dict[str, Any]]:
    """House bots for seats that would otherwise be empty."""
    for number in range(1, count + 1):
        name = f"{short_name(use or '')} ({role or 'extra'} {number})"
        yield {"name": name, "use": use} | ({"roles": [role]} if role else {})


class _RoundRobin:
    """Each case names its own sides, and has one seat for each."""

    def __init__(self, plan: Plan, entrants: int) -> None:
        self._plan = plan
        self._extras = max(0, plan.roles_played - entrants - len(plan.house))
        self._pool = entrants + len(plan.house) + self._extras

    def tables(self) -> tuple[list[Tables], list[Tables]]:
        extras = _extras(own_agents(rules_half(self._plan.game).public)[0], self._extras)
        agents = [_field(), *({"use": use} for use in self._plan.house), *extras]
        return agents, [self._condition(part) for part in self._plan.parts]

    def _condition(self, part: Part) -> Tables:
        plan, pool, sides = self._plan, self._pool, [len(seats) for seats in part.cases.values()]
        table: Tables = {} if part.scenarios else {"name": part.name}
        if pool ** max(sides) <= _ROUND_ROBIN_LINEUPS or (plan.all_must_meet and not part.scenarios):
            # Among several cases, repeating one adds no certainty, so it is enough to reach the size.
            repeats = part.scenarios and sum(len(one.cases) for one in plan.parts) > 1
            games_a_block = math.perm(pool - 1, min(sides) - 1) if repeats else 1
            blocks = math.ceil(plan.size / games_a_block)
            if plan.fixed_cases and plan.fixed_cases < _FEWEST_UNITS:
                # Too few cases to compare by, so the report and the entrants' pages compare by blocks.
                blocks = max(blocks, min(plan.size, _FEWEST_UNITS))
            table |= {"lineups": "all", "blocks": blocks}
        else:
            blocks = plan.size * pool * (1 if part.scenarios else _DRAWN_BY_LOT)
            table |= {"lineups": "rotate", "blocks": blocks}
        return table | {"rules": _rules(plan, part)}


class _Seated:
    """The game names the roles. It fixes their seats too, unless it is a market."""

    def __init__(self, plan: Plan, entrants: int) -> None:
        self._plan, self._entrants = plan, entrants
        self._game, self._authoring = rules_half(plan.game), authoring_of(plan.game)
        self._roles = self._authoring.roles_for(None)
        self._others: list[Tables] = []
        for use in plan.house:
            able = (kind.roles if (kind := prepared(use)) else ()) or self._roles
            if roles := [role for role in able if role in self._roles]:
                self._others.append({"use": use, "roles": roles})
        for role in self._game.public.roles:
            wanted = max(self._house_seats(role, self._seats(part)) for part in plan.parts)
            opponents = () if role in self._roles else self._authoring.opponents
            extra = opponents[0] if opponents else usual_stand_in(self._game, role)
            self._others += _extras(extra, wanted - sum(role in one["roles"] for one in self._others), role)

    def tables(self) -> tuple[list[Tables], list[Tables]]:
        agents = [_field() | {"roles": self._roles}, *self._others]
        return agents, [self._condition(part) for part in self._plan.parts]

    @staticmethod
    def _seats(part: Part) -> dict[str, int]:
        return next(iter(part.cases.values()))

    def _house_seats(self, role: str, seats: Mapping[str, int]) -> int:
        """An entrant takes one seat of a game, so a small field cannot fill them all."""
        if role not in self._roles:
            return seats.get(role, 0)
        return min(seats.get(role, 0), sum(seats.get(one, 0) for one in self._roles) - self._entrants)

    def _is_market(self, part: Part) -> bool:
        """It seats as many as come, and keeps an entrant's roles from each other's tables."""
        if part.scenarios or self._authoring.seats:
            return False
        rules = self._game.rules_type(**self._authoring.rules)
        many = dict.fromkeys(self._roles, _MARKET_SEATS)
        places = [Place("", role, "", n, {}, 0, True, n + 1) for role in many for n in range(_MARKET_SEATS)]
        fits = self._game.default_seats(rules, many) == many
        return fits and self._game.can_keep_apart([place.as_seat() for place in places])

    def _condition(self, part: Part) -> Tables:
        seats, size = self._seats(part), self._plan.size
        pools = {
            role: self._entrants * (role in self._roles) + sum(role in one["roles"] for one in self._others)
            for role in seats
        }
        if self._is_market(part):
            seats = {role: min(pool, _MARKET_SEATS) for role, pool in pools.items()}
        if math.prod(math.comb(pools[role], count) for role, count in seats.items()) <= _OTHER_LINEUPS:
            lineups, blocks = "all", size
        else:
            lineups, blocks = "rotate", size * max(math.ceil(pools[r] / count) for r, count in seats.items())
        table = {"name": part.name, "seats": seats, "lineups": lineups, "blocks": blocks}
        return table | {"episodes": part.episodes, "rules": _rules(self._plan, part)}
