"""Lays a ladder's tallies out as arrays, net of luck and in one unit, for the fit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealhall.analysis.intervals import Values

Indices = NDArray[np.intp]
Cases = Mapping[int, Mapping[str, int]]  # The seats of each.

_OWN_SCALE_UNIT = 0.5  # A usual score there, as a usual payoff is the unit elsewhere.
_WILDEST = -3, 6  # Units.
_GAMES_OF_USUAL_SLOPE = 5


class Rated(NamedTuple):
    version: int
    owner: int  # Each house bot is its own owner, with a number below 0.
    roles: Sequence[str] = ()  # Empty means all.

    def plays(self, role: str) -> bool:
        return not self.roles or role in self.roles


class Sums(NamedTuple):
    """A `Tally`, and who owns its opponent."""

    version_id: int
    opponent_id: int
    opponent_owner: int
    case_id: int
    role: str
    opponent_role: str
    games: int
    score: float
    score_squared: float
    stake: float
    stake_squared: float
    stake_by_score: float


class Setting(NamedTuple):
    case: int
    role: str
    opponent_role: str


def settings_of(cases: Cases) -> dict[Setting, float]:
    """With each one's share of its case, in which every role counts the same."""
    found = {}
    for case, seats in sorted(cases.items()):
        for role in sorted(roles := +Counter(seats)):
            others = roles - Counter([role])
            for other, count in sorted(others.items()):
                found[Setting(case, role, other)] = count / others.total() / len(roles)
    return found


class Cells:
    """A cell is one bot's games against one opponent in one setting. Each array has an item for each.

    Bots are numbered from 0, and opponents likewise, with the old versions after them. A `row` is the cells
    of one bot in one setting.
    """

    def __init__(
        self, bots: Sequence[Rated], settings: Sequence[Setting], tallies: Sequence[Sums], own_scale: bool
    ) -> None:
        self.shape = len(bots), len(settings)
        numbers = {one.version: at for at, one in enumerate(bots)}
        places: dict[tuple[int, str, str], int] = {one: at for at, one in enumerate(settings)}
        tallies = [one for one in tallies if one[0] in numbers and one[3:6] in places]
        self.bot = np.array([numbers[one[0]] for one in tallies], np.intp)
        self.setting = np.array([places[one[3:6]] for one in tallies], np.intp)
        self.opponent = np.array([numbers.setdefault(one[1], len(numbers)) for one in tallies], np.intp)
        self.opponents = len(numbers)
        self.row = self.bot * len(settings) + self.setting
        self.owners = np.array([one.owner for one in bots], np.intp)
        self.opponent_owner = np.array([one[2] for one in tallies], np.intp)
        self.games, *sums = np.array([one[6:] for one in tallies], float).reshape(-1, 6).T

        score, scatter = self._net_of_luck(*sums)
        unit = np.full(len(settings), _OWN_SCALE_UNIT) if own_scale else self._usual_payoffs(score)
        score, scatter = score / unit[self.setting], scatter / unit[self.setting] ** 2
        # One absurd deal must not shake the ladder. The loser still bears all of it, through `beyond`.
        self.score = np.clip(score, *_WILDEST)
        self.beyond = np.minimum(score - self.score, 0)
        self.scatter = np.clip(scatter, 0, (self.games - 1) * _WILDEST[0] ** 2)  # About the cell's mean.

    def by_row(self, values: Values) -> Values:
        return sum_by(self.row, values, self.shape[0] * self.shape[1]).reshape(self.shape)

    def by_bot(self, values: Values) -> Values:
        return sum_by(self.bot, values, self.shape[0])

    def by_setting(self, values: Values) -> Values:
        return sum_by(self.setting, values, self.shape[1])

    def _net_of_luck(
        self, score: Values, square: Values, stake: Values, stake_square: Values, product: Values
    ) -> tuple[Values, Values]:
        """What each cell would have earned on the usual stake, and the sum of squares about that."""
        n, x, y, xx, xy = map(self.by_row, (self.games, stake, score, stake_square, product))
        spread, together = xx - x * x / np.maximum(n, 1), xy - x * y / np.maximum(n, 1)
        spread = np.where(spread > 1e-9 * xx, spread, 0)
        together = np.clip(together, 0, spread)  # A seat keeps between none and all of a further unit.
        usual_slope = ratio(together.sum(axis=0), spread.sum(axis=0))
        prior = _GAMES_OF_USUAL_SLOPE * ratio(spread.sum(axis=0), np.maximum(n - 1, 0).sum(axis=0))
        slope = ratio(together + prior * usual_slope, spread + prior).ravel()[self.row]
        total = score - slope * stake
        scatter = square - 2 * slope * product + slope**2 * stake_square - total**2 / self.games
        return total / self.games + slope * ratio(x.sum(axis=0), n.sum(axis=0))[self.setting], scatter

    def _usual_payoffs(self, score: Values) -> Values:
        """The median size of those that are not 0. Each pair of owners has one say in it."""
        pair = groups_of(self.setting, self.owners[self.bot], self.opponent_owner)
        sizes = np.abs(sum_by(pair, score)) / sum_by(pair, np.ones(len(pair)))
        setting = np.zeros(len(sizes), np.intp)
        setting[pair] = self.setting
        some = (sizes[(setting == at) & (sizes > 1e-9)] for at in range(self.shape[1]))
        return np.array([np.median(one) if len(one) else 1 for one in some])


def groups_of(*keys: Indices) -> Indices:
    """Numbers from 0, which are equal where all of the keys are."""
    joined = np.zeros(len(keys[0]), np.intp)
    for key in keys:
        joined = joined * (1 + key.max(initial=0) - key.min(initial=0)) + key - key.min(initial=0)
    return np.unique(joined, return_inverse=True)[1]


def sum_by(groups: Indices, values: Values, count: int = 0) -> Values:
    return np.bincount(groups, values, count).astype(float)


def ratio(above: Values, below: Values) -> Values:
    """0 where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.inf)
