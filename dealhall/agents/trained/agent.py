"""An agent that plays from weights: those that ship with it, or a folder from `dealhall train`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from dealhall.agents.agent import Agent
from dealhall.agents.trained.familiarity import Familiarity
from dealhall.agents.trained.models import Network, Trees
from dealhall.agents.trained.weights import arrays_file, check_record, read_arrays, shipped
from dealhall.agents.view import Episode
from dealhall.base.errors import UserError

Parts = dict[str, type[Network | Trees]]


class Trained(Agent):
    engine: ClassVar[str]  # Its name to `dealhall train`.
    shipped_weights: ClassVar[Path]
    parts: ClassVar[Parts]  # The models in its weights, by name.
    rehearses = True  # So that a restart does not lose count of unfamiliar inputs.

    models: dict[str, Any]  # Empty until they are loaded.
    familiarity: Familiarity

    def __init__(self, weights: str | None = None, training_seed: int | None = None) -> None:
        if weights is not None and training_seed is not None:
            raise UserError("Give weights or training_seed, and not both.")
        if weights is not None and (not isinstance(weights, str) or "\0" in weights):
            raise UserError(f"weights must name a folder that `dealhall train` wrote, not {weights!r}.")
        self._own = weights
        self._seed = 1 if training_seed is None else training_seed
        self.models = {}

    @classmethod
    def inputs(cls, role: str) -> Sequence[str]:
        """The names of the numbers that its models take."""
        raise NotImplementedError

    @classmethod
    def outputs(cls, role: str) -> int:
        return 1

    def load(self, role: str, start: Path = Path()) -> Path:
        """Get ready for a role, and return the file that was read. A relative folder starts at `start`."""
        if self._own is None:
            folder = shipped(self.shipped_weights, self.engine, self._seed)
        else:
            folder = start / self._own.replace("\\", "/")
        path = arrays_file(folder, role)
        kind: Any = type(self)
        self.models, lowest, highest = _read(kind, role, path, _stamp(path))
        self.familiarity = Familiarity(self.inputs(role), lowest, highest)
        return path

    def begin(self, episode: Episode) -> None:
        if not self.models:
            self.load(episode.role)

    def end(self, episode: Episode) -> None:
        self.familiarity.report(episode)
        super().end(episode)


def _stamp(path: Path) -> int:
    return path.stat().st_mtime_ns if path.is_file() else 0


@cache  # Each block has its own instance.
def _read(kind: type[Trained], role: str, path: Path, stamp: int) -> tuple[dict[str, Any], Any, Any]:
    arrays = read_arrays(path)
    check_record(path.parent, role, kind.engine)
    try:
        models = {name: model(arrays, name) for name, model in kind.parts.items()}
        lowest, highest = arrays["lowest"].tolist(), arrays["highest"].tolist()
        if not len(lowest) == len(highest) == len(kind.inputs(role)):
            raise ValueError(f"it takes {len(lowest)} inputs, not {len(kind.inputs(role))}")
        for name, model in models.items():
            if (size := np.size(model(lowest))) != kind.outputs(role):
                raise ValueError(f"{name} gives {size} numbers, not {kind.outputs(role)}")
    except KeyError as missing:
        raise UserError(f"{path} is not weights for {kind.engine}: it has no array {missing}.") from None
    except (ValueError, IndexError, TypeError) as error:
        raise UserError(f"{path} is not weights for {kind.engine}: {error}.") from None
    return models, lowest, highest
