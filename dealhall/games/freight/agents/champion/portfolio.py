"""Chooses one option at each table, when only the best-ranked deal that a counterpart keeps will count."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SWEEPS = 2
_STAYING = 100  # What a table is worth, in cents, for what may yet be offered there.


class Deal(NamedTuple):
    rank: int  # The clearinghouse gives the seat its highest.
    payoff: int
    chance: float  # That the counterpart closes it and keeps it. Chances are taken to be independent.


def best_portfolio(tables: Sequence[Mapping[int, Deal]], held: Sequence[Deal] = ()) -> list[int | None]:
    """A key of each table's options, or None to leave it. Each table in turn replies best to the others."""
    chosen: list[int | None] = [None] * len(tables)
    # Fallbacks first, since what a deal adds depends on what it would push out.
    order = sorted(range(len(tables)), key=lambda n: max(tables[n].values(), default=Deal(0, 0, 0)))
    for index in order * _SWEEPS:
        chosen[index] = None
        others = [*held, *(tables[n][key] for n, key in enumerate(chosen) if key is not None)]
        chosen[index] = _best_reply(tables[index], sorted(others))
    return chosen


def _best_reply(options: Mapping[int, Deal], others: list[Deal]) -> int | None:
    # fallback[n] is the worth of the n lowest-ranked deals, and needed[n] the chance that all the rest fail.
    fallback, needed = [0.0], [1.0]
    for low, high in zip(others, reversed(others), strict=True):
        fallback.append(fallback[-1] + low.chance * (low.payoff - fallback[-1]))
        needed.append(needed[-1] * (1 - high.chance))
    needed.reverse()
    best, most = None, -float(_STAYING)
    for key, deal in options.items():
        below = bisect_left(others, deal)
        if deal.payoff > 0 and (gain := needed[below] * deal.chance * (deal.payoff - fallback[below])) > most:
            best, most = key, gain
    return best
