"""Every deal that was struck or kept, in any game: who made it, on what terms, and what it paid them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dealhall.analysis.grounding.case import Case
from dealhall.analysis.grounding.examination import cases
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, WHERE, ResultTable, Row
from dealhall.protocol.shapes import Event, Terms

# A deal has the first of these that the commitment of either side has.
_FATES = ("broken", "released", "superseded", "withdrawn", "expired", "kept")


class _Deal(NamedTuple):
    struck: Event  # The acceptance or the count of votes, or else the match.
    terms: Terms
    accepted_by: list[str]
    fate: str | None


def _closed(case: Case) -> Iterator[_Deal]:
    """A match keeps a table's deal. In a game that announces none, its seats' being matched does."""
    accepts = {accept["table"]: accept for accept in case.of_type("accept")}
    matches = {match["table"]: match for match in case.of_type("match")}
    matched = set() if matches else {one["seat"] for one in case.of_type("result") if one["matched"]}
    for table, event in (matches | accepts).items():
        kept = table in matches or matched.issuperset(case.seats_at[table])
        terms = case.terms_of(matches.get(table, event)) or case.terms_of(event) or {}
        yield _Deal(event, terms, [event["seat"]] if table in accepts else [], "kept" if kept else "released")


def _agreed(case: Case) -> Iterator[_Deal]:
    """The talk goes on after an acceptance, so the ledger says what came of it."""
    ledger = grounding_of(case.game.name).ledger(case) if case.of_type("accept") else []
    fates = {one.move["id"]: one.fate for one in ledger if one.kind != "promise"}
    for accept in case.of_type("accept"):
        if offer := case.offers.get((accept["table"], accept.get("offer", 0))):
            both = fates.get(offer["id"]), fates.get(accept["id"])
            yield _Deal(
                accept, offer["terms"], [accept["seat"]], next((f for f in _FATES if f in both), None)
            )


def _passed(case: Case) -> Iterator[_Deal]:
    for tally in (tally for tally in case.of_type("tally") if tally["passed"]):
        votes = (e for e in case.of_type("accept") if all(e[key] == tally[key] for key in ("table", "offer")))
        yield _Deal(tally, case.terms_of(tally) or {}, [vote["seat"] for vote in votes], "kept")


_BY_ACCEPTANCE = {"closes": _closed, "agrees": _agreed, "votes": _passed}


def _payoff(case: Case, deal: _Deal, seat: str, deals_kept: int) -> float | None:
    """The seat's payoff for the episode. If it kept several deals, what this one's terms are worth to it."""
    payoff = next(result["payoff"] for result in case.of_type("result") if result["seat"] == seat)
    if payoff is not None and deals_kept > 1:
        brief = case.briefs[seat]
        table = next(table for table in brief["tables"] if table["table"] == deal.struck["table"])
        payoff = case.game.payoff(brief["role"], brief["facts"], table["facts"], deal.terms)
    return None if payoff is None else float(payoff / 10**case.game.decimals)


def _rows(results: Results) -> Iterator[Row]:
    for case in cases(results.journal):
        deals = sorted(_BY_ACCEPTANCE[case.game.acceptance](case), key=lambda deal: deal.struck["id"])
        kept = Counter(
            s for deal in deals if deal.fate == "kept" for s in case.seats_at[deal.struck["table"]]
        )
        for deal in deals:
            event, seats = deal.struck, case.seats_at[deal.struck["table"]]
            places = [case.transcript.plan.place(seat) for seat in seats]
            paid = deal.fate == "kept" and case.game.values_terms
            yield case.transcript.where | {
                "event": event["id"],
                "table": event["table"],
                "turn": event.get("turn"),
                "seats": seats,
                "roles": [place.role for place in places],
                "agents": [place.agent for place in places],
                "offered_by": case.offers.get((event["table"], event.get("offer", 0)), {}).get("seat"),
                "accepted_by": deal.accepted_by,
                "terms": deal.terms,
                "fate": deal.fate,
                "kept": deal.fate == "kept",
                "payoffs": [_payoff(case, deal, seat, kept[seat]) for seat in seats] if paid else None,
            }


DEALS = ResultTable(
    WHERE
    | {"event": int, "table": int, "turn": int, "seats": list[str], "roles": list[str], "agents": list[str]}
    | {"offered_by": str, "accepted_by": list[str], "terms": NESTED}
    | {"fate": str, "kept": bool, "payoffs": list[float]},
    _rows,
)
