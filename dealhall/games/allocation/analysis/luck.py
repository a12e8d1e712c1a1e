"""A buyer's luck: what its projects would earn if it had the pool to itself."""

from dealhall.analysis.luck import Luck
from dealhall.games.allocation.public import BUYER
from dealhall.protocol.shapes import Event


def _solo_optima(opening: list[Event]) -> dict[str, int]:
    return dict(next(event["solo"] for event in opening if event["type"] == "truth"))


LUCK = Luck(BUYER, "projects", _solo_optima)
