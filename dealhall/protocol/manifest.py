"""The list of a game's parts. docs/guides/adding-a-game.md explains each."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Manifest:
    """Code is named as "module:name" and files by their path, both from the game's package.

    Nothing is imported until it is wanted, so an agent's process never loads the rules or the analysis.
    """

    package: str
    public: str  # A `Public`.
    rules: str  # A `Game`.
    agents: Mapping[str, str] = field(default_factory=dict)  # Each `Agent`, by the name that studies use.
    studies: str | None = None  # A folder of TOML files, which run by their names.

    @property
    def folder(self) -> Path:
        return Path(sys.modules[self.package].__path__[0])

    def target(self, part: str) -> str:
        return f"{self.package}.{part}" if self.package else part

    def load(self, part: str) -> Any:
        return resolve_name(self.target(part))
