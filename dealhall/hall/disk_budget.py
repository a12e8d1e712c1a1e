"""Removes the oldest replays of ladder games, to stay within --disk-gb. Results and ratings stay."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from dealhall.hall.home import Hall
from dealhall.hall.tables import Game, GameStatus, Home, Seat, Trouble

_AT_ONCE = 200  # Other writers wait for one batch.
_LOCK = "replays.lock"


@contextmanager
def replays_kept(hall: Hall) -> Iterator[None]:
    """Inside, none is removed."""
    with (hall.folder / _LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield


def remove_old_replays(hall: Hall) -> bool:
    """One batch. Return whether there may be more. A row never promises a folder that has gone."""
    with (hall.folder / _LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        with hall.writing() as db:
            home = Home.of(db)
            games = home.removing = home.removing or _give_up_oldest(db, home, hall.settings.disk_gb * 1e9)
        if not games:
            return False
        for game in games:
            shutil.rmtree(hall.game_folder(game), ignore_errors=True)
        # Not one in which a new game may be about to begin.
        earlier = {hall.game_folder(game).parent for game in games if game <= home.removed_to}
        for above in earlier - {hall.game_folder(home.removed_to + 1).parent}:
            with suppress(OSError):
                above.rmdir()
        with hall.writing() as db:
            db.execute(update(Home).values(removing=[]))
    return True


def _give_up_oldest(db: Session, home: Home, budget: float) -> list[int]:
    """It reads only the games since the last call, and those that it gives up."""
    playing = db.scalar(select(func.min(Game.id)).filter_by(status=GameStatus.PLAYING))
    over = playing - 1 if playing else db.scalar(select(func.max(Game.id))) or 0
    since = select(func.coalesce(func.sum(Game.bytes), 0))
    home.replay_bytes += db.scalars(since.where(Game.id > home.counted_to, Game.id <= over)).one()
    home.counted_to = over
    excess = home.replay_bytes + db.scalars(since.where(Game.id > over)).one() - budget
    if excess <= 0:
        return []
    kept = select(Game).where(Game.id > home.removed_to, Game.bytes > 0).order_by(Game.id).limit(_AT_ONCE)
    given_up = []
    for game in db.scalars(kept).all():
        if excess > 0:
            excess -= game.bytes
            home.replay_bytes -= game.bytes if game.id <= over else 0
            home.removed_to, game.bytes = min(game.id, over), 0
            given_up.append(game.id)
    versions = select(Seat.version_id).where(Seat.game_id.in_(given_up))
    db.execute(delete(Trouble).where(Trouble.version_id.in_(versions), Trouble.game_id.in_(given_up)))
    return given_up
