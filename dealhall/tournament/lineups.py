"""Plans each block: its seed, which agents play, and behind which aliases."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from dealhall.broker.plan import Place, Plan, Who
from dealhall.market.seeds import Draws, derive
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.tournament.study import Condition, Study


class Rotation:
    """Every way to choose `seats` of `agents`, once each, in an order that is fair wherever it is cut.

    The subsets come in families: one subset drawn at random, and then all its shifts around the roster.
    Every agent plays equally often in each family.
    """

    def __init__(self, agents: int, seats: int, draws: Draws) -> None:
        self.size = math.comb(agents, seats)
        self._agents = agents
        self._seats = seats
        self._draws = draws
        self._subsets: list[tuple[int, ...]] = []
        self._seen: set[tuple[int, ...]] = set()

    def __getitem__(self, index: int) -> tuple[int, ...]:
        index %= self.size
        while len(self._subsets) <= index:
            first = self._draws.shuffled(range(self._agents))[: self._seats]
            shifts = {tuple(sorted((a + s) % self._agents for a in first)): None for s in range(self._agents)}
            family = [subset for subset in shifts if subset not in self._seen]
            self._seen.update(family)
            self._subsets += _evenly(family, self._agents)
        return self._subsets[index]


def _evenly(family: list[tuple[int, ...]], agents: int) -> Iterator[tuple[int, ...]]:
    """Next comes the subset whose agents have played least."""
    played = [0] * agents
    while family:
        family.remove(subset := min(family, key=lambda subset: sum(played[agent] ** 2 for agent in subset)))
        for agent in subset:
            played[agent] += 1
        yield subset


def aliased(game: str, places: list[Place], seed: int) -> tuple[Place, ...]:
    """Shuffled, so that neither an alias nor the order of the tables gives a strategy away.

    A game's referee takes the last seat.
    """
    named = []
    for role, group in groupby(places, key=lambda place: place.role):
        mixed = enumerate(Draws(seed, "aliases", role).shuffled(group), start=1)
        named += [replace(place, seat=f"{role}-{number}") for number, place in mixed]
    if word := public_half(game).alias:  # Roles are secret.
        mixed = enumerate(Draws(seed, "aliases").shuffled(named), start=1)
        named = [replace(place, seat=f"{word}-{number}") for number, place in mixed]
    return (*named, *[Place(REFEREE, REFEREE, REFEREE, 0)] * bool(public_half(game).referee))


class _Planner:
    def __init__(self, study: Study, condition: Condition, first: int, after: "_Planner | None") -> None:
        self._replicates = {entrant.who: entrant.replicates or [{}] for entrant in study.agents}
        self._game = study.game
        self._condition = condition
        self._first = first
        self._after = after
        self._rotations = {
            role: Rotation(len(agents), condition.seats[role], Draws(condition.seed, "line-ups", role))
            for role, agents in condition.roster.items()
        }

    def _replicate(self, index: int) -> int:
        """In turn, from 0. It slips by one where it would otherwise always meet the same line-ups."""
        count = max(map(len, self._replicates.values()))
        period = math.prod(rotation.size for rotation in self._rotations.values()) // self._condition.lineups
        return (index + index // math.lcm(period, count) * (math.gcd(period, count) > 1)) % count

    def plan(self, index: int, lineup: int) -> Plan:
        condition = self._condition
        # Neither the condition's name nor its agents enter the seed: block 3 is the same days everywhere.
        seed = derive(condition.seed, "block", index)
        places: list[Place] = []
        period, step, replicate = 1, index * condition.lineups + lineup, self._replicate(index)
        for role, rotation in self._rotations.items():
            # All roles step on every block. Slipping by one after each joint cycle reaches every combination.
            subset = rotation[step + step // math.lcm(period, rotation.size) * (period > 1)]
            period *= rotation.size
            roster = list(condition.roster[role].items())
            for agent in subset:
                name, options = roster[agent]
                replicates = self._replicates[Who(name, role)]
                options = options | replicates[replicate % len(replicates)]
                places.append(Place("", role, name, agent, options))
        first = self._first + step * condition.episodes
        after = self._after.plan(index, lineup) if self._after else None
        return Plan(
            condition.name,
            index + 1,
            first,
            condition.episodes,
            seed,
            condition.rules,
            aliased(self._game, places, seed),
            after,
            replicate + 1,
        )


def plans(study: Study) -> Iterator[Plan]:
    """In the order of play: each condition's first block, then each one's second, and so on."""
    planners: dict[str, _Planner] = {}
    first = 1
    for condition in study.conditions:
        planners[condition.name] = _Planner(study, condition, first, planners.get(condition.after or ""))
        first += condition.all_episodes
    for index in range(max(condition.blocks for condition in study.conditions)):
        for condition in study.conditions:
            for lineup in range(condition.lineups if index < condition.blocks else 0):
                yield planners[condition.name].plan(index, lineup)
