"""The freight market as a Gymnasium environment: one learner among agents that play by themselves."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from dealhall.agents.agent import Agent
from dealhall.base.errors import UserError
from dealhall.training.learner import Learner, LearnersMarket, Observation, action_space, observation_space
from dealhall.training.seating import HAND_BUILT, OTHER_ROLE, Maker, known_role, makers


class FreightEnv(LearnersMarket, gymnasium.Env[Observation, Any]):
    """An episode is a day, and a step is one choice at one table. The reward is the day's payoff in dollars.

    Override `reward` to pay for something else, and `line_up` to draw other agents for each block.
    """

    def __init__(
        self,
        role: str = "carrier",
        rivals: Sequence[str | Maker] = HAND_BUILT,
        counterparts: Sequence[str | Maker] = HAND_BUILT,
        rules: Mapping[str, Any] | None = None,
        days: int = 12,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(rules, days, render_mode)
        self.role = known_role(role)
        self.rivals, self.counterparts = makers(rivals), makers(counterparts)
        if not counterparts:
            raise UserError("The learner needs at least one counterpart.")
        self.observation_space, self.action_space = observation_space(self.rules), action_space()

    def line_up(self) -> tuple[Learner, list[Agent], list[Agent]]:
        """The learner, its whole side and the other side, in roster order. Draw from `self.np_random`."""
        learner = Learner()
        return learner, [*(make() for make in self.rivals), learner], [make() for make in self.counterparts]

    def reward(self, outcome: Mapping[str, Any]) -> float:
        return float(outcome["payoff"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Go on to the next day on which the learner has a choice. A seed starts a new block."""
        super().reset(seed=seed)
        self._next_day(new_block=seed is not None)
        return self._learner.observation(), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        local = self._block_in_play()
        self._learner.move(local, self._learner.choice(action))
        local.play_on()
        if local.waiting:
            return self._learner.observation(), 0.0, False, False, {}
        outcome = self._learner.outcome()
        return self._learner.observation(), self.reward(outcome), True, False, outcome

    def _new_rosters(self) -> dict[str, list[Agent]]:
        self._learner, own, other = self.line_up()
        return {self.role: own, OTHER_ROLE[self.role]: other}


gymnasium.register("dealhall/Freight-v1", f"{__name__}:FreightEnv")
