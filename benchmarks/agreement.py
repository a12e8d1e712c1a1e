"""Our five hand-built engines against figures measured from their authors' own."""

import argparse
import csv
import math
from pathlib import Path

import numpy as np
from playing import played

STUDY = """
game = "freight"
seed = {seed}
rules = {{ preset = "published" }}
agents = [{{ name = "r" }}, {{ name = "rv" }}, {{ name = "is" }}, {{ name = "opt" }}, {{ name = "opt2" }}]
conditions = [{{ name = "balanced", blocks = {blocks}, episodes = 12 }}]
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reference", type=Path, help="CSV of role, agent, n, match_rate, mean_payoff, standard_error"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--blocks", type=int, default=600)
    arguments = parser.parse_args()
    days: dict[tuple[str, str], list[tuple[float, float]]] = {}
    with played(STUDY.format(**vars(arguments))) as (folder, _), (folder / "outcomes.csv").open() as file:
        for row in csv.DictReader(file):
            days.setdefault((row["role"], row["agent"]), []).append(
                (float(row["payoff"]), float(row["matched"]))
            )
    print("| Role | Engine | Payoff | Authors' | z | Matched | Authors' | z |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for row in csv.DictReader(arguments.reference.read_text().splitlines()):
        blocks = np.array(days[row["role"], row["agent"]]).reshape(-1, 12, 2).mean(axis=1)
        (payoff, rate), (payoff_error, rate_error) = (
            blocks.mean(0),
            blocks.std(0, ddof=1) / math.sqrt(len(blocks)),
        )
        theirs, their_rate = float(row["mean_payoff"]), float(row["match_rate"])
        z = (payoff - theirs) / math.hypot(payoff_error, float(row["standard_error"]))
        # The reference has no error for its rates, so ours is scaled to its number of days.
        rate_z = (rate - their_rate) / (rate_error * math.sqrt(1 + 12 * len(blocks) / int(row["n"])))
        cells = f"{payoff:,.2f} | {theirs:,.2f} | {z:+.1f} | {rate:.1%} | {their_rate:.1%} | {rate_z:+.1f}"
        print(f"| {row['role']} | {row['agent']} | {cells} |")


if __name__ == "__main__":
    main()
