"""The published tournament beside ours, and how its findings fare on other seeds, statistics and rules."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

from playing import played
from published import ENGINES, MATCH_RATES, PAYOFFS
from scipy.stats import spearmanr

from dealhall.protocol.registry import built_in_studies

CONDITIONS = "balanced", "carriers_scarce", "shippers_scarce"


class Run:
    def __init__(self, folder: Path) -> None:
        def rows(name: str) -> list[dict[str, str]]:
            return list(csv.DictReader((folder / name).read_text().splitlines()))

        summary = {(row["condition"], row["role"], row["agent"]): row for row in rows("summary.csv")}
        self.payoff = {key: float(row["mean_payoff"]) for key, row in summary.items()}
        self.matched = {key: 100 * float(row["match_rate"]) for key, row in summary.items()}
        self._losses = [row for row in rows("comparisons.csv") if row["verdict"] == "worse"]

    def lost_to(self, *key: str) -> list[str]:
        return [r["rival"] for r in self._losses if (r["condition"], r["role"], r["agent"]) == key]

    def order(self, *cell: str) -> list[str]:
        return sorted(ENGINES, key=lambda engine: -self.payoff[*cell, engine])

    def correlation(self, *cell: str) -> float:
        return float(spearmanr([self.payoff[*cell, engine] for engine in ENGINES], PAYOFFS[cell]).statistic)


def _each(figure: Callable[[Run, str], object]) -> Callable[[Run], str]:
    return lambda run: " / ".join(str(figure(run, condition)) for condition in CONDITIONS)


FINDINGS: dict[str, Callable[[Run], object]] = {
    "Rank correlation, carriers": _each(lambda run, c: f"{run.correlation(c, 'carrier'):.2f}"),
    "Rank correlation, shippers": _each(lambda run, c: f"{run.correlation(c, 'shipper'):.2f}"),
    "Balanced carriers beaten by nobody": lambda run: ", ".join(
        engine
        for engine in run.order("balanced", "carrier")
        if not run.lost_to("balanced", "carrier", engine)
    ),
    "Leading carrier": _each(lambda run, c: run.order(c, "carrier")[0]),
    "Leading shipper": _each(lambda run, c: run.order(c, "shipper")[0]),
    "rl's match rate as a carrier, %": _each(lambda run, c: f"{run.matched[c, 'carrier', 'rl']:.0f}"),
    "rl2's match rate as a carrier, %": _each(lambda run, c: f"{run.matched[c, 'carrier', 'rl2']:.1f}"),
    "rl2's rank as a shipper": _each(lambda run, c: run.order(c, "shipper").index("rl2") + 1),
    "Shippers that beat rl2": _each(lambda run, c: len(run.lost_to(c, "shipper", "rl2"))),
}


def play(study: str, *options: str) -> Run:
    with played(study, *options) as (folder, _):
        return Run(folder)


def edited(study: str, old: str, new: str) -> str:
    assert old in study
    return study.replace(old, new)


def print_beside_published(run: Run, role: str) -> None:
    print(f"| {role.capitalize()} | {' | '.join(f'{c} | published' for c in CONDITIONS)} |")
    print("|---|" + "--:|" * 6)
    for engine in run.order("balanced", role):
        cells, n = [], ENGINES.index(engine)
        for c in CONDITIONS:
            cells.append(f"{run.payoff[c, role, engine]:,.0f} ({run.matched[c, role, engine]:.0f}%)")
            cells.append(f"{PAYOFFS[c, role][n]:,.0f} ({MATCH_RATES[c, role][n]:.0f}%)")
        print(f"| `{engine}` | {' | '.join(cells)} |")
    print(flush=True)


def print_findings(runs: dict[str, Run]) -> None:
    print(f"| | {' | '.join(runs)} |\n|---|{'---|' * len(runs)}")
    for finding, figure in FINDINGS.items():
        print(f"| {finding} | {' | '.join(str(figure(run)) for run in runs.values())} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3, 4], help="beside the study's own")
    parser.add_argument("--blocks", default="72", help="in each condition, for the tests by block")
    arguments = parser.parse_args()
    paper = built_in_studies()["freight-paper"].read_text()
    own = play(paper)
    print_beside_published(own, "carrier")
    print_beside_published(own, "shipper")
    by_block = edited(edited(paper, 'unit = "episode"', 'unit = "block"'), "episodes = 400", "episodes = 12")
    by_payoff = edited(by_block, 'preset = "published"', 'preset = "published", carriers_rank_by = "payoff"')
    print_findings(
        {
            "As published": own,
            "By block": play(by_block, "--blocks", arguments.blocks),
            "By block, ranking by payoff": play(by_payoff, "--blocks", arguments.blocks),
        }
    )
    if arguments.seeds:
        print_findings({f"Seed {seed}": play(paper, "--seed", str(seed)) for seed in arguments.seeds})


if __name__ == "__main__":
    main()
