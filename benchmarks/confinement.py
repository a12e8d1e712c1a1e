"""The time that a move takes in a user's own agent, which is confined, over that in the built-in engine R.

One such agent is R itself. The other is the README's, which has text on each offer and states no capacity.
"""

import json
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
conditions = [{{ blocks = {blocks}, episodes = {episodes}, self_play = true }}]
"""
CASES = {"nine a side, batched": (9, 128, 2), "one a side, one block": (1, 1, 12)}
PATIENT = Path(__file__).resolve().parents[1] / "examples/patient.py"
REPEATS = 3


def seconds_a_move(use: str, copies: int, blocks: int, episodes: int) -> tuple[float, float]:
    """In play, and in all."""
    study = STUDY.format(use=use, copies=copies, blocks=blocks, episodes=episodes)
    with played(study) as (run, whole), Journal(run) as journal:
        play = next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time
        summary = json.loads((run / "run.json").read_text())
        assert not summary["incidents"], summary["incidents"]
        return play / summary["moves"], whole / summary["moves"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "own.py")).write_text(
            'from dealhall.agents.loading import load_agent\n\nR = load_agent("r")\n'
        )
        uses = {"built in": "r", "R": f"{file}:R", "the README's agent": f"{PATIENT}:Patient"}
        for case, size in CASES.items():
            rounds = [
                {name: seconds_a_move(use, *size) for name, use in uses.items()} for _ in range(REPEATS)
            ]
            for index, part in enumerate(("in play", "in all")):
                usual = statistics.median(one["built in"][index] for one in rounds)
                print(f"{case}, {part}: {1 / usual:,.0f} moves/s built in")
                for name in list(uses)[1:]:
                    ratios = sorted(one[name][index] / one["built in"][index] for one in rounds)
                    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
                    print(f"  {name:20}{statistics.median(ratios):.2f} times as long ({spread})")


if __name__ == "__main__":
    main()
