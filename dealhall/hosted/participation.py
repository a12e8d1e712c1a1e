"""What each person did in their seat, and so which episodes and earnings are theirs."""

from dataclasses import dataclass
from typing import Literal

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Place

Idleness = Literal["no_move", "no_turn"]  # With `no_turn`, the episode ended before they had a chance.
Credit = Literal["own", "shared", "stand_in", "no_move", "no_turn"]
PAID: tuple[Credit, ...] = ("own", "shared")


@dataclass
class Part:
    """One seat's part in one episode."""

    episode: int
    condition: str
    place: Place
    stake: int = 0  # What its draw was worth, in a game where that decides much of the payoff.
    seat_moves: int = 0  # Whoever made them. The hub's default moves are nobody's.
    stand_in_moves: int | None = 0  # None if the journal has no count of them.
    stood_in: bool = False
    had_turn: bool = False
    idle: Idleness | None = None
    over: bool = False
    payoff: float | None = None  # None too if the episode is void.

    @property
    def moves(self) -> int:
        """The person's own."""
        return 0 if self.stand_in_moves is None else self.seat_moves - self.stand_in_moves

    @property
    def credit(self) -> Credit:
        if self.stood_in:
            return "shared" if self.moves else "stand_in"
        return self.idle or "own"

    def note_move(self) -> None:
        self.seat_moves += 1

    def note_idle(self, cause: Idleness | None) -> None:
        self.idle = cause

    def finish(self, payoff: float | None, *, had_turn: bool) -> None:
        self.over, self.payoff, self.had_turn = True, payoff, had_turn

    def note_stand_in(self, moves: int | None) -> None:
        self.stood_in = True
        known = self.stand_in_moves
        self.stand_in_moves = None if moves is None or known is None else known + moves


class Participation(list[Part]):
    """One person's episodes, in order."""

    @property
    def moves(self) -> int:
        return sum(part.moves for part in self)

    def payoffs(self, *credits: Credit) -> list[float]:
        return [part.payoff for part in self if part.payoff is not None and part.credit in credits]

    @property
    def idleness(self) -> Idleness | None:
        """Why none of the episodes has a move of theirs, if none has."""
        if not all(part.idle for part in self):
            return None
        return "no_move" if any(part.idle == "no_move" for part in self) else "no_turn"

    def idle_entries(self, part: Part) -> list[Entry]:
        """What the journal must say of idleness, now that this episode is over.

        An episode with no chance to move is a result like any other, as it is for a program. But it is
        no evidence that anybody is there, so it is set aside until the person has made a move.
        """
        if part.moves:
            return [_entry(earlier, None) for earlier in self if earlier.idle == "no_turn"]
        if part.stand_in_moves is None:
            return []
        if part.had_turn or part.stood_in:
            return [_entry(part, "no_move")]
        return [] if self.moves else [_entry(part, "no_turn")]


def _entry(part: Part, cause: Idleness | None) -> Entry:
    return Entry(Kind.IDLE, part.episode, {"seat": part.place.seat, "cause": cause})
