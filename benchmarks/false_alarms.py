"""How often copies of one engine are declared different, when none is.

Blocks are independent, so many studies are drawn from one long run. An alarm is a study and role in which
any pair gets the verdict better or worse.
"""

import copy
import math

import numpy as np
from playing import played

from dealhall.analysis.boards import Scoring
from dealhall.analysis.results import Results
from dealhall.journal.store import Journal

POOL, STUDIES, BLOCKS, DAYS, COPIES = 10_000, 5000, 20, 3, 3
STUDY = f"""
game = "freight"
seed = 1
agents = [{{ name = "rv", copies = {COPIES} }}]
conditions = [{{ blocks = {POOL}, episodes = {DAYS} }}]
"""


def main() -> None:
    with played(STUDY) as (folder, _), Journal(folder) as journal:
        pools, draws = Results(journal).sums(), np.random.default_rng(0)
    studies = [draws.choice(POOL, BLOCKS, replace=False) for _ in range(STUDIES)]
    for (condition, role), pool in pools.items():
        drawn, verdicts = copy.copy(pool), []
        for blocks in studies:
            drawn._sums, drawn._blocks = pool._sums[:, blocks], BLOCKS
            board = drawn.board(condition, role, Scoring(0.05, 100))
            verdicts.append({one.verdict for one in board.comparisons.values()})
        rate = np.mean([bool(found & {"better", "worse"}) for found in verdicts])
        print(
            f"{role}s: {rate:.1%} ± {math.sqrt(rate * (1 - rate) / STUDIES):.1%} of {STUDIES} studies, at 5%"
        )


if __name__ == "__main__":
    main()
