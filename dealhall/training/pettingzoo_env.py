"""The freight market as a PettingZoo parallel environment, in which any number of seats learn."""

from collections.abc import Mapping, Sequence
from typing import Any

from gymnasium.spaces import Box
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from dealhall.agents.agent import Agent
from dealhall.base.errors import UserError
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.training.learner import (
    Learner,
    LearnersMarket,
    Observation,
    action_space,
    observation_space,
    whole_number,
)
from dealhall.training.seating import Maker, known_role, makers

Infos = dict[str, dict[str, Any]]


class FreightParallelEnv(LearnersMarket, ParallelEnv):  # type: ignore[misc]
    """An episode is a day. In a step, each learner whose move it is chooses at its next table.

    One table a step keeps the observations exactly those of a tournament, where a seat's move at one table
    shows at its next. A learner that is not `due` sees zeros, and its action is ignored.
    """

    metadata = {"name": "dealhall_freight_v1", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(
        self,
        shippers: int = 2,
        carriers: int = 2,
        others: Mapping[str, Sequence[str | Maker]] | None = None,
        rules: Mapping[str, Any] | None = None,
        days: int = 12,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(rules, days, render_mode)
        counts = {
            SHIPPER: whole_number("shippers", shippers, 0),
            CARRIER: whole_number("carriers", carriers, 0),
        }
        if not isinstance(others, Mapping | None):
            raise UserError("others must give a list of agents for a role, as in {'carrier': ['opt']}.")
        given = {known_role(role): makers(agents) for role, agents in (others or {}).items()}
        self._others = {role: given.get(role, []) for role in counts}
        self._roles = {f"{role}_{n}": role for role, count in counts.items() for n in range(count)}
        if not self._roles or not all(counts[role] or self._others[role] for role in counts):
            raise UserError("The market needs a learner, and a seat in each role.")
        self.possible_agents = list(self._roles)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, Box] = {
            name: observation_space(self.rules) for name in self._roles
        }
        self.action_spaces = {name: action_space() for name in self._roles}
        self.np_random, _ = np_random()

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reward(self, agent: str, outcome: Mapping[str, Any]) -> float:
        return float(outcome["payoff"])

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Observation], Infos]:
        """Go on to the next day on which a learner has a choice. A seed starts a new block."""
        if seed is not None:
            self.np_random, _ = np_random(seed)
        self._next_day(new_block=seed is not None)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos(over=False)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        local = self._block_in_play()
        due = {name: learner for name, learner in self._learners.items() if learner.due}
        if missing := [name for name in due if name not in actions]:
            raise UserError(f"There is no action for {missing[0]}, which is due.")
        for learner, move in [(learner, learner.choice(actions[name])) for name, learner in due.items()]:
            learner.move(local, move)
        local.play_on()
        infos = self._infos(over := not local.waiting)
        rewards = {name: self.reward(name, info) if over else 0.0 for name, info in infos.items()}
        self.agents = [] if over else self.agents
        return self._observations(), rewards, dict.fromkeys(infos, over), dict.fromkeys(infos, False), infos

    def _new_rosters(self) -> dict[str, list[Agent]]:
        self._learners = {name: Learner() for name in self._roles}
        rosters = {role: [make() for make in own] for role, own in self._others.items()}
        for name, role in self._roles.items():
            rosters[role].append(self._learners[name])
        return rosters

    def _observations(self) -> dict[str, Observation]:
        return {name: learner.observation() for name, learner in self._learners.items()}

    def _infos(self, over: bool) -> Infos:
        return {
            name: {"due": one.due} | (one.outcome() if over else {}) for name, one in self._learners.items()
        }
