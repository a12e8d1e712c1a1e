"""Keeps a confined program from meeting what it could remember. Only a fresh process is sure to forget.

A block that repeats a market which the process has met does not start until the process is replaced, and
that is done once the agent has no block in play.

A seat that the rules make forget each episode gets a fresh process for each. Its block asks the seat to
confirm the episode's end, so that its records are in, and then parks. The process is replaced once all of
the agent's blocks are parked, so one restart serves them all. Such blocks never share a process with the
agent's others: those would lose their memory, and never park. A parked block holds up no restart, and every
other comes to park or to end, so agents cannot wait for each other in a circle.
"""

from collections.abc import Iterable

from dealhall.journal.plan import Plan


class ProcessMemory:
    """What an agent's present process has met."""

    def __init__(self) -> None:
        self.holds_up_a_block = False
        self.lasts_one_episode = False  # As the blocks that it has in play require.
        self._markets: set[int | str] = set()

    def admits(self, plan: Plan) -> bool:
        known = not self._markets.isdisjoint(_markets(plan))
        self.holds_up_a_block |= known
        return not known

    def meet(self, plan: Plan, *, for_one_episode: bool) -> None:
        self._markets.update(_markets(plan))
        self.lasts_one_episode = for_one_episode

    def clear(self, in_play: Iterable[Plan]) -> None:
        self.holds_up_a_block = False
        self._markets = {market for plan in in_play for market in _markets(plan)}


def _markets(plan: Plan) -> list[int | str]:
    """A study's own scenarios come round again whatever the seed."""
    return [plan.seed, "scenarios"] if plan.rules.get("scenarios") else [plan.seed]
