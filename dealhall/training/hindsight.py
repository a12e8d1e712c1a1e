"""Trains the champion: it plays among the nine, and learns which deals would have been kept."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import brier_score_loss
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from dealhall.agents.agent import Agent
from dealhall.agents.trained.familiarity import Familiarity
from dealhall.agents.trained.models import Arrays, Network
from dealhall.games.freight.agents.champion import Champion
from dealhall.games.freight.agents.champion.prospect import Prospect
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.games.freight.rules.market import FreightDay
from dealhall.market.seeds import Draws
from dealhall.market.table import Table
from dealhall.runtime.local import LocalBlock
from dealhall.training.job import Job, Trained, versions
from dealhall.training.seating import NINE, makers, rules_with_defaults, seat

ROLES = SHIPPER, CARRIER
BLOCKS = (100, 300, 900)  # In each round. A round plays by the last one's networks, and then fits new ones.
DAYS = 8
SIZES = ((10, 10), (10, 8), (8, 10))  # For three blocks in four. The rest have any size up to these.
LAYERS = (64, 64)
EPOCHS = 40

# By role: inputs, and whether each price would be kept.
Rows = dict[str, list[tuple[list[float], list[bool]]]]


class Pupil(Champion):
    """Keeps each prospect that it weighs. With no network yet, it thinks every price an even chance."""

    def __init__(self, role: str, arrays: Arrays | None) -> None:
        super().__init__()
        self.weighed: list[tuple[int, Prospect]] = []
        self.models = {"kept": Network(arrays, "kept") if arrays else _even_odds(self.outputs(role))}
        names = self.inputs(role)
        self.familiarity = Familiarity(names, [-1e9] * len(names), [1e9] * len(names))

    def chances(self, prospects: list[Prospect]) -> Any:
        self.weighed += [(prospect.table.turn, prospect) for prospect in prospects]
        return super().chances(prospects)


def _even_odds(prices: int) -> Callable[[list[Any]], Any]:
    return lambda rows: np.zeros((len(rows), prices))


class Hindsight:
    """Clears a finished day again without one seat, to see what each counterpart had as its next best."""

    def __init__(self, local: LocalBlock, me: str) -> None:
        self._local, self._me = local, me
        self._day = cast(FreightDay, local.block.play)
        self._selling = local.block.roles[me] == CARRIER
        self._tables = {n: Table(n, t.seats) if me in t.seats else t for n, t in self._day.tables.items()}
        self._next_best = {seat: table for table in self._matches(self._tables) for seat in table.seats}

    def _matches(self, tables: dict[int, Table]) -> Iterator[Table]:
        return (
            tables[event["table"]] for event in self._day.clear(tables.values()) if event["type"] == "match"
        )

    def kept(self, turn: int, prospect: Prospect) -> list[bool]:
        table, other = self._tables[prospect.table.id], prospect.table.counterpart
        best = self._next_best.get(other)
        to_beat = self._appeal(other, best, best.deal["terms"]["price"]) if best and best.deal else -np.inf
        *offers, standing = prospect.prices
        kept = [
            self._would_close(other, table, p) and self._appeal(other, table, p) > to_beat for p in offers
        ]
        appeal = self._appeal(other, table, standing)
        return [*kept, self._wins_tie(table, standing, turn) if appeal == to_beat else appeal > to_beat]

    def _appeal(self, other: str, table: Table, price: int) -> int:
        """How the counterpart ranks a deal."""
        if self._selling:
            return -price
        by_price = self._day.public_rules["carriers_rank_by"] == "price"
        return price - (0 if by_price else int(self._day.table_facts(other, table)["lane_price"]))

    def _would_close(self, other: str, table: Table, price: int) -> bool:
        """The nine take any tolerable offer on their last move. A champion is taken to want a profit."""
        champion = isinstance(self._local.agents[other], Champion)
        if self._selling:
            facts = self._day.facts(other)
            return not champion and price <= facts["sale_price"] - facts["goods_cost"]
        return bool(price >= self._day.table_facts(other, table)["lane_price" if champion else "floor"])

    def _wins_tie(self, table: Table, price: int, turn: int) -> bool:
        mine = Table(table.id, table.seats)
        mine.close({"terms": {"price": price}}, turn)
        return mine in self._matches(self._tables | {mine.id: mine})


def _play_block(seed: int, arrays: dict[str, Arrays], rows: Rows) -> None:
    draws = Draws(seed, "setting")
    usual = draws.fraction() < 0.75
    sizes = SIZES[draws.index(len(SIZES))] if usual else (1 + draws.index(10), 1 + draws.index(10))
    rules = rules_with_defaults({"preset": "published" if draws.fraction() < 0.6 else "default"})
    rosters: dict[str, list[Agent]] = {}
    for role, size in zip(ROLES, sizes, strict=True):
        rivals = sorted(draws.shuffled(range(len(NINE)))[: size - 1])
        rosters[role] = [
            *(make() for make in makers([NINE[n] for n in rivals])),
            Pupil(role, arrays.get(role)),
        ]
    local = seat(rosters, rules, seed, DAYS)
    while not local.block.over:
        local.open_episode()
        for name, pupil in local.agents.items():
            if isinstance(pupil, Pupil):
                hindsight = Hindsight(local, name)
                rows[local.block.roles[name]] += [(p.inputs, hindsight.kept(t, p)) for t, p in pupil.weighed]
                pupil.weighed.clear()


def fit(inputs: Any, kept: Any, seed: int) -> tuple[Any, Arrays]:
    """The model takes standardised inputs. In the arrays, that step is folded into the first layer."""
    middle, width = inputs.mean(axis=0), inputs.std(axis=0) + 0.01
    model = MLPClassifier(LAYERS, activation="tanh", alpha=0.01, max_iter=EPOCHS, random_state=seed % 2**31)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(((inputs - middle) / width).astype(np.float32), kept)
    weights, biases = list(model.coefs_), list(model.intercepts_)
    weights[0], biases[0] = weights[0] / width[:, None], biases[0] - (middle / width) @ weights[0]
    arrays = {"lowest": inputs.min(axis=0), "highest": inputs.max(axis=0)}
    for layer, (w, b) in enumerate(zip(weights, biases, strict=True)):
        arrays |= {f"kept.w{layer}": w.astype(np.float32), f"kept.b{layer}": b.astype(np.float32)}
    return (lambda rows: model.predict_proba((rows - middle) / width)), arrays


@lru_cache(maxsize=1)
def _train_both(job: Job) -> dict[str, Trained]:
    arrays: dict[str, Arrays] = {}
    made = {}
    rounds = [job.share_of(blocks, least=3) for blocks in BLOCKS]
    rows: Rows = {role: [] for role in ROLES}
    for number, blocks in enumerate(rounds):
        if number == 1:  # The first round's play was blind.
            rows = {role: [] for role in ROLES}
        for block in range(blocks):
            _play_block(job.derive(number, block), arrays, rows)
            job.progress(0.95 * (sum(rounds[:number]) + block + 1) / sum(rounds))
        for role in ROLES:
            inputs, kept = map(np.array, zip(*rows[role], strict=True))
            cut = len(inputs) * 9 // 10  # The last blocks are held out.
            predict, arrays[role] = fit(inputs[:cut], kept[:cut], job.derive(number, role))
            brier = brier_score_loss(kept[cut:].ravel(), predict(inputs[cut:]).ravel())
            guess = np.mean((kept[cut:] - kept[:cut].mean(axis=0)) ** 2)
            scores = {
                "rows": len(inputs),
                "brier": round(brier, 4),
                "brier_of_base_rates": round(float(guess), 4),
            }
            method = {"blocks": rounds, "days": DAYS, "layers": LAYERS, "epochs": EPOCHS}
            made[role] = Trained(arrays[role], method, {"kept": scores}, versions("scikit-learn"))
    return made


def train(job: Job) -> Trained:
    """The two roles learn in the same markets, so asking for the second costs nothing more."""
    return _train_both(replace(job, role="both"))[job.role]
