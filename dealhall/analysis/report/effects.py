"""The report's parts on a study's factors: their effects, charts of those, and the size of a next study."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, cycle, islice
from typing import Any

from dealhall.analysis.experiments.effects import Mean
from dealhall.analysis.experiments.series import Series
from dealhall.analysis.experiments.words import Wording
from dealhall.analysis.report.charts import COLOURS, Chart, Section, error_bars, label
from dealhall.analysis.report.page import Part, section_part
from dealhall.analysis.results import Results
from dealhall.journal.study import Factor, level_in_words

_MOST_SENTENCES, _MOST_ROWS, _MOST_CHARTS = 8, 60, 12


def effect_parts(results: Results, part: Callable[..., Part]) -> Iterator[Part]:
    if not (factors := results.study.factors):
        return
    words = Wording(results)
    experiment = words.experiment
    shared = {"words": words, "experiment": experiment, "most": _MOST_ROWS}
    yield part("effects", "Effects of the factors", sentences=words.in_short(_MOST_SENTENCES), **shared)
    views = [(s, some) for some in combinations(factors, min(2, len(factors))) for s in experiment.measures]
    drawn = (chart for series, some in views if (chart := _chart(words, series, some)))
    if charts := list(islice(drawn, _MOST_CHARTS)):
        explanation = (
            f"Each mean has its {words.level} interval, and an effect can be clear where they overlap."
        )
        explanation += " Payoffs are as earned, with luck left in." * bool(results.net_of_luck)
        explanation += " Lines that are not parallel suggest an interaction." * (len(factors) > 1)
        explanation += " level_means.csv has the rest." * (len(views) > _MOST_CHARTS)
        yield section_part(Section("level-means", "Means by level", explanation, charts))
    if experiment.forecasts:
        yield part("power", "The size of a next study", **shared)


def _chart(words: Wording, series: Series, factors: Sequence[Factor]) -> Chart | None:
    """The factor with more levels runs across, and the other has a line for each of its own."""
    across = max(factors, key=lambda factor: len(factor.levels))
    at, names = factors.index(across), tuple(factor.name for factor in factors)
    lines: dict[str, list[Mean]] = {}
    for mean in words.experiment.means:
        if mean.series is series and mean.term.factors == names:
            name = f"{names[1 - at]}={level_in_words(mean.term.levels[1 - at])}" if len(names) > 1 else ""
            lines.setdefault(name, []).append(mean)
    if not lines:
        return None
    colours, form = dict(zip(lines, cycle(COLOURS))), ".1%" if series.is_share else ",.4~g"
    data = [
        {
            "name": label(name),
            "mode": "lines+markers",
            # Each line is set a little to one side, so that the intervals do not hide each other.
            "x": [
                across.levels.index(m.term.levels[at]) + 0.1 * ((index + 0.5) / len(lines) - 0.5) for m in own
            ],
            "y": [mean.estimate.value for mean in own],
            "error_y": error_bars(((m.estimate.value, m.interval) for m in own), thickness=1, width=2),
            "line": {"color": colours[name]},
            "hovertemplate": f"{label(name)} %{{y:{form}}}<extra></extra>",
        }
        for index, (name, own) in enumerate(lines.items())
    ]
    ticks = [label(level_in_words(level)) for level in across.levels]
    upward: dict[str, Any] = {
        "title": {"text": "share" if series.is_share else label(series.measured_in or "mean")}
    }
    layout = {
        "height": 280,
        "xaxis": {"tickvals": list(range(len(ticks))), "ticktext": ticks, "range": [-0.4, len(ticks) - 0.6]}
        | {"title": {"text": label(across.name)}},
        "yaxis": upward | ({"tickformat": ".1~%"} if series.is_share else {}),
    }
    title = f"{words.measure(series)}, by {' and '.join(names)}"
    return Chart(title, data, layout, legend=colours if len(names) > 1 else {})
