"""Simulated fields of agents whose true scores are known. Run it for the manual's table of coverage."""

from typing import NamedTuple

import numpy as np

from dealhall.analysis.boards import ByBlock
from dealhall.analysis.cells import against_par
from dealhall.analysis.overall import Terms, overall_of


def ranked(field):
    """From the payoffs of each role and agent, by block and episode. NaN marks a block that it sat out."""
    cells, entered = [], {}
    for role, own in field.items():
        payoffs = np.array(list(own.values()))
        seen = ~np.isnan(payoffs[:, :, 0])
        share, rows = seen.mean(axis=1, keepdims=True), []
        for part in (payoffs, np.maximum(payoffs, 0), np.maximum(-payoffs, 0)):
            means = np.nan_to_num(part).mean(axis=2)
            mean = means.mean(axis=1, keepdims=True) / share
            rows.append(mean + seen * (means - mean) / share)
        cells.append(
            against_par("main", role, ByBlock(list(own), *rows, 0 * rows[0], seen), range(seen.shape[1]))
        )
        for agent in own:
            entered.setdefault(agent, set()).add(role)
    return overall_of(cells, Terms(entered))


class Field(NamedTuple):
    agents: int
    blocks: int
    spread: float = 0.6  # From the best agent's skill to the worst's.
    seats: int = 0  # If they take turns.
    deals: float = 0.8  # The share of episodes that pay anything.
    cost: float = 0  # Of each episode.
    gamble: float = 1  # Every other agent has this share of the deals, and as much more for each.


FIELDS = {
    "usual": Field(8, 30),
    "short": Field(4, 10, spread=0.8),
    "equal": Field(8, 30, spread=0),
    "equal gamblers": Field(8, 30, spread=0, gamble=0.25),
    "one equal gambler": Field(2, 12, spread=0, gamble=0.25),
    "rare deals": Field(8, 30, spread=0.8, deals=0.25),
    "losses": Field(8, 30, cost=0.6),
    "taking turns": Field(40, 150, seats=8),
}


def _drawn(field, blocks, draws):
    """Two roles, a thousandfold apart, with skewed payoffs and a market that all share."""
    skills = np.linspace(1, 1 - field.spread, field.agents)[:, None, None]
    market, found = draws.lognormal(0, 0.3, (blocks, 1)), {}
    for role, unit, power in (("rich", 1000, 1), ("poor", 1, 2)):
        shape = field.agents, blocks, 6
        odds = np.resize([1, field.gamble], field.agents)[:, None, None]
        luck = draws.lognormal(0, 0.5, shape) * (draws.random(shape) < field.deals * odds) / odds
        payoffs = unit * (skills**power * market * luck - field.cost)
        if field.seats:
            turns = np.array(
                [draws.permutation(field.agents) for _ in range(blocks * field.seats // field.agents)]
            )
            seated = np.zeros(shape[:2], bool)
            seated[turns.reshape(blocks, field.seats), np.arange(blocks)[:, None]] = True
            payoffs[~seated] = np.nan
        found[role] = dict(zip(map(str, range(field.agents)), payoffs, strict=True))
    return found


def coverage(name, runs):
    """The shares of scores covered, of runs with every rank covered, and of places left open."""
    field, draws = FIELDS[name], np.random.default_rng(1)
    long_run = ranked(_drawn(field._replace(seats=0), min(1000 * runs, 400_000 // field.agents), draws))
    truth = {one.agent: one.score for one in long_run.standings}
    scores, ranks, widths = [], [], []
    for _ in range(runs):
        found = ranked(_drawn(field, field.blocks, draws)).standings
        scores += [
            bool(one.interval) and one.interval[0] <= truth[one.agent] <= one.interval[1] for one in found
        ]
        # Equal agents have every rank, so any place that is ruled out is a miss.
        true = [(int(one.agent) + 1,) * 2 if field.spread else (1, field.agents) for one in found]
        spans = [one.rank_interval for one in found]
        ranks.append(
            all(low <= best and worst <= high for (low, high), (best, worst) in zip(spans, true, strict=True))
        )
        widths += [(high - low + 1) / field.agents for low, high in spans]
    return np.mean(scores), np.mean(ranks), np.mean(widths)


if __name__ == "__main__":
    for name, field in FIELDS.items():
        print(name, *field[:2], *(f"{share:.1%}" for share in coverage(name, 1000)), sep=" | ")
