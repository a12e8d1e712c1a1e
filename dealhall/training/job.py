"""One training: what is asked for, and what comes of it."""

import math
import platform
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, NamedTuple

from dealhall.agents.trained.models import Arrays
from dealhall.base.version import VERSION
from dealhall.games.freight.rules.market import FreightMarket
from dealhall.market.seeds import derive


@dataclass(frozen=True)
class Job:
    engine: str
    role: str
    seed: int
    scale: float = 1.0  # Of the full amount of training.
    progress: Callable[[float], None] = field(default=lambda share: None, compare=False)

    def derive(self, *purpose: str | int) -> int:
        """No study's seed leads to the same markets."""
        return derive(self.seed, "training", self.engine, self.role, *purpose)

    def share_of(self, full: int, least: int = 1) -> int:
        return max(least, math.ceil(full * self.scale))


class Trained(NamedTuple):
    arrays: Arrays
    method: dict[str, Any]
    scores: dict[str, dict[str, float]]
    versions: dict[str, str]

    def record(self, job: Job) -> dict[str, Any]:
        scale = f" --scale {job.scale!r}" if job.scale != 1 else ""
        command = f"dealhall train {job.engine} --role {job.role} --seed {job.seed}{scale}"
        asked = {"engine": job.engine, "role": job.role, "seed": job.seed, "command": command}
        return asked | {"method": self.method, "scores": self.scores, "versions": self.versions}


def versions(*libraries: str) -> dict[str, str]:
    ours = {"dealhall": VERSION, "rules": str(FreightMarket.version), "python": platform.python_version()}
    return ours | {name: version(name) for name in ("numpy", *libraries)}
