"""Gathers one seat's moves for one turn, with bounded tries at each table."""

from collections.abc import Iterable
from typing import Any

from dealhall.journal.block import Block
from dealhall.market.table import Table
from dealhall.protocol import limits
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import MALFORMED
from dealhall.protocol.shapes import Event, Message, Move


def without_nulls(move: Move) -> Move:
    return {key: value for key, value in move.items() if value is not None}


def check_talk(said: list[Move]) -> None:
    """`said` is a seat's moves at one table in one turn, with the new one last."""
    if said[-1]["type"] == "say" and len(said) > limits.SAYS:
        raise Refusal(Code.TOO_MUCH_TALK, f"A turn allows {limits.SAYS} says at one table.")
    if sum(len(move.get("text", "")) for move in said) > limits.TEXT_CHARS:
        raise Refusal(Code.TOO_MUCH_TALK, f"A turn allows {limits.TEXT_CHARS} characters at one table.")


def refused_event(seat: str, turn: int, move: Move, refusal: Refusal, tries_left: int) -> Event:
    event: Event = {"type": "refused", "to": [seat], "seat": seat, "table": move["table"], "turn": turn}
    event |= {"code": refusal.code.value, "message": refusal.message, "tries_left": tries_left}
    if refusal.code not in (Code.BAD_MOVE, Code.BAD_TERMS, Code.NOT_DUE, Code.NOT_ALLOWED):
        # Only a move whose terms were validated is known to be small and safe to write down.
        keys = ("type", "offer") if refusal.code == Code.CROSSED else ("type", "terms", "offer")
        event["move"] = {key: move[key] for key in keys if key in move}
        event |= {key: move[key] for key in ("note",) if move.get(key) is not None}
    return event


class TurnMoves:
    __slots__ = (
        "_failures",
        "_repeats",
        "_strays",
        "_tries",
        "block",
        "by_stand_in",
        "errors",
        "forfeits",
        "held",
        "open",
        "refusals",
        "seat",
    )

    def __init__(self, block: Block, seat: str, tables: list[Table], tries: int) -> None:
        self.block = block
        self.seat = seat
        self.open: dict[int, Table] = {}
        for table in tables:  # A comprehension is a call, and this is done for every turn.
            self.open[table.id] = table
        self.held: dict[int, list[Move]] = {}
        self.errors: dict[int, dict[str, Any]] = {}  # The last refusal at each table.
        self.refusals: list[Event] = []
        self.forfeits: tuple[tuple[int, str], ...] = ()  # Their tables and reasons.
        self.by_stand_in: int | None = None  # How many of those held it made, if one has replied.
        self._tries = tries
        self._failures: dict[int, int] = {}
        self._repeats = 10 * limits.SAYS * len(tables)
        self._strays = tries * len(tables)  # Tries for moves that name no due table.

    def request(self, tables: Iterable[Table], lean: bool) -> Message:
        message = self.block.request(self.seat, tables, lean)
        if self.errors:
            message["tables"] = [
                ask | {"error": self.errors[ask["table"]]} if ask["table"] in self.errors else ask
                for ask in message["tables"]
            ]
        return message

    def take(self, moves: list[Move]) -> list[Event]:
        """Hold the legal moves, and return a `refused` event for each of the others."""
        refused: list[Event] = []
        due, held, seat, play = self.open, self.held, self.seat, self.block.play
        for move in moves:
            number, kind = move["table"], move["type"]
            try:
                if kind == MALFORMED:
                    raise Refusal(Code.BAD_MOVE, move["message"])
                if number not in due:
                    if self._is_repeat(move):
                        continue
                    why = "You have already moved" if number in held else "No move of yours is due"
                    raise Refusal(Code.NOT_DUE, f"{why} at table {number} this turn.")
                play.check(seat, due[number], move)
                if "text" in move or "note" in move or "belief" in move or "stand_in" in move:
                    self.block.check_extras(seat, due[number], move)
                    if None in move.values():
                        move = without_nulls(move)
                    if number in held:  # The frame's own limits cover a first move.
                        check_talk([*held[number], move])
            except Refusal as refusal:
                if self._strays < 0:
                    break
                refused.append(self._refuse(move, refusal))
                continue
            if number in held:
                held[number].append(move)
            else:
                held[number] = [move]
            if kind != "say" or self.block.public.say_spends_turn:
                del due[number]
        if refused:
            self.refusals += refused
        return refused

    def take_from_stand_in(self, moves: list[Move]) -> list[Event]:
        before = self._count_made()
        refused = self.take(moves)
        self.by_stand_in = (self.by_stand_in or 0) + self._count_made() - before
        return refused

    def forfeit(self, forfeits: list[dict[str, Any]]) -> None:
        for forfeit in forfeits:
            if self.give_up(forfeit["table"], "failed", reason=forfeit["reason"]):
                self.forfeits += ((forfeit["table"], forfeit["reason"]),)

    def _count_made(self) -> int:
        return sum(move["type"] != "defaulted" for held in self.held.values() for move in held)

    def _is_repeat(self, move: Move) -> bool:
        """A move that is held already, sent again in another grouping, counts once."""
        self._repeats -= 1
        return self._repeats >= 0 and without_nulls(move) in self.held.get(move["table"], ())

    def _refuse(self, move: Move, refusal: Refusal) -> Event:
        number, left = move["table"], 0
        if number in self.open:
            self._failures[number] = self._failures.get(number, 0) + 1
            self.errors[number] = {"code": refusal.code.value, "message": refusal.message}
            if not (left := self._tries - self._failures[number]):
                self.give_up(number, "refused")
        else:
            self._strays -= 1
            if self._strays <= 0:
                self.give_up_all("refused")
                self._strays = -1
        return refused_event(self.seat, self.block.play.turn, move, refusal, left)

    def give_up(self, number: int, cause: str, **detail: str) -> bool:
        """Have the game's default made at a table. Return False if no move was due there."""
        if not self.open.pop(number, None):
            return False
        self.held.setdefault(number, []).append(
            {"type": "defaulted", "table": number, "cause": cause, **detail}
        )
        return True

    def give_up_all(self, cause: str) -> None:
        for number in list(self.open):
            self.give_up(number, cause)
