"""The arithmetic of the allocation game: what may be bought, what it earns, and the exact optima."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import add, le, mul
from typing import Any, NamedTuple, Self

MOST_PURCHASES = 2000  # Worth making, for one buyer. The joint optimum may look at every pair of them.
_ROUNDING = 1e-9

Amounts = tuple[int, ...]  # One for each of a pool's resources, in its order.


class Project(NamedTuple):
    name: str
    needs: Amounts
    reward: float  # A whole number in play.


Projects = tuple[Project, ...]


class Pool(NamedTuple):
    """What both buyers know."""

    resources: tuple[str, ...]
    supply: Amounts
    costs: tuple[float, ...]
    budget: float
    kinds: int

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> Self:
        supply = facts["supply"]
        costs = tuple(facts["costs"][resource] for resource in supply)
        return cls(tuple(supply), tuple(supply.values()), costs, facts["budget"], facts["kinds"])

    def projects(self, listed: Iterable[Mapping[str, Any]]) -> Projects:
        return tuple(Project(one["name"], self.amounts(one["needs"]), one["reward"]) for one in listed)

    def amounts(self, purchase: Mapping[str, int]) -> Amounts:
        return tuple(purchase.get(resource, 0) for resource in self.resources)

    def named(self, amounts: Amounts) -> dict[str, int]:
        return {resource: amount for resource, amount in zip(self.resources, amounts, strict=True) if amount}

    def fault(self, amounts: Amounts) -> str | None:
        """Why one buyer may not make this purchase. It may overdraw the supply."""
        if (kinds := len(amounts) - amounts.count(0)) > self.kinds:
            return f"has {kinds} kinds of resource, and {self.kinds} is the most"
        if (cost := sum(map(mul, amounts, self.costs))) > self.budget + _ROUNDING:
            return f"costs {cost:g}, which is over the budget of {self.budget:g}"
        return None

    def overdrawn(self, *purchases: Amounts) -> list[str]:
        demand = map(sum, zip(*purchases, strict=True))
        return [r for r, want, have in zip(self.resources, demand, self.supply, strict=True) if want > have]

    def left_by(self, amounts: Amounts) -> Amounts:
        return tuple(max(0, have - taken) for have, taken in zip(self.supply, amounts, strict=True))

    @property
    def nothing(self) -> Amounts:
        return (0,) * len(self.resources)


class Purchase(NamedTuple):
    reward: Any
    amounts: Amounts


@lru_cache(1024)
def purchases(pool: Pool, projects: Projects) -> list[Purchase]:
    """Every legal purchase that the projects can use up exactly, with the most that it earns, best first."""
    best: dict[Amounts, float] = {pool.nothing: 0}
    for project in projects:
        for amounts, reward in list(best.items()):
            while all(map(le, amounts := tuple(map(add, amounts, project.needs)), pool.supply)):
                if pool.fault(amounts):
                    break
                reward += project.reward
                best[amounts] = max(reward, best.get(amounts, 0))
            if len(best) > MOST_PURCHASES:
                raise ValueError(f"A buyer has over {MOST_PURCHASES:,} purchases to choose from.")
    return sorted((Purchase(r, a) for a, r in best.items()), key=lambda p: (-p.reward, sum(p.amounts)))


def best_within(pool: Pool, projects: Projects, limit: Amounts) -> Purchase:
    """With a purchase as the limit, its reward is what that earns. With the supply, the solo optimum."""
    return next(one for one in purchases(pool, projects) if all(map(le, one.amounts, limit)))


@lru_cache(1024)
def joint_optimum(pool: Pool, first: Projects, second: Projects) -> tuple[Purchase, Purchase]:
    """The purchases that earn most together. Of equals, the pair that leaves the poorer buyer best off."""
    best, most = (-1, 0), purchases(pool, second)[0].reward
    for one in purchases(pool, first):
        if one.reward + most < best[0]:
            break
        other = best_within(pool, second, pool.left_by(one.amounts))
        if (worth := (one.reward + other.reward, min(one.reward, other.reward))) > best:
            best, pair = worth, (one, other)
    return pair
