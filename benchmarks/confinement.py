"""The cost of confinement: one engine, played as a built-in agent and as a user's own, which is confined."""

import statistics
import tempfile
from pathlib import Path

from playing import played

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """
game = "freight"
seed = 1
agents = [{{ name = "r", use = "{use}", copies = {copies} }}]
conditions = [{{ blocks = {blocks}, episodes = 12, self_play = true }}]
"""
CASES = {"nine a side, batched": (9, 64), "one a side, one block": (1, 1)}
REPEATS = 3


def seconds(use: str, copies: int, blocks: int) -> tuple[float, float]:
    """In play, and in all."""
    with played(STUDY.format(use=use, copies=copies, blocks=blocks)) as (run, whole), Journal(run) as journal:
        return next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time, whole


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "own.py")).write_text(
            'from dealhall.agents.loading import load_agent\n\nR = load_agent("r")\n'
        )
        for name, size in CASES.items():
            pairs = [(seconds("r", *size), seconds(f"{file}:R", *size)) for _ in range(REPEATS)]
            for index, part in enumerate(("in play", "in all")):
                ratios = sorted(confined[index] / free[index] for free, confined in pairs)
                usual = statistics.median(free[index] for free, _ in pairs)
                times = f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
                print(f"{name:24}{part:8} {usual:6.2f} s built in; confined, {times}")


if __name__ == "__main__":
    main()
