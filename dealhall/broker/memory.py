"""Keeps a confined program from meeting what it could remember. Only a fresh process is sure to forget.

A block that repeats a market which the process has met does not start until the process is replaced, and
that is done once the agent has no block in play.

A seat that the rules make forget each episode gets a fresh process for each. Its block asks the seat to
confirm the episode's end, so that its records are in, and then parks. The process is replaced once all of
the agent's blocks are parked, so one restart serves them all. Such blocks never share a process with the
agent's others: those would lose their memory, and never park. A parked block holds up no restart, and every
other comes to park or to end, so agents cannot wait for each other in a circle.
"""

from collections.abc import Collection, Iterable

from dealhall.broker.active_block import ActiveBlock
from dealhall.journal.block import Block
from dealhall.journal.plan import Plan
from dealhall.market.game import Game


class ProcessMemory:
    """What one agent's present process has met, and the blocks that it has in play."""

    def __init__(self, game: type[Game]) -> None:
        self._game = game
        self._markets: set[int | str] = set()
        self._holds_up_a_block = False
        self._seats: dict[ActiveBlock, str] = {}
        self._forgetful: dict[int, Collection[str]] = {}  # The seats, in blocks that wait to start.

    @property
    def must_be_replaced(self) -> bool:
        """Play waits for a fresh process, and nothing would be lost by ending this one."""
        if not self._seats:
            return self._holds_up_a_block
        stale = any(seat in active.stale_seats for active, seat in self._seats.items())
        return stale and all(active.parked for active in self._seats)

    @property
    def is_short_lived(self) -> bool:
        return self._holds_up_a_block or self._lasts_one_episode

    @property
    def _lasts_one_episode(self) -> bool:
        return any(seat in active.block.forgetful for active, seat in self._seats.items())

    def admits(self, plan: Plan, seat: str) -> bool:
        if not self._markets.isdisjoint(self._markets_of([plan])):
            self._holds_up_a_block = True
            return False
        if self._seats and plan.first not in self._forgetful:
            self._forgetful[plan.first] = Block(self._game, plan).forgetful
        return not self._seats or self._lasts_one_episode == (seat in self._forgetful[plan.first])

    def opened(self, active: ActiveBlock, seat: str) -> None:
        self._seats[active] = seat
        self._markets |= self._markets_of([active.block.plan])
        self._forgetful.pop(active.block.plan.first, None)

    def closed(self, active: ActiveBlock) -> None:
        del self._seats[active]

    def process_ended(self) -> None:
        """Whatever the agent is told from here on is its next process's."""
        self._holds_up_a_block = False
        self._markets = self._markets_of(active.block.plan for active in self._seats)
        for active, seat in self._seats.items():
            active.process_ended(seat)

    def _markets_of(self, plans: Iterable[Plan]) -> set[int | str]:
        return {market for plan in plans for market in self._game.memorable(plan.rules, plan.seed)}
