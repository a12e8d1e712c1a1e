"""Time and the hub's memory as a run grows: ten times the blocks, and a market of 100 a side."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """game = "freight"
hub = {{ join_seconds = 120, move_seconds = 120 }}
agents = [{{ name = "r", copies = {side} }}]
conditions = [{{ blocks = {blocks}, episodes = {episodes} }}]
"""
REPEATS = 5


def measure(side: int, blocks: int, episodes: int) -> tuple[float, float, float]:
    """The whole process's seconds and peak megabytes, and its seconds of play."""
    with tempfile.TemporaryDirectory() as scratch:
        (study := Path(scratch, "study.toml")).write_text(
            STUDY.format(side=side, blocks=blocks, episodes=episodes)
        )
        began = time.time()
        start, command = (
            time.perf_counter(),
            [sys.executable, "-m", "dealhall", "run", study, "--out", Path(scratch, "run"), "--hubs", "1"],
        )
        _, status, used = os.wait4(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0
        )
        seconds, megabytes = time.perf_counter() - start, used.ru_maxrss / 1024
        assert status == 0
        with Journal(Path(scratch, "run")) as journal:
            seats = [seat for outcome in journal.of_kind(Kind.OUTCOME) for seat in outcome.body]
            moves, size = sum(seat["moves"] for seat in seats), journal.path.stat().st_size
            playing = next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time
            before = next(journal.of_kind(Kind.BLOCK)).time - began
    defaults = sum(seat["defaults"] for seat in seats)
    print(f"{side} a side, {blocks} blocks of {episodes}: {moves:,} moves and {defaults} defaults")
    print(f"  {seconds:.1f} s ({playing:.1f} playing), {megabytes:.0f} MB, {size / moves:.0f} bytes a move")
    print(f"  {before:.1f} s before play and {seconds - before - playing:.1f} after it")
    return seconds, megabytes, playing


if __name__ == "__main__":
    small, large = measure(9, 64, 4), measure(9, 640, 4)
    print(f"Ten times the blocks: time {large[0] / small[0]:.1f} times, memory {large[1] / small[1]:.2f}")
    for days in (3, 12):
        ratios = sorted(whole / play for whole, _, play in (measure(100, 1, days) for _ in range(REPEATS)))
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
        print(
            f"{days} days: the whole command takes {statistics.median(ratios):.2f} times its play ({spread})"
        )
