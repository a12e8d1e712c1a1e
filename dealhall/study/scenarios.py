"""Hands scenario files to the readers that games name in their manifests."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from dealhall.base.documents import read_document
from dealhall.base.errors import UserError
from dealhall.protocol.registry import manifest_of, manifests


class ScenarioPath:
    """A file or folder. However many readers look into it, it is parsed once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def document(self) -> Any:
        """As JSON or YAML."""
        return read_document(self.path)

    def has_key(self, key: str) -> bool:
        return not self.path.is_dir() and isinstance(self.document, dict) and key in self.document


class Solution(NamedTuple):
    figures: dict[str, Any]  # For `dealhall solve --json`.
    words: str


class ScenarioReader(ABC):
    """A manifest's `scenarios` names an instance. A scenario is a pydantic model with an `id`."""

    layout: ClassVar[str]  # A sentence on how its files are known, for whoever gives another kind.
    suffixes: ClassVar[tuple[str, ...]] = (".yaml", ".yml", ".json")  # Of the files to read in a folder.
    many_in_a_file: ClassVar[bool] = False  # Then `solve --json` prints a list, even of one.

    @abstractmethod
    def recognises(self, given: ScenarioPath) -> bool:
        """Whether it is meant as this game's, mistakes and all. A folder of such need not be recognised."""

    @abstractmethod
    def read(self, given: ScenarioPath, *, playing: bool) -> Sequence[Any]:
        """Raise UserError at a mistake. Solving may need less than `playing` does."""

    @abstractmethod
    def solve(self, scenario: Any) -> Solution: ...


class Scenarios(NamedTuple):
    reader: ScenarioReader
    found: list[Any]


def read_scenarios(path: Path, game: str | None = None, *, playing: bool) -> Scenarios:
    """A scenario's file or folder, or a folder of those. With no `game`, by whichever game knows them."""
    readers = _readers(game)
    given = ScenarioPath(path)
    if found := _game_of(given, readers):
        return Scenarios(readers[found], list(readers[found].read(given, playing=playing)))
    layouts = " ".join(reader.layout for reader in readers.values())
    if game and (other := _game_of(given, _readers(None))):
        raise UserError(f"{path} is for the {other} game.")
    if not path.is_dir():
        raise UserError(f"{path} is no scenario. {layouts}")
    suffixes = {suffix for reader in readers.values() for suffix in reader.suffixes}
    inside = [
        read_scenarios(child, game, playing=playing)
        for child in sorted(path.iterdir())
        if not child.name.startswith((".", "~$"))
        and (
            _game_of(ScenarioPath(child), readers) if child.is_dir() else child.suffix.casefold() in suffixes
        )
    ]
    if len({one.reader for one in inside}) != 1:
        raise UserError(f"{path} must be a scenario, or else hold scenarios of one game. {layouts}")
    return Scenarios(inside[0].reader, [scenario for one in inside for scenario in one.found])


def _readers(game: str | None) -> dict[str, ScenarioReader]:
    games = {game: manifest_of(game)} if game else manifests()
    return {name: one.load(one.scenarios) for name, one in games.items() if one.scenarios}


def _game_of(given: ScenarioPath, readers: Mapping[str, ScenarioReader]) -> str | None:
    """What one reader cannot even parse may be another's. If it is nobody's, that mistake is the report."""
    mistakes = []
    for game, reader in readers.items():
        try:
            if reader.recognises(given):
                return game
        except UserError as mistake:
            mistakes.append(mistake)
    if mistakes:
        raise mistakes[0]
    return None
