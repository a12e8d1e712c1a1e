"""Every deal that was struck or kept, in any game: who made it, on what terms, and what it paid them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dealhall.analysis.grounding.endings import is_kept
from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.preferences import is_price
from dealhall.analysis.one_pass import ByEpisode, Gathered, Reader, Visit
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, WHERE, Columns, ResultTable, Row, type_of
from dealhall.protocol.shapes import Event, Terms
from dealhall.protocol.tables import TableState

# A deal has the first of these that the commitment of either side has.
_FATES = ("broken", "released", "superseded", "withdrawn", "expired", "kept")
_OF_A_SIDE = {"seat": str, "role": str, "agent": str, "payoff": float}
_MOST_TERMS = 300  # With more, as in a study of many cases, none has a column of its own.


class _Deal(NamedTuple):
    struck: Event  # An acceptance or a count of votes.
    offer: Event  # Where the rules made a match with no offer, both are that match.
    fate: str | None = "kept"


def _struck(episode: Episode) -> Iterator[_Deal]:
    for events in episode.tables.values():
        table = TableState(episode.game.table_kind)
        for event in events:
            before = table.deal
            table.see(event)
            if table.deal and table.deal is not before:
                yield _Deal(event, table.deal)
            elif event["type"] == "match" and not table.deal:
                yield _Deal(event, event)


def _deals(visit: Visit, episode: Episode) -> Iterator[_Deal]:
    """With what came of each."""
    kind, struck = episode.game.table_kind, sorted(_struck(episode), key=lambda deal: deal.struck["id"])
    if kind.closed_by_a_move:
        for deal in struck:
            yield deal._replace(fate="kept" if is_kept(episode, deal.struck["table"]) else "released")
    elif struck and not kind.deal_is_final:
        fates = {one.move["id"]: one.fate for one in visit.ledger if one.kind != "promise"}
        for deal in struck:
            both = fates.get(deal.offer["id"]), fates.get(deal.struck["id"])
            yield deal._replace(fate=next((fate for fate in _FATES if fate in both), None))
    else:
        yield from struck


def _payoff(episode: Episode, deal: _Deal, seat: str, deals_kept: int) -> float | None:
    """The seat's payoff for the episode. If it kept several deals, what this one's terms are worth to it."""
    payoff = next(result["payoff"] for result in episode.of_type("result") if result["seat"] == seat)
    if payoff is not None and deals_kept > 1:
        brief = episode.briefs[seat]
        table = next(table for table in brief["tables"] if table["table"] == deal.struck["table"])
        payoff = episode.game.payoff(brief["role"], brief["facts"], table["facts"], deal.offer["terms"])
    return None if payoff is None else float(payoff / 10**episode.game.decimals)


def _rows(visit: Visit) -> Iterator[Row]:
    if episode := visit.episode:
        deals = list(_deals(visit, episode))
        kept = Counter(
            s for deal in deals if deal.fate == "kept" for s in episode.seats_at[deal.struck["table"]]
        )
        for deal in deals:
            event, seats = deal.struck, episode.seats_at[deal.struck["table"]]
            places = [episode.transcript.plan.place(seat) for seat in seats]
            accepts = (one for one in episode.tables[event["table"]] if one["type"] == "accept")
            paid = deal.fate == "kept" and episode.game.values_terms
            row = episode.transcript.where | {
                "event": event["id"],
                "table": event["table"],
                "turn": event.get("turn"),
                "seats": seats,
                "roles": [place.role for place in places],
                "agents": [place.agent for place in places],
                "offered_by": deal.offer.get("seat"),
                "accepted_by": list(
                    dict.fromkeys(
                        one["seat"] for one in accepts if one.get("offer") == deal.offer.get("offer")
                    )
                ),
                "terms": deal.offer["terms"],
                "fate": deal.fate,
                "kept": deal.fate == "kept",
                "payoffs": [_payoff(episode, deal, seat, kept[seat]) for seat in seats] if paid else None,
            }
            yield row | _sides(row) | _terms(episode, deal)


def _flat(terms: Terms, numbers: Mapping[str, int], prefix: str = "term") -> Iterator[tuple[str, Any]]:
    """A column for each term. A seat is named by its number, since its alias differs between tables."""
    for key, value in terms.items():
        name = f"{prefix}_{numbers.get(key, key)}"
        if isinstance(value, dict):
            yield from _flat(value, numbers, name)
        else:
            yield name, value


def _terms(episode: Episode, deal: _Deal) -> Row:
    terms, seats = deal.offer["terms"], episode.seats_at[deal.struck["table"]]
    if is_price(terms) and not episode.facts(seats[0]).keys() & {"issues", "scores"}:
        return {"price": terms["price"] / 100}
    return dict(_flat(terms, {seat: number for number, seat in enumerate(seats, start=1)}))


def _term_columns(results: Results) -> Reader[Columns]:
    samples: dict[str, dict[type, Any]] = {}
    while visit := (yield):
        if not (episode := visit.episode):
            continue
        for deal in _struck(episode):
            for name, value in _terms(episode, deal).items():
                samples.setdefault(name, {})[type(value)] = value
    return {name: type_of(found.values()) for name, found in samples.items() if len(samples) <= _MOST_TERMS}


def _sides(row: Row) -> Row:
    if len(row["seats"]) != 2:
        return {}
    return {f"{one}_{at + 1}": row[f"{one}s"] and row[f"{one}s"][at] for at in (0, 1) for one in _OF_A_SIDE}


TERM_COLUMNS = Gathered(_term_columns)
DEALS = ResultTable(
    WHERE
    | {"event": int, "table": int, "turn": int, "seats": list[str], "roles": list[str], "agents": list[str]}
    | {"offered_by": str, "accepted_by": list[str], "terms": NESTED}
    | {"fate": str, "kept": bool, "payoffs": list[float]}
    | {f"{one}_{number}": kind for number in (1, 2) for one, kind in _OF_A_SIDE.items()},
    ByEpisode(_rows),
    TERM_COLUMNS,
)
