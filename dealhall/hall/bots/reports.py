"""What a bot's author is shown of its errors and its output: a bounded part, with no path of the server."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dealhall.analysis.bundles.masking import Mask
from dealhall.hall.home import Hall
from dealhall.hall.tables import Game, GameStatus, Seat, Trouble
from dealhall.journal.plan import AgentId
from dealhall.runtime.confinement.hints import without_grants

OUTPUT_BYTES = 8 * 2**10  # From the end of each log.
RECENT_GAMES = 20
_MOST_OUTPUTS, _MOST_ERRORS, _ERRORS_READ = 5, 20, 200
_OWN_FOLDER = re.compile(r"(file://)?/hall/uploads/\w+/[^/\n]+/")


class GameNote(NamedTuple):
    game: Game
    text: str
    kind: str = ""
    times: int = 1
    other_games: int = 0  # Recent ones with the same error.


def for_author(hall: Hall, text: str) -> str:
    """Its own files keep their names."""
    text = without_grants(text).replace(str(hall.folder), "/hall")
    masked: str = Mask(())(_OWN_FOLDER.sub(".../", text))
    return masked.replace("\0", "\ufffd")  # PostgreSQL keeps no NUL.


def printed(hall: Hall, run: Path, who: AgentId) -> str:
    try:
        with (run / "logs" / f"{who.slug}.log").open("rb") as log:
            log.seek(skipped := max(0, log.seek(0, os.SEEK_END) - OUTPUT_BYTES))
            text = log.read(OUTPUT_BYTES).decode(errors="replace")
    except FileNotFoundError:
        return ""
    if skipped:  # Half of a path would not be masked.
        text = "[Earlier output is left out.]\n" + (text.partition("\n")[2] or text.partition(" ")[2] or text)
    return for_author(hall, text).rstrip()


def recent_seats(db: Session, version: int) -> list[tuple[Game, Seat]]:
    finished = Seat.version_id == version, Game.status == GameStatus.FINISHED
    query = select(Game, Seat).join(Seat).where(*finished).order_by(Seat.game_id.desc())
    return list(db.execute(query.limit(RECENT_GAMES)).tuples())


def outputs(hall: Hall, seats: list[tuple[Game, Seat]]) -> list[GameNote]:
    found = []
    for game, seat in seats:
        if text := printed(hall, hall.game_folder(game.id), AgentId(seat.agent, seat.role)):
            found.append(GameNote(game, text))
        if len(found) == _MOST_OUTPUTS:
            break
    return found


def recent_errors(hall: Hall, db: Session, version: int) -> list[GameNote]:
    """Each once, with its latest game, so that one which comes in every game hides no other."""
    query = select(Game, Trouble).join(Trouble).where(Trouble.version_id == version)
    rows = db.execute(query.order_by(Trouble.game_id.desc(), Trouble.kind).limit(_ERRORS_READ))
    found: dict[tuple[str, str], GameNote] = {}
    for game, one in rows:
        if note := found.get(key := (one.kind, one.detail)):
            found[key] = note._replace(other_games=note.other_games + 1)
        elif len(found) < _MOST_ERRORS:
            found[key] = GameNote(game, for_author(hall, one.detail), one.kind, one.times)
    return list(found.values())
