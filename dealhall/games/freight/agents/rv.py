"""RV: R, conceding faster when its other tables look poor, and accepting what beats carrying on."""

from dealhall.games.freight.agents.engine import Engine
from dealhall.games.freight.agents.position import Position
from dealhall.games.freight.agents.r import concede, good_enough


class RV(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        price = concede(at, 1 + 0.5 * (1 - at.outlook(at.promising)))
        return price, good_enough(at) or at.their_utility >= at.carrying_on(at.mine)
