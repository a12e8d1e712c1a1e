"""Plans a study's blocks: each one's line-up, aliases and seed, and the order in which they are played."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, count, groupby

from dealhall.journal.plan import Place, Plan
from dealhall.journal.study import Condition, Study
from dealhall.market.game import rules_half
from dealhall.market.seeds import Draws, derive
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.study.rotation import Lineups

_PLANS_SORTED_AT_ONCE = 5000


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
    def __init__(self, study: Study, condition: Condition, first: int) -> None:
        self._replicates = max(len(entrant.replicates) or 1 for entrant in study.agents)
        self._game = study.game
        self._condition = condition
        self._first = first
        self._lineups = Lineups(study.game, study.agents, condition)

    def _replicate(self, index: int) -> int:
        """In turn, from 0. It slips by one where it would otherwise always meet the same line-ups."""
        kinds, period = self._replicates, self._lineups.period if self._condition.lineups == 1 else 1
        return (index + index // math.lcm(period, kinds) * (math.gcd(period, kinds) > 1)) % kinds

    def plan(self, index: int, lineup: int, after: Plan | None, met: dict[str, set[int]]) -> Plan:
        """`met` has the seeds of this block so far, for each owner that cannot be made to forget."""
        condition, replicate = self._condition, self._replicate(index)
        entrants = self._lineups[step := index * condition.lineups + lineup]
        known = [met.setdefault(e.owner, set()) for e in entrants if e.owner and e.can_remember]
        # Neither the condition's name nor its agents enter the seed: block 3 is the same days everywhere,
        # until somebody would know them. All who need a second market for block 3 then share that one.
        usual = derive(condition.seed, "block", index)
        seeds = chain([usual], (derive(usual, "again", number) for number in count(1)))
        seed = next(seed for seed in seeds if not any(seed in seen for seen in known))
        for seen in known:
            seen.add(seed)
        places = [self._lineups.seating.place(entrant, replicate) for entrant in entrants]
        return Plan(
            condition.name,
            index + 1,
            self._first + step * condition.episodes,
            condition.episodes,
            seed,
            condition.rules,
            aliased(self._game, places, seed),
            after,
            replicate + 1,
        )


def plans(study: Study) -> Iterator[Plan]:
    """Each condition's first block, then each one's second, and so on."""
    planners: dict[str, _Planner] = {}
    first = 1
    for condition in study.conditions:
        planners[condition.name] = _Planner(study, condition, first)
        first += condition.all_episodes
    for index in range(max(condition.blocks for condition in study.conditions)):
        met: dict[str, set[int]] = {}
        planned: dict[tuple[str | None, int], Plan] = {}
        for condition in study.conditions:
            for lineup in range(condition.lineups if index < condition.blocks else 0):
                plan = planners[condition.name].plan(
                    index, lineup, planned.get((condition.after, lineup)), met
                )
                planned[condition.name, lineup] = plan
                yield plan


def in_order_of_play(planned: Iterable[Plan], study: Study) -> Iterator[Plan]:
    """A confined agent is started afresh before it meets a market again. That is rare if many blocks are
    played in one condition and line-up before the same blocks are played in the next. Where the conditions
    are cases, it is rare if one line-up plays them all before the next does.
    """
    lineups = sum(condition.lineups for condition in study.conditions)
    if lineups == 1 or not any(entrant.confined for entrant in study.agents):
        yield from planned
        return
    at_once = max(1, _PLANS_SORTED_AT_ONCE // lineups)
    order = {condition.name: (index, condition) for index, condition in enumerate(study.conditions)}

    def place_in_batch(plan: Plan) -> tuple[int, ...]:
        index, condition = order[plan.condition]
        lineup = (plan.first - first[index]) // plan.length % condition.lineups
        return (plan.block, lineup, index) if are_cases else (index, lineup)

    are_cases = rules_half(study.game).round_robin and any(c.rules.get("scenarios") for c in study.conditions)
    first = list(accumulate((condition.all_episodes for condition in study.conditions), initial=1))
    for _, batch in groupby(planned, key=lambda plan: (plan.block - 1) // at_once):
        yield from sorted(batch, key=place_in_batch)
