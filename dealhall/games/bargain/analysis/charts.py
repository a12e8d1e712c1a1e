"""The report's charts of one condition: its deals against the frontier, and its concession paths."""

from collections.abc import Sequence
from typing import Any

from dealhall.analysis.report.charts import GREEN, GREY, RED, VIOLET, Chart, label
from dealhall.games.bargain.analysis.measures import BargainResults, Deal
from dealhall.games.bargain.analysis.scale import share_of
from dealhall.games.bargain.analysis.tables import Ending

KEY = "● a deal on the frontier, ○ one short of it, ▼ one worse than no deal, ☆ Nash point, ✕ no deal."
_DEALS = "#64748b"  # No agent has this colour.
_MOST_DOTS, _LONGEST_NAME, _MOST_PAIRS = 300, 30, 4

Trace = dict[str, Any]
Point = Sequence[float]


def _short(name: str) -> str:
    return label(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")


def _rounded(point: Point) -> tuple[float, ...]:
    return tuple(float(f"{value:.6g}") for value in point)


def _symbol(deal: Deal) -> str:
    return "triangle-down" if deal.worse_than_no_deal else "circle" if deal.efficient else "circle-open"


def _dots(deals: Sequence[Deal], *, scaled: bool) -> tuple[list[tuple[Point, list[Deal]]], str]:
    """Equal deals are one dot. With too many, an even sample is drawn, and a sentence says so."""
    alike: dict[tuple[Point, str], list[Deal]] = {}
    for deal in deals:
        alike.setdefault((_rounded(deal.shares if scaled else deal.payoffs), _symbol(deal)), []).append(deal)
    dots = [(point, some) for (point, _), some in alike.items()]
    shown = [dots[at * len(dots) // _MOST_DOTS] for at in range(_MOST_DOTS)] if dots[_MOST_DOTS:] else dots
    return shown, f"{len(shown)} of {len(dots):,} different deals are drawn." * (len(shown) < len(dots))


def _about(deals: list[Deal]) -> str:
    pairs = list(dict.fromkeys(" with ".join(map(_short, deal.agents[:_MOST_PAIRS])) for deal in deals))
    count = f"{len(deals):,} deals, first in episode" if deals[1:] else "episode"
    return "<br>".join(
        [f"{count} {deals[0].episode}", *pairs[:_MOST_PAIRS], *["…"] * bool(pairs[_MOST_PAIRS:])]
    )


def _marker(dots: Sequence[list[Deal]]) -> dict[str, Any]:
    most = max(map(len, dots), default=1)
    sizes = [round(9 + 9 * ((len(some) - 1) / most) ** 0.5, 1) for some in dots]
    colours = [RED if some[0].worse_than_no_deal else _DEALS for some in dots]
    symbols = [_symbol(some[0]) for some in dots]
    return {"symbol": symbols, "color": colours, "size": sizes, "opacity": 0.9, "line": {"width": 1.5}}


def _trace(name: str, points: Sequence[Point], mode: str = "markers", **style: Any) -> Trace:
    x, y = ([_rounded(point)[axis] for point in points] for axis in (0, 1))
    hover = f"{name}<br>%{{x}}, %{{y}}<extra></extra>"
    return {"name": name, "mode": mode, "x": x, "y": y, "hovertemplate": hover, "cliponaxis": False, **style}


def _landmarks(nash: Sequence[Point], no_deal: Sequence[Point], size: int) -> list[Trace]:
    return [
        _trace(
            "Nash point",
            nash,
            marker={"symbol": "star-open", "size": size + 5, "color": GREEN, "line": {"width": 2}},
        ),
        _trace("no deal", no_deal, marker={"symbol": "x", "size": size, "color": VIOLET}),
    ]


def _scaled(table: Ending, point: Point) -> Point:
    return list(map(share_of, point, table.ranges))


def deals_chart(tables: list[Ending], deals: Sequence[Deal]) -> Chart:
    """`tables` are some of those with different points. With just one, two sides keep their own unit."""
    alone, names = len(tables) == 1, [_short(side["side"]) for side in tables[0].facts]
    dots, cut = _dots(deals, scaled=not alone or len(names) > 2)
    data, layout = _by_side(tables, dots, names) if len(names) > 2 else _plane(tables, dots, names)
    notes = {
        "Key": KEY,
        "Tables": f"Each has its own points, and so its own frontier. The marks of {len(tables)} are drawn."
        * (not alone),
        "Not exact": "The frontier and the Nash point are the best that a search found."
        * any(not table.frontier.exact for table in tables),
        "No Nash point": "No deal gives every side more than walking away." * (alone and not tables[0].nash),
        "Deals": cut if deals else "There were none.",
    }
    title = "Deals, by side" if len(names) > 2 else "Deals against the frontier"
    return Chart(title, data, layout | {"height": 340}, tuple(note for note in notes.items() if note[1]))


def _plane(
    tables: list[Ending], dots: list[tuple[Point, list[Deal]]], names: list[str]
) -> tuple[list[Trace], dict[str, Any]]:
    alone = len(tables) == 1
    placed = (lambda table, point: point) if alone else _scaled
    style = {"line": {"color": GREY, "width": 1}, "marker": {"size": 4}, "opacity": 1 if alone else 0.4}
    mode = "lines+markers" if alone else "lines"
    data = [_trace("frontier", [placed(t, point) for point in t.outline], mode, **style) for t in tables]
    groups = [some for _, some in dots]
    data.append(
        _trace("deal", [at for at, _ in dots], text=list(map(_about, groups)), marker=_marker(groups))
        | {"hovertemplate": "%{text}<br>%{x}, %{y}<extra></extra>"}
    )
    nash, no_deal = [placed(t, t.nash) for t in tables if t.nash], [placed(t, t.no_deal) for t in tables]
    unit = _short(tables[0].facts[0]["unit"]) if alone else "share of its range"
    x, y = ({"title": {"text": f"{name}, {unit}"}, "showgrid": True} for name in names)
    return data + _landmarks(nash, no_deal, 11 if alone else 7), {"xaxis": x, "yaxis": y}


def _by_side(
    tables: list[Ending], dots: list[tuple[Point, list[Deal]]], names: list[str]
) -> tuple[list[Trace], dict[str, Any]]:
    """A row for each side. The dots of one deal lie equally far from the middles of their rows."""

    def spread(points: Sequence[Point], reach: float = 0) -> list[Point]:
        return [
            (share, row + reach * ((index + 0.5) / len(points) - 0.5))
            for index, point in enumerate(points)
            for row, share in enumerate(point)
        ]

    groups = [some for _, some in dots for _ in names]
    points = spread([at for at, _ in dots], 0.6)
    data = [_trace("deal", points, text=list(map(_about, groups)), marker=_marker(groups))]
    nash = spread([_scaled(table, table.nash) for table in tables if table.nash])
    data += _landmarks(nash, spread([_scaled(table, table.no_deal) for table in tables]), 11)
    for trace, name in zip(data, ("%{text}", "Nash point", "no deal"), strict=True):
        trace["hovertemplate"] = f"{name}<br>%{{x:.3f}}<extra></extra>"
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "showgrid": False,
    }
    across = {"title": {"text": "share of the side's range"}, "range": [-0.03, 1.03], "showgrid": True}
    return data, {"xaxis": across, "yaxis": rows | {"range": [len(names) - 0.5, -0.5]}}


def path_chart(own: BargainResults, condition: str, role: str, side: int, palette: dict[str, str]) -> Chart:
    tables, data = own.samples[condition], list[Trace]()
    facts, alone = tables[0].facts[side], len(tables) == 1
    for agent, colour in palette.items():
        if path := sorted(own.paths.get((condition, role, agent), {}).items()):
            points = [
                (round, (payoff if alone else share) / offers) for round, (offers, payoff, share) in path
            ]
            trace = _trace(label(agent), points, "lines+markers", line={"color": colour}, marker={"size": 4})
            hover = f"{_short(agent)}<br>round %{{x}}: %{{y}}, over %{{text}} offers<extra></extra>"
            data.append(trace | {"text": [sums[0] for _, sums in path], "hovertemplate": hover})
    rounds = own.conditions[condition].rules["turns"]
    if alone:
        level = [(end, facts["no_deal"]) for end in (1, rounds)]
        data.append(_trace("no deal", level, "lines", line={"color": VIOLET, "dash": "dash", "width": 1}))
    unit = _short(facts["unit"]) if alone else "share of its range"
    across = {"title": {"text": "round"}} | ({"dtick": 1} if rounds < 8 else {})
    layout = {"height": 340, "xaxis": across, "yaxis": {"title": {"text": unit}}}
    return Chart(f"What {facts['side']} asks for itself", data, layout)
