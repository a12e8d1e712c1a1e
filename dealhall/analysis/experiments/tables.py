"""The result tables of a study with factors. The manual explains their columns."""

from collections.abc import Iterable, Iterator

from dealhall.analysis.experiments.design import Term
from dealhall.analysis.experiments.effects import experiment_of
from dealhall.analysis.experiments.series import Series
from dealhall.analysis.intervals import Interval
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import FIGURE, FINE, P_VALUE, ResultTable, Row, ends, typed
from dealhall.journal.study import Level, level_in_words


def has_factors(results: Results) -> bool:
    return bool(results.study.factors)


def crossed(levels: Iterable[Level]) -> str:
    return " × ".join(map(level_in_words, levels))


def _about(series: Series, term: Term, interval: Interval = None) -> Row:
    row: Row = {"measure": series.name, "measured_in": series.measured_in or None}
    row |= {"factors": crossed(term.factors), "level": crossed(term.levels), "against": crossed(term.against)}
    return row | dict(zip(("ci_low", "ci_high"), ends(interval), strict=True))


def _effects(results: Results) -> Iterator[Row]:
    if not has_factors(results):
        return
    experiment = experiment_of(results)
    for one in (*experiment.planned, *experiment.unplanned):
        row = _about(one.series, one.term, one.interval)
        row |= {"within": one.within or None, "planned": one.is_planned, "verdict": one.verdict}
        row |= {"p": one.p, "p_holm": one.p_holm, "unit": one.design.unit}
        if found := one.estimate:
            row |= {"effect": found.value, "units": found.units}
            row |= {"std_error": found.error, "df": found.freedom} if one.interval else {}
        yield row | {"paired": one.design.is_paired(one.term.factors)}


def _means(results: Results) -> Iterator[Row]:
    for series, term, found, interval in experiment_of(results).means if has_factors(results) else ():
        yield _about(series, term, interval) | {"mean": found.value, "units": found.units}


def _power(results: Results) -> Iterator[Row]:
    for one in experiment_of(results).forecasts if has_factors(results) else ():
        row = _about(one.effect.series, one.effect.term) | {"unit": one.effect.design.unit}
        row |= {"effect": one.size, "power": one.power, "tests": one.tests, "detectable": one.detectable}
        row |= {"units": one.effect.estimate and one.effect.estimate.units}
        yield row | dict(zip(("needed", "needed_low", "needed_high"), one.need or (), strict=False))


_TERM = typed(str, "measure measured_in factors level")
EFFECTS = ResultTable(
    {**_TERM, **typed(str, "against within"), **typed(FINE, "effect ci_low ci_high std_error"), "df": FIGURE}
    | {**typed(P_VALUE, "p p_holm"), "verdict": str, **typed(bool, "planned paired")}
    | {"unit": str, "units": int},
    _effects,
)
LEVEL_MEANS = ResultTable({**_TERM, **typed(FINE, "mean ci_low ci_high"), "units": int}, _means)
POWER = ResultTable(
    {**_TERM, "against": str, "effect": FINE, "power": FIGURE, "tests": int, "unit": str}
    | {**typed(int, "needed needed_low needed_high units"), "detectable": ".4g"},
    _power,
)
