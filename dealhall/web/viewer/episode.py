"""One episode as the page draws it. For a seat, all of it is built from that seat's events alone."""

import json
from contextlib import suppress
from typing import Any

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.moments import run_mark
from dealhall.analysis.parts import part_of
from dealhall.journal.transcript import Transcript, read_transcript
from dealhall.protocol.games import Public
from dealhall.protocol.shapes import Event, bare
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.outcomes import Outcomes, ways_of
from dealhall.web.viewer.reader import Reader, label, source_in
from dealhall.web.viewer.search import FIELDS, Search
from dealhall.web.viewer.seat_view import events_for, records_for
from dealhall.web.viewer.wording import MISFIT, Wording, is_brief

Json = dict[str, Any]


def episode(reader: Reader, number: int, seat: str | None, wanted: Filter) -> Json:
    transcript = read_transcript(reader, number)
    plan = transcript.plan
    return drawn(transcript, reader.header.study.game, reader.game, seat, wanted) | {
        "run": run_mark(reader.header),
        "version": reader.version,
        "previous": next(iter(reader.before(number)), None),
        "next": next(iter(reader.after(number)), None),
        **({"condition": plan.condition, "block": plan.block} if seat is None else {}),
    }


def drawn(transcript: Transcript, game_name: str, game: Public, seat: str | None, wanted: Filter) -> Json:
    """All that follows from the transcript alone."""
    whole, search = Episode(transcript, game), wanted.search
    events = events_for(transcript, seat)
    wording = Wording(game, events.values())
    outcomes = Outcomes(whole, events, wording)
    briefs: dict[str, Event] = {e["seat"]: e | {"id": id} for id, e in events.items() if is_brief(e)}
    results = {event["seat"]: event for event in events.values() if event["type"] == "result"}
    seating = (table for event in events.values() if event["type"] == "brief" for table in event["tables"])
    tables = {one["table"]: {"table": one["table"], "seats": one["seats"], "known": []} for one in seating}
    for name, brief in briefs.items():
        for table in brief["tables"]:
            known = {"seat": name, "facts": table["facts"], "words": wording.facts(table["facts"])}
            if len(briefs) <= 2:  # More would be too long to read side by side.
                known["told"] = wording.brief(brief, table["facts"])
            tables[table["table"]]["known"].append(known)
    for table in tables.values():
        table["ending"] = outcomes.of_table(table["table"])
    way = (wanted.outcome or wanted.searched_way(game)) if seat is None else ""
    met = {*briefs, *(name for table in tables.values() for name in table["seats"])}
    plan, for_panels = transcript.plan, part_of(game_name, "panel_facts")
    return {
        "episode": transcript.number,
        "seat": seat,
        "source": source_in(transcript) if seat is None else None,
        "finished": bool(results),
        "game": {
            "name": game_name,
            "acceptance": game.acceptance,
            "unit": game.unit,
            "decimals": game.decimals,
            "partial_beliefs": game.partial_beliefs,
        },
        "seats": [
            _seat(place.seat, briefs.get(place.seat), results.get(place.seat), wording, outcomes)
            | ({"agent": label(place, transcript)} if seat is None and label(place) != place.seat else {})
            for place in plan.places
            if place.seat in met
        ],
        "tables": [tables[number] for number in sorted(tables)],
        "ways": ways_of(game),
        "chosen": {"way": way, "tables": wanted.tables(whole, way)} if way else None,
        "events": [
            _event(id, event, wording, outcomes, search)
            | _worth(event, tables, briefs, game)
            | (_maker(event, transcript) if seat is None else {})
            for id, event in events.items()
            if _is_news(event, imported=whole.is_imported)
        ],
        "panel_facts": for_panels(briefs, list(events.values())) if for_panels else None,
        "records": len(records_for(transcript, seat)),
    }


def _is_news(event: Event, *, imported: bool) -> bool:
    """An import's `truth` is only its id, and its results may record nothing but how the table ended."""
    if imported and event["type"] == "result":
        return event["payoff"] is not None
    return event["type"] != "brief" and not (imported and event["type"] == "truth")


def _seat(name: str, brief: Event | None, result: Event | None, wording: Wording, outcomes: Outcomes) -> Json:
    shown: Json = {"seat": name}
    if brief:
        shown |= {"role": brief["role"], "facts": brief["facts"], "brief": wording.facts(brief["facts"])}
        shown["briefed"] = brief["id"]
    if result:
        shown |= {"outcome": outcomes.of_seat(result), "payoff": wording.payoff(result["payoff"], name)}
    return shown


def _event(id: int, event: Event, wording: Wording, outcomes: Outcomes, search: Search) -> Json:
    is_result = event["type"] == "result"
    subject, words = (event["seat"], outcomes.sentence(event)) if is_result else wording.tell(event)
    data = {key: value for key, value in event.items() if key not in (*FIELDS, "belief", "to", "id")}
    shown: Json = {"id": id, "subject": subject, "words": words, "data": data}
    shown |= {key: search.pieces(str(event[key])) for key in FIELDS if event.get(key)}
    if "belief" in event:
        same = json.dumps(bare(event["belief"] or {}), sort_keys=True)
        shown["belief"] = {"words": wording.belief(event["belief"]), "same": same}
    if event["type"] in ("offer", "accept") and (terms := wording.terms_of(event)):
        shown["terms"] = {"data": terms, "words": wording.terms(terms)}
    return shown


def _maker(event: Event, transcript: Transcript) -> Json:
    shared = transcript.stood_in.get(event.get("seat", ""))
    return {"by": shared.name(event)} if shared else {}


def _worth(event: Event, tables: dict[int, Json], briefs: dict[str, Event], game: Public) -> Json:
    """What an offer would earn each seat at its table whose brief is in view."""
    if event["type"] != "offer" or event.get("table") not in tables:
        return {}
    worth = []
    for known in tables[event["table"]]["known"]:
        brief = briefs[known["seat"]]
        with suppress(*MISFIT):
            payoff = game.payoff(brief["role"], brief["facts"], known["facts"], event["terms"])
            worth.append([known["seat"], payoff])
    return {"worth": worth} if worth else {}
