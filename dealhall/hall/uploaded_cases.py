"""Reads a case that a host has uploaded."""

from pathlib import Path
from typing import Any

from dealhall.hall.home import Hall
from dealhall.hall.ladders import read_cases

READING_SECONDS = 60


def cases_in(hall: Hall, game: str, path: str, rules: dict[str, Any]) -> list[dict[str, Any]]:
    """A job. `path` is what `store_upload` returned. Each case has the fields of a `CaseDraft`."""
    given = Path(path)
    return [case._asdict() for case in read_cases(game, rules | {"scenarios": given.name}, given.parent)]
