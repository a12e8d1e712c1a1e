"""What follows play: the time to write a run's results, as a share of its play, and the report's size."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """game = "freight"
seed = 1
hub = {{ join_seconds = 120, move_seconds = 120 }}
agents = [{{ name = "r", copies = {side} }}]
conditions = [{{ blocks = {blocks}, episodes = {episodes} }}]
"""


def measure(side: int, blocks: int, episodes: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (study := Path(scratch, "study.toml")).write_text(
            STUDY.format(side=side, blocks=blocks, episodes=episodes)
        )
        start, command = time.time(), [sys.executable, "-m", "dealhall", "run", study, "--out", scratch]
        run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(run.pid, 0)
        end = time.time()
        assert status == 0
        with Journal(Path(scratch)) as journal:
            began, ended = (next(journal.of_kind(kind)).time for kind in (Kind.BLOCK, Kind.FINISH))
        report = Path(scratch, "report.html").stat().st_size / 1e6
    before, play, after = began - start, ended - began, end - ended
    print(f"{side} a side, {blocks} blocks of {episodes}: {used.ru_maxrss / 1024:.0f} MB at most")
    print(f"  {before:.1f} s to start, {play:.1f} s of play, {after:.1f} s to stop and write the results")
    print(f"  Over its play: results {after / play:.2f}, and the whole command {(end - start) / play:.2f}")
    print(f"  The report has {report:.1f} MB.")


if __name__ == "__main__":
    measure(100, 1, 3)
    measure(9, 384, 4)
