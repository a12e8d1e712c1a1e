"""The report's chart of ranks, from the duel to each market."""

from itertools import groupby, islice
from typing import Any

from dealhall.analysis.duel import Parting, partings
from dealhall.analysis.labels import opening
from dealhall.analysis.report.charts import (
    MOST_IN_DETAIL,
    Chart,
    Section,
    figures,
    label,
    palette_of,
)
from dealhall.analysis.report.field import IN_PART, featured, own_agents
from dealhall.analysis.results import Results


def duel(results: Results) -> list[Section]:
    by_role = groupby(partings(results), key=lambda parting: (parting.duel, parting.role))
    charts, is_cut = [], False
    for (alone, role), group in islice(by_role, MOST_IN_DETAIL):
        found = list(group)
        field = featured(list(found[0].ranks), own_agents(results))
        colours = palette_of(results).among(field)
        charts.append(_ranks(opening(results.labels.players(role, alone)), found, field, colours))
        is_cut |= len(field) < len(found[0].ranks)
    explanation = (
        "Each agent's rank by mean payoff, alone at one table and then among rivals. Neighbouring ranks can "
        "differ by chance. A pair is said to change places only where both of its tests are significant."
    )
    return (
        [Section("duel", "The duel and the markets", explanation + IN_PART * is_cut, charts)]
        if charts
        else []
    )


def _ranks(title: str, found: list[Parting], field: list[str], palette: dict[str, str]) -> Chart:
    conditions = [found[0].duel, *(parting.market for parting in found)]
    ranks = {agent: [found[0].ranks[agent][0], *(one.ranks[agent][1] for one in found)] for agent in field}
    # Where some are left out, the rest are drawn in their order, and named with their ranks among all.
    heights = [
        {rank: 1 + sum(r < rank for r in one) for rank in one} for one in zip(*ranks.values(), strict=True)
    ]
    data: list[dict[str, Any]] = [
        {
            "name": label(agent),
            "mode": "lines+markers",
            "x": list(range(len(conditions))),
            "y": [height[rank] for height, rank in zip(heights, own, strict=True)],
            "text": own,
            "line": {"color": palette[agent]},
            "marker": {"size": 9},
            "hovertemplate": f"{label(agent)}: rank %{{text}}<extra></extra>",
        }
        | figures({"condition": conditions, "rank": own})
        for agent, own in ranks.items()
    ]
    data.append({"x": [], "y": [], "yaxis": "y2", "hoverinfo": "skip"})  # An axis needs a trace.
    layout = {
        "height": 70 + 28 * len(field),
        "xaxis": {
            "tickvals": list(range(len(conditions))),
            "ticktext": [label(condition) for condition in conditions],
            "range": [-0.2, len(conditions) - 0.8],
        },
        "yaxis": _names({agent: own[0] for agent, own in ranks.items()}, heights[0]),
        "yaxis2": _names({agent: own[-1] for agent, own in ranks.items()}, heights[-1])
        | {"overlaying": "y", "side": "right"},
    }
    notes = tuple((parting.market, parting.in_words()) for parting in found)
    return Chart(title, data, layout, notes)


def _names(ranks: dict[str, int], heights: dict[int, int]) -> dict[str, Any]:
    """An axis with the names at each rank."""
    places = sorted(set(ranks.values()))
    names = [f"{place}. {', '.join(one for one in ranks if ranks[one] == place)}" for place in places]
    ticks = {"tickvals": [heights[place] for place in places], "ticktext": list(map(label, names))}
    return ticks | {"range": [len(ranks) + 0.5, 0.5], "showgrid": False}
