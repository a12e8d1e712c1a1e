"""Made-up experiments of two factors, for the tests and the benchmark of their statistics."""

import numpy as np

from dealhall.analysis.experiments.design import Design, effect_terms
from dealhall.analysis.experiments.effects import corrected, tested
from dealhall.analysis.experiments.names import Subject
from dealhall.analysis.experiments.series import Series
from dealhall.analysis.intervals import Ratio
from dealhall.journal.plan import Plan
from dealhall.study.loading import load_study

EPISODES = 4
# Each gives values by cell and block, from a draw that paired cells share and one of their own.
SHAPES = {
    "normal": lambda shared, own, draws: shared + own,
    "skewed": lambda shared, own, draws: np.exp(0.6 * shared + 0.8 * own),
    "share": lambda shared, own, draws: draws.binomial(EPISODES, 1 / (1 + np.exp(-shared - own))) / EPISODES,
    "rare": lambda shared, own, draws: draws.binomial(EPISODES, 1 / (1 + np.exp(3.5 - shared))) / EPISODES,
}


class MadeUp:
    """Two levels of turns by three of lanes, in that order. `seed_of` a cell decides which are paired."""

    def __init__(self, blocks, seed_of=lambda cell: 0):
        factors = {"turns": [6, 12], "lanes": [1, 2, 3]}
        study = load_study({"game": "freight", "agents": [{"name": "r"}], "factors": factors}).study
        self.names, self.blocks = [condition.name for condition in study.conditions], blocks
        self.seeds = [seed_of(cell) for cell in range(6)]
        plans = [
            Plan(name, block + 1, 1, 1, 10**6 * seed + block, {}, ())
            for name, seed in zip(self.names, self.seeds, strict=True)
            for block in range(blocks)
        ]
        self.design, self.terms = Design(study, study.conditions, plans), list(effect_terms(study.factors))

    def draw(self, shape, draws):
        shared, own = draws.normal(size=(2, 6, self.blocks))
        return SHAPES[shape](shared[self.seeds], own, draws)

    def effects(self, values, *, share=False):
        """A value of NaN is none."""
        counts = EPISODES * (1.0 - np.isnan(values))
        ratios = dict(zip(self.names, map(Ratio, np.nan_to_num(values) * counts, counts), strict=True))
        series = Series(Subject("made_up"), (), "", share, ratios)
        return corrected(list(tested(self.design, series, self.terms, 0.05)), 0.05)
