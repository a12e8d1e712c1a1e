"""`python -m dealhall.hall.play SOCKET`: plays the ladders until it is killed, which is always safe."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

from dealhall.base.collector import settle_as_service
from dealhall.broker.transports.listener import make_room_for_files
from dealhall.hall.home import Hall

_NICENESS = 5  # People's moves come first.

if __name__ == "__main__":
    # Before NumPy is loaded. Ratings are small work, and its idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from dealhall.hall.play.scheduler import Scheduler

    hall = Hall.inherited()
    os.nice(_NICENESS)
    make_room_for_files()
    with (hall.folder / "ladders.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # That of a hall which was just killed may have a moment left.
        settle_as_service()
        asyncio.run(Scheduler(hall).run(Path(sys.argv[1])))
