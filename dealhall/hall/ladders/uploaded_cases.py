"""Reads a case that a host has uploaded."""

import os
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError
from dealhall.hall.home import Hall
from dealhall.hall.ladders import read_cases
from dealhall.protocol.registry import manifest_of
from dealhall.study.scenarios import scenario_files

READING_SECONDS = 60


def cases_in(hall: Hall, game: str, path: str, rules: dict[str, Any]) -> list[dict[str, Any]]:
    """A job. `path` is what `store_upload` returned. Each case has the fields of a `CaseDraft`."""
    given = Path(path).resolve()
    try:
        check_self_contained(game, given)
        cases = read_cases(game, rules | {"scenarios": given.name}, given.parent)
    except UserError as mistake:
        words = str(mistake).replace(f"{given.parent}{os.sep}", "")
        raise UserError(words.replace(str(given.parent), "The upload")) from None
    return [case._asdict() for case in cases]


def check_self_contained(game: str, given: Path) -> None:
    """A case may name other files, as a TOML case does its table. None is opened here."""
    if not manifest_of(game).scenarios:
        raise UserError(f"The {game} game takes no case files.")
    if not given.exists():  # Its name would be taken for that of a built-in case.
        raise UserError(f"{given.name} is no longer here. Upload it again.")
    home = given if given.is_dir() else given.parent
    try:
        files = [file.resolve() for file in scenario_files(Path(given.name), game, given.parent)]
    except (OSError, ValueError):
        raise UserError(f"{given.name} names a file in a way that cannot be read.") from None
    if not all(file.is_relative_to(home) for file in files):
        raise UserError(
            f"{given.name} names a file outside its own folder. Upload a zip with all of the case's files."
        )
