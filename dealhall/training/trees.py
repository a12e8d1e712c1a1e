"""Trains ML and ML2: scikit-learn's boosted trees, fitted to what OPT2 does."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import accuracy_score, mean_absolute_error, roc_auc_score
from threadpoolctl import threadpool_limits

from dealhall.agents.trained.models import Arrays
from dealhall.agents.view import Table
from dealhall.games.freight.agents.features import features
from dealhall.games.freight.agents.opt2 import OPT2
from dealhall.games.freight.agents.position import Position
from dealhall.market.seeds import Draws
from dealhall.protocol.shapes import Move
from dealhall.training.job import Job, Trained, versions
from dealhall.training.seating import HAND_BUILT, OTHER_ROLE, PUBLISHED, makers, rules_with_defaults, seat

BLOCKS = {"ml": 164, "ml2": 200}  # The paper gives ML's data only as about 18% fewer rows than ML2's.
DAYS = 30
TEACHERS = 3
PARAMETERS = {"max_depth": 4, "max_iter": 200, "learning_rate": 0.08}  # All else is scikit-learn's default.


class Rows(NamedTuple):
    inputs: NDArray[Any]
    targets: NDArray[Any]
    held_out: NDArray[np.bool_]


class _Teacher(OPT2):
    def __init__(self, note: Callable[[str, list[float], float], None]) -> None:
        self._note = note

    def decide(self, table: Table) -> Move:
        move, at = super().decide(table), Position(table)
        if move["type"] == "offer":
            self._note("offer", features(at), at.utility(move["terms"]["price"]))
        if at.tolerable and move["type"] != "leave":
            self._note("accept", features(at), move["type"] == "accept")
        return move


def watch_teacher(job: Job) -> dict[str, Rows]:
    blocks, rules = job.share_of(BLOCKS[job.engine], least=5), rules_with_defaults(PUBLISHED)
    held_out = set(Draws(job.derive("held out")).shuffled(range(blocks))[: round(blocks / 5)])
    rows: dict[str, list[tuple[list[float], float, bool]]] = {"offer": [], "accept": []}

    def note(block: int, part: str, inputs: list[float], target: float) -> None:
        rows[part].append((inputs, target, block in held_out))

    for block in range(blocks):
        teachers = [_Teacher(partial(note, block)) for _ in range(TEACHERS)]
        others = [make() for make in makers(HAND_BUILT)]
        local = seat({job.role: teachers, OTHER_ROLE[job.role]: others}, rules, job.derive(block), DAYS)
        while not local.block.over:
            local.open_episode()
        job.progress(0.9 * (block + 1) / blocks)
    return {part: Rows(*map(np.array, zip(*found, strict=True))) for part, found in rows.items()}


def fit(job: Job, part: str, rows: Rows) -> Any:
    kind = HistGradientBoostingRegressor if part == "offer" else HistGradientBoostingClassifier
    model = kind(random_state=job.derive(part) % 2**31, **PARAMETERS)
    with threadpool_limits(1):  # The same on any number of cores, and no crawl on a busy machine.
        return model.fit(rows.inputs[~rows.held_out], rows.targets[~rows.held_out])


def tree_arrays(model: Any, name: str) -> Arrays:
    """scikit-learn has no public view of these trees, so a test holds our reading to its predictions."""
    trees = [predictor.nodes for (predictor,) in model._predictors]
    sizes = [len(tree) for tree in trees]
    nodes, roots = np.concatenate(trees), np.cumsum([0, *sizes[:-1]])
    children = np.stack([nodes["left"], nodes["right"]], axis=1) + np.repeat(roots, sizes)[:, None]
    leaf = nodes["is_leaf"].astype(bool)
    arrays = {
        "roots": roots.astype(np.int32),
        "feature": nodes["feature_idx"].astype(np.int32),
        "threshold": nodes["num_threshold"],
        "children": np.where(leaf[:, None], np.arange(len(nodes))[:, None], children).astype(np.int32),
        "value": np.where(leaf, nodes["value"], 0.0),
        "base": np.array(model._baseline_prediction.item()),
        "depth": np.array(nodes["depth"].max(), dtype=np.int32),
    }
    return {f"{name}.{key}": array for key, array in arrays.items()}


def train(job: Job) -> Trained:
    data = watch_teacher(job)
    parts = ("offer", "accept") if job.engine == "ml2" else ("offer",)
    seen = np.concatenate([data[part].inputs[~data[part].held_out] for part in parts])
    arrays, scores = {"lowest": seen.min(axis=0), "highest": seen.max(axis=0)}, {}
    for part in parts:
        model = fit(job, part, data[part])
        arrays |= tree_arrays(model, part)
        scores[part] = {"rows": len(data[part].targets), "rounds": model.n_iter_} | _score(model, data[part])
    method = {"teacher": "opt2", "blocks": job.share_of(BLOCKS[job.engine], least=5), "days": DAYS}
    return Trained(arrays, method | PARAMETERS, scores, versions("scikit-learn"))


def _score(model: Any, rows: Rows) -> dict[str, float]:
    """On the blocks that were held out."""
    inputs, targets = rows.inputs[rows.held_out], rows.targets[rows.held_out]
    with threadpool_limits(1):
        if isinstance(model, HistGradientBoostingRegressor):
            scores = {"mean_absolute_error": mean_absolute_error(targets, model.predict(inputs))}
        else:
            scores = {
                "share_accepted": rows.targets.mean(),
                "accuracy": accuracy_score(targets, model.predict(inputs)),
                "auc": roc_auc_score(targets, model.decision_function(inputs)),
            }
    return {name: round(float(score), 4) for name, score in scores.items()}
