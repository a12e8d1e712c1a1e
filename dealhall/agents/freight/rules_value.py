"""RV: R, conceding faster when its other tables look poor, and accepting what beats carrying on."""

from dealhall.agents.freight.engine import Engine
from dealhall.agents.freight.position import Position
from dealhall.agents.freight.rules import concede, good_enough


class RV(Engine):
    def weigh(self, at: Position) -> tuple[float, bool]:
        price = concede(at, 1 + 0.5 * (1 - at.outlook(at.promising)))
        return price, good_enough(at) or at.their_utility >= at.carrying_on(at.mine)
