"""Reads other people's scenario files into the games' own form."""

from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.documents import find, read_document
from dealhall.base.errors import UserError
from dealhall.games.allocation.scenarios import read_pool
from dealhall.games.committee.scenarios.deliberation import CONFIG, read_folder
from dealhall.games.committee.scenarios.trust_yaml import read_yaml

_SUFFIXES = (".yaml", ".yml", ".json")


class Scenarios(NamedTuple):
    game: str
    found: list[Any]  # That game's `Scenario`s.


def read_scenarios(path: Path, *, playing: bool) -> Scenarios:
    """A file, an LLM-Deliberation folder, or a folder of either. Solving needs less than `playing`."""
    if path.name.casefold() == CONFIG and path.is_file():
        path = path.parent
    if not path.is_dir():
        document = read_document(path)
        if isinstance(document, dict) and "scenarios" in document:
            return Scenarios("allocation", read_pool(path, document))
        if isinstance(document, dict) and document.keys() & {"issues", "agents"}:
            return Scenarios("committee", [read_yaml(path, document, playing=playing)])
        raise UserError(
            f"{path} is no scenario. An allocation pool has the key 'scenarios', a committee's YAML has "
            f"'issues' and 'agents', and an LLM-Deliberation game is a folder with a {CONFIG}."
        )
    if find(path, CONFIG).is_file():
        return Scenarios("committee", [read_folder(path, playing=playing)])
    inside = [
        read_scenarios(child, playing=playing)
        for child in sorted(path.iterdir())
        if not child.name.startswith((".", "~$"))
        and (find(child, CONFIG).is_file() if child.is_dir() else child.suffix.casefold() in _SUFFIXES)
    ]
    if len({one.game for one in inside}) != 1:
        raise UserError(f"{path} must hold a {CONFIG}, or else scenario files of one game.")
    return Scenarios(inside[0].game, [scenario for one in inside for scenario in one.found])
