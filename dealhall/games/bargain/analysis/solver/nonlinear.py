"""The frontier of issues that bonuses tie together: by branch and bound, or failing that by search."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dealhall.games.bargain.analysis.solver.dominance import Rows, Sieve, TooLarge, thinned
from dealhall.games.bargain.analysis.solver.issue_payoffs import Part
from dealhall.games.bargain.analysis.solver.tied_issues import TiedIssues
from dealhall.games.bargain.public.ranking import Payoffs

_MOST_BYTES = 150_000_000  # Of the partial deals at one level of the tree.
_CLIMBERS = 150
_TRIED_VALUES = 12
_MOST_KNOWN = 1000
_SWEEPS = 2


class _Found(NamedTuple):
    deals: Rows
    payoffs: Payoffs

    def at(self, rows: Rows) -> "_Found":
        return _Found(self.deals[rows], self.payoffs[rows])

    def joined(self, other: "_Found") -> "_Found":
        return _Found(np.vstack([self.deals, other.deals]), np.vstack([self.payoffs, other.payoffs]))


def tied_part(tied: TiedIssues, noise: Payoffs, work: float) -> Part:
    """A small case needs no search. In a larger, the deals that a short search finds prune the tree."""
    known = _Found(np.zeros((0, len(tied.issues)), np.intp), np.zeros((0, len(noise))))
    draws = np.random.RandomState(0)
    for branching, searching in ((0.02, 0.1), (1, 0.6)):
        with suppress(TooLarge):
            known, whole = _branch(tied, known, Sieve(noise, branching * work)), tied.whole
            break
        known, whole = _search(tied, known, noise, searching * work, draws), False
    return Part(tied.issues, np.arange(len(known.deals)), known.payoffs, (), tied.indices(known.deals), whole)


def _order(tied: TiedIssues, sieve: Sieve) -> list[int]:
    """Next comes the issue that does most to settle bonuses, and a long range comes last."""
    left, order = list(range(len(tied.issues))), []
    while left:
        sieve.spend(len(left) * len(tied.points) / 20)
        involved = tied.involved[left]
        settles = (involved * (abs(tied.points) / np.maximum(involved.sum(axis=0), 1))).sum(axis=1)
        order.append(left.pop(int(np.argmax(settles / np.log([len(tied.numbers[one]) + 1 for one in left])))))
    return sorted(order, key=lambda column: len(tied.numbers[column]) > _MOST_KNOWN)


def _branch(tied: TiedIssues, known: _Found, sieve: Sieve) -> _Found:
    """Settles an issue at a time. A partial deal has its payoffs so far, and the bonuses it may still earn.

    It is dropped if another with the same bonuses beats it, or a known deal matches the most it could pay.
    """
    order, sides, positive = _order(tied, sieve), len(sieve.noise), np.packbits(tied.points > 0)
    sums, possible, steps = (
        np.zeros((1, sides)),
        np.packbits(np.ones((1, len(tied.points)), bool), axis=1),
        [],
    )
    for level, column in enumerate(order, start=1):
        size, unsettled = len(tied.numbers[column]), np.packbits(tied.involved[order[level:]].any(axis=0))
        sieve.spend(len(sums) * size * tied.cost)
        if len(sums) * size * (len(positive) + 8 * sides) > _MOST_BYTES:
            raise TooLarge
        possible = (possible[:, None] & tied.allows[column]).reshape(-1, len(positive))
        sums = (sums[:, None] + tied.payoffs[column]).reshape(-1, sides) + tied.worth(possible & ~unsettled)
        possible &= unsettled
        rows = np.arange(len(sums))
        if len(known.deals):
            rest = sum(tied.payoffs[later].max(axis=0) for later in order[level:])
            rows = rows[~sieve.reached(known.payoffs, sums + rest + tied.worth(possible & positive))]
        sieve.spend(len(rows) * 8)
        _, groups = np.unique(possible[rows].view(f"V{len(positive)}").ravel(), return_inverse=True)
        rows = rows[sieve.undominated(sums[rows], groups)]
        sums, possible = sums[rows], possible[rows]
        steps.append((column, *np.divmod(rows, size)))
    sieve.spend(len(sums) * len(order) / 2)
    deals, rows = np.empty((len(sums), len(order)), np.intp), np.arange(len(sums))
    for column, parents, picks in reversed(steps):
        deals[:, column], rows = picks[rows], parents[rows]
    found = known.joined(_Found(deals, sums))
    return found.at(sieve.undominated(found.payoffs))


def _search(
    tied: TiedIssues, known: _Found, noise: Payoffs, work: float, draws: np.random.RandomState
) -> _Found:
    """Climbs from deals that were pushed into a few more bonuses, each climber with its own weights."""
    sizes, sieve = [len(numbers) for numbers in tied.numbers], Sieve(noise)
    climb = _SWEEPS * sum(min(size, _TRIED_VALUES) for size in sizes) * tied.cost
    count = int(min(max(work / climb / 4, 1), _CLIMBERS))
    spans = sum(np.ptp(payoffs, axis=0) for payoffs in tied.payoffs)
    for sign in (1, -1):
        spans = spans + sign * tied.worth(np.packbits(sign * tied.points[None] > 0, axis=1))[0]
    for _ in range(1 + int(work / (count * climb + 10_000 * (len(sizes) + len(noise))))):
        deals = draws.randint(sizes, size=(count, len(sizes)))
        if len(known.deals):
            deals[count // 5 :] = known.deals[draws.randint(len(known.deals), size=count - count // 5)]
        for some in (count, count // 2, count // 4):
            _push(tied, deals[:some], draws)
        weights = draws.dirichlet(np.full(len(noise), 0.7), count) / np.where(spans > 0, spans, 1)
        for _ in range(_SWEEPS):
            known = known.joined(_sweep(tied, deals, weights, draws))
        known = known.at(sieve.undominated(known.payoffs))
        known = known.at(thinned(known.payoffs, _MOST_KNOWN))
    return known


def _push(tied: TiedIssues, deals: Rows, draws: np.random.RandomState) -> None:
    """Changes each deal where it fails a bonus that is drawn for it."""
    byte, bit = np.divmod(draws.randint(len(tied.points), size=len(deals)), 8)
    for column, allows in enumerate(tied.allows):
        tries = np.column_stack([deals[:, column], draws.randint(len(allows), size=(len(deals), 24))])
        earns = allows[tries, byte[:, None]] & (128 >> bit[:, None])
        deals[:, column] = tries[np.arange(len(deals)), earns.argmax(axis=1)]


def _sweep(tied: TiedIssues, deals: Rows, weights: Payoffs, draws: np.random.RandomState) -> _Found:
    """Gives each issue in turn its best value, in place. Among equals it draws, and so crosses plateaus."""
    order, rows = draws.permutation(deals.shape[1]), np.arange(len(deals))
    before = np.full((len(deals), tied.allows[0].shape[1]), 255, np.uint8)
    after = [before]  # The bonuses that the issues still to come leave possible.
    for column in order[:0:-1]:
        after.append(after[-1] & tied.allows[column][deals[:, column]])
    for column in order:
        allows, own = tied.allows[column], tied.payoffs[column]
        if len(allows) <= _TRIED_VALUES:
            tries = draws.random_sample((len(deals), len(allows))).argsort(axis=1)
        else:
            tries = draws.randint(len(allows), size=(len(deals), _TRIED_VALUES))
            tries[:, -1] = deals[:, column]
        earned = (before & after.pop())[:, None] & allows[tries]
        payoffs = own[tries] + tied.worth(earned.reshape(tries.size, -1)).reshape(*tries.shape, -1)
        deals[:, column] = tries[rows, np.einsum("cts,cs->ct", payoffs, weights).argmax(axis=1)]
        before = before & allows[deals[:, column]]
    sums = sum(payoffs[picks] for payoffs, picks in zip(tied.payoffs, deals.T, strict=True))
    return _Found(deals.copy(), sums + tied.worth(before))
