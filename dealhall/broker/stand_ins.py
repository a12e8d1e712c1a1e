"""Screens what a stand-in sends, whatever agent it is, before any of it can count."""

from collections.abc import Mapping
from typing import Any

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.session import Session
from dealhall.protocol import HALT_RECORD, limits
from dealhall.protocol.games import Public
from dealhall.protocol.shapes import Move


def without_text(moves: list[Move], game: Public) -> list[Move]:
    """Where a `say` spends the turn, it becomes a pass."""
    return [
        move | {"text": ""} if move["type"] == "say" else {k: v for k, v in move.items() if k != "text"}
        for move in moves
        if move["type"] != "say" or game.say_spends_turn
    ]


def screen(session: Session, frame: dict[str, Any], blocks: Mapping[int, ActiveBlock]) -> None:
    """In a person's seat its moves are marked, and lose their text: no check could tell what that reveals.

    A stand-in that gives up leaves its request open for the next, so that the seat loses no move.
    """
    records = frame.get("records", [])
    for record in (record for record in records if record["kind"] == HALT_RECORD):
        for first, seat in session.seats.items():
            blocks[first].seats.note_failure(seat, "failed", str(record["data"])[: limits.REASON_CHARS])
    frame["records"] = [record for record in records if record["kind"] != HALT_RECORD]
    frame["replies"] = [reply for reply in frame["replies"] if _screen_reply(session, reply, blocks)]


def _screen_reply(session: Session, reply: dict[str, Any], blocks: Mapping[int, ActiveBlock]) -> bool:
    """Return whether to pass it on."""
    if not (request := session.requests.get(reply["request"])):
        return True
    plan = request.block.plan
    seats, seat = blocks[plan.first].seats, session.seats[plan.first]
    seats.unanswered.pop(seat, None)
    for forfeit in reply.get("forfeits", ()):
        seats.note_failure(seat, "failed", forfeit["reason"])
    if plan.place(seat).person:
        reply["moves"] = [
            move | {"stand_in": True} for move in without_text(reply["moves"], request.block.public)
        ]
    return seat not in seats.failures
