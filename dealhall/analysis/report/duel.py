"""The report's chart of ranks, from the duel to each market."""

from itertools import groupby

from dealhall.analysis.duel import Parting, partings
from dealhall.analysis.report.charts import Chart, Palette, Section, label
from dealhall.analysis.results import Results


def duel(results: Results, palette: Palette) -> list[Section]:
    by_role = groupby(partings(results), key=lambda parting: parting.duel.role)
    charts = [_ranks(list(found), palette) for _, found in by_role]
    explanation = (
        "Each agent's rank by mean payoff, alone at one table and then among rivals. Neighbouring ranks can "
        "differ by chance. A pair is said to change places only where both of its tests are significant."
    )
    return [Section("duel", "The duel and the markets", explanation, charts, [])] if charts else []


def _ranks(found: list[Parting], palette: Palette) -> Chart:
    boards = [found[0].duel, *(parting.market for parting in found)]
    data = []
    for agent in (score.agent for score in boards[0].scores):
        ranks = [board.rank(agent) if agent in board.by_block else None for board in boards]
        data.append(
            {
                "name": label(agent),
                "mode": "lines+markers+text",
                "x": list(range(len(boards))),
                "y": ranks,
                "text": [f"{label(agent)} ", *[""] * (len(boards) - 2), f" {label(agent)}"],
                "textposition": ["middle left", *["middle right"] * (len(boards) - 1)],
                "cliponaxis": False,
                "line": {"color": palette[agent]},
                "marker": {"size": 9},
                "hovertemplate": f"{label(agent)}: rank %{{y}}<extra></extra>",
            }
        )
    most = max(len(board.scores) for board in boards)
    layout = {
        "height": 70 + 28 * most,
        "xaxis": {
            "tickvals": list(range(len(boards))),
            "ticktext": [label(board.condition) for board in boards],
            "range": [-0.6, len(boards) - 0.4],
        },
        "yaxis": {"range": [most + 0.5, 0.5], "dtick": 1, "showgrid": False, "title": {"text": "rank"}},
    }
    notes = tuple((parting.market.condition, parting.in_words()) for parting in found)
    return Chart(f"{boards[0].role.capitalize()}s", data, layout, notes)
