"""Finds games and agents by name, among the built-in ones and other packages' entry points."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any


class Registry:
    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        self.built_in = built_in
        self._group = group

    def names(self) -> list[str]:
        return [*self.built_in, *(name for name in self._installed() if name not in self.built_in)]

    def find(self, word: str) -> str | None:
        """The registered spelling of a name given in any letter case."""
        folded = word.strip().casefold()
        if folded in self.built_in:
            return folded
        return next((name for name in self._installed() if name.casefold() == folded), None)

    def target(self, name: str) -> str:
        """As "module:name"."""
        return self.built_in.get(name) or self._installed()[name]

    def load(self, name: str) -> Any:
        return resolve_name(self.target(name))

    def _installed(self) -> dict[str, str]:
        from importlib.metadata import entry_points  # Slow, and built-in names never need it.

        return {point.name: point.value for point in entry_points(group=self._group)}
