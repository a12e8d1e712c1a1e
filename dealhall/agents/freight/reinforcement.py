"""RL, RL2 and RL2-fixed: policies from PPO. They differ in where they were trained."""

from typing import ClassVar

from dealhall.agents.freight.features import OUTLOOK
from dealhall.agents.freight.learned import Learned
from dealhall.agents.freight.position import Position
from dealhall.agents.trained.agent import Parts
from dealhall.agents.trained.models import Network


def aim_at(at: Position, share: float) -> tuple[float, bool]:
    """An action's meaning, in training and in play: ask this price, or take an offer that is as good."""
    price = at.price_at(share)
    return price, at.theirs is not None and at.gain * (at.theirs - price) >= 0


class RL(Learned):
    engine = "rl"
    parts: ClassVar[Parts] = {"policy": Network}

    def choose(self, at: Position, seen: list[float]) -> tuple[float, bool]:
        return aim_at(at, float(self.models["policy"](seen)[0]))


class RL2(RL):
    engine = "rl2"

    def see(self, at: Position) -> list[float]:
        """As published, it is blind to its other tables: it is shown the outlook of a lone one."""
        seen = super().see(at)
        seen[OUTLOOK] = 0.5
        return seen


class RL2Fixed(RL):
    engine = "rl2-fixed"
