"""Estimates what each bot would earn against the whole field, from the opponents that it happened to meet.

A cell's score is taken to be its setting's, plus the bot's skill, plus the opponent's effect, plus a quirk of
that pair, plus noise. Skills and effects each have a general part, and a part for each setting.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from dealhall.analysis.intervals import Flags, Values
from dealhall.hall.play.cells import Cells, groups_of, ratio, sum_by

# Variances before any game, in the cells' unit.
_GENERAL, _IN_A_SETTING, _OF_A_SETTING, _OF_A_GAME = 0.35**2, 0.3**2, 10.0**2, 0.5**2
PRIOR_GAMES = 6  # How long a bot is taken to vary as much as the others do.
_LEAST_QUIRK = 0.1  # Of a game's variance.
_QUIRK_IN_COMMON = 0.5  # The share of a pair's quirk that is the same in every setting.


class Pooled(NamedTuple):
    """Rows of estimates that have a general part in common. There is a column for each setting."""

    means: Values
    own: Values  # The variance that each has to itself.
    borrowed: Values  # The error that each takes from the general part, as a standard deviation.

    def variance(self, weights: Values) -> Values:
        """Of each row's weighted sum."""
        found: Values = (weights**2 * self.own).sum(axis=1) + (weights * self.borrowed).sum(axis=1) ** 2
        return found


def _pooled(means: Values, precisions: Values, doubt: Values | float = 1) -> Pooled:
    """The normal posterior. `doubt` multiplies the prior's variances."""
    special, general = doubt * _IN_A_SETTING, doubt * _GENERAL
    borrowing = 1 / (1 + special * precisions)
    variance = 1 / (1 / general + (precisions * borrowing).sum(axis=1, keepdims=True))
    common = variance * (precisions * borrowing * means).sum(axis=1, keepdims=True)
    return Pooled(means + borrowing * (common - means), special * borrowing, borrowing * np.sqrt(variance))


class Earnings:
    """Each `refit` weighs the cells by the variances that the last one found."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        bots, settings = cells.shape
        self._noise, self._quirk = np.full((2, bots, settings), _OF_A_GAME / 2)
        self._wildness = np.ones(bots)
        self._oddness = np.ones((cells.opponents, 1))
        self._owners = groups_of(cells.row, cells.opponent_owner)
        self._pairs = groups_of(cells.bot, cells.opponent)
        self._column = cells.opponent * settings + cells.setting
        terms = cells.setting, cells.bot, cells.row, cells.opponent, groups_of(self._column)
        sizes = settings, bots, bots * settings, cells.opponents, terms[-1].max(initial=-1) + 1
        self._starts = np.cumsum([0, *sizes])
        self._terms = np.column_stack(terms) + self._starts[:-1]
        self._prior = np.repeat([_OF_A_SETTING, *[_GENERAL, _IN_A_SETTING] * 2], sizes)
        self._solution = np.zeros(self._starts[-1])
        self._design = sparse.csr_array(
            (np.ones(self._terms.size), self._terms.ravel(), np.arange(0, self._terms.size + 1, len(terms))),
            shape=(len(cells.games), len(self._solution)),
        )

    def refit(self, field: Flags, spared: Flags) -> Pooled:
        """For each bot and setting, `field` says whether it stands for its owner as an opponent.

        `spared` says whether its score keeps the good or harm of not meeting itself, as in a round robin.
        """
        cells = self._cells
        self._field = field
        self._rivals = field.sum(axis=0) - (cells.owners[:, None] == cells.owners) @ field.astype(float)
        counts = np.pad(field, ((0, cells.opponents - len(field)), (0, 0))).ravel()[self._column]
        noise, quirk = (np.median(one, axis=0)[cells.setting] for one in (self._noise, self._quirk))

        games = self._counted(counts)
        weights = games / (quirk * sum_by(self._owners, games)[self._owners] + noise)
        base, skill = self._solve(weights / np.maximum(self._wildness, 1)[cells.bot])

        precision = 1 / (self._quirk.ravel()[cells.row] + self._noise.ravel()[cells.row] / cells.games)
        effects = self._effects(cells.score - base[cells.setting] - skill, precision)
        effect = effects.means.ravel()[self._column]
        unknown = (effects.own + effects.borrowed**2).ravel()[self._column]
        net = cells.score - base[cells.setting] - effect

        self._shares = shares = ratio(weights, cells.by_row(weights).ravel()[cells.row])
        means = cells.by_row(shares * net)
        taken = 1 - (1 - shares) * np.maximum(1 - unknown * precision, 0)
        self._estimate_variances(net - means.ravel()[cells.row], taken, games / cells.games)

        # Quirks are no error once a bot has met all of its rivals equally.
        due = counts * ratio(np.ones(cells.shape), self._rivals).ravel()[cells.row]
        unmet = ratio(np.maximum(1 - cells.by_row(due), 0), self._rivals)
        self._uneven = cells.by_row((shares - due) ** 2) + unmet
        noise = _shrunk(cells.scatter, cells.games - 1, self._noise.ravel()[cells.row])
        variance = cells.by_row(shares**2 * noise / cells.games) + self._quirk * self._uneven
        variance += cells.by_row(((shares - due) ** 2 + due**3) * unknown)
        variance += unmet * ratio(cells.by_row(shares * unknown), cells.by_row(shares))
        self.games = cells.by_row(games)
        skills = _pooled(means, (self.games > 0) / np.maximum(variance, 1e-9))

        in_field = ratio((effects.means[: len(field)] * field).sum(axis=0), field.sum(axis=0))
        base = np.where(self.games.any(axis=0), base + in_field, 1)
        base = base - spared * ratio(effects.means[: len(field)] - in_field, self._rivals)
        return skills._replace(means=base + skills.means + cells.by_row(shares * cells.beyond))

    def repeated_quirks(self, weights: Values) -> Values:
        """The variance that a weighted sum gains from meeting the same few opponents in many settings."""
        cells, weights = self._cells, weights * (self.games > 0)
        due = ratio(weights, self._rivals) @ self._field.T * (cells.owners[:, None] != cells.owners)
        share = weights.ravel()[cells.row] * self._shares
        current = cells.opponent < len(due)
        its_due = current * due[cells.bot, cells.opponent * current]
        uneven = cells.by_bot(share * (sum_by(self._pairs, share)[self._pairs] - 2 * its_due))
        uneven += (due**2).sum(axis=1) - (weights**2 * self._uneven).sum(axis=1)
        quirk = ratio((weights * self._quirk).sum(axis=1), weights.sum(axis=1))
        return _QUIRK_IN_COMMON * quirk * np.maximum(uneven, 0)

    def _counted(self, in_field: Flags) -> Values:
        """The games that count. Those against an owner's lesser bots do not, or they could be used for spite.

        Its past versions stand in for its best, together as one game, until that has been met in the setting.
        """
        cells, owners = self._cells, self._owners
        past = (
            cells.games
            * (cells.opponent >= cells.shape[0])
            * (sum_by(owners, in_field.astype(float))[owners] == 0)
        )
        return np.where(in_field, cells.games, ratio(past, sum_by(owners, past)[owners]))

    def _solve(self, weights: Values) -> tuple[Values, Values]:
        """Ridge regression. Return each setting's score, and the skill in each cell."""
        design, penalty = self._design, 1 / self._prior
        penalty[self._terms[:, 3:]] /= self._oddness[self._cells.opponent]
        weighted = design.T.multiply(weights).tocsr()
        equations = weighted @ design + sparse.diags_array(penalty)
        scaling = sparse.diags_array(1 / equations.diagonal())
        found, _ = cg(equations, weighted @ self._cells.score, self._solution, rtol=1e-7, M=scaling)
        self._solution = found
        return found[: self._starts[1]], found[self._terms[:, 1:3]].sum(axis=1)

    def _effects(self, rest: Values, precision: Values) -> Pooled:
        """From all games at full weight. An extreme one is believed, or its rivals would be blamed for it."""
        shape = self._cells.opponents, self._cells.shape[1]
        total, precisions = (
            sum_by(self._column, one, shape[0] * shape[1]).reshape(shape)
            for one in (rest * precision, precision)
        )
        for _ in range(3):
            effects = _pooled(ratio(total, precisions), precisions, self._oddness)
            self._oddness = np.maximum((effects.means**2).mean(axis=1, keepdims=True) / _GENERAL * 4, 1)
        return effects

    def _estimate_variances(self, residual: Values, taken: Values, counted: Values) -> None:
        """Each is the setting's, times a factor for the bot.

        The fit has `taken` up a part of each cell's error, and only a part of its games is `counted`.
        """
        cells = self._cells
        scatter, repeats = counted * cells.scatter, counted * (cells.games - 1)
        squares, freedom = scatter + counted * cells.games * residual**2, counted * (cells.games - taken)
        tamed = squares / np.maximum(self._wildness, 1)[cells.bot] ** 0.5
        overall = (tamed.sum() + PRIOR_GAMES * _OF_A_GAME) / (freedom.sum() + PRIOR_GAMES)
        usual = _shrunk(cells.by_setting(tamed), cells.by_setting(freedom), overall)
        self._wildness = _shrunk(cells.by_bot(squares / usual[cells.setting]), cells.by_bot(freedom), 1)
        whole = self._wildness[:, None] * usual
        whole = _shrunk(cells.by_row(squares), cells.by_row(freedom), whole)

        in_cell = whole.ravel()[cells.row]
        share = _shrunk(cells.by_setting(scatter / in_cell), cells.by_setting(repeats), 0.5)
        self._noise = _shrunk(cells.by_row(scatter), cells.by_row(repeats), whole * share)
        # A few rivals show less of the quirks than there are, since the bot's mean leans toward each.
        rivals = np.maximum(self._rivals, 2)
        self._quirk = np.maximum((whole - self._noise) * rivals / (rivals - 1), _LEAST_QUIRK * whole)


def _shrunk(squares: Values, freedom: Values, usual: Values | float) -> Values:
    return (squares + PRIOR_GAMES * usual) / (freedom + PRIOR_GAMES)
