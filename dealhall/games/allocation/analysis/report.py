"""The allocation game's own part of the report."""

from dealhall.analysis.measures import GameResults
from dealhall.analysis.report.charts import BLUE, GREEN, ORANGE, RED, VIOLET, Chart, Section
from dealhall.analysis.report.estimates import dots, grid, legend, row_axis
from dealhall.analysis.results import Results
from dealhall.games.allocation.analysis.measures import LOSSES

_ENDINGS = {"optimal": GREEN, "suboptimal": ORANGE, "overdrawn": RED}
# Findings have names like these measures', and count other things, over all episodes.
_TITLES = {
    "anchoring": "Poor plans repeated",
    "even_split": "Poor plans split evenly",
    "agreed": "Rounds agreed",
    "broken": "Agreements not kept",
    "diverged": "Rounds ended at odds",
}


def sections(results: Results) -> list[Section]:
    own = results.of_game
    assert own
    found = [
        Section(
            "efficiency",
            "Efficiency",
            "Efficiency is the two buyers' reward over the joint optimum, with its interval. A round is "
            "optimal, suboptimal, or overdrawn and so worth nothing.",
            [
                dots("Efficiency", own.named(["efficiency"]), {"efficiency": BLUE}, signed=False),
                _endings(own),
            ],
        )
    ]
    split = [*LOSSES, "gained_by_talk"]
    if measures := own.named(split):
        colours = dict(zip(split, (VIOLET, ORANGE, RED, GREEN), strict=True))
        explanation = (
            f"In points of efficiency, {own.scenarios_in_words(measures)}. "
            "Reasoning is what the oracle loses, knowing "
            "and deciding everything alone. Coordination is what two buyers lose beyond that, knowing "
            "everything. Information is what they lose beyond that when they must tell each other. The "
            "three add up to the distance from the optimum, and a part can be below zero. Talk's gain is "
            "over having none."
        )
        chart = dots("The distance from the optimum, and what talk gains", measures, colours, signed=True)
        key = legend(colours)
        table = grid(own, ["efficiency", *split], points=split)
        assert table
        table = table._replace(
            rows={c: row for c, row in table.rows.items() if any(m.condition == c for m in measures)}
        )
        found.append(Section("baselines", "Where the optimum is lost", explanation, [chart], key, table))
    readback = ["gained_by_readback", "mended_by_readback"]
    if table := grid(own, readback, points=readback):
        explanation = (
            "Against the same condition without it: the points of efficiency gained, and the fall in the "
            "share of agreements that were broken."
        )
        found.append(Section("readback", "The readback", explanation, grid=table))
    explanation = (
        "History is the efficiency gained over the same condition with a shifting partner, in points. "
        "A poor plan is a suboptimal round. Of those, the table gives the share that the next round repeats, "
        "with fixed projects, and the share in which both buy the same amount of whatever both buy. An "
        "agreement is not kept if a purchase departs from it. A round ends at odds if the two commit "
        "believing in different terms, so one whose misunderstanding was mended does not count. "
        "measures.csv calls these anchoring, even_split, broken and diverged."
    )
    failures = ["gained_by_history", "anchoring", "even_split", "agreed", "broken", "diverged"]
    return [
        *found,
        Section(
            "failures", "Failures", explanation, grid=grid(own, failures, points=failures[:1], titles=_TITLES)
        ),
    ]


def _endings(own: GameResults) -> Chart:
    rows = [name for name in own.conditions if (name, "optimal") in own.measures]
    data = [
        {
            "name": name,
            "type": "bar",
            "orientation": "h",
            "marker": {"color": colour},
            "y": list(range(len(rows))),
            "x": [100 * own.measures[row, name].value for row in rows],
            "hovertemplate": f"{name}: %{{x:.1f}}<extra></extra>",
        }
        for name, colour in _ENDINGS.items()
    ]
    across = {"range": [0, 100], "title": {"text": "percent"}}
    layout = {"barmode": "stack", "height": 70 + 23 * len(rows), "yaxis": row_axis(rows), "xaxis": across}
    return Chart("How rounds ended", data, layout, legend=_ENDINGS)
