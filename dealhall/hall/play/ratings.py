"""Rates the versions of a ladder by what they earn, from the sums over their games. It does no I/O."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from dealhall.analysis.intervals import Flags, Values
from dealhall.hall.play.cells import Cases, Cells, Rated, Sums, ratio, settings_of
from dealhall.hall.play.earnings import PRIOR_GAMES, Earnings, Pooled
from dealhall.hall.tables.ratings import ALL_CASES, HOUSE_RATING, UNRATED

POINTS = 1000  # For par, or for half of a game's own scale.
_GAMES_TO_HALF_TRUST = 100
_LEAST_PAR = 0.25  # Of a usual payoff.
_ROUNDS = 3


class Estimate(NamedTuple):
    rating: float
    low: float
    high: float
    games: int
    counted: int = 0  # Those of them that the rating rests on.
    leads: bool = True  # It stands for its owner as an opponent, in some role.


class Scoring(NamedTuple):
    """How a study of the game would score."""

    own_scale: bool  # Or else against par.
    round_robin: bool  # With plain means, which make no allowance for a bot's not meeting itself.


def rate(
    bots: Sequence[Rated], cases: Cases, tallies: Sequence[Sums], scoring: Scoring
) -> dict[int, dict[int, Estimate]]:
    """By case, or ALL_CASES, and then by version."""
    if not bots or not settings_of(cases):
        return {case: {one.version: Estimate(*UNRATED, 0) for one in bots} for case in (ALL_CASES, *cases)}
    ladder = _Ladder(sorted(bots, key=lambda one: one.version), cases, tallies, scoring)
    return {case: ladder.estimates(case) for case in (ALL_CASES, *cases)}


class _Ladder:
    """Its arrays have a row for each bot, and a column for each setting."""

    def __init__(self, bots: list[Rated], cases: Cases, tallies: Sequence[Sums], scoring: Scoring) -> None:
        settings = settings_of(cases)
        cells = Cells(bots, list(settings), tallies, scoring.own_scale)
        self._bots, self._owners, self._own_scale = bots, cells.owners, scoring.own_scale
        self._cases = np.array([one.case for one in settings])
        self._shares = np.array(list(settings.values()))
        self._played = cells.by_row(cells.games)
        self._house = cells.owners < 0
        self._entered = np.array([[bot.plays(one.role) for one in settings] for bot in bots])
        self._opposes = np.array([[bot.plays(one.opponent_role) for one in settings] for bot in bots])
        self._earnings = Earnings(cells)
        merit = self._played.sum(axis=1)
        for _ in range(_ROUNDS):
            self._field = self._best_of_each_owner(merit, self._opposes)
            earned = self._earnings.refit(self._field, self._opposes & scoring.round_robin)
            self._scores = self._on_one_scale(earned, merit)
            merit = self._ratings(ALL_CASES)[0]

    def estimates(self, case: int) -> dict[int, Estimate]:
        games = [
            (one @ self._within(case)).round().astype(int) for one in (self._played, self._earnings.games)
        ]
        columns: list[Any] = [one.tolist() for one in (*self._ratings(case), *games, self._field.any(axis=1))]
        return dict(zip((one.version for one in self._bots), map(Estimate, *columns), strict=True))

    def _within(self, case: int) -> Flags:
        return np.asarray((self._cases == case) | (case == ALL_CASES))

    def _best_of_each_owner(self, merit: Values, able: Flags) -> Flags:
        order = np.lexsort((-merit, self._owners))
        owners, so_far = self._owners[order], able[order].cumsum(axis=0)
        before = (so_far - able[order])[np.searchsorted(owners, owners)]
        best = np.zeros_like(able)
        best[order] = able[order] & (so_far - before == 1)
        return best

    def _on_one_scale(self, earned: Pooled, merit: Values) -> Pooled:
        """As a study's overall score has it: from 0 to par, and never below 0."""
        if self._own_scale:
            return earned._replace(means=np.clip(earned.means, 0, 2))
        has_a_say = self._best_of_each_owner(merit, self._entered) & (self._played > 0)
        gains = np.maximum(earned.means, 0) * has_a_say
        best = np.where(has_a_say, earned.means, -np.inf).max(axis=0)
        zero = np.where(has_a_say.any(axis=0), np.minimum(2 * best, 0), 0)
        par = np.where(has_a_say.any(axis=0), ratio((gains**2).sum(axis=0), gains.sum(axis=0)), 1)
        span = np.maximum(par - zero, _LEAST_PAR)
        return Pooled(np.maximum(earned.means - zero, 0) / span, earned.own / span**2, earned.borrowed / span)

    def _ratings(self, case: int) -> tuple[Values, Values, Values]:
        """With the two ends of each one's interval."""
        scores, house, within = self._scores, self._house, self._within(case)
        # A role that an entrant stays out of scores 0. A house bot is judged on the roles that it has.
        weights = self._shares * within * (self._entered | ~house[:, None])
        weights = ratio(weights, weights.sum(axis=1, keepdims=True))
        anchors = self._entered & (house[:, None] | ~self._entered[house].any(axis=0))
        usual = ratio((scores.means * anchors).sum(axis=0), anchors.sum(axis=0))
        lead = (weights * (scores.means * self._entered - usual)).sum(axis=1)

        weights = weights * self._entered
        variance = scores.variance(weights) + self._earnings.repeated_quirks(weights)
        if (anchored := house & weights.any(axis=1)).any():
            count = anchored.sum()
            lead -= anchored * lead[anchored].mean()
            variance = variance * (1 - 2 * anchored / max(count, 2)) + variance[anchored].sum() / count**2
        games = self._earnings.games @ within
        reach = stdtrit(PRIOR_GAMES + self._earnings.games.sum(axis=1), 0.975) * np.sqrt(variance)
        # Luck must not put a newcomer on top, nor make it pay to enter the same bot again and again.
        caution = ~house * _GAMES_TO_HALF_TRUST / (_GAMES_TO_HALF_TRUST + games)
        rating, low, high = (
            np.round(HOUSE_RATING + POINTS * (lead + step * reach), 1) for step in (-caution, -1, 1)
        )
        return rating, low, high
