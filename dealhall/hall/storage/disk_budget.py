"""Removes the oldest replays of ladder games, to stay within --disk-gb. Results and ratings stay."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from dealhall.hall.home import Hall
from dealhall.hall.tables import Game, GameStatus, Home, Seat, Trouble

_AT_ONCE = 200  # Other writers wait for one batch.
# A bot that writes all it may makes a replay a hundred times the usual size. Those cannot push out the rest.
_LARGE_BYTES = 2**20
_LARGE_SHARE = 0.5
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
    """It reads only the games since the last call, and passes over an older one at most twice."""
    playing = db.scalar(select(func.min(Game.id)).filter_by(status=GameStatus.PLAYING))
    over = playing - 1 if playing else db.scalar(select(func.max(Game.id))) or 0
    counted = _bytes(db, Game.id > home.counted_to, Game.id <= over)
    home.replay_bytes, home.large_bytes = home.replay_bytes + counted[0], home.large_bytes + counted[1]
    home.counted_to, later = over, _bytes(db, Game.id > over)
    if (excess := home.replay_bytes + later[0] - budget) <= 0:
        return []
    after = home.removed_to
    if only_large := (large_excess := home.large_bytes + later[1] - _LARGE_SHARE * budget) > 0:
        after, excess = max(after, home.large_removed_to), min(excess, large_excess)
    kept = select(Game.id, Game.bytes).where(Game.bytes > (_LARGE_BYTES if only_large else 0))
    given_up: list[int] = []
    while excess > 0 and len(given_up) < _AT_ONCE:
        if not (oldest := db.execute(kept.where(Game.id > after).order_by(Game.id).limit(1)).first()):
            break
        after, size = oldest
        given_up.append(after)
        excess -= size
        if after <= over:
            home.replay_bytes -= size
            home.large_bytes -= size if size > _LARGE_BYTES else 0
    if only_large:
        home.large_removed_to = min(after, over)
    else:
        home.removed_to = min(after, over)
    db.execute(update(Game).where(Game.id.in_(given_up)).values(bytes=0))
    versions = select(Seat.version_id).where(Seat.game_id.in_(given_up))
    db.execute(delete(Trouble).where(Trouble.version_id.in_(versions), Trouble.game_id.in_(given_up)))
    return given_up


def _bytes(db: Session, *which: ColumnElement[bool]) -> tuple[int, int]:
    """Of all of those games, and of the large ones."""
    sums = func.sum(Game.bytes), func.sum(Game.bytes).filter(Game.bytes > _LARGE_BYTES)
    total, large = db.execute(select(*sums).where(*which)).one()
    return total or 0, large or 0
