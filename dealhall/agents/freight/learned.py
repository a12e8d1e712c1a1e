"""What the learned engines share: the twelve features in, and a position between W and B out."""

from collections.abc import Sequence

from dealhall.agents.freight.engine import Engine
from dealhall.agents.freight.features import NAMES, features
from dealhall.agents.freight.position import Position
from dealhall.agents.trained.agent import Trained


class Learned(Trained, Engine):
    @classmethod
    def inputs(cls, role: str) -> Sequence[str]:
        return NAMES

    def see(self, at: Position) -> list[float]:
        return features(at)

    def weigh(self, at: Position) -> tuple[float, bool]:
        seen = self.see(at)
        self.familiarity.check(seen)
        return self.choose(at, seen)

    def choose(self, at: Position, seen: list[float]) -> tuple[float, bool]:
        """As `weigh`, given the features."""
        raise NotImplementedError
