"""The class that an agent's author fills in."""

from collections.abc import Awaitable, Sequence
from typing import Any, ClassVar, Self

from dealhall.agents.view import Episode, Table
from dealhall.protocol.shapes import Event, Move

Decision = Move | Sequence[Move]


class Forfeit(Exception):
    """Raised by `decide` to take the game's default move, for the reason given."""


class Agent:
    """A negotiator. Only `decide` is needed, and any of the methods may be `async`.

    A fresh instance plays each block, made with the study's `options` as keyword arguments.
    """

    # Episodes at once. Raise it if `decide` is quick, or async. Left unset, see `self_contained`.
    capacity: ClassVar[int] = 1
    games: ClassVar[tuple[str, ...]] = ()  # The games that it plays. Empty means any.
    # After a restart, `decide` is called again for the block's earlier turns, to rebuild any memory kept
    # there. Switch that off if `decide` remembers nothing, or costs too much to repeat.
    rehearses: ClassVar[bool] = True
    # With an async `decide`: whether a turn's tables are decided all at once, blind to each other's moves.
    side_by_side: ClassVar[bool] = False

    def decide(self, table: Table) -> Decision | Awaitable[Decision]:
        """Return a move made by one of the table's methods, or a list of `say`s and then a move."""
        return self.decide_many([(self, table)])[0]

    @classmethod
    def decide_many(cls, due: Sequence[tuple[Self, Table]]) -> Sequence[Decision]:
        """In place of `decide`, for NumPy: one table from each of many blocks, with its block's instance."""
        raise NotImplementedError(f"{cls.__name__} has no decide(self, table) method.")

    def react(self, table: Table) -> Decision | Awaitable[Decision | None] | None:
        """On an open floor, called as soon as a counterpart makes an offer. None waits for `decide`."""
        return None

    def begin(self, episode: Episode) -> Any:
        """Called when the brief is in."""

    def observe(self, event: Event, episode: Episode) -> Any:
        """Called for each event that the seat sees, after the episode has been brought up to date."""

    def end(self, episode: Episode) -> Any:
        """Called when `episode.payoff` and `episode.matched` are known."""
