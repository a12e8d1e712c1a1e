"""How often copies of one engine are declared different, when none is.

Blocks are independent, so many studies are drawn from one long run. An alarm is a study and role in which
any pair gets the verdict better or worse.
"""

import csv
import math

import numpy as np
from playing import played

from dealhall.analysis.statistics import contests

POOL, STUDIES, BLOCKS, DAYS, COPIES = 10_000, 5000, 20, 3, 3
STUDY = f"""
game = "freight"
seed = 1
agents = [{{ name = "rv", copies = {COPIES} }}]
conditions = [{{ blocks = {POOL}, episodes = {DAYS} }}]
"""


def main() -> None:
    with played(STUDY) as (folder, _), (folder / "outcomes.csv").open() as file:
        cents = np.array([round(100 * float(row["payoff"])) for row in csv.DictReader(file)], dtype=float)
    pool, draws = cents.reshape(POOL, DAYS, 2, COPIES).sum(axis=1), np.random.default_rng(0)
    studies = [draws.choice(pool, BLOCKS, replace=False) for _ in range(STUDIES)]
    for index, role in enumerate(("shipper", "carrier")):
        verdicts = [{c.verdict for c in contests(study[:, index], 0.05).values()} for study in studies]
        rate = np.mean([bool(found & {"better", "worse"}) for found in verdicts])
        print(
            f"{role}s: {rate:.1%} ± {math.sqrt(rate * (1 - rate) / STUDIES):.1%} of {STUDIES} studies, at 5%"
        )


if __name__ == "__main__":
    main()
