"""The bargain game's sections of the report."""

from collections.abc import Iterator
from dataclasses import replace

from dealhall.analysis.kit import Results, Row, Section
from dealhall.analysis.labels import figure, places_for
from dealhall.analysis.report.charts import MOST_IN_DETAIL, Cell, Grid, palette_of
from dealhall.analysis.report.estimates import PERCENT, cell
from dealhall.analysis.report.field import IN_PART, WHOLE_UP_TO, featured, own_agents
from dealhall.games.bargain.analysis.charts import deals_chart, path_chart
from dealhall.games.bargain.analysis.measures import ALL, BargainResults
from dealhall.protocol.games import listed

_MOST_PATHS = 6  # Charts of one condition.
_NONE = Cell("·")
_MEASURES = {
    "agreed": ("Agreed", PERCENT),
    "efficient": ("On the frontier", PERCENT),
    "frontier_distance": ("To the frontier", (".3f", 1, "")),
    "nash_distance": ("To Nash", (".3f", 1, "")),
    "worse_than_no_deal": ("Worse than no deal", PERCENT),
    "missed_interest": ("Shared interest missed", PERCENT),
}
_BY_SIDE = [
    "Agreed",
    "Payoff",
    "Score",
    "First offer",
    "To the frontier",
    "To Nash",
    "Could add",
    "Worse than no deal",
]


def sections(results: Results) -> Iterator[Section]:
    own = results.of_game
    assert isinstance(own, BargainResults)
    played = [name for name in own.conditions if own.samples.get(name)]
    sides: dict[str, list[Row]] = {name: [] for name in played}
    for (name, _, _), row in own.sides.items():
        sides[name].append(row)
    yield Section(
        "cases",
        "By case",
        "All but the agreement rate and the payoffs are of deals alone. Distances are straight lines, before "
        "any cost of delay, with each side's range as 1: from the least that it can get, with a deal or "
        "without, to the most. In a market, the rate is of the matches that could be made, and each deal is "
        "measured against its own table's frontier." + f" {own.left_out_in_words}".rstrip(),
        grid=Grid(
            [*(title for title, _ in _MEASURES.values()), "Mean payoff, by side"],
            {name: _case(own, name, sides[name]) for name in played},
            "Case",
        ),
    )
    rest = f" These are the first {MOST_IN_DETAIL} cases. sides.csv and concessions.csv have them all."
    yield Section(
        "sides",
        "By side",
        "A larger dot stands for more deals. A path is the mean worth of an agent's offers to itself, over "
        "the talks still going in that round. “Could add” is the most that a side could have had on top of "
        "its deal, with no other side worse off." + rest * (len(played) > MOST_IN_DETAIL),
        parts=[
            _detail(results, own, number, name, sides[name])
            for number, name in enumerate(played[:MOST_IN_DETAIL], start=1)
        ],
    )


def _places(rows: list[Row], role: str) -> int:
    own = (row for row in rows if row["role"] == role)
    return places_for(row[key] or 0 for row in own for key in ("mean_payoff", "first_offer"))


def _case(own: BargainResults, name: str, rows: list[Row]) -> list[Cell]:
    cells = {key: cell(own.measures.get((name, key)), *form) for key, (_, form) in _MEASURES.items()}
    for key in ("efficient", "frontier_distance", "nash_distance") if name in own.inexact else ():
        cells[key] = cells[key]._replace(small="not exact")
    whole = [row for row in rows if row["agent"] == ALL]
    payoffs = " · ".join(figure(row["mean_payoff"], _places(rows, row["role"])) for row in whole)
    return [*cells.values(), Cell(payoffs, tip=" · ".join(row["side"] for row in whole))]


def _detail(results: Results, own: BargainResults, number: int, name: str, rows: list[Row]) -> Section:
    palette, roles = palette_of(results), own.conditions[name].rules["roles"]
    charts = [deals_chart(own.samples[name], own.deals[name])]
    ranked = list(dict.fromkeys([*(one.agent for one in results.overall.standings), *palette]))
    is_cut = False
    offering = {role for (condition, role, _), path in own.paths.items() if path and condition == name}
    for side, role in (one for one in enumerate(roles[:_MOST_PATHS]) if one[1] in offering):
        played = {row["agent"] for row in rows if row["role"] == role and row["agent"] != ALL}
        drawn = set(featured([a for a in ranked if a in played], own_agents(results)))
        is_cut |= len(played) > WHOLE_UP_TO
        legend = palette.among(drawn)
        charts.append(replace(path_chart(own, name, role, side, legend), legend=legend))
    grid = {f"{row['side']}: {row['agent']}": _side(row, _places(rows, row["role"])) for row in rows}
    words = f"Payoffs are plain means, in {results.labels.settings[name].unit}." + IN_PART * is_cut
    if silent := [row["side"] for row in rows if row["agent"] == ALL and row["role"] not in offering]:
        words += f" There is no path for {listed(silent)}, who made no offers."
    return Section(f"case-{number}", name, words, charts, grid=Grid(_BY_SIDE, grid, "Side and agent"))


def _side(row: Row, places: int) -> list[Cell]:
    forms = {"mean_payoff": places, "score": 3, "first_offer": places}
    forms |= {"frontier_distance": 3, "nash_distance": 3, "could_add": places}
    return [
        Cell(f"{row['agreement_rate']:.1%}", tip=f"{row['deals']:,} of {row['n']:,}"),
        *(_NONE if row[key] is None else Cell(figure(row[key], n)) for key, n in forms.items()),
        Cell(f"{row['worse_than_no_deal']:,} of {row['deals']:,}"),
    ]
