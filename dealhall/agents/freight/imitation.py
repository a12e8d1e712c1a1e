"""ML and ML2: boosted trees that imitate OPT2."""

from typing import ClassVar

from dealhall.agents.freight.learned import Learned
from dealhall.agents.freight.position import Position
from dealhall.agents.trained.agent import Parts
from dealhall.agents.trained.models import Trees


class ML(Learned):
    engine = "ml"
    parts: ClassVar[Parts] = {"offer": Trees}

    def weigh(self, at: Position) -> tuple[float, bool]:
        if at.tolerable and at.their_utility >= at.carrying_on(at.mine):
            return at.start, True  # Its trees are not asked, so no input can be unfamiliar to them.
        return super().weigh(at)

    def choose(self, at: Position, seen: list[float]) -> tuple[float, bool]:
        return at.price_at(self.models["offer"](seen)), False


class ML2(Learned):
    engine = "ml2"
    parts: ClassVar[Parts] = {"offer": Trees, "accept": Trees}

    def choose(self, at: Position, seen: list[float]) -> tuple[float, bool]:
        if at.tolerable and self.models["accept"](seen) >= 0:  # Log odds.
            return at.start, True
        return at.price_at(self.models["offer"](seen)), False
