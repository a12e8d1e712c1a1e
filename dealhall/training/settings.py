"""Where each PPO engine is trained. The first two are the paper's."""

from collections.abc import Mapping
from typing import Any

from gymnasium.spaces import Box

from dealhall.agents.agent import Agent
from dealhall.agents.view import Episode, Table
from dealhall.games.freight.agents.position import Position
from dealhall.games.freight.agents.r import R
from dealhall.games.freight.agents.rv import RV
from dealhall.protocol.shapes import Move
from dealhall.training.gymnasium_env import FreightEnv
from dealhall.training.learner import Learner
from dealhall.training.seating import PUBLISHED

_TURNS = 12


class _Setting(FreightEnv):
    def draw(self, count: int) -> list[Agent]:
        """Hand-built engines, uniformly and independently."""
        return [self.counterparts[n]() for n in self.np_random.integers(len(self.counterparts), size=count)]


class LoneTable(_Setting):
    """RL's. The market has a thirteenth turn of which nobody is told: the shipper's one more chance."""

    def __init__(self, role: str) -> None:
        super().__init__(role, rules=PUBLISHED | {"turns": _TURNS + 1}, days=1)
        space = self.observation_space
        assert isinstance(space, Box)
        space.high[0] = (_TURNS + 1) / _TURNS

    def line_up(self) -> tuple[Learner, list[Agent], list[Agent]]:
        learner = _OvertimeLearner(takes_last_chance=False)
        return learner, [learner], [_OvertimeEngine(*self.draw(1))]

    def reward(self, outcome: Mapping[str, Any]) -> float:
        return float(outcome["utility"])


class _OvertimeLearner(Learner):
    def begin(self, episode: Episode) -> None:
        episode.turns = _TURNS
        super().begin(episode)


class _OvertimeEngine(Agent):
    def __init__(self, engine: Agent) -> None:
        self._engine = engine

    def begin(self, episode: Episode) -> None:
        episode.turns = _TURNS

    def decide(self, table: Table) -> Any:
        if table.turn <= _TURNS:
            return self._engine.decide(table)
        takes_it = isinstance(self._engine, R | RV) and Position(table).tolerable
        move: Move = table.accept() if takes_it else table.leave()
        return move


class AmongRivals(_Setting):
    """RL2's. The learner still has one table, which the counterpart visits first."""

    def __init__(self, role: str, days: int = 1) -> None:
        super().__init__(role, rules=PUBLISHED, days=days)

    def line_up(self) -> tuple[Learner, list[Agent], list[Agent]]:
        learner = Learner(takes_last_chance=False)
        return learner, [learner, *self.draw(int(self.np_random.integers(1, 3)))], self.draw(1)

    def reward(self, outcome: Mapping[str, Any]) -> float:
        return float(outcome["utility"]) if outcome["matched"] else -0.15 if outcome["closed"] else -0.5


class FullMarket(AmongRivals):
    """RL2-fixed's: RL2's reward and opponents, in the tournament's markets and with its order of deciding."""

    SIZES = ((9, 9), (7, 9), (9, 7))

    def __init__(self, role: str) -> None:
        super().__init__(role, days=12)

    def line_up(self) -> tuple[Learner, list[Agent], list[Agent]]:
        own, other = self.SIZES[self.np_random.integers(len(self.SIZES))]
        learner = Learner()
        return learner, [*self.draw(own - 1), learner], self.draw(other)
