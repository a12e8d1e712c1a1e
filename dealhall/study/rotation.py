"""Chooses which agents play each block of a condition."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice

from dealhall.journal.plan import AgentId, Place
from dealhall.journal.study import Condition, Entrant
from dealhall.market.game import rules_half
from dealhall.market.seeds import Draws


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


class Placing:
    """Puts a condition's programs in places, marked with what the rules must know to keep play fair."""

    def __init__(self, agents: Sequence[Entrant], condition: Condition) -> None:
        self._condition = condition
        playing = [entrant for entrant in agents if condition.has(entrant)]
        sides = [{e.owner for e in playing if e.role == role} for role in condition.roster]
        # An owner that has its roles to itself is ranked against nobody, and may meet itself.
        ranked = {owner for side in sides if len(side) > 1 for owner in side if owner}
        entries = Counter(entrant.owner for entrant in playing)
        self.apart = [] if condition.self_play else sorted(one for one in ranked if entries[one] > 1)
        self._numbers: dict[str | None, int] = {owner: n for n, owner in enumerate(self.apart, start=1)}
        self._listed = {
            AgentId(name, role): index
            for role, names in condition.roster.items()
            for index, name in enumerate(names)
        }

    def place(self, entrant: Entrant, replicate: int) -> Place:
        replicates = entrant.replicates or [{}]
        options = self._condition.options_of(entrant) | replicates[replicate % len(replicates)]
        marks = bool(entrant.owner), self._numbers.get(entrant.owner, 0)
        return Place("", entrant.role, entrant.name, self._listed[entrant.who], options, 0, *marks)


class Lineups:
    """A condition's line-ups in the order of play, less any in which an agent must not meet itself."""

    def __init__(self, game: str, agents: Sequence[Entrant], condition: Condition) -> None:
        self.seating = Placing(agents, condition)
        self._game = rules_half(game)
        entrants = {entrant.who: entrant for entrant in agents}
        self._rosters = [
            [entrants[AgentId(name, role)] for name in names] for role, names in condition.roster.items()
        ]
        self._rotations = [
            Rotation(len(names), condition.seats[role], Draws(condition.seed, "line-ups", role))
            for role, names in condition.roster.items()
        ]
        self._no_mirror = condition.no_mirror
        self.leaves_some_out = bool(self.seating.apart) or condition.no_mirror
        self.period = math.prod(rotation.size for rotation in self._rotations)
        self._fair_steps: list[int] = []
        self._more_fair_steps = filter(self.is_fair, count())

    def at_step(self, step: int) -> list[Entrant]:
        chosen, period = [], 1
        for roster, rotation in zip(self._rosters, self._rotations, strict=True):
            # All roles step on every block. Slipping by one after each joint cycle reaches every combination.
            subset = rotation[step + step // math.lcm(period, rotation.size) * (period > 1)]
            period *= rotation.size
            chosen += [roster[index] for index in subset]
        return chosen

    def is_fair(self, step: int) -> bool:
        entrants = self.at_step(step)
        if self._no_mirror and len({entrant.name for entrant in entrants}) == 1:
            return False
        return self._game.can_keep_apart([self.seating.place(e, 0).as_seat() for e in entrants])

    def __getitem__(self, index: int) -> list[Entrant]:
        if not self.leaves_some_out:
            return self.at_step(index)
        self._fair_steps += islice(self._more_fair_steps, max(0, index + 1 - len(self._fair_steps)))
        return self.at_step(self._fair_steps[index])
