"""RL, RL2 and RL2-fixed: policies from PPO. They differ in where they were trained."""

from collections.abc import Mapping
from typing import ClassVar

from dealhall.agents.trained.agent import Parts
from dealhall.agents.trained.models import Network
from dealhall.base.errors import UserError
from dealhall.games.freight.agents.features import OUTLOOK
from dealhall.games.freight.agents.learned import Learned
from dealhall.games.freight.agents.position import Position


def aim_at(at: Position, share: float) -> tuple[float, bool]:
    """An action's meaning, in training and in play: ask this price, or take an offer that is as good."""
    price = at.price_at(share)
    return price, at.theirs is not None and at.gain * (at.theirs - price) >= 0


class RL(Learned):
    engine = "rl"
    parts: ClassVar[Parts] = {"policy": Network}
    blind = False  # Whether it is always shown the outlook of a lone table.

    def __init__(
        self, weights: str | None = None, training_seed: int | None = None, blind: bool | None = None
    ) -> None:
        super().__init__(weights, training_seed)
        if not isinstance(blind, bool | None):
            raise UserError(f"blind must be true or false, not {blind!r}.")
        self.blind = self.blind if blind is None else blind

    def see(self, at: Position) -> list[float]:
        seen = super().see(at)
        if self.blind:
            seen[OUTLOOK] = 0.5
        return seen

    def choose(self, at: Position, outputs: Mapping[str, float]) -> tuple[float, bool]:
        return aim_at(at, outputs["policy"])


class RL2(RL):
    engine = "rl2"
    blind = True  # As published.


class RL2Fixed(RL):
    engine = "rl2-fixed"
