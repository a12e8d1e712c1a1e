"""What the learned engines share: the twelve features in, and a position between W and B out."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from dealhall.agents.trained.agent import Trained
from dealhall.agents.view import Table
from dealhall.games.freight.agents import WEIGHTS
from dealhall.games.freight.agents.engine import Engine, carry_out, forced
from dealhall.games.freight.agents.features import NAMES, features
from dealhall.games.freight.agents.position import Position
from dealhall.protocol.shapes import Move


class Learned(Trained, Engine):
    shipped_weights = WEIGHTS

    @classmethod
    def inputs(cls, role: str) -> Sequence[str]:
        return NAMES

    def see(self, at: Position) -> list[float]:
        return features(at)

    def takes_by_rule(self, at: Position) -> bool:
        """If so, its models are not asked, and no input can be unfamiliar to them."""
        return False

    def choose(self, at: Position, outputs: Mapping[str, float]) -> tuple[float, bool]:
        """As `weigh`, given what each of its models makes of the features."""
        raise NotImplementedError

    def weigh(self, at: Position) -> tuple[float, bool]:
        return (at.start, True) if self.takes_by_rule(at) else self._weigh_many([(self, at)])[0]

    @classmethod
    def decide_many(cls, due: Sequence[tuple[Self, Table]]) -> list[Move]:
        moves: dict[Table, Move] = {}
        alike: dict[int, list[tuple[Self, Position]]] = {}  # Blocks may play from different weights.
        for engine, table in due:
            at = engine.position(table)
            if move := forced(at) or (table.accept() if engine.takes_by_rule(at) else None):
                moves[table] = move
            else:
                alike.setdefault(id(engine.models), []).append((engine, at))
        for group in alike.values():
            for (_, at), weighed in zip(group, cls._weigh_many(group), strict=True):
                moves[at.table] = carry_out(at, *weighed)
        return [moves[table] for _, table in due]

    @classmethod
    def _weigh_many(cls, group: Sequence[tuple[Self, Position]]) -> list[tuple[float, bool]]:
        rows = [engine.see(at) for engine, at in group]
        matrix, models = np.array(rows), group[0][0].models
        outputs = {name: model.each(matrix) for name, model in models.items()}
        weighed = []
        for index, (engine, at) in enumerate(group):
            engine.familiarity.check(rows[index])
            weighed.append(engine.choose(at, {name: column[index] for name, column in outputs.items()}))
        return weighed
