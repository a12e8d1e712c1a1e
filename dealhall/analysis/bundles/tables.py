"""A seat's view as tables. An event's number counts only what that seat saw."""

from collections.abc import Iterator

from dealhall.analysis.bundles.views import SeatView
from dealhall.analysis.table_format import NESTED, ResultTable, Row, typed
from dealhall.protocol.games import Public
from dealhall.protocol.shapes import MOVE_TYPES

_WHOSE: dict[str, type | str] = {"episode": int, "own_seat": str, "own_role": str}


def _whose(view: SeatView) -> Row:
    return {"episode": view.episode, "own_seat": view.seat, "own_role": view.role}


def _moves(view: SeatView) -> Iterator[Row]:
    whose = _whose(view)
    for number, event in enumerate(view.events, start=1):
        if event["type"] in MOVE_TYPES:
            # A seat is never told that another's move was a default.
            default = "default" in event if event["seat"] == view.seat else None
            yield event | whose | {"event": number, "default": default}


def _events(view: SeatView) -> Iterator[Row]:
    for number, event in enumerate(view.events, start=1):
        yield _whose(view) | {"event": number, "type": event["type"], "data": event}


def view_tables(game: Public) -> dict[str, ResultTable[SeatView]]:
    def outcomes(view: SeatView) -> Iterator[Row]:
        for result in (event for event in view.events if event["type"] == "result"):
            payoff = result["payoff"] and result["payoff"] / 10**game.decimals
            yield _whose(view) | {"matched": result["matched"], "payoff": payoff}

    moves = (
        _WHOSE | typed(int, "event table turn") | typed(str, "seat type") | {"offer": int, "terms": NESTED}
    )
    return {
        "moves": ResultTable(moves | {"text": str, "default": bool, "note": str, "belief": NESTED}, _moves),
        "outcomes": ResultTable(_WHOSE | {"matched": bool, "payoff": float}, outcomes),
        "briefs": ResultTable(
            _WHOSE | typed(NESTED, "facts tables"), lambda view: [view.events[0] | _whose(view)]
        ),
        "records": ResultTable(
            _WHOSE | {"kind": str, "data": NESTED}, lambda view: [one | _whose(view) for one in view.records]
        ),
        "events": ResultTable(_WHOSE | {"event": int, "type": str, "data": NESTED}, _events),
    }
