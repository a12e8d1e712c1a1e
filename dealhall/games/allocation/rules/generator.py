"""Draws allocation scenarios with equal solo optima, at a chosen compatibility."""

import math
from functools import lru_cache

from dealhall.games.allocation.public.purchases import Pool, Project, Projects, best_within, joint_optimum
from dealhall.games.allocation.rules.settings import AllocationRules, Scenario
from dealhall.market.seeds import Draws

_MOST_SIDES = 600  # Then the nearest pair will do. `check_reachable` makes that all but impossible.
_PROBES = 8
_MOST_NEEDED = 6
_HIGHEST_REWARD = 10


def draw_scenario(rules: AllocationRules, seed: int) -> Scenario:
    pool = rules.pool
    _, pair = _search(pool, rules.compatibility, rules.tolerance, seed, _MOST_SIDES)
    sides = [[{"name": p.name, "needs": pool.named(p.needs), "reward": p.reward} for p in s] for s in pair]
    return Scenario.model_validate({"id": "drawn", "sides": sides, **rules.pool_facts})


def check_reachable(rules: AllocationRules) -> None:
    """Raise ValueError unless half the usual search finds a scenario on each of a few seeds."""
    for seed in range(_PROBES):
        if _search(rules.pool, rules.compatibility, rules.tolerance, seed, _MOST_SIDES // 2)[0]:
            wanted = f" within {rules.tolerance:g} of {rules.compatibility:g}" if rules.compatibility else ""
            raise ValueError(
                f"This pool and budget hardly ever give a scenario{wanted}. "
                "Change them, widen the tolerance, or bring scenarios of your own."
            )


@lru_cache(1024)  # Conditions share their seeds.
def _search(
    pool: Pool, target: float | None, tolerance: float, seed: int, most: int
) -> tuple[float, tuple[Projects, ...]]:
    """Try each new side with every earlier one of its solo optimum. Return the miss and the pair."""
    band = AllocationRules(compatibility=target, tolerance=tolerance)
    draws, by_solo = Draws(seed, "projects"), dict[int, list[Projects]]()
    best: tuple[float, tuple[Projects, ...]] = (math.inf, ())
    for _ in range(most):
        side = tuple(_project(pool, name, draws) for name in "abc")
        if not (solo := best_within(pool, side, pool.supply).reward):
            continue
        for other in by_solo.setdefault(solo, []):
            joint = sum(purchase.reward for purchase in joint_optimum(pool, other, side))
            if (miss := band.miss(joint / (2 * solo))) < best[0]:
                best = miss, (other, side)
                if not miss:
                    return best
        by_solo[solo].append(side)
    return best


def _project(pool: Pool, name: str, draws: Draws) -> Project:
    used = draws.shuffled(range(len(pool.resources)))[: draws.between(1, min(2, pool.kinds))]
    needs = tuple(draws.between(1, _MOST_NEEDED) * (index in used) for index in range(len(pool.resources)))
    return Project(name, needs, draws.between(1, _HIGHEST_REWARD))
