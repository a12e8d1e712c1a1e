"""Rebuilds a block by playing its recorded moves through the rules, and checks the record on the way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

from dealhall.base.errors import UserError
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind
from dealhall.protocol.errors import Refusal
from dealhall.protocol.from_agent import read_move
from dealhall.protocol.shapes import MOVE_TYPES, Event, Move


class Divergence(UserError):
    """The journal says something that the rules do not give."""

    def __init__(self, episode: int, what: str) -> None:
        super().__init__(f"Episode {episode} does not follow from its moves: {what}")


def fold(block: Block, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Yield each entry, and apply it to the block when the caller asks for the next.

    So the caller sees a turn's entry while the block still stands at the start of that turn. An
    episode's opening is the exception: it is applied first, as nobody can be told it without its tables.
    """
    outcome = None
    for entry in entries:
        kind, number, body = entry[:3]
        if kind == Kind.BRIEF:
            if block.in_episode or outcome or number != block.episode + 1:
                raise Divergence(number, "it opens out of turn.")
            _compare(number, body, block.open_episode())
        elif kind in (Kind.TURN, Kind.REFUSAL) and not (block.in_episode and number == block.episode):
            raise Divergence(number, "it has moves while it is not open.")
        yield entry
        if kind == Kind.REFUSAL:
            block.refusals += body
        elif kind == Kind.AGAIN:
            block.refusals = []
        elif kind == Kind.TURN:
            events = _on_floor(block, body[0]) if block.open_floor else block.step(_moves_in(block, body))
            _compare(number, body, events)
            outcome = None if block.in_episode else block.outcome(events)
        elif kind == Kind.OUTCOME:
            _compare(number, body, outcome if outcome and number == block.episode else [])
            outcome = None
        elif kind == Kind.CLOSE and not block.over and (block.in_episode or not body):
            raise Divergence(block.episode, "its block closes early.")
    if outcome:
        raise Divergence(block.episode, "its outcome is missing.")


def _as_sent(event: Event) -> Move:
    added = ("seat", "turn", "to", "offer") if event["type"] == "offer" else ("seat", "turn", "to", "waiting")
    return {key: value for key, value in event.items() if key not in added}


def _read(move: Move) -> Move:
    """A stand-in's mark is the hub's, and no part of what was sent."""
    return read_move({key: value for key, value in move.items() if key != "stand_in"})


@contextmanager
def _legal(block: Block, seat: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Divergence(block.episode, f"{seat} moved illegally. {refusal.message}") from None


def _on_floor(block: Block, event: Event) -> list[Event]:
    if event["type"] in ("tick", "bell"):
        return block.tick()
    seat, move = event["seat"], _as_sent(event)
    with _legal(block, seat):
        block.check_on_floor(seat, move if move["type"] == "defaulted" else _read(move))
    return block.move(seat, move)


def _moves_in(block: Block, events: list[Event]) -> dict[str, dict[int, list[Move]]]:
    """A turn's events, stripped back to what the seats sent and checked as the hub checked them."""
    held: dict[str, dict[int, list[Move]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        kind = event["type"]
        if kind == "defaulted" or (kind in MOVE_TYPES and "default" not in event):
            held[event["seat"]][event["table"]].append(_as_sent(event))
    for seat, tables in block.play.due.items():
        with _legal(block, seat):
            for table in tables:
                moves = held[seat][table.id]
                spent = [move["type"] != "say" or block.public.say_spends_turn for move in moves]
                if sum(spent) != 1 or not spent[-1]:
                    raise Divergence(block.episode, f"{seat} did not move once at table {table.id}.")
                for move in moves:
                    if move["type"] != "defaulted":
                        block.check(seat, table, _read(move))
    return held


def _compare(episode: int, recorded: list[Any], replayed: list[Any]) -> None:
    if recorded != replayed:
        was, now = next(pair for pair in zip_longest(recorded, replayed) if pair[0] != pair[1])
        raise Divergence(episode, f"the journal has {was!s:.300} where the rules give {now!s:.300}.")
