"""Tests each factor and interaction on each measure. The manual gives the method."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

from dealhall.analysis.experiments.contrasts import Estimate
from dealhall.analysis.experiments.design import Design, Term, effect_terms, mean_terms
from dealhall.analysis.experiments.means import level_interval
from dealhall.analysis.experiments.names import Subject, planned, subjects
from dealhall.analysis.experiments.power import USUAL_POWER, Need, detectable, need
from dealhall.analysis.experiments.series import Series, read_series
from dealhall.analysis.intervals import Interval
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import holm
from dealhall.analysis.table_format import OncePerSource
from dealhall.journal.study import Condition, Study

# With more, only a planned measure has each agent's, and none each stratum's.
_MOST_AGENTS, _MOST_STRATA = 20, 24
# The effect worth finding: on a share, and as a part of any other mean.
_USUAL_SHARE, _USUAL_PART = 0.05, 0.1


@dataclass(frozen=True)
class Effect:
    series: Series
    term: Term
    design: Design
    within: str  # One table of conditions or one case, or empty for all.
    is_planned: bool
    estimate: Estimate | None  # None if some condition has no value.
    interval: Interval
    p: float | None
    p_holm: float | None = None
    verdict: str = "too_few"

    @property
    def is_shown(self) -> bool:
        return self.verdict in ("higher", "lower")


class Mean(NamedTuple):
    series: Series
    term: Term
    estimate: Estimate
    interval: Interval


class Forecast(NamedTuple):
    effect: Effect
    size: float | None  # Of the effect to find. None if there is nothing to scale one by.
    power: float
    tests: int
    need: Need | None
    detectable: float | None


def tested(
    design: Design, series: Series, terms: Sequence[Term], alpha: float, within: str = ""
) -> Iterator[Effect]:
    """Each is unplanned, and has no verdict until its family is corrected."""
    estimates = design.estimate(series.ratios, terms, of_shares=series.is_share)
    for term, found in zip(terms, estimates, strict=True):
        effect = Effect(series, term, design, within, False, found, None, None)
        if not found:
            yield replace(effect, verdict="undefined")
        elif design.is_one_case and found.units > 1 and not found.spread:
            yield replace(effect, verdict="repeats")  # Its blocks are one observation, many times over.
        else:
            widest = _widest(effect)
            yield replace(effect, interval=_within(found.interval(alpha), -widest, widest), p=found.p)


def _widest(effect: Effect) -> float:
    return 2.0 ** (len(effect.term.factors) - 1) if effect.series.is_share else math.inf


def corrected(family: Sequence[Effect], alpha: float) -> list[Effect]:
    effects = list(family)
    p_values = {index: one.p for index, one in enumerate(effects) if one.p is not None}
    for index, p_holm in zip(p_values, holm(list(p_values.values())), strict=True):
        effects[index] = replace(
            effects[index], p_holm=p_holm, verdict=_verdict(effects[index], p_holm, alpha)
        )
    return effects


def _verdict(effect: Effect, p_holm: float, alpha: float) -> str:
    """Student's test leans on normal data where units are few, so a test of signs must be able to agree."""
    found = effect.estimate
    assert found
    if not (found.value or found.spread):
        return "identical"
    # A replicate's mean of blocks is near enough to normal.
    enough = found.least_p <= alpha or (effect.design.unit == "replicate" and bool(found.spread))
    if p_holm <= alpha and enough:
        return "higher" if found.value > 0 else "lower"
    is_small = found.units < fewest_units(effect, alpha)
    return "too_few" if p_holm <= alpha or (is_small and not enough) else "tie"


def fewest_units(effect: Effect, alpha: float) -> int:
    """In each condition, for a verdict."""
    if effect.design.unit == "replicate":
        return 2
    paired = effect.design.is_paired(effect.term.factors)
    return next(n for n in count(2) if 2 / (2**n if paired else math.comb(2 * n, n)) <= alpha)


def _within(interval: Interval, low: float, high: float) -> Interval:
    return interval and (max(interval[0], low), min(interval[1], high))


def _unplanned(study: Study) -> list[Subject]:
    """An agent that is alone in its role has that role's results."""
    known = list(dict.fromkeys(one for some in subjects(study).values() for one in some))
    agents = {(one.role, one.agent) for one in known if one.agent}
    few = len({agent for _, agent in agents}) <= _MOST_AGENTS
    people, roles = {one.name for one in study.agents if one.human}, [role for role, _ in agents]
    return [
        one
        for one in sorted(known, key=lambda one: bool(one.agent))
        if not one.agent or (few and one.agent not in people and (people or roles.count(one.role) > 1))
    ]


def _strata(study: Study) -> dict[str, list[Condition]]:
    tables = {c.stratum.table for c in study.conditions if c.stratum}
    strata: dict[str, list[Condition]] = {}
    for condition in study.conditions:
        own = condition.stratum
        assert own
        name = "/".join(filter(None, (own.table * (len(tables) > 1), own.case)))
        strata.setdefault(name, []).append(condition)
    return strata


class Experiment:
    """The planned measures' main effects and two-way interactions are one family. All else is another."""

    def __init__(self, results: Results, also: Collection[Subject] = ()) -> None:
        self.study = study = results.journal.header.study  # With the conditions that nobody has played.
        self.alpha, self._sizes, self._plans = study.statistics.alpha, planned(study), results.plans
        self.design, self.strata = Design(study, study.conditions, self._plans), _strata(study)
        self.series = read_series(results, dict.fromkeys([*self._sizes, *also, *_unplanned(study)]))
        self.measures = [one for one in self.series if self._sizes.keys() & one.stands_for]
        self._terms = list(effect_terms(study.factors))
        self._low_order = [term for term in self._terms if len(term.factors) <= 2]
        family = (one for series in self.measures for one in self.on(series))
        self.planned = corrected([replace(one, is_planned=True) for one in family], self.alpha)

    def on(self, series: Series) -> list[Effect]:
        """Its main effects and two-way interactions, uncorrected."""
        return list(tested(self.design, series, self._low_order, self.alpha))

    @cached_property
    def unplanned(self) -> list[Effect]:
        found: list[Effect] = []
        for series in self.series:
            terms = self._terms[len(self._low_order) :] if series in self.measures else self._low_order
            found += tested(self.design, series, terms, self.alpha) if terms else ()
        for name, conditions in self.strata.items() if 1 < len(self.strata) <= _MOST_STRATA else ():
            design = Design(self.study, conditions, self._plans)
            for series in self.measures:
                if any(condition.name in series.ratios for condition in conditions):
                    found += tested(design, series, self._low_order, self.alpha, name)
        return corrected(found, self.alpha)

    @cached_property
    def means(self) -> list[Mean]:
        """Of the planned measures, at each level and each pair of levels."""
        terms, found = list(mean_terms(self.study.factors)), []
        for series in self.measures:
            groups, weights = self.design.weighed(series.ratios, terms)
            for term, own, mean in zip(
                terms, weights, self.design.estimate(series.ratios, terms), strict=True
            ):
                if mean:
                    interval = level_interval(series, groups, own, mean.units, self.alpha)
                    found.append(Mean(series, term, mean, interval))
        return found

    @cached_property
    def forecasts(self) -> list[Forecast]:
        return self.forecast(self.planned)

    def forecast(
        self, effects: Sequence[Effect], size: float | None = None, power: float = USUAL_POWER
    ) -> list[Forecast]:
        """Each test is held to Holm's strictest level, as it is if it alone has an effect to find.

        Effects that were not planned are taken to join the family.
        """
        family = [*self.planned, *(one for one in effects if not one.is_planned)]
        tests = sum(one.estimate is not None for one in family) or 1
        alpha, found = self.alpha / tests, []
        sizes = {series: size or self._size_of(series) for series in {one.series for one in effects}}
        for one in effects:
            own, needed, least = sizes[one.series], None, None
            if one.estimate:
                fewest = fewest_units(one, self.alpha)
                needed = need(one.estimate, own, alpha, power, fewest) if own else None
                least = detectable(one.estimate, alpha, power) if one.verdict != "too_few" else None
                least = least if least and least <= _widest(one) else None
            found.append(Forecast(one, own, power, tests, needed, least))
        return found

    def _size_of(self, series: Series) -> float | None:
        if given := [size for one in series.stands_for if (size := self._sizes.get(one))]:
            return min(given)
        if series.is_share:
            return _USUAL_SHARE
        (mean,) = self.design.estimate(series.ratios, [Term((), ())])
        return float(f"{_USUAL_PART * abs(mean.value):.1g}") or None if mean else None


experiment_of = OncePerSource[Results, Experiment](Experiment)
