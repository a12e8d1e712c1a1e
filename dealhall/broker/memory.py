"""Keeps an outside program from meeting a market that it could remember."""


class Memory:
    """The seeds of the blocks that an agent's present process has played.

    A block that repeats one waits. Once the agent has no block in play, whoever launched it ends the
    process, calls `clear`, and starts another.
    """

    def __init__(self) -> None:
        self.holds_up_play = False
        self._seeds: set[int] = set()

    def admits(self, seed: int) -> bool:
        known = seed in self._seeds
        self.holds_up_play |= known
        return not known

    def meet(self, seed: int) -> None:
        self._seeds.add(seed)

    def clear(self) -> None:
        self.holds_up_play = False
        self._seeds.clear()
