"""Hands scenario files to the readers that games name in their manifests."""

import json
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from dealhall.base.documents import read_document
from dealhall.base.errors import UserError
from dealhall.protocol.games import listed
from dealhall.protocol.registry import manifest_of, manifests, short_name

if TYPE_CHECKING:
    from dealhall.analysis.importers.cases import CaseFacts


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
    built_in: ClassVar[Mapping[str, Path]] = {}  # By NAME where no file has it, and always by GAME.NAME.

    @abstractmethod
    def recognises(self, given: ScenarioPath) -> bool:
        """Whether it is meant as this game's, mistakes and all. A folder of such need not be recognised."""

    @abstractmethod
    def read(self, given: ScenarioPath, *, playing: bool) -> Sequence[Any]:
        """Raise UserError at a mistake. Solving may need less than `playing` does."""

    @abstractmethod
    def solve(self, scenario: Any) -> Solution: ...

    def case_facts(self, scenario: Any) -> "CaseFacts | None":
        """For `import --case`, where a scenario is a case of issues and sides."""
        return None

    def within(self, folder: Path) -> list[Path]:
        """The files and folders to read, in a folder that is not itself a scenario."""
        return [
            one
            for one in visible(folder)
            if (
                self.recognises(ScenarioPath(one)) if one.is_dir() else one.suffix.casefold() in self.suffixes
            )
        ]

    def other_files(self, path: Path) -> list[Path]:
        """What is read along with `path`, from outside it. Confined agents are kept from those too."""
        return []


class Scenarios(NamedTuple):
    reader: ScenarioReader
    found: list[Any]


def read_scenarios(
    named: Path, game: str | None = None, *, playing: bool, folder: Path = Path()
) -> Scenarios:
    """A scenario's file, folder or built-in name, or a folder of those. With no `game`, of any game."""
    readers = _readers(game)
    given = ScenarioPath(path := _locate(named, folder, readers))
    if found := _game_of(given, readers):
        return Scenarios(readers[found], list(readers[found].read(given, playing=playing)))
    layouts = " ".join(reader.layout for reader in readers.values())
    if game and (other := _game_of(given, _readers(None))):
        raise UserError(f"{path} is for the {other} game.")
    if not path.is_dir():
        raise UserError(f"{path} is no scenario. {layouts}")
    within = {name: list(map(ScenarioPath, reader.within(path))) for name, reader in readers.items()}
    games = [name for name, some in within.items() if any(_game_of(one, readers) == name for one in some)]
    # What only another game might have read is passed over.
    children = sorted({one.path for name in games or within for one in within[name]})
    inside = [read_scenarios(child, game, playing=playing) for child in children]
    if len({one.reader for one in inside}) != 1:
        raise UserError(f"{path} must be a scenario, or else hold scenarios of one game. {layouts}")
    return Scenarios(inside[0].reader, [scenario for one in inside for scenario in one.found])


def read_case_facts(named: Path) -> "CaseFacts":
    reader, found = read_scenarios(named, playing=False)
    if not (facts := reader.case_facts(found[0])):
        raise UserError(f"--case needs a case of issues and sides, and {named} is another kind of scenario.")
    if len(found) > 1:
        some = listed([one.id for one in found[:3]] + ["more"] * (len(found) > 3))
        raise UserError(f"--case needs one case, and {named} holds {len(found):,}: {some}. Give one alone.")
    return facts


def scenario_files(named: Path, game: str, folder: Path) -> list[Path]:
    """Every file and folder that `read_scenarios` takes a secret from."""
    if not (readers := _readers(game)):
        return [folder / named]
    path = _locate(named, folder, readers)
    return [path, *readers[game].other_files(path)]


def refuse_as_study(path: Path) -> None:
    """If what was given as a study is a scenario, say how to play it."""
    try:
        readers = _readers(None)
        game = _game_of(ScenarioPath(_locate(path, Path(), readers)), readers)
    except UserError:
        return
    if game:
        agents = [f'{{ name = "{short_name(use)}" }}' for use in list(manifest_of(game).agents)[:2]]
        raise UserError(
            f"{path} is a scenario of the {game} game, not a study. To play it, save this as study.toml "
            f'and run that:\n\n  game = "{game}"\n  agents = [{", ".join(agents)}]\n'
            f"  rules.scenarios = {json.dumps(str(path), ensure_ascii=False)}\n\n"
            f"To see what it allows: dealhall solve {shlex.quote(str(path))}"
        ) from None


def visible(folder: Path) -> list[Path]:
    """Its entries in order, less hidden files and what Office and macOS leave behind."""
    try:
        return sorted(one for one in folder.iterdir() if not one.name.startswith((".", "~$", "__MACOSX")))
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}.") from None


def _locate(named: Path, folder: Path, readers: Mapping[str, ScenarioReader]) -> Path:
    try:
        (path := folder / named).stat()
        return path
    except OSError as error:
        cause = error.strerror
    for game, reader in readers.items():
        if found := reader.built_in.get(str(named).casefold().removeprefix(f"{game}.")):
            return found
    names = [name for reader in readers.values() for name in reader.built_in]
    known = f" Built in are {listed(names)}." if names and not named.suffix else ""
    raise UserError(f"Cannot read {path}: {cause}.{known}")


def _readers(game: str | None) -> dict[str, ScenarioReader]:
    games = {game: manifest_of(game)} if game else manifests()
    return {name: one.load(one.scenarios) for name, one in games.items() if one.scenarios}


def _game_of(given: ScenarioPath, readers: Mapping[str, ScenarioReader]) -> str | None:
    """What one reader cannot even parse may be another's. If it is nobody's, that mistake is the report."""
    mistakes, suffix = [], given.path.suffix.casefold()
    for game, reader in sorted(readers.items(), key=lambda one: suffix not in one[1].suffixes):
        try:
            if reader.recognises(given):
                return game
        except UserError as mistake:
            mistakes.append(mistake)
    if mistakes:
        raise mistakes[0]
    return None
