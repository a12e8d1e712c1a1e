"""Finds what a game adds to the analysis. Its manifest is the only way there."""

from functools import cache
from typing import Any, Literal

from dealhall.protocol.games import TALK
from dealhall.protocol.registry import find_game, manifest_of


@cache
def part_of(
    game: str, part: Literal["measures", "luck", "scale", "report", "findings", "diagnosis", "panel_facts"]
) -> Any:
    """None where the game names none, is imported talk, or is not installed."""
    if game == TALK or not find_game(game):
        return None
    manifest = manifest_of(game)
    return manifest.load(name) if (name := getattr(manifest, part)) else None
