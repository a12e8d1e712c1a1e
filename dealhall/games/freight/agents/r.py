"""R: concedes by a fixed schedule, and accepts by a fixed test."""

from dealhall.games.freight.agents.engine import Engine
from dealhall.games.freight.agents.position import Position


class R(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        return concede(at, 1.0), good_enough(at)


def concede(at: Position, eagerness: float) -> float:
    """Half a spread on the second move, and half as much again on each later one."""
    if at.mine is None:
        return at.opening
    return at.mine - at.gain * 0.5 * at.spread * 0.5 ** (at.move - 2) * eagerness


def good_enough(at: Position) -> bool:
    if at.theirs is None:
        return False
    if at.selling:
        low = at.promising
        return at.theirs >= low + (at.best - low) * (1 - (at.move - 1) / at.moves) ** 2
    # The gap is absolute, as published: an ask far below the shipper's own bid fails too.
    return at.mine is not None and abs(at.mine - at.theirs) < 0.1 * (
        at.worst - at.reference + 0.5 * at.spread
    )
