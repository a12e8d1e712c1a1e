"""Cuts an episode down to what one seat saw or wrote, by the rule that the hub routes with."""

from typing import Any

from dealhall.base.errors import UserError
from dealhall.journal.block import public_part
from dealhall.journal.transcript import FORK_MARK, INJECTED, WITHDRAWN, Transcript
from dealhall.protocol.shapes import Event

_WRITTEN = ("note", "belief")  # Of the private fields, those that a seat sends.


def events_for(transcript: Transcript, seat: str | None) -> dict[int, Event]:
    """By id. With no seat, all of them."""
    events = dict(enumerate(transcript.events, start=1))
    if seat is None:
        return events
    _check(transcript, seat)
    own = {t["table"] for b in transcript.of_type("brief") if b["seat"] == seat for t in b["tables"]}
    return {
        id: _as_seen(event, seat)
        for id, event in events.items()
        if (seat in event["to"] if "to" in event else event.get("table") in own)
    }


def records_for(transcript: Transcript, seat: str | None) -> list[dict[str, Any]]:
    if seat is None:
        return transcript.records
    _check(transcript, seat)
    # A fork files its mark under the seat that changed hands, and it names both agents.
    return [r for r in transcript.records if r["seat"] == seat and not r["id"] == r["kind"] == FORK_MARK]


def _check(transcript: Transcript, seat: str) -> None:
    if seat not in transcript.agents:
        raise UserError(f"Episode {transcript.number} has no seat {seat}.")


def _as_seen(event: Event, seat: str) -> Event:
    wrote = event.get("seat") == seat and event.get("note") not in (INJECTED, WITHDRAWN)
    return public_part(event) | {key: event[key] for key in _WRITTEN if wrote and key in event}
