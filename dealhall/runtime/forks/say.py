"""The message that a fork has a seat say."""

from dealhall.base.errors import UserError
from dealhall.broker.pacing.turn_moves import TurnMoves
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.transcript import INJECTED
from dealhall.protocol import limits
from dealhall.protocol.errors import Refusal
from dealhall.protocol.games import listed
from dealhall.protocol.shapes import Move
from dealhall.runtime.forks.point import ForkPoint


def says(point: ForkPoint, seat: str, text: str | None, table: int | None) -> list[Move]:
    """One legal move for each table at which it is said."""
    if text is None:
        if table is not None:
            raise UserError("--table says where a message goes. Give the message with --say.")
        return []
    if not text.strip() or len(text) > limits.TEXT_CHARS:
        raise UserError(f"A message has 1 to {limits.TEXT_CHARS:,} characters, and is not blank.")
    numbers = _tables(point, seat)
    if table is not None and table not in numbers:
        due = listed([str(number) for number in numbers], "or")
        raise UserError(f"{seat} does not move at table {table} in turn {point.turn}. Choose {due}.")
    moves: list[Move] = [
        {"type": "say", "table": number, "text": text, "note": INJECTED}
        for number in numbers
        if table in (None, number)
    ]
    if refusal := _refusal(point, seat, moves):
        raise UserError(f"{seat} cannot speak in turn {point.turn}. The rules say: {refusal}")
    return moves


def _tables(point: ForkPoint, seat: str) -> list[int]:
    play = point.block.play
    if point.block.open_floor:
        if numbers := [table.id for table in play.tables.values() if table.open and seat in table.seats]:
            return numbers
        raise UserError(f"{seat} has no open table in turn {point.turn}, so it cannot speak then.")
    if tables := play.due.get(seat):
        return [table.id for table in tables]
    turns = [str(turn) for turn, seats in point.due.items() if seat in seats]
    others = f"Its turns are {listed(turns)}." if turns else "It never moved in this episode."
    raise UserError(f"{seat} does not move in turn {point.turn}, so it cannot speak then. {others}")


def _refusal(point: ForkPoint, seat: str, moves: list[Move]) -> str | None:
    block = point.block
    if not block.open_floor:
        refused = TurnMoves(block, seat, block.play.due[seat], tries=1).take(moves)
        return refused[0]["message"] if refused else None
    try:
        for move in moves:
            block.check_on_floor(seat, move)
    except Refusal as refusal:
        return refusal.message
    return None


def said_on_floor(point: ForkPoint, seat: str, moves: list[Move]) -> list[Entry]:
    """There a move takes effect at once, so it is written before anybody plays on."""
    block = point.replayed()
    return [Entry(Kind.TURN, point.episode, block.move(seat, dict(move))) for move in moves]
