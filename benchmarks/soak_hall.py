"""For soak.py: a hall, its ladders' process and its bots are killed, while people sign up and bots play.

Its connected bots are soak_agent.py, whose links repeat, delay and lose frames, and are cut.
"""

import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from sqlalchemy import select

from dealhall.hall.tables import Game
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.hall.test_killing import CODE, check, finished_journals, ladders_process, newcomers
from tests.support.commands import until
from tests.support.halls import RunningHall, running_hall

CONNECTED = ("boulware", "linear", "conceder")
PATIENCE = 300


@contextmanager
def connected_bots(running: RunningHall, log: Path) -> Iterator[dict[str, subprocess.Popen]]:
    """Each is started again whenever it ends."""
    tokens = {use: running.connected_bot(f"faulty {use}")[1] for use in CONNECTED}
    bots, done = {}, threading.Event()

    def keep() -> None:
        with log.open("ab") as output:
            while not done.wait(0.1):
                for use in (use for use in tokens if use not in bots or bots[use].poll() is not None):
                    env = os.environ | {URL_VARIABLE: running.socket_url, TOKEN_VARIABLE: tokens[use]}
                    command = [sys.executable, Path(__file__).with_name("soak_agent.py"), use]
                    bots[use] = subprocess.Popen(command, env=env, stdout=output, stderr=output)

    (thread := threading.Thread(target=keep)).start()
    try:
        yield bots
    finally:
        done.set()
        thread.join()
        for bot in bots.values():
            bot.kill()
            bot.wait()


def is_bot(process: psutil.Process) -> bool:
    """A fork shows the environment that its launcher began with, which has no token."""
    forked = (parent := process.parent()) and "dealhall.runtime.launcher_process" in parent.cmdline()
    return bool(forked) or TOKEN_VARIABLE in process.environ()


def kill_a_launched_bot(running: RunningHall) -> bool:
    """An uploaded bot or a house bot, in a game that the ladders' process is playing."""
    with suppress(psutil.Error, StopIteration, IndexError):
        family = ladders_process(running).children(recursive=True)
        random.choice([one for one in family if is_bot(one) and not one.children()]).kill()
        return True
    return False


def soak_hall(rounds: int) -> None:
    """It raises if anything is lost or counted twice."""
    faults, began, finished = Counter[str](), time.monotonic(), set[int]()
    words = "--game", "bargain", "--games-at-once", 4, "--rest", 0
    with tempfile.TemporaryDirectory() as scratch, running_hall(Path(scratch, "hall"), *words) as running:
        (code := Path(scratch, "agent.py")).write_text(CODE.format("uploaded"))
        running.uploaded_bot("uploaded", code)
        log = Path(scratch, "bots.log")
        with connected_bots(running, log) as bots, newcomers(running) as (accounts, uploads):

            def goes_on() -> None:
                games = running.finished_games()
                until(lambda: running.finished_games() > games, PATIENCE)
                time.sleep(random.uniform(0, 1))

            for _ in range(rounds):
                goes_on()
                until(lambda: kill_a_launched_bot(running), PATIENCE)
                random.choice(list(bots.values())).kill()
                goes_on()
                ladders_process(running).kill()
                finished |= finished_journals(running.folder)
                goes_on()
                assert "Traceback" not in (printed := running.stop(signal.SIGKILL)), printed
                finished |= finished_journals(running.folder)
                running.start()
                faults.update(f"{one} killed" for one in ("launched bot", "connected bot", "ladders", "hall"))
            goes_on()
        assert "Traceback" not in (printed := running.stop()), printed
        check(running.hall, accounts, uploads, finished)
        with running.hall.reading() as db:
            games = Counter(status.name.lower() for status in db.scalars(select(Game.status)))
        faults.update(re.findall(r'(?m)^\{"fault":"([a-z ]+)"\} NOTED', log.read_text(errors="replace")))
    print(f"{faults.total():,} faults in {time.monotonic() - began:.0f} s: {dict(faults.most_common())}")
    print(f"Games: {dict(games)}. Each finished one verifies, and is counted once in the standings.")
    print(f"All {len(accounts)} accounts and {len(uploads)} uploads that the hall acknowledged are kept.")
