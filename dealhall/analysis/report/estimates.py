"""Charts and tables of a game's own measures, each with its interval."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dealhall.analysis.measures import GameResults, Measure
from dealhall.analysis.report.charts import GREY, Cell, Chart, Grid, Palette, Section, error_bars, label
from dealhall.analysis.results import Results
from dealhall.base.errors import UserError, suggest

PERCENT = ".1f", 100, "%"  # The form, scale and unit of a cell.


def words(name: str) -> str:
    return name.replace("_", " ")


def legend(colours: Mapping[str, str]) -> dict[str, str]:
    return {words(name): colour for name, colour in colours.items()}


def row_axis(rows: Sequence[str]) -> dict[str, Any]:
    """The first row is at the top."""
    ticks = {"tickvals": list(range(len(rows))), "ticktext": [label(row) for row in rows]}
    return ticks | {"showgrid": False, "range": [len(rows) - 0.5, -0.5]}


def dots(
    title: str, measures: Sequence[Measure], colours: Mapping[str, str], *, signed: bool, percent: bool = True
) -> Chart:
    """A row for each condition, and in it a dot and an interval for each measure."""
    rows = list(dict.fromkeys(measure.condition for measure in measures))
    scale, data = 100 if percent else 1, []
    for index, (name, colour) in enumerate(colours.items()):
        own = [measure for measure in measures if measure.name == name]
        spans = ((measure.value, measure.interval) for measure in own)
        data.append(
            {
                "name": label(words(name)),
                "mode": "markers",
                "x": [scale * measure.value for measure in own],
                "y": [rows.index(m.condition) + 0.6 * ((index + 0.5) / len(colours) - 0.5) for m in own],
                "error_x": error_bars(spans, scale, thickness=1.5, width=0, color=colour),
                "marker": {"color": colour, "size": 8},
                "hovertemplate": f"{words(name)}: %{{x:.{1 if percent else 2}f}}<extra></extra>",
            }
        )
    across: dict[str, Any] = {
        "showgrid": True,
        "title": {"text": "mean" if not percent else "percentage points" if signed else "percent"},
    }
    across |= (
        {"zeroline": True, "zerolinecolor": GREY, "rangemode": "tozero"} if signed else {"range": [0, 102]}
    )
    height = max(130, 70 + len(rows) * (14 + 9 * len(colours)))
    return Chart(title, data, {"height": height, "xaxis": across, "yaxis": row_axis(rows)})


def measure_section(results: Results, title: str, explanation: str, names: Sequence[str]) -> Section:
    """Some of the game's shares and means by condition, with their intervals, as charts and a table."""
    own = results.of_game
    known = [*own.shares, *own.means] if own else []
    if unknown := [name for name in names if name not in known]:
        raise UserError(
            f"The section {title!r} shows {unknown[0]!r}, which is no measure. {suggest(unknown[0], known)}"
        )
    id = re.sub(r"\W+", "-", title.casefold())
    if not own:
        return Section(id, title, explanation)
    colours = Palette(name for name in names if own.named([name]))
    shares = {name: colour for name, colour in colours.items() if name in own.shares}
    charts = [dots("Shares", own.named(list(shares)), shares, signed=False)] if shares else []
    for name in (name for name in colours if name not in shares):
        heading = words(name).capitalize()
        charts.append(dots(heading, own.named([name]), {name: colours[name]}, signed=True, percent=False))
    return Section(id, title, explanation, charts, legend(colours), grid(own, names))


def every_measure(results: Results) -> list[Section]:
    """For a game that has no sections of its own."""
    own, explanation = results.of_game, "Over each condition's episodes, with intervals."
    return [measure_section(results, "Measures", explanation, [*own.shares, *own.means])] if own else []


def cell(measure: Measure | None, form: str, scale: int = 1, unit: str = "") -> Cell:
    if not measure:
        return Cell("·")
    value, *ends = (
        format(scale * x, form).replace("-", "−") for x in (measure.value, *(measure.interval or ()))
    )
    return Cell(value + unit, " to ".join(ends), f"n = {measure.n:,}")


def grid(
    results: GameResults,
    names: Sequence[str],
    *,
    points: Sequence[str] = (),
    titles: Mapping[str, str] | None = None,
) -> Grid | None:
    """Shares in percent, `points` as signed percentage points, and the rest as they are."""
    names = [name for name in names if results.named([name])]
    forms = dict.fromkeys(results.shares, PERCENT) | dict.fromkeys(points, ("+.1f", 100, ""))
    rows = {
        condition: [cell(results.measures.get((condition, n)), *forms.get(n, (".2f", 1, ""))) for n in names]
        for condition in results.conditions
        if any((condition, name) in results.measures for name in names)
    }
    return (
        Grid([(titles or {}).get(name) or words(name).capitalize() for name in names], rows) if rows else None
    )
