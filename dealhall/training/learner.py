"""What both environments share: a seat whose choices come from outside, and the days that it plays."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from dealhall.agents.agent import Agent
from dealhall.agents.trained.actions import share_in
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.games.freight.agents.engine import carry_out
from dealhall.games.freight.agents.features import NAMES, features
from dealhall.games.freight.agents.position import Position
from dealhall.games.freight.agents.rl import aim_at
from dealhall.protocol.shapes import Move
from dealhall.runtime.local import WAIT, LocalBlock
from dealhall.training.seating import rules_with_defaults, seat

Observation = NDArray[np.float32]

_MOST_IDLE_DAYS = 1000


class Learner(Agent):
    """It makes the two moves that every engine makes without choosing, and waits to be told the rest."""

    episode: Episode

    def __init__(self, takes_last_chance: bool = True) -> None:
        self._takes_last_chance = takes_last_chance
        self._at: Position | None = None

    def begin(self, episode: Episode) -> None:
        self.episode = episode

    def decide(self, table: Table) -> Move:
        at = Position(table)
        if at.hopeless:
            return table.leave()
        if self._takes_last_chance and at.last_chance:
            return table.accept()
        self._at = at
        return WAIT

    @property
    def due(self) -> bool:
        return self._at is not None

    def observation(self) -> Observation:
        """All zeros when it has nothing to choose."""
        return np.array(features(self._at) if self._at else [0] * len(NAMES), dtype=np.float32)

    def choice(self, action: ArrayLike) -> Move:
        """The move that an action stands for."""
        assert self._at
        return carry_out(self._at, *aim_at(self._at, share_in(action)))

    def move(self, local: LocalBlock, move: Move) -> None:
        self._at = None
        local.move(self.episode.seat, move)

    def outcome(self) -> dict[str, Any]:
        """Of a day that is over. `utility` is u of the matched price, or 0."""
        episode, tables = self.episode, self.episode.tables.values()
        assert episode.payoff is not None
        kept = [
            (table, e["terms"]["price"]) for table in tables for e in table.history if e["type"] == "match"
        ]
        return {
            "payoff": episode.payoff / 100,
            "matched": episode.matched,
            "closed": any(table.deal for table in tables),
            "utility": sum((Position(table).utility(price) for table, price in kept), 0.0),
        }


class LearnersMarket(ABC):
    """Plays on from one choice of a learner's to the next, and seats a new block whenever one is over."""

    np_random: np.random.Generator

    def __init__(self, rules: Mapping[str, Any] | None, days: int, render_mode: str | None) -> None:
        if render_mode is not None:
            raise UserError(
                f"The market has no picture, so render_mode must be None, not {render_mode!r:.80}."
            )
        self.rules, self.days = rules_with_defaults(rules), whole_number("days", days, 1)
        self._local: LocalBlock | None = None

    def render(self) -> None:
        """With no `render_mode`, nothing is drawn."""
        return

    @abstractmethod
    def _new_rosters(self) -> dict[str, list[Agent]]:
        """Fresh agents for a block, by role."""

    def _next_day(self, *, new_block: bool) -> None:
        """Play on to a day on which some seat waits. A block that was left in mid-day is given up."""
        local = None if new_block else self._local
        for _ in range(_MOST_IDLE_DAYS):
            if local is None or local.block.in_episode or local.block.over:
                local = seat(self._new_rosters(), self.rules, int(self.np_random.integers(2**53)), self.days)
            local.open_episode()
            if local.waiting:
                self._local = local
                return
        raise UserError(f"Under these rules, no learner had anything to choose in {_MOST_IDLE_DAYS} days.")

    def _block_in_play(self) -> LocalBlock:
        if not (self._local and self._local.waiting):
            raise ResetNeeded("No day is open. Call reset().")
        return self._local


def whole_number(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise UserError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def action_space() -> Box:
    return Box(0.0, 1.0, (1,), np.float32)


def observation_space(rules: Mapping[str, Any]) -> Any:
    ranges = {"trend_slope": (-1, 1), "trend_start": (-1, 2), "their_offer_count": (0, rules["turns"] // 2)}
    low, high = np.array([ranges.get(name, (0, 1)) for name in NAMES], dtype=np.float32).T
    return Box(low, high, dtype=np.float32)
