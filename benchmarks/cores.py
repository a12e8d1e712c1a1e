"""What more cores should give a run: its serial shares, measured here with two hubs, and Amdahl's law.

It counts processor time, so the shares hold on a machine that has too few cores to show the gain.
"""

import argparse
import asyncio
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from dealhall.base.collector import rare_collections
from dealhall.runtime.cluster.cores import SpreadRun
from dealhall.runtime.cluster.sizing import hubs_for
from dealhall.study.loading import load_study

STUDIES = {
    "freight": ([{"name": "r", "copies": 9}], 320, 4),
    "bargain": ([{"name": "boulware"}, {"name": "linear"}, {"name": "conceder"}], 320, 4),
}
CORES = (8, 16, 64)
GIB_A_CORE = 2
LARGER = 50


class Cost(NamedTuple):
    """In seconds of a processor."""

    parent: float  # Planning, and merging.
    children: float  # The hubs and their agents.
    results: float
    outcomes: bytes


def study(game: str, blocks: int) -> dict[str, Any]:
    agents, _, episodes = STUDIES[game]
    conditions = [{"blocks": blocks, "episodes": episodes}]
    return {"game": game, "seed": 1, "hub": {"move_seconds": 120}, "agents": agents, "conditions": conditions}


def of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost(game: str, blocks: int, hubs: int) -> Cost:
    with (
        rare_collections(),
        tempfile.TemporaryDirectory() as scratch,
        SpreadRun(load_study(study(game, blocks)), Path(scratch), hubs=hubs) as run,
    ):
        began, before = time.process_time(), of_children()
        asyncio.run(run.play())
        played, children = time.process_time(), of_children() - before
        run.write_results()
        return Cost(
            played - began, children, time.process_time() - played, Path(scratch, "outcomes.csv").read_bytes()
        )


def show(game: str, blocks: int, imports: float) -> None:
    cost(game, 2, 1)  # So that importing is not taken for writing results.
    least, one, two = cost(game, 2, 2), cost(game, blocks, 1), cost(game, blocks, 2)
    assert one.outcomes == two.outcomes
    start, merge = least.children / 2, max(0, two.parent - least.parent)
    play = two.children - least.children
    # Parts of a report read only a run's first blocks, so its cost grows as it does beyond those.
    usual = (one.results + two.results) / 2
    results = max(0, cost(game, 3 * blocks, 1).results - usual) / 2
    fixed = usual - results
    print(f"{game}, {blocks} blocks, with the same outcomes on one hub and on two. Processor seconds:")
    print(f"  play {play:.2f}, of which one hub's own is {one.parent:.2f}")
    print(f"  serial: imports {imports:.2f}, a hub's start {start:.2f},")
    print(f"  results {usual:.2f}, of which {results:.2f} grow with the run,")
    print(f"  and planning and merging {merge:.2f} ({merge / play:.1%} of play), which go on beside play")
    for times in (1, LARGER):
        loaded, expected = load_study(study(game, blocks * times)), []
        ends = imports + start + fixed + times * results
        for cores in CORES:
            machine = SimpleNamespace(cores=cores, free_bytes=cores * GIB_A_CORE * 2**30)
            hubs = hubs_for(loaded.study, loaded.folder, machine, loaded.study.episodes)
            alone = times * max(one.parent, play / cores)  # One hub's agents spread over the cores already.
            spread = times * max(one.parent / hubs, (play + merge) / cores, merge) if hubs > 1 else alone
            whole = (ends + alone) / (ends + spread + start * (hubs > 1))
            expected.append(
                f"{cores} cores, {hubs} hubs: play {alone / spread:.1f}, whole command {whole:.1f}"
            )
        print(f"  expected speed-up over one hub, at {blocks * times:,} blocks:", *expected, sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, help="in place of each study's")
    blocks, before = parser.parse_args().blocks, of_children()
    modules = "dealhall.cli, dealhall.cli.playing, dealhall.runtime.cluster.cores, dealhall.analysis.files"
    subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)
    imports = of_children() - before
    for game, (_, usual, _) in STUDIES.items():
        show(game, blocks or usual, imports)


if __name__ == "__main__":
    main()
