"""The bargain game as a Gymnasium environment: one learner against agents that play by themselves."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from dealhall.agents.agent import Agent
from dealhall.agents.loading import load_agent, registered, split_file
from dealhall.agents.view import Table
from dealhall.base.errors import UserError
from dealhall.base.sources import DictSource
from dealhall.games.bargain.agents.policy import FEATURES, Observation, is_hopeless, move_for, observe, share
from dealhall.games.bargain.public import roles_by_place
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.journal.plan import Place, Plan
from dealhall.protocol.shapes import Move
from dealhall.runtime.local import WAIT, LocalBlock
from dealhall.study.scenarios import read_scenarios

Maker = Callable[[], Agent]

_MOST_IDLE_EPISODES = 1000


class _Learner(Agent):
    def decide(self, table: Table) -> Move:
        return table.leave() if is_hopeless(table) else WAIT


class BargainEnv(gymnasium.Env[Observation, Any]):
    """An episode is one negotiation, and a step is one turn of the learner's.

    Each episode draws a case, a side for the learner unless `side` numbers one from 0, and an opponent for
    every other side. `rules` are a study's, `scenarios` included.
    """

    def __init__(
        self,
        opponents: Sequence[str | Maker] = ("boulware", "linear", "conceder"),
        rules: Mapping[str, Any] | None = None,
        side: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode is not None:
            raise UserError(f"The game has no picture, so render_mode must be None, not {render_mode!r:.80}.")
        if not (opponents and isinstance(opponents, list | tuple)):
            raise UserError(
                f"Give a list of opponents, each by its name or its class, not {opponents!r:.80}."
            )
        self._opponents = [_maker(opponent) for opponent in opponents]
        self._cases = _rules_by_case({} if rules is None else rules)
        fewest = min(len(case["roles"]) for case in self._cases)
        if side is not None and not (type(side) is int and 0 <= side < fewest):
            raise UserError(f"side must be None, or a number from 0 to {fewest - 1}, not {side!r:.80}.")
        self._side = side
        self._local: LocalBlock | None = None
        self.observation_space = Box(-1.0, 1.0, (len(FEATURES),), np.float32)
        self.action_space = Box(0.0, 1.0, (1,), np.float32)

    def reward(self, outcome: Mapping[str, Any]) -> float:
        """Override it to pay for something else."""
        return float(outcome["share"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Go on to the next episode in which the learner has a choice."""
        super().reset(seed=seed)
        for _ in range(_MOST_IDLE_EPISODES):
            self._local = local = self._seated()
            local.open_episode()
            if local.waiting:
                (table,) = local.waiting.values()
                return observe(table), {}
        raise UserError(
            f"The learner had nothing to choose in {_MOST_IDLE_EPISODES} episodes: "
            "no deal is its best outcome, or its opponents leave at once."
        )

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not (self._local and self._local.waiting):
            raise ResetNeeded("No episode is open. Call reset().")
        ((seat, table),) = self._local.waiting.items()
        self._local.move(seat, move_for(table, action))
        self._local.play_on()
        if self._local.waiting:
            return observe(table), 0.0, False, False, {}
        payoff = table.episode.payoff
        assert payoff is not None
        outcome = {"payoff": payoff, "matched": table.episode.matched, "share": share(table.points, payoff)}
        return observe(table), self.reward(outcome), True, False, outcome

    def render(self) -> None:
        """With no `render_mode`, nothing is drawn."""

    def _seated(self) -> LocalBlock:
        draw = self.np_random.integers
        rules = self._cases[draw(len(self._cases))]
        own = draw(len(rules["roles"])) if self._side is None else self._side
        agents = [
            _Learner() if side == own else self._opponents[draw(len(self._opponents))]()
            for side in range(len(rules["roles"]))
        ]
        seated = zip(rules["roles"], agents, strict=True)
        places = tuple(Place(f"{role}-1", role, type(agent).__name__, 0) for role, agent in seated)
        return LocalBlock("bargain", Plan("training", 1, 1, 1, int(draw(2**53)), rules, places), agents)


def _maker(opponent: str | Maker) -> Maker:
    if isinstance(opponent, str):
        found = load_agent(opponent if split_file(opponent) else registered(opponent, "bargain"))
        if found.games and "bargain" not in found.games:
            raise UserError(f"{opponent} does not play the bargain game.")
        return found
    if not callable(opponent):
        raise UserError(f"An opponent is given by its name or its class, not as {opponent!r:.80}.")
    return opponent


def _rules_by_case(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    if not isinstance(given, Mapping):
        raise UserError(f"rules must be a dictionary, not {given!r:.80}.")
    named, found = given.get("scenarios", []), []
    for one in named if isinstance(named, list | tuple) else [named]:
        is_path = isinstance(one, str | os.PathLike)
        found += read_scenarios(Path(one), "bargain", playing=True).found if is_path else [one]
    rules = DictSource(Path("rules")).validate(BargainRules, {**given, "scenarios": found})
    if rules.pacing != "turns":
        raise UserError('The environment has no clock, so pacing must be "turns".')
    if not (cases := rules.cases()):
        return [rules.model_dump() | {"roles": rules.side_roles}]
    shared = rules.model_dump(exclude={"scenarios", "sides", "parties"})
    return [shared | {"scenarios": [case], "roles": roles_by_place(len(case.sides))} for case in cases]


gymnasium.register("dealhall/Bargain-v1", f"{__name__}:BargainEnv")
