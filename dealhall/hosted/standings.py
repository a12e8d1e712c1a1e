"""Ranks an event's people and programs, though they played different roles, draws and numbers of episodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean, linear_regression
from typing import NamedTuple

from dealhall.hosted.participation import PAID, Part
from dealhall.journal.plan import STAND_IN


class Standing(NamedTuple):
    who: int | str  # A person's number, or an agent's name.
    episodes: int  # Those that are theirs.
    total: float
    score: float  # What they earned in an episode, above par.
    side: tuple[str, str] | None = None  # Its condition and role, where each has standings of its own.


class _Par:
    """What a seat of one role and condition earns on average, given its draw."""

    def __init__(self, draws: list[tuple[int, float]]) -> None:
        stakes, payoffs = zip(*draws, strict=True)
        self._stake, self._payoff = fmean(stakes), fmean(payoffs)
        slope = linear_regression(stakes, payoffs).slope if len(set(stakes)) > 1 else 0
        self._kept = min(max(slope, 0), 1)  # Of each further dollar at stake.

    def at(self, stake: int) -> float:
        return self._payoff + self._kept * (stake - self._stake)


def rank(parts: Iterable[Part]) -> list[Standing]:
    """Best first. Somebody with no episode of their own is left out."""
    paid = [(part, part.payoff) for part in parts if part.payoff is not None]
    by_role: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    for part, payoff in paid:
        if part.stood_in or not part.idle:
            by_role[part.condition, part.place.role].append((part.stake, payoff))
    pars = {role: _Par(draws) for role, draws in by_role.items()}
    leads: dict[int | str, list[float]] = defaultdict(list)
    earnings: dict[int | str, list[float]] = defaultdict(list)
    for part, payoff in paid:
        par = pars.get((part.condition, part.place.role))
        for who, lead, earned in _leads(part, payoff, par.at(part.stake) if par else 0):
            leads[who].append(lead)
            earnings[who] += [payoff] * earned
    # Episodes that a market never reached count as par, so that one lucky episode does not win.
    longest = max((len(own) for who, own in leads.items() if isinstance(who, int)), default=0)
    standings = (
        Standing(who, len(own), sum(own), round(sum(leads[who]) / max(len(leads[who]), longest), 6))
        for who, own in earnings.items()
        if own
    )
    return sorted(standings, key=lambda standing: -standing.score)


def rank_by_side(parts: Iterable[Part]) -> list[Standing]:
    """For sides whose payoffs are on scales of their own, so that even leads over par cannot be compared."""
    sides: dict[tuple[str, str], list[Part]] = defaultdict(list)
    for part in parts:
        sides[part.condition, part.place.role].append(part)
    in_order = sorted(sides, key=lambda side: side[0])
    return [standing._replace(side=side) for side in in_order for standing in rank(sides[side])]


def _leads(part: Part, payoff: float, par: float) -> Iterator[tuple[int | str, float, bool]]:
    """For whom an episode counts, their lead over par, and whether they earned its payoff.

    Nobody gains by leaving a seat to a stand-in, or by sitting out a bad draw.
    """
    if not part.place.person:
        yield part.place.agent, payoff - par, True
        return
    if part.stood_in:
        yield STAND_IN, payoff - par, True
    counted = {"own": payoff, "shared": min(payoff, par), "no_turn": par}
    yield part.place.person, counted.get(part.credit, min(0, par)) - par, part.credit in PAID
