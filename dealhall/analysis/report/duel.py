"""The report's chart of ranks, from the duel to each market."""

from itertools import groupby, islice

from dealhall.analysis.duel import Parting, partings
from dealhall.analysis.labels import opening
from dealhall.analysis.report.charts import MOST_IN_DETAIL, Chart, Palette, Section, label, palette_of
from dealhall.analysis.results import Results


def duel(results: Results) -> list[Section]:
    by_role = groupby(partings(results), key=lambda parting: (parting.duel, parting.role))
    charts = [
        _ranks(opening(results.labels.players(role, alone)), list(found), palette_of(results))
        for (alone, role), found in islice(by_role, MOST_IN_DETAIL)
    ]
    explanation = (
        "Each agent's rank by mean payoff, alone at one table and then among rivals. Neighbouring ranks can "
        "differ by chance. A pair is said to change places only where both of its tests are significant."
    )
    return [Section("duel", "The duel and the markets", explanation, charts)] if charts else []


def _ranks(title: str, found: list[Parting], palette: Palette) -> Chart:
    conditions, field = [found[0].duel, *(parting.market for parting in found)], found[0].ranks
    data = []
    for agent, (first, _) in field.items():
        ranks = [first, *(parting.ranks[agent][1] for parting in found)]
        data.append(
            {
                "name": label(agent),
                "mode": "lines+markers+text",
                "x": list(range(len(conditions))),
                "y": ranks,
                "text": [f"{label(agent)} ", *[""] * (len(conditions) - 2), f" {label(agent)}"],
                "textposition": ["middle left", *["middle right"] * (len(conditions) - 1)],
                "cliponaxis": False,
                "line": {"color": palette[agent]},
                "marker": {"size": 9},
                "hovertemplate": f"{label(agent)}: rank %{{y}}<extra></extra>",
            }
        )
    layout = {
        "height": 70 + 28 * len(field),
        "xaxis": {
            "tickvals": list(range(len(conditions))),
            "ticktext": [label(condition) for condition in conditions],
            "range": [-0.6, len(conditions) - 0.4],
        },
        "yaxis": {"range": [len(field) + 0.5, 0.5], "dtick": 1, "showgrid": False, "title": {"text": "rank"}},
    }
    notes = tuple((parting.market, parting.in_words()) for parting in found)
    return Chart(title, data, layout, notes)
