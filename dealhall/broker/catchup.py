"""Retells a block from the journal, for agents that have lost their memory of it."""

from collections.abc import Collection, Iterable
from typing import Any

from dealhall.broker.block import Block, public_part
from dealhall.broker.entries import Entry, Kind
from dealhall.broker.fold import fold
from dealhall.protocol.moves import MOVE_TYPES, Event

Message = dict[str, Any]


def records_by_seat(entries: Iterable[Entry]) -> dict[str, list[dict[str, Any]]]:
    records: dict[str, list[dict[str, Any]]] = {}
    for kind, episode, body, _ in entries:
        if kind == Kind.RECORD:
            kept = {"episode": episode, "kind": body["kind"], "data": body["data"]}
            records.setdefault(body["seat"], []).append(kept)
    return records


def events_message(block: Block, events: list[Event]) -> Message:
    return {"type": "events", "block": block.plan.first, "episode": block.episode, "events": events}


def retell(block: Block, entries: Iterable[Entry], seats: Collection[str]) -> dict[str, list[Message]]:
    """Fold the entries into a fresh block. Return what each of the seats saw and answered, in order."""
    told: dict[str, list[Message]] = {seat: [] for seat in seats}
    refusals: dict[tuple[Any, ...], Event] = {}
    for kind, _, body, _ in fold(block, entries):
        if kind == Kind.REFUSAL:
            # A turn that a restart cut short is asked again, so the same try can be on record twice.
            refusals.update({(e["seat"], e["table"], e["tries_left"]): e for e in body})
        elif kind in (Kind.BRIEF, Kind.TURN):
            seen = block.route(body)
            for seat, messages in told.items():
                if kind == Kind.TURN and seat in block.play.due:
                    own = [event for event in refusals.values() if event["seat"] == seat]
                    messages += _past_requests(block, seat, seen[seat], own)
                if seen[seat]:
                    messages.append(events_message(block, seen[seat]))
            refusals.clear()
    return told


def _past_requests(block: Block, seat: str, turn: list[Event], refusals: list[Event]) -> list[Message]:
    own = [event for event in turn if event.get("seat") == seat]
    # A request that went unanswered may be the very one that hung or killed the agent.
    unanswered = {e["table"] for e in own if e["type"] == "defaulted" and e["cause"] in ("missed", "absent")}
    tables = [table for table in block.play.due[seat] if table.id not in unanswered]
    if not tables:
        return []
    messages = [past_request(block, seat, [table.id for table in tables], own)]
    for tries_left in sorted({event["tries_left"] for event in refusals}, reverse=True):
        refused = [event for event in refusals if event["tries_left"] == tries_left]
        messages.append(events_message(block, refused))
        again = {e["table"]: e for e in refused if tries_left and e["table"] not in unanswered}
        messages.append(past_request(block, seat, list(again), own))
        for ask in messages[-1]["tables"]:
            ask["error"] = {key: again[ask["table"]][key] for key in ("code", "message")}
    return messages


def past_request(block: Block, seat: str, tables: list[int], moves: Iterable[Event]) -> Message:
    """A request for these tables, with the moves that counted there in the end."""
    asked = [block.play.tables[number] for number in tables]
    held = [public_part(move) for move in moves if move["type"] in MOVE_TYPES and move["table"] in tables]
    return {"type": "past_request", **block.request(seat, asked), "moves": held}
