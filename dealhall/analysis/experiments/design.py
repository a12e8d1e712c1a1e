"""Finds a study's independent units, which conditions share them, and the contrasts of its factors."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from dealhall.analysis.experiments.contrasts import Estimate, Group, estimate
from dealhall.analysis.intervals import Ratio, Values
from dealhall.journal.plan import Plan
from dealhall.journal.study import Condition, Factor, Level, Study

Block = tuple[str, int]  # A condition's name, and a number from 1.


class Term(NamedTuple):
    """A main effect or an interaction. With nothing in `against`, it is the mean at those levels."""

    factors: tuple[str, ...]
    levels: tuple[Level, ...]
    against: tuple[Level, ...] = ()


def effect_terms(factors: Sequence[Factor]) -> Iterator[Term]:
    """Every pair of a factor's levels, and then the interactions, which are against the first levels."""
    for factor in factors:
        for against, level in combinations(factor.levels, 2):
            yield Term((factor.name,), (level,), (against,))
    for order in range(2, len(factors) + 1):
        for some in combinations(factors, order):
            for levels in product(*(factor.levels[1:] for factor in some)):
                yield Term(tuple(f.name for f in some), levels, tuple(f.levels[0] for f in some))


def mean_terms(factors: Sequence[Factor]) -> Iterator[Term]:
    for some in (*combinations(factors, 1), *combinations(factors, 2)):
        for levels in product(*(factor.levels for factor in some)):
            yield Term(tuple(factor.name for factor in some), levels)


def _linked(links: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    """For each thing, one that stands for all that it is linked to."""
    parents: dict[Hashable, Hashable] = {}

    def root(one: Hashable) -> Hashable:
        while (parent := parents.setdefault(one, one)) != one:
            parents[one] = parents[parent]
            one = parent
        return one

    for first, second in links:
        parents[root(first)] = root(second)
    return {one: root(one) for one in list(parents)}


def _unit_of(study: Study, conditions: Sequence[Condition]) -> str:
    if study.people:
        return "market"
    if any(len(one.replicates) > 1 and any(c.has(one) for c in conditions) for one in study.agents):
        return "replicate"
    return "case" if len({c.stratum.case for c in conditions if c.stratum} - {""}) > 1 else "block"


def _units(unit: str, conditions: Mapping[str, Condition], plans: Sequence[Plan]) -> dict[Block, Hashable]:
    """Blocks are one unit if they really played one market, or if one was handed the other's records."""
    links: list[tuple[Block, Hashable]] = []
    for plan in plans:
        block, condition = (plan.condition, plan.block), conditions[plan.condition]
        if unit == "market":
            links.append((block, block))
        elif unit == "replicate":
            links.append((block, plan.replicate))
        elif unit == "case" and condition.stratum and condition.stratum.case:
            links.append((block, condition.stratum.case))
        else:
            links.append((block, plan.seed))
            if condition.after in conditions:
                links.append((block, (condition.after, plan.block)))
    roots = _linked(links)
    return {block: roots[block] for block, _ in links}


class Design:
    """A cell is one stratum at one level of each factor. Cases that are units lie within a cell."""

    def __init__(self, study: Study, conditions: Sequence[Condition], plans: Iterable[Plan]) -> None:
        named = {condition.name: condition for condition in conditions}
        self.unit = _unit_of(study, conditions)
        self.is_one_case = self.unit == "block" and all(
            len(c.rules.get("scenarios") or ()) == 1 for c in conditions
        )
        self._factors = study.factors
        self._combinations = list(product(*(factor.levels for factor in study.factors)))
        numbers, strata = {levels: at for at, levels in enumerate(self._combinations)}, dict[Hashable, int]()
        cells = {}
        for name, condition in named.items():
            assert condition.stratum
            key = condition.stratum.table if self.unit == "case" else condition.stratum
            first = strata.setdefault(key, len(strata)) * len(numbers)
            cells[name] = first + numbers[tuple(condition.levels[f.name] for f in study.factors)]
        self._strata = len(strata)
        units = _units(self.unit, named, [plan for plan in plans if plan.condition in named])
        self._lay_out(cells, units)
        self._weights: dict[Term, Values] = {}

    def _lay_out(self, cells: Mapping[str, int], units: Mapping[Block, Hashable]) -> None:
        every = range(self._strata * len(self._combinations))
        roots = _linked((cells[name], ("unit", unit)) for (name, _), unit in units.items())
        members: dict[Hashable, list[int]] = {}
        for cell in every:
            members.setdefault(roots.get(cell, cell), []).append(cell)
        self._members = list(members.values())
        place = {cell: (at, row) for at, own in enumerate(self._members) for row, cell in enumerate(own)}
        self._group_of = np.array([place[cell][0] for cell in every])
        columns: list[dict[Hashable, int]] = [{} for _ in self._members]
        blocks: dict[str, dict[int, int]] = {}
        played: list[set[Hashable]] = [set() for _ in every]
        for (name, block), unit in units.items():
            own = columns[place[cells[name]][0]]
            blocks.setdefault(name, {})[block - 1] = own.setdefault(unit, len(own))
            played[cells[name]].add(unit)
        self._widths = [len(own) or 1 for own in columns]
        self._played = [max(len(played[cell]) for cell in own) for own in self._members]
        self._places = {
            name: (*place[cells[name]], np.array([*own.items()]).T) for name, own in blocks.items()
        }

    def is_paired(self, factors: Iterable[str]) -> bool:
        """Whether these factors' levels were all tried on shared units."""
        groups = self._group_of.reshape(self._strata, *(len(factor.levels) for factor in self._factors))
        axes = (at for at, factor in enumerate(self._factors, start=1) if factor.name in factors)
        return not any(np.ptp(groups, axis=axis).any() for axis in axes)

    def estimate(
        self, ratios: Mapping[str, Ratio], terms: Sequence[Term], *, of_shares: bool = False
    ) -> list[Estimate | None]:
        """From each condition's totals and counts by block."""
        groups, weights = self.weighed(ratios, terms)
        if not weights.any():
            return [None] * len(terms)
        return estimate(groups, weights, self._played, of_shares=of_shares)

    def weighed(self, ratios: Mapping[str, Ratio], terms: Sequence[Term]) -> tuple[list[Group], Values]:
        """The cells, and each term's weights for them. The strata that have any value count equally."""
        groups = self._groups(ratios)
        counted = np.zeros(len(self._group_of), bool)
        for group in groups:
            counted[group.cells] = group.counts.any(axis=1)
        strata = counted.reshape(self._strata, -1).any(axis=1)
        shares = strata / max(strata.sum(), 1)
        return groups, np.kron(shares, np.array([self._weights_of(term) for term in terms]))

    def _groups(self, ratios: Mapping[str, Ratio]) -> list[Group]:
        sums = [np.zeros((2, len(own), n)) for own, n in zip(self._members, self._widths, strict=True)]
        for name in (name for name in ratios if name in self._places):
            at, row, (blocks, columns) = self._places[name]
            known = blocks < len(ratios[name].counts)  # A market may have begun, and have no result yet.
            for into, values in zip(sums[at], ratios[name], strict=True):
                np.add.at(into[row], columns[known], values[blocks[known]])
        groups = [Group(cells, *own) for cells, own in zip(self._members, sums, strict=True)]
        return groups if self.unit == "block" else [self._each_once(group) for group in groups]

    def _each_once(self, group: Group) -> Group:
        """Each unit counts by its mean, as if it had its cell's usual number of episodes."""
        cells, totals, counts = group
        counted, strata = counts > 0, np.array(cells) // len(self._combinations)
        # Cases differ too much for one level to have some that another lacks.
        for stratum in set(strata) if self.unit == "case" else ():
            counted[strata == stratum] &= counted[strata == stratum].all(axis=0)
        usual = (counts * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
        even = counted * usual[:, None]
        return Group(cells, even * totals / np.maximum(counts, 1), even)

    def _weights_of(self, term: Term) -> Values:
        """Over one stratum's cells. The levels of the other factors count equally."""
        if term not in self._weights:
            weights: Values = np.ones(1)
            for factor in self._factors:
                own = np.full(len(factor.levels), 1 / len(factor.levels))
                if factor.name in term.factors:
                    at = term.factors.index(factor.name)
                    own = np.array(
                        [
                            (one == term.levels[at]) - (one in term.against[at : at + 1])
                            for one in factor.levels
                        ]
                    )
                weights = np.outer(weights, own).ravel()
            self._weights[term] = weights
        return self._weights[term]
