"""Keeps an outside program from meeting a market that it could remember."""

from dealhall.journal.plan import Plan


class MarketsMet:
    """The markets that an agent's present process has met.

    A block that repeats one waits. Once the agent has no block in play, whoever launched it ends the
    process, calls `clear`, and starts another.
    """

    def __init__(self) -> None:
        self.holds_up_play = False
        self._markets: set[int | str] = set()

    def admits(self, plan: Plan) -> bool:
        known = not self._markets.isdisjoint(_markets(plan))
        self.holds_up_play |= known
        return not known

    def meet(self, plan: Plan) -> None:
        self._markets.update(_markets(plan))

    def clear(self) -> None:
        self.holds_up_play = False
        self._markets.clear()


def _markets(plan: Plan) -> list[int | str]:
    """A study's own scenarios come round again whatever the seed."""
    return [plan.seed, "scenarios"] if plan.rules.get("scenarios") else [plan.seed]
