"""The deals that the champion considers, and the chance that each is accepted."""

from typing import NamedTuple

import numpy as np

from dealhall.games.bargain.agents.acceptance import PRIOR, Acceptance, Deals, Prior, Space
from dealhall.games.bargain.public.points import Points
from dealhall.games.bargain.public.ranking import Choices, Payoffs, Scorer
from dealhall.protocol.shapes import Terms

_POOL = 6000  # Deals from which the promising ones are picked.
_BANDS, _IN_A_BAND = 40, 5  # Of our payoff, and the deals picked from each.
_HONOURED = 0.95  # The chance that an opponent accepts what it has itself offered.
_TRADES = np.geomspace(0.05, 20, 25)  # Rates at which our points are given for theirs.


class Prospects(NamedTuple):
    choices: Choices
    payoffs: Payoffs
    now: Payoffs  # The chance that all accept it on this turn.
    at_end: Payoffs  # At the deadline, if they hold to their levels.
    if_they_yield: Payoffs


class Outlook:
    """One side's case in arrays."""

    def __init__(self, points: Points, prior: Prior = PRIOR) -> None:
        self._points, self._prior = points, prior
        ranking, self._scorer = points.ranking, Scorer(points.facts)
        self._space = Space(self._scorer, ranking.payoffs)
        first, top = ranking.rank_of(points.no_deal), len(ranking.payoffs) - 1
        # Denser towards our best, where deals are few and each one counts.
        ranks = np.unique(top - ((top - first) * np.linspace(0, 1, _POOL) ** 2).round().astype(int))
        ranks = np.arange(first, top + 1) if top - first < _POOL else ranks
        self._pool, payoffs = ranking.choices[ranks].astype(int), ranking.payoffs[ranks]
        self._bands = ((payoffs - payoffs[0]) / (np.ptp(payoffs) or 1) * _BANDS).astype(int)
        self._values = [np.unique(column, return_inverse=True) for column in self._pool.T]

    def choices(self, terms: Terms) -> list[int]:
        return [values.index(terms[issue]) for issue, values in self._points.issues.items()]

    def terms(self, choices: Choices) -> Terms:
        issues = self._points.issues.items()
        return {issue: values[index] for (issue, values), index in zip(issues, choices.tolist(), strict=True)}

    def deals(self, offers: list[tuple[float, Terms]]) -> Deals:
        choices = np.array([self.choices(terms) for _, terms in offers], int).reshape(-1, len(self._values))
        return Deals(choices, self._scorer(choices), np.array([time for time, _ in offers], float))

    def prospects(self, offered: list[Deals], refused: Deals, received: Deals, progress: float) -> Prospects:
        """From each opponent's offers, ours that were refused, and the best that we have received."""
        models = [Acceptance(self._space, deals, refused, self._prior) for deals in offered]
        choices = np.vstack([received.choices, self._promising(models)])
        payoffs = self._scorer(choices)
        kept = payoffs >= self._points.no_deal
        choices, payoffs, known = choices[kept], payoffs[kept], kept[: len(received.times)].sum()
        chances = np.ones((3, len(payoffs)))
        for model in models:
            now, _ = model.chances(Deals(choices, payoffs, np.full(len(payoffs), progress)))
            chances *= [now, *model.chances(Deals(choices, payoffs, np.ones(len(payoffs))))]
        if len(models) == 1:
            chances[:, :known] += _HONOURED * (1 - chances[:, :known])
        return Prospects(choices, payoffs, *chances)

    def _promising(self, models: list[Acceptance]) -> Choices:
        """Those that the others should like best in each band of our payoff, and trades issue by issue."""
        liking, trades = np.zeros(len(self._pool)), []
        for issue, (values, places) in enumerate(self._values):
            theirs = sum(model.worth(issue, values) for model in models) + np.zeros(len(values))
            liking += theirs[places]
            ours = self._scorer.columns[issue][values] / self._space.spread
            trades.append(values[(ours + _TRADES[:, None] * theirs).argmax(axis=1)])
        order = np.lexsort((liking, self._bands))
        band_ends = self._bands.searchsorted(self._bands, "right")
        best = order[band_ends - np.arange(len(order)) <= _IN_A_BAND]
        return np.vstack([self._pool[best], np.column_stack(trades)])
