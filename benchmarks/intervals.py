"""How often each kind of 95% interval covers the truth, on real play.

Blocks are independent, so a long run stands for the population, and its figures for the truth. Many small
studies are drawn from its blocks, and each goes through the code that writes a run's results.
"""

import argparse
import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from playing import played

from dealhall.analysis.boards import Scoring, Sums
from dealhall.analysis.grounding.files import analyse
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.intervals import Interval, Ratio, share_interval
from dealhall.analysis.measures import GameResults
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import t_test
from dealhall.journal.store import Journal

Blocks = NDArray[np.int64]
Figure = tuple[str, object, float, Interval]  # Its kind, which one it is, its value and its interval.

SIZES, REPLICATES, ALPHA = (5, 12, 30), 5, 0.05
STUDIES = {
    "Freight": """
game = "freight"
agents = [{ name = "r" }, { name = "rv" }, { name = "is" }, { name = "opt" }, { name = "opt2" }]
conditions = [
    { name = "market", episodes = 6 },
    { name = "scarce", episodes = 6, seats = { shipper = 4, carrier = 2 } },
    { name = "duel", episodes = 1, seats = { shipper = 1, carrier = 1 }, lineups = "all" },
]
""",
    "Allocation": """
game = "allocation"
agents = [{ name = "careful" }, { name = "forgetter", options = { rate = 0.2 } }]
conditions = [
    { name = "plain", episodes = 4 },
    { name = "readback", episodes = 4, rules = { readback = true } },
    { name = "shifting", episodes = 4, rules = { partner = "shifting" } },
    { name = "silent", episodes = 4, rules = { baseline = "no_talk" } },
]
""",
    "Committee": """
game = "committee"
agents = [{ name = "general", copies = 2 }, { name = "hard-bargainer", copies = 2 }, { name = "blocker" }]
conditions = [
    { name = "none", episodes = 3, options."*" = { trust = "none" } },
    { name = "beta", episodes = 3, options."*" = { trust = "beta" } },
    { name = "replay", episodes = 3, options."*" = { trust = "replay", guidance = true }, after = "beta" },
]
""",
}


def of_board(key: tuple[str, str], sums: Sums, scale: int, blocks: Blocks) -> Iterator[Figure]:
    drawn = copy.copy(sums)
    drawn._sums, drawn._blocks = sums._sums[:, blocks], len(blocks)
    board = drawn.board(*key, Scoring(ALPHA, scale))
    for score in board.scores:
        yield "mean payoff", (key, score.agent), score.mean_payoff, score.payoff_interval
        yield "match rate", (key, score.agent), score.match_rate, score.match_interval
    for pair, one in board.comparisons.items():
        if pair[0] < pair[1] and one.difference is not None:
            yield "difference of payoffs", (key, pair), one.difference, one.interval
            parts = np.array_split(board.differences(*pair), REPLICATES)
            means = np.array([np.nanmean(part) for part in parts if not np.isnan(part).all()])
            span = t_test(means, ALPHA)[0]
            yield f"the same, by {REPLICATES} replicates", (key, pair), one.difference, span


def of_game(own: GameResults) -> Callable[[Blocks], Iterator[Figure]]:
    by_block = {
        name: {block: list(group) for block, group in groupby(rows, key=lambda row: row["block"] - 1)}
        for name, rows in own.rows.items()
    }

    def figures(blocks: Blocks) -> Iterator[Figure]:
        drawn = copy.copy(own)
        drawn.conditions = {
            name: one.model_copy(update={"blocks": len(blocks)}) for name, one in own.conditions.items()
        }
        drawn.rows = {
            name: [row | {"block": n} for n, block in enumerate(blocks, start=1) for row in rows[block]]
            for name, rows in by_block.items()
        }
        drawn.measure()
        for key, one in drawn.measures.items():
            kind = "between conditions" if one.against else "share" if one.name in own.shares else "mean"
            yield f"measure: {kind}", key, one.value, one.interval

    return figures


def of_findings(tally: Tally) -> Callable[[Blocks], Iterator[Figure]]:
    ratios = {(one.who, one.kind): tally.ratio_of(one.who, one.kind) for one in tally.rates}
    ratios |= {
        (one.who, "kept"): tally._ratio(one.who, "kept", "kept", "broken") for one in tally.reliability
    }

    def figures(blocks: Blocks) -> Iterator[Figure]:
        for key, ratio in ratios.items():
            if (drawn := Ratio(ratio.totals[blocks], ratio.counts[blocks])).units:
                yield "rate of findings, reliability", key, drawn.value, share_interval(drawn, ALPHA)

    return figures


def report(game: str, journal: Journal, pool: int, studies: int) -> None:
    results = Results(journal)
    scale = 10**results.game.decimals
    sources: list[Callable[[Blocks], Iterator[Figure]]] = [
        partial(of_board, key, sums, scale) for key, sums in results.sums().items() if game != "Committee"
    ]
    sources += [of_game(results.of_game)] if results.of_game else []
    sources += [of_findings(analyse(journal))] if game == "Allocation" else []
    truth = {(kind, key): value for source in sources for kind, key, value, _ in source(np.arange(pool))}
    cells, draws = defaultdict[str, list[str]](list), np.random.default_rng(0)
    for size in SIZES:
        hits = defaultdict[str, dict[object, list[bool]]](lambda: defaultdict(list))
        for blocks in draws.integers(pool, size=(studies, size)):
            for kind, key, _, span in (figure for source in sources for figure in source(blocks)):
                if span:
                    hits[kind][key].append(span[0] - 1e-9 <= truth[kind, key] <= span[1] + 1e-9)
        for kind, found in hits.items():
            # A figure that seldom has an interval gives too few to judge by itself.
            lowest = min(np.mean(one) for one in found.values() if 2 * len(one) >= studies)
            cells[kind].append(f"{np.concatenate(list(found.values())).mean():.1%} ({lowest:.0%})")
    for kind, row in cells.items():
        print(f"| {game}: {kind} | {sum(key[0] == kind for key in truth)} | {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(STUDIES))
    parser.add_argument("--pool", type=int, default=200, help="blocks of the long run")
    parser.add_argument("--studies", type=int, default=400, help="of each size")
    given = parser.parse_args()
    print(f"| Interval | Figures | {' | '.join(f'{n} blocks' for n in SIZES)} |\n|---{'|--:' * 4}|")
    for game in given.games:
        options = "--blocks", str(given.pool), "--seed", "1"
        with played(STUDIES[game], *options) as (folder, _), Journal(folder) as journal:
            report(game, journal, given.pool, given.studies)


if __name__ == "__main__":
    main()
