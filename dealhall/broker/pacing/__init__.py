"""The two ways in which an episode's moves are gathered: in turns, or on an open floor."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from dealhall.protocol.shapes import Event


class Phase(NamedTuple):
    """A stretch of time, as a clock shows it."""

    name: str
    ends: float
    seconds: float


class Pacing(Protocol):
    """It is made from a block's `Seats`, whose requests or alarm then decide when a turn ends."""

    def begin_turn(self, now: float, extra_seconds: Mapping[str, float]) -> None:
        """`extra_seconds` are for the seats that must first catch up."""

    def end_turn(self, now: float) -> list[Event]:
        """Return what is still to be journalled and told of the turn."""

    def catch_up(self, seat: str, now: float) -> None:
        """Tell a seat that has just been sent the block's history where the present turn stands."""

    def handed_over(self, seat: str) -> None:
        """The seat has a new holder."""

    def lengthen(self, seconds: float, turn: int) -> float:
        """Time was added on this turn of the open episode. Return the present turn's share of it."""

    def put_off(self, seconds: float) -> None:
        """The block's deadlines have moved."""

    def needs(self, seat: str) -> bool:
        """Whether the seat could lose a move by being away now."""

    def hold(self, now: float, *, held: bool) -> None:
        """Say whether the block stands still by itself. Say it again when a pause is over."""

    def phase(self, seat: str | None) -> Phase: ...
