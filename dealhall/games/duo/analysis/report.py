"""The duo battle's own part of the report."""

from dealhall.analysis.report.charts import (
    BLUE,
    Cell,
    Chart,
    Grid,
    Palette,
    Section,
    error_bars,
    figures,
    label,
)
from dealhall.analysis.report.estimates import PERCENT, cell, dots
from dealhall.analysis.results import Results
from dealhall.games.duo.analysis.measures import CHARACTERS_A_TOKEN, COSTS, GAIN, DuoResults

_MEAN, _WHOLE = (",.1f", 1, ""), (",.0f", 1, "")
_WINS = {
    "won": ("Won", PERCENT),
    "messages": ("Messages", _MEAN),
    "characters": ("Characters", _WHOLE),
    "tokens": ("Tokens, estimated", _WHOLE),
    "model_tokens": ("Model tokens", _WHOLE),
    "battle_turns": ("Battle turns", _MEAN),
}
_TEAMWORK = {
    "partner_hits": ("Hits on partner", (".2f", 1, "")),
    "played_share": ("Announcements played", PERCENT),
    "wrong_share": ("Claims wrong", PERCENT),
    "corrected_share": ("Wrong claims corrected", PERCENT),
}


def sections(results: Results) -> list[Section]:
    own = results.of_game
    assert isinstance(own, DuoResults)
    colours = Palette(own.conditions)
    explanation = (
        "The home team's win rate, with its interval, against what its talk cost in one battle. Messages are "
        "says, offers, acceptances and rejections. Characters are text, and typed plans as compact JSON. "
        f"Tokens are an estimate: one for every {CHARACTERS_A_TOKEN} characters of a message. Shared state "
        "is not counted as talk. A tie is no win. Void battles are left out of every rate."
    )
    charts = [_against(own, cost, colours) for cost in COSTS if own.named([cost])]
    table = _table(own, _WINS, ("tied", "void"))
    table.columns.append("Battles")
    for name, cells in table.rows.items():
        cells.append(Cell(f"{len(own.counted(name)):,}"))
    found = [
        Section("wins", "Wins and the cost of talk", explanation, charts, colours if charts else {}, table)
    ]
    if gains := own.named([GAIN]):
        explanation = (
            f"The home team's win rate less its rate with no talk, {own.scenarios_in_words(gains)}. "
            "A difference whose interval holds 0 is not shown to differ. "
            "Intervals are not corrected for their number."
        )
        chart = dots("Points of win rate", gains, {GAIN: BLUE}, signed=True)
        chart = Chart(chart.title, chart.data, chart.layout, tuple(own.gains()))
        found.append(Section("gains", "Against no talk", explanation, [chart], {}))
    if own.named(["won"]):
        explanation = (
            "Of the home team. Hits are moves that took HP from the partner, in one battle. An announcement "
            "is a player's last word on its own choice in a battle turn. Claims are about type "
            "effectiveness, and are checked against the simulator's chart."
        )
        table = _table(own, _TEAMWORK, ("claims", "wrong_claims", "corrected"))
        found.append(Section("teamwork", "Teamwork", explanation, [], {}, table))
    return found


def _table(
    own: DuoResults, measures: dict[str, tuple[str, tuple[str, int, str]]], counts: tuple[str, ...]
) -> Grid:
    shown = {name: how for name, how in measures.items() if own.named([name])}
    rows = {
        condition: [
            *(cell(own.measures.get((condition, name)), *form) for name, (_, form) in shown.items()),
            *(Cell(f"{own.count(condition, name):,}") for name in counts),
        ]
        for condition in own.conditions
    }
    titles = [name.replace("_", " ").capitalize() for name in counts]
    return Grid([*(title for title, _ in shown.values()), *titles], rows)


def _against(own: DuoResults, cost: str, colours: Palette) -> Chart:
    spent = own.named([cost])
    widest = max(measure.value for measure in spent) or 1
    data = []
    for index, measure in enumerate(spent):
        won, colour = own.measures[measure.condition, "won"], colours[measure.condition]
        # Conditions of one cost, such as nothing, are set a little apart so that neither hides the other.
        twins = [n for n, other in enumerate(spent) if other.value == measure.value]
        aside = 0.04 * widest * (twins.index(index) - (len(twins) - 1) / 2)
        rate = cell(won, *PERCENT)
        tip = f"{label(measure.condition)}: %{{y:.1%}} for {measure.value:,.1f} {cost}"
        data.append(
            {
                "name": label(measure.condition),
                **figures({cost: [measure.value], "win rate": [rate.text], "interval": [rate.small]}),
                "mode": "markers",
                "x": [measure.value + aside],
                "y": [won.value],
                "error_y": error_bars([(won.value, won.interval)], thickness=1.5, width=3, color=colour),
                "marker": {"color": colour, "size": 9},
                "hovertemplate": f"{tip}<extra></extra>",
            }
        )
    layout = {
        "height": 300,
        "xaxis": {"title": {"text": f"{cost} in a battle"}, "range": [-0.1 * widest, 1.1 * widest]},
        "yaxis": {"tickformat": ".0%", "range": [-0.03, 1.03], "title": {"text": "win rate"}},
    }
    return Chart(cost.capitalize() + ", estimated" * (cost == "tokens"), data, layout)
