"""Names a moment of a run, as a link into the viewer and as the command that opens it there."""

import hashlib
import json
from typing import TYPE_CHECKING
from urllib.parse import urlencode

if TYPE_CHECKING:
    from dealhall.journal.header import Header

HOST = "127.0.0.1"
USUAL_PORT = 8471  # The same each time if it is free, so that links outlive the command.


def run_mark(header: "Header") -> str:
    """Tells runs apart, since a link would otherwise open the same episode of whichever run is on view."""
    study = header.study
    names = [[one.name for one in part] for part in (study.agents, study.conditions)]
    fork = header.fork and header.fork.model_dump(mode="json")
    traits = [header.title, header.episodes, study.game, study.seed, names, fork]
    return hashlib.sha256(json.dumps(traits).encode()).hexdigest()[:8]


def address_of(header: "Header", episode: int, move: int | None = None, finding: int | None = None) -> str:
    """`move` is an event's id, and `finding` a place among the episode's findings, from 1."""
    place = {"episode": episode, "move": move, "evidence": finding, "run": run_mark(header)}
    return f"http://{HOST}:{USUAL_PORT}/#{urlencode({key: value for key, value in place.items() if value})}"


def command_of(episode: int, move: int | None = None) -> str:
    return f"dealhall view DIR --episode {episode}" + (f" --move {move}" if move else "")
