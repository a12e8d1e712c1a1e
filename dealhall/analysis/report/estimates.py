"""Charts and tables of a game's own measures, each with its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

from dealhall.analysis.measures import GameResults, Measure
from dealhall.analysis.report.charts import GREY, Cell, Chart, Grid, label


def words(name: str) -> str:
    return name.replace("_", " ")


def legend(colours: Mapping[str, str]) -> dict[str, str]:
    return {words(name): colour for name, colour in colours.items()}


def row_axis(rows: Sequence[str]) -> dict[str, Any]:
    """The first row is at the top."""
    ticks = {"tickvals": list(range(len(rows))), "ticktext": [f"{label(row)} " for row in rows]}
    return ticks | {"showgrid": False, "range": [len(rows) - 0.5, -0.5]}


def dots(title: str, measures: Sequence[Measure], colours: Mapping[str, str], *, signed: bool) -> Chart:
    """A row for each condition, and in it a dot and an interval for each measure."""
    rows = list(dict.fromkeys(measure.condition for measure in measures))
    data = []
    for index, (name, colour) in enumerate(colours.items()):
        own = [measure for measure in measures if measure.name == name]
        ends = [measure.interval or (measure.value, measure.value) for measure in own]
        data.append(
            {
                "mode": "markers",
                "x": [100 * measure.value for measure in own],
                "y": [rows.index(m.condition) + 0.6 * ((index + 0.5) / len(colours) - 0.5) for m in own],
                "error_x": {
                    "array": [100 * (high - m.value) for m, (_, high) in zip(own, ends, strict=True)],
                    "arrayminus": [100 * (m.value - low) for m, (low, _) in zip(own, ends, strict=True)],
                    "thickness": 1.5,
                    "width": 0,
                    "color": colour,
                },
                "marker": {"color": colour, "size": 8},
                "hovertemplate": f"{words(name)}: %{{x:.1f}}<extra></extra>",
            }
        )
    across: dict[str, Any] = {
        "showgrid": True,
        "title": {"text": "percentage points" if signed else "percent"},
    }
    across |= (
        {"zeroline": True, "zerolinecolor": GREY, "rangemode": "tozero"} if signed else {"range": [0, 102]}
    )
    height = 70 + len(rows) * (14 + 9 * len(colours))
    return Chart(title, data, {"height": height, "xaxis": across, "yaxis": row_axis(rows)})


def grid(results: GameResults, names: Sequence[str], *, points: Sequence[str] = ()) -> Grid | None:
    """Shares in percent, `points` as signed percentage points, and the rest as they are."""
    names = [name for name in names if results.named([name])]

    def cell(measure: Measure | None) -> Cell:
        if not measure:
            return Cell("·")
        form = (
            "{:+.1f}" if measure.name in points else "{:.1f}" if measure.name in results.shares else "{:.2f}"
        )
        scale = 100 if measure.name in (*points, *results.shares) else 1
        value, *ends = (
            form.format(scale * x).replace("-", "−") for x in (measure.value, *(measure.interval or ()))
        )
        return Cell(value + "%" * (measure.name in results.shares), " to ".join(ends), f"n = {measure.n:,}")

    rows = {
        condition: [cell(results.measures.get((condition, name))) for name in names]
        for condition in results.conditions
        if any((condition, name) in results.measures for name in names)
    }
    return Grid([words(name).capitalize() for name in names], rows) if rows else None
