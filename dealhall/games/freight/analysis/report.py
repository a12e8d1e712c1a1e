"""The freight market's own part of the report: the price paths of a sample day."""

from heapq import nlargest
from typing import Any

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.report.charts import GREY, Chart, Section, label, palette_of
from dealhall.analysis.report.sample import sample_episode
from dealhall.analysis.results import Results
from dealhall.games.freight.public import SHIPPER, dollars

_MOST_PANELS = 12
_MOST_CARRIERS = 12  # In a panel.


def sections(results: Results) -> list[Section]:
    if not (day := sample_episode(results)):
        return []
    palette, number, condition = palette_of(results), day.transcript.number, day.transcript.plan.condition
    shippers = [brief for brief in day.of_type("brief") if brief["role"] == SHIPPER]
    explanation = (
        f"Episode {number} ({condition}), the first in which anyone was matched. Each panel is one "
        "shipper's load, with a colour for each carrier. Solid lines are the carriers' asks and dotted lines "
        "the shipper's bids. A ring is a deal, and a star is the deal that the clearinghouse kept. The grey "
        "line is the lane's price, at which a carrier breaks even."
    )
    if len(shippers) > _MOST_PANELS:
        explanation += f" These are the first {_MOST_PANELS} of {len(shippers)} shippers."
    if not day.of_type("match"):
        explanation = explanation.replace(
            ", the first in which anyone was matched", ", in a run with no match"
        )
    drawn = [(brief, _tables_to_draw(day, brief)) for brief in shippers[:_MOST_PANELS]]
    if any(len(tables) < len(brief["tables"]) for brief, tables in drawn):
        explanation += (
            f" A panel has at most {_MOST_CARRIERS} carriers, and those with a deal come first. "
            f"For every table, run: dealhall replay DIR --episode {number}"
        )
    carriers = {day.transcript.plan.place(seat).agent for _, tables in drawn for seat in tables.values()}
    legend = palette.among(carriers)
    charts = [_panel(day, brief, tables, legend) for brief, tables in drawn]
    return [Section("day", "Prices on a sample day", explanation, charts, legend)]


def _tables_to_draw(day: Episode, brief: dict[str, Any]) -> dict[int, str]:
    """Each with its carrier's seat."""

    def interest(table: int) -> tuple[bool, bool]:
        kinds = {event["type"] for event in day.tables.get(table, ())}
        return "match" in kinds, "accept" in kinds

    carriers = {table["table"]: table["seats"][1] for table in brief["tables"]}
    chosen = nlargest(_MOST_CARRIERS, carriers, key=interest)
    return {table: seat for table, seat in carriers.items() if table in chosen}


def _panel(day: Episode, brief: dict[str, Any], carriers: dict[int, str], palette: dict[str, str]) -> Chart:
    shipper, agents = brief["seat"], day.transcript.agents
    lanes = (
        t["facts"] for b in day.of_type("brief") for t in b["tables"] if t["table"] in carriers and t["facts"]
    )
    lane_price = next(lanes)["lane_price"] / 100
    kept = {
        match["table"]: match["terms"]["price"]
        for match in day.of_type("match")
        if match["table"] in carriers
    }
    offers = [one for table in carriers for one in day.tables.get(table, ()) if one["type"] == "offer"]
    prices = {(offer["table"], offer["offer"]): offer["terms"]["price"] / 100 for offer in offers}

    def trace(table: int, what: str, moves: list[dict[str, Any]], **style: Any) -> dict[str, Any]:
        colour = palette[agents[carriers[table]]]
        return {
            "name": f"{what} {label(agents[carriers[table]])}",
            "x": [move["turn"] for move in moves],
            "y": [prices[table, move["offer"]] for move in moves],
            "mode": "lines+markers",
            "line": {"color": colour, "width": 1.5, "dash": style.pop("dash", "solid")},
            "marker": {"color": colour, "size": 4, **style},
            "hovertemplate": f"{what} {label(agents[carriers[table]])}: %{{y:$,.2f}}<extra></extra>",
        }

    data = []
    for table, carrier in carriers.items():
        here = [offer for offer in offers if offer["table"] == table]
        data.append(trace(table, "bid to", [o for o in here if o["seat"] == shipper], dash="dot"))
        data.append(trace(table, "ask of", [o for o in here if o["seat"] == carrier]))
    deals = (deal for deal in day.of_type("accept") if deal["table"] in carriers)
    for deal in sorted(deals, key=lambda deal: deal["table"] in kept):
        if (table := deal["table"]) in kept:
            data.append(trace(table, "matched with", [deal], symbol="star", size=17))
        else:
            data.append(trace(table, "deal with", [deal], symbol="circle-open", size=11, line={"width": 2}))
    break_even = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": lane_price, "y1": lane_price}
    layout = {
        "height": 270,
        "xaxis": {
            "title": {"text": "turn"},
            "range": [0.5, brief["turns"] + 0.5],
            "dtick": 1 + brief["turns"] // 11,
        },
        "yaxis": {"tickformat": "$,.0f", "title": {"text": "price"}}
        | ({} if offers else {"range": [0.9 * lane_price, 1.1 * lane_price]}),
        "shapes": [break_even | {"line": {"color": GREY, "width": 1}, "layer": "below"}],
    }
    ending = next((f"matched with {agents[carriers[t]]} at {dollars(p)}" for t, p in kept.items()), None)
    return Chart(
        f"Shipper {agents[shipper]}: {ending or ('unmatched' if offers else 'made no bid')}", data, layout
    )
