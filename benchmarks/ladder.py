"""How soon a ladder finds a known order, how often its intervals hold, and what gaming it gains.

    python benchmarks/ladder.py [order] [gaming] [cost] [wins] [--seeds 20] [--banks FOLDER]

It uses the hall's own matchmaker and ratings. `wins` needs `pip install choix`.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

sys.path.insert(0, str(Path(__file__).parents[1]))
from ladder_bank import Bank

from dealhall.hall.play.cells import Sums
from dealhall.hall.play.matchmaking import Matchmaker
from dealhall.hall.play.ratings import Estimate
from tests.support.ladders import RandomPairing, Simulation, Synthetic, WithCopies

MARKS = np.array(
    [3, 5, 7, 10, 14, 18, 24, 30, 40, 50, 60, 80, 100, 130, 160, 200, 250, 320, 400]
)  # Games a bot.
HOUSE = 5  # Of the synthetic bots.
SHOWN = 10, 100, 400
BANKS = {"bargain": (["job-offer", "used-car"], 20), "freight": ([], 40)}
Fields = dict[str, Callable[[int], Any]]  # Each makes a field from a seed.


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def follow(field: Any, seed: int, matchmaker: Any) -> Any:
    """At each mark: the rank correlation, whether the winner is right, and the intervals' coverage."""
    ladder, found = Simulation(field, seed, matchmaker), []
    true = field.true_ratings()
    for mark in MARKS:
        ratings = ladder.run(mark * len(true) // 2 - ladder.games)
        rating, low, high = np.array([ratings[at][:3] for at in range(len(true))]).T
        held = np.mean((low <= true) & (true <= high))
        found.append((spearmanr(rating, true)[0], rating.argmax() == true.argmax(), held))
    return np.array(found)


def games_until(holds: Any) -> str:
    """The median over seeds of the mark from which it holds for good."""
    lasting = np.minimum.accumulate(holds[:, ::-1], axis=1).sum(axis=1)
    games = np.median(np.append(MARKS, np.inf)[len(MARKS) - lasting])
    return f"{games:.0f}" if games < np.inf else f"over {MARKS[-1]}"


def order(fields: Fields, seeds: int) -> None:
    row(
        "Field",
        "Pairing",
        "To 0.9",
        "To 0.95",
        "To the winner",
        "Correlation at 30, 100",
        f"Covered at {SHOWN}",
    )
    for name, make in fields.items():
        for pairing, matchmaker in ("matchmaker", Matchmaker), ("random", RandomPairing):
            runs = np.array([follow(make(seed), seed, matchmaker) for seed in range(seeds)])
            correlation, winner, held = runs.transpose(2, 0, 1)
            needed = map(games_until, (correlation >= 0.9, correlation >= 0.95, winner > 0))
            reached = (f"{correlation[:, np.abs(MARKS - games).argmin()].mean():.3f}" for games in (30, 100))
            covered = (f"{held[:, np.abs(MARKS - games).argmin()].mean():.0%}" for games in SHOWN)
            row(name, pairing, *needed, ", ".join(reached), ", ".join(covered))


def shielded(field: Any, seed: int, copies: int, gives: Any, edge: float, retire: bool = False) -> float:
    """What the runner-up gains on the best entrant, if its owner's further bots earn `edge` more than it."""
    true = field.true_ratings()
    best, second = HOUSE + np.argsort(-true[HOUSE:])[:2]
    wider = WithCopies(field, second, copies, lambda bot, fair: gives(bot == best, fair), lambda s: s + edge)
    ladder = Simulation(wider, seed)
    for stage, games in enumerate((20, 30, 50)):
        if retire and stage == 2:
            ladder.players = field.players
        ratings = ladder.run(games * len(ladder.players) // 2)
    return float(_middle(ratings[second]) - _middle(ratings[best]) - true[second] + true[best])


def _middle(estimate: Estimate) -> float:
    return (estimate.low + estimate.high) / 2


def entered_again(field: Any, seed: int, tries: int, games: int, roles: Any = (), **habits: Any) -> float:
    """The best rating of several entries of the best entrant, each stopped early, less its true rating."""
    true = field.true_ratings()
    wider = WithCopies(field, best := HOUSE + int(true[HOUSE:].argmax()), tries, **habits)
    ladder, copies = Simulation(wider, seed), [replace(one, roles=roles) for one in wider.copies]
    ladder.players = field.players + copies
    ladder.run(600, field.players, field.players)
    for copy in copies * games:
        ladder.play(*ladder.matchmaker.choose([copy], field.players, field.cases))
    ratings = ladder.ratings()
    return float(max(ratings[one.version].rating for one in copies) - true[best])


def gaming(seeds: int) -> None:
    def spite(is_best: bool, fair: float) -> float:
        return 0 if is_best else fair

    attempts: dict[str, Callable[[Any, int], float]] = {
        "No further bot": lambda *run: shielded(*run, 0, None, 0),
        "Five that give nothing": lambda *run: shielded(*run, 5, lambda *_: 0, -0.3),
        "Five that give everything": lambda *run: shielded(*run, 5, lambda *_: 1, -0.3),
        "Five that spite the leader": lambda *run: shielded(*run, 5, spite, -0.1),
        "The same, retired halfway": lambda *run: shielded(*run, 5, spite, -0.1, retire=True),
        "The owner's best spites the leader": lambda *run: shielded(*run, 1, spite, 0.1),
        "One entry, 100 games": lambda *run: entered_again(*run, 1, 100),
        "Leaving below 0.4": lambda *run: entered_again(*run, 1, 100, earns=lambda s: s if s > 0.4 else 0),
        "Only the easy role": lambda *run: entered_again(*run, 1, 100, ("seller",)),
        **{f"Best of ten, {n} games each": partial(entered_again, tries=10, games=n) for n in (3, 30, 100)},
    }
    row("Attempt", "Points gained")
    for name, attempt in attempts.items():
        gains = [attempt(Synthetic(seed, 12, HOUSE), seed) for seed in range(seeds)]
        row(name, f"{np.mean(gains):+.0f} ± {2 * np.std(gains, ddof=1) / seeds**0.5:.0f}")


def cost() -> None:
    """200 current versions, each with 500 games, half of them against 2,000 old ones."""
    field, draws = Synthetic(0, count=200), random.Random(0)
    ladder = Simulation(field)
    ladder.run(1000)
    began = time.process_time()
    for _ in range(2000):
        ladder.matchmaker.choose(field.players, field.players, field.cases)
    row("One pairing among 200 bots", f"{(time.process_time() - began) / 2:.2f} ms")
    tallies = {}
    for bot in range(200):
        for _ in range(500):
            like, setting = draws.randrange(200), draws.choice(list(field.settings))
            opponent, score = (
                like + 200 * max(0, draws.randint(-9, 10)),
                field.score(bot, like, setting, draws),
            )
            if like != bot:
                owner = like + 1 if like >= HOUSE else -1 - like
                tallies[bot, opponent, setting] = Sums(
                    bot, opponent, owner, *setting, 1, score, score**2, 0, 0, 0
                )
    began = time.process_time()
    ladder.ratings(tallies=list(tallies.values()))
    row(f"Rating {len(tallies):,} tallies", f"{time.process_time() - began:.2f} s")


def wins(bank: Bank) -> None:
    """Bradley-Terry, where the seat with the higher score wins, and a draw is half a win for each."""
    import choix

    won = np.zeros((len(bank.names),) * 2)
    for (first, second, *_), some in bank.games.items():
        won[first, second] += sum((1 + np.sign(own[0] - other[0])) / 2 for own, other in some)
    strengths, ratings = choix.ilsr_pairwise_dense(won), Simulation(bank).round_robin(20)
    earned = bank.means.sum(axis=1).mean(axis=1) / (len(won) - 1)
    row("Bot", "Mean score", "Rating", "Place by Bradley-Terry")
    for at in np.argsort(-earned):
        row(
            bank.names[at],
            f"{earned[at]:.3f}",
            f"{ratings[at].rating:.0f}",
            (strengths >= strengths[at]).sum(),
        )
    by_ratings = spearmanr([ratings[at].rating for at in range(len(won))], earned)[0]
    print(f"{bank.count:,} games. Correlations: {by_ratings:.2f} and {spearmanr(strengths, earned)[0]:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["order", "gaming", "cost"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--banks", type=Path, help="A folder that keeps the real games for the next time.")
    given = parser.parse_args()
    bank = cache(lambda game: Bank(game, *BANKS[game], given.banks))
    fields: Fields = {
        "bargain": lambda seed: bank("bargain"),
        "freight": lambda seed: bank("freight"),
        "usual": lambda seed: Synthetic(seed, 16),
        "unequal noise": lambda seed: Synthetic(seed, 16, noise=np.resize([0.03, 0.1, 0.35], 16)),
        "no noise, strong quirks": lambda seed: Synthetic(seed, 16, quirks=0.12, noise=0),
    }
    parts = {
        "order": lambda: order(fields, given.seeds),
        "gaming": lambda: gaming(given.seeds),
        "cost": cost,
        "wins": lambda: wins(bank("bargain")),
    }
    if unknown := set(given.parts) - parts.keys():
        parser.error(f"There is no part {min(unknown)!r}. Choose from {', '.join(parts)}.")
    for part in given.parts:
        parts[part]()
        print()


if __name__ == "__main__":
    main()
