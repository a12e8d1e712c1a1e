"""ML and ML2: boosted trees that imitate OPT2."""

from collections.abc import Mapping
from typing import ClassVar

from dealhall.agents.trained.agent import Parts
from dealhall.agents.trained.models import Trees
from dealhall.games.freight.agents.learned import Learned
from dealhall.games.freight.agents.position import Position


class ML(Learned):
    engine = "ml"
    parts: ClassVar[Parts] = {"offer": Trees}

    def takes_by_rule(self, at: Position) -> bool:
        return at.tolerable and at.their_utility >= at.carrying_on(at.mine)

    def choose(self, at: Position, outputs: Mapping[str, float]) -> tuple[float, bool]:
        return at.price_at(outputs["offer"]), False


class ML2(Learned):
    engine = "ml2"
    parts: ClassVar[Parts] = {"offer": Trees, "accept": Trees}

    def choose(self, at: Position, outputs: Mapping[str, float]) -> tuple[float, bool]:
        return at.price_at(outputs["offer"]), outputs["accept"] >= 0  # Log odds.
