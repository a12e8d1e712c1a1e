"""Says what an experiment shows, and no more than its tests support."""

from collections import Counter
from collections.abc import Iterator

from dealhall.analysis.experiments.design import Term
from dealhall.analysis.experiments.effects import Effect, Forecast, experiment_of
from dealhall.analysis.experiments.names import MATCH_RATE, PAYOFF
from dealhall.analysis.experiments.power import MOST_UNITS
from dealhall.analysis.experiments.series import Series
from dealhall.analysis.labels import USUAL_PLACES, figure, opening, places_for
from dealhall.analysis.results import Results
from dealhall.base.words import counted
from dealhall.journal.study import level_in_words
from dealhall.protocol.games import listed

_MOST_NAMED = 6
_IN_COUNTS = {
    "tie": "not significant",
    "identical": "zero in every {}",
    "too_few": "short of {}s for a verdict",
    "undefined": "without a value at some level",
    "repeats": "the same in every {}",
}


def _steps(term: Term) -> list[tuple[str, str]]:
    """For each factor, its level and the one that it is set against."""
    return [
        (f"{name}={level_in_words(level)}", f"{name}={level_in_words(against)}")
        for name, level, against in zip(*term, strict=True)
    ]


class Wording:
    def __init__(self, results: Results) -> None:
        self._results, self.experiment = results, experiment_of(results)
        self.unit = self.experiment.design.unit
        self.level = f"{100 - 100 * self.experiment.alpha:g}%"
        self._places: dict[Series, int] = {}

    def measure(self, series: Series) -> str:
        what, role, agent = series.subject
        results = self._results
        words = f"share {results.game.matched_word}" if what == MATCH_RATE else what.replace("_", " ")
        whose = agent or "people" * bool(results.study.people and what in (PAYOFF, MATCH_RATE))
        sides = {results.labels.side(name, role) for name in series.ratios}
        side = f" as {sides.pop() if len(sides) == 1 else role}" * bool(role)
        unit = f" ({series.measured_in})" * bool(series.measured_in and not results.labels.unit)
        return opening(words) + f" of {whose}" * bool(whose) + side + unit

    def amount(self, series: Series, value: float, sign: str = "") -> str:
        """A difference of shares is in percentage points."""
        if series.is_share:
            return figure(100 * value, 1, sign)
        if series not in self._places:
            is_fine = self._results.game.fractional or series.subject.what != PAYOFF
            means = (ratio.value for ratio in series.ratios.values() if ratio.units)
            self._places[series] = places_for(means) if is_fine else USUAL_PLACES
        return figure(value, self._places[series], sign)

    def unit_of(self, series: Series) -> str:
        return "percentage points" if series.is_share else series.measured_in

    def size(self, series: Series, value: float) -> str:
        return f"{self.amount(series, value)} {self.unit_of(series)}".strip()

    def span(self, one: Effect) -> str:
        return " to ".join(self.amount(one.series, end, "+") for end in one.interval or ())

    def contrast(self, term: Term) -> str:
        steps = zip(_steps(term), term.against, strict=True)
        return " × ".join(f"{level} vs {level_in_words(against)}" for (level, _), against in steps)

    def verdict(self, one: Effect) -> str:
        return {
            "tie": "not shown to differ" if len(one.term.factors) == 1 else "no interaction shown",
            "too_few": f"cannot say: too few {self.unit}s" + " differ" * (self._has_many(one)),
            "undefined": "cannot say: no value at some level",
            "repeats": "no test: every block repeats it",
            "identical": f"zero in every {self.unit}",
        }.get(one.verdict, one.verdict)

    def _has_many(self, one: Effect) -> bool:
        return bool(one.estimate and 2.0 ** (1 - one.estimate.units) <= self.experiment.alpha)

    def sentence(self, one: Effect) -> str:
        """For a main effect or a two-way interaction that has a value."""
        assert one.estimate
        (level, against), *others = _steps(one.term)
        value, what = one.estimate.value, self.measure(one.series)
        change = f"{self.size(one.series, abs(value))} {'higher' if value > 0 else 'lower'}"
        doubt = f"{self.level} interval {self.span(one)}" if one.interval else f"in every {self.unit}"
        if not others:
            return f"{what} is {change} with {level} than with {against} ({doubt})."
        return (
            f"{what}: the effect of {level} against {against} is {change} with {others[0][0]} "
            f"than with {others[0][1]} ({doubt})."
        )

    def in_short(self, most: int) -> list[str]:
        """The effects that are shown, interactions first since they qualify the rest, and then the others."""
        family = self.experiment.planned
        told = [
            e for e in family if e.is_shown or (e.verdict == "repeats" and e.estimate and e.estimate.value)
        ]
        chosen = sorted(told, key=lambda one: one.p_holm or 0)[:most]
        chosen = sorted((one for one in told if one in chosen), key=lambda one: -len(one.term.factors))
        rest = Counter(
            "significant" if one.is_shown else _IN_COUNTS[one.verdict].format(self.unit)
            for one in family
            if one not in chosen
        )
        lines = [self.sentence(one) for one in chosen]
        if any(one.verdict == "repeats" for one in chosen):
            lines.append(
                "Where every block repeats a result there is no test, and it speaks of this case alone."
            )
        if rest.keys() == {_IN_COUNTS["tie"]}:
            other, total = "other " * bool(chosen), rest.total()
            lines.append(
                f"None of the {total} {other}planned effects is significant."
                if total > 1
                else f"The {other}planned effect is not significant."
            )
        elif rest:
            counts = listed([f"{n} {'is' if n == 1 else 'are'} {words}" for words, n in rest.items()])
            lines.append(f"Of the {'other ' * bool(chosen)}planned effects, {counts}.")
        return lines

    def scope(self) -> str:
        experiment = self.experiment
        factors = [factor.name for factor in experiment.study.factors]
        apart = [name for name in factors if not experiment.design.is_paired([name])]
        if self.unit == "market":
            words = "The unit was the market, and levels were compared between groups of people."
        elif not apart:
            words = f"The unit was the {self.unit}, and levels were compared on the same {self.unit}s."
        else:
            words = (
                f"The unit was the {self.unit}. The levels of {listed(apart)} did not all play the same "
                f"{self.unit}s, and only those with the same draws were paired."
            )
        if len(strata := list(experiment.strata)) > 1:
            named = listed(strata) if len(strata) <= _MOST_NAMED else f"{len(strata):,} conditions and cases"
            words += f" Effects were averaged over {named}."
        return words

    def needed(self, one: Forecast) -> str:
        if not one.need:
            found = one.effect.estimate
            cause = "no spread" if found and found.units > 1 else f"too few {self.unit}s"
            if found and found.spread:
                cause = "no effect is named"
            return f"cannot say: {cause if found else 'no value at some level'}"
        units, low, high = (f"{n:,}" if n else f"over {MOST_UNITS:,}" for n in one.need)
        return units + f" ({low} to {high})" * (low != high)

    def on_power(self, forecasts: list[Forecast]) -> Iterator[str]:
        tests, power = forecasts[0].tests, forecasts[0].power
        yield (
            f"{opening(self.unit)}s in each condition, for {100 * power:g}% power at a level of "
            f"{self.experiment.alpha:g}" + f" shared among {tests} tests" * (tests > 1) + "."
        )
        if pilots := [found.units for one in forecasts if (found := one.effect.estimate) and one.need]:
            yield (
                f"They rest on the spread of {counted(min(pilots), self.unit)} here. In brackets is the "
                "likely range that this leaves. Rare large values can put the need above it."
            )


def effects_in_short(results: Results) -> list[str]:
    """For the terminal. Empty if the study has no factors."""
    return Wording(results).in_short(3) if results.study.factors else []


def method_in_words(results: Results) -> str:
    """Empty if the study has no factors."""
    if not (factors := results.study.factors):
        return ""
    words = Wording(results)
    family = sum(one.p is not None for one in words.experiment.planned)
    crossed = listed([f"{f.name} ({', '.join(map(level_in_words, f.levels))})" for f in factors])
    design = (
        f"The factors {crossed} were fully crossed." if len(factors) > 1 else f"The factor was {crossed}."
    )
    return (
        f"{design} {words.scope()} Each effect was a contrast of equally weighted condition means, with a "
        "two-sided t-test (Welch–Satterthwaite degrees of freedom where units were not shared), and Holm's "
        f"correction over the {counted(family, 'planned test')}. An effect's interval is that of its "
        "test, uncorrected and with no allowance for skew."
        + " For a share, the standard error of both allowed for one more episode going the other way in each "
        "condition." * any(one.is_share for one in words.experiment.series)
    )
