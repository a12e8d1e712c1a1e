"""The messages that give a seat a block's history, from the journal, when its agent has lost track of it."""

from collections.abc import Collection, Iterable

from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.fold import fold
from dealhall.journal.plan import Place
from dealhall.protocol.errors import Code
from dealhall.protocol.shapes import MOVE_TYPES, UNANSWERED, Event, Message


def begin_message(block: Block, seat: str) -> Message:
    place = block.plan.place(seat)
    begin = {"type": "begin", "block": block.id_for(seat), "game": block.public.name}
    return begin | {"role": place.role, "options": place.options}


def past_records(block: Block, place: Place, entries: Collection[Entry], *, handed: bool) -> list[Message]:
    """An agent's records among the entries of a block, or of the block that it comes after."""
    if not entries:
        return []
    source = block.plan.after if handed and block.plan.after else block.plan
    seats = {earlier.seat for earlier in source.places if earlier.who == place.who}
    return [
        {"type": "past_record", "block": block.id_for(place.seat), "episode": entry.episode, "handed": handed}
        | {"kind": entry.body["kind"], "data": entry.body["data"]}
        for entry in entries
        if entry.kind == Kind.RECORD
        and entry.body["seat"] in seats
        and (place.seat not in block.forgetful or entry.episode == block.episode)
    ]


def events_message(block: Block, seat: str, events: list[Event]) -> Message:
    return {"type": "events", "block": block.id_for(seat), "episode": block.episode, "events": events}


def history(block: Block, entries: Iterable[Entry], seats: Collection[str]) -> dict[str, list[Message]]:
    """Fold the entries into a fresh block. Return what each of the seats saw and answered, in order."""
    told: dict[str, list[Message]] = {seat: [] for seat in seats}
    for kind, _, body, *_ in fold(block, entries):
        if kind in (Kind.BRIEF, Kind.TURN) or (kind == Kind.REFUSAL and block.open_floor):
            seen = block.route(body)
            for seat, messages in told.items():
                if kind == Kind.BRIEF and seat in block.forgetful:
                    messages.clear()
                if kind == Kind.TURN and seat in block.play.due and not block.open_floor:
                    moves, own = ([e for e in es if e.get("seat") == seat] for es in (body, block.refusals))
                    messages += past_requests(block, seat, moves, own, ())
                if seen[seat]:
                    messages.append(events_message(block, seat, seen[seat]))
    return told


def past_requests(
    block: Block, seat: str, moves: list[Event], refusals: list[Event], still_open: Collection[int]
) -> list[Message]:
    """The present turn's requests that a seat answered, first tries and later ones, with its refusals."""
    # A request that went unanswered may be the very one that hung or killed the agent.
    unanswered = {
        *still_open,
        *(move["table"] for move in moves if move.get("cause") in UNANSWERED),
    }
    refusals = [event for event in refusals if event["code"] != Code.NOT_DUE]
    last_refusals = {event["table"]: event for event in refusals}
    due = [table.id for table in block.play.due[seat]]
    messages = _past_request(
        block, seat, [n for n in due if n not in unanswered or n in last_refusals], moves
    )
    for tries_left in sorted({event["tries_left"] for event in refusals}, reverse=True):
        refused = [event for event in refusals if event["tries_left"] == tries_left]
        again = {
            event["table"]: {"code": event["code"], "message": event["message"]}
            for event in refused
            if tries_left and (event["table"] not in unanswered or last_refusals[event["table"]] is not event)
        }
        messages.append(events_message(block, seat, block.route(refused)[seat]))
        for retry in _past_request(block, seat, list(again), moves):
            messages.append(
                {**retry, "tables": [ask | {"error": again[ask["table"]]} for ask in retry["tables"]]}
            )
    return messages


def _past_request(block: Block, seat: str, tables: list[int], moves: list[Event]) -> list[Message]:
    """A request for these tables, if there are any, with the moves that counted there in the end."""
    request = block.request(seat, [block.play.tables[number] for number in tables])
    decided = (move for move in moves if move["type"] in MOVE_TYPES - {"say"} and move["table"] in tables)
    counted = [
        {key: move[key] for key in ("type", "table", "terms", "offer", "stand_in") if key in move}
        for move in decided
    ]
    return [request | {"type": "past_request", "moves": counted}] if tables else []
