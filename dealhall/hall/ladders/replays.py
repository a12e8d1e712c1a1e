"""Cuts a finished game down to what may be shown. Whatever is not named here as fit to show is left out."""

from collections.abc import Collection
from typing import Any

from dealhall.analysis.bundles.masking import Mask
from dealhall.journal.block import public_part
from dealhall.journal.plan import Place, Plan
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Transcript, transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import Event

_HOUSE = "(house)"  # For the seats beyond the rated two, whose own names tell their roles. No bot has it.
_OF_A_RESULT = ("type", "to", "seat", "matched", "payoff", "released", "tied")
_WRITTEN = ("note", "reason")  # In which a traceback may name the hall's folders.


def public_event(transcript: Transcript, event: Event) -> Event | None:
    """What anybody may know of it. Of a brief, that is only where its seat sat."""
    if event["type"] == "brief":
        tables = [{"table": table["table"], "seats": table["seats"]} for table in event["tables"]]
        return {"type": "brief", "to": event["to"], "seat": event["seat"], "tables": tables}
    if event["type"] == "result":
        void = {"void": "The referee failed."} if "void" in event else {}
        return {key: event[key] for key in _OF_A_RESULT if key in event} | void
    if "to" not in event or set(event["to"]) >= transcript.agents.keys():
        return public_part(event)
    return None


def permitted(journal: Journal, rated: Collection[str], agent: str | None = None) -> list[Transcript]:
    """Each episode's public events and, with an `agent`, what that one was told or wrote in private.

    Events are numbered anew, so no gap tells of a hidden one.
    """
    mask, game = Mask(journal.header.study.agents), public_half(journal.header.study.game)
    episodes = []
    for whole in transcripts(journal):
        seat = next((place.seat for place in whole.plan.places if place.agent == agent), None)
        events = (_own_event(event, seat, mask) or public_event(whole, event) for event in whole.events)
        places = tuple(
            Place(one.seat, "" if game.alias else one.role, one.agent if one.agent in rated else _HOUSE, 0)
            for one in whole.plan.places
        )
        records = [
            {"seat": seat, **mask({key: record[key] for key in ("id", "kind", "data")})}
            for record in whole.records
            if record["seat"] == seat
        ]
        plan = Plan("", 0, whole.plan.first, whole.plan.length, 0, {}, places)
        episodes.append(Transcript(whole.number, plan, [event for event in events if event], records))
    return episodes


def _own_event(event: Event, seat: str | None, mask: Mask) -> Event | None:
    if seat is None or event["type"] == "result":
        return None
    if event.get("seat") != seat:
        return public_part(event) if seat in event.get("to", ()) else None
    if seat not in event.get("to", [seat]):
        return None
    own: dict[str, Any] = {key: value for key, value in event.items() if key != "seed"}
    return own | {key: mask(own[key]) for key in _WRITTEN if key in own}
