"""Reads each measure's totals and counts, by condition and block."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dealhall.analysis.experiments.names import MATCH_RATE, PAYOFF, Subject
from dealhall.analysis.intervals import Ratio, Values
from dealhall.analysis.results import Results
from dealhall.journal.outcomes import outcomes
from dealhall.journal.plan import STAND_IN


@dataclass(frozen=True, eq=False)
class Series:
    subject: Subject
    stands_for: tuple[Subject, ...]
    measured_in: str  # A payoff's unit.
    is_share: bool
    ratios: dict[str, Ratio]  # By condition.
    is_count: bool = False  # A mean that cannot be below zero.

    @property
    def name(self) -> str:
        return self.subject.name


def read_series(results: Results, wanted: Collection[Subject]) -> list[Series]:
    """Payoffs are as earned. Those in different units are kept apart."""
    sums, own = _sums(results, {(one.role, one.agent) for one in wanted}), results.of_game
    found: list[Series] = []
    for one in wanted:
        if one.role:
            found += _of_seats(results, one, sums.get((one.role, one.agent), {}))
        elif own:
            ratios = {name: own.ratio(name, one.what) for name in own.conditions}
            is_count = one.what in own.means and one.what not in own.signed
            found.append(Series(one, (one,), "", one.what in own.shares, ratios, is_count))
    rates = [one for one in found if one.subject.what == MATCH_RATE and not one.subject.agent]
    if len(rates) == len(results.study.roles) > 1 and all(_agree(rates[0], one) for one in rates[1:]):
        # All sides share a table's outcome, so it is one test.
        shared = replace(rates[0], subject=Subject(MATCH_RATE), stands_for=tuple(r.subject for r in rates))
        found = [shared if one is rates[0] else one for one in found if one not in rates[1:]]
    return found


def _sums(results: Results, who: Collection[tuple[str, str]]) -> dict[tuple[str, str], dict[str, Values]]:
    """By role and agent, then by condition: each block's seats, payoff and matches."""
    blocks: dict[tuple[str, str, str, int], list[float]] = defaultdict(lambda: [0, 0, 0])
    live = bool(results.study.people)
    for one in outcomes(results.journal):
        of_role = not live or (one.person and one.agent != STAND_IN)
        for agent in ("", one.agent) if of_role else (one.agent,):
            if one.payoff is not None and (one.role, agent) in who:
                block = blocks[one.role, agent, one.condition, one.block]
                block[0] += 1
                block[1] += one.payoff
                block[2] += one.matched
    sizes = {condition.name: condition.blocks for condition in results.study.conditions}
    sums: dict[tuple[str, str], dict[str, Values]] = defaultdict(dict)
    for (role, agent, condition, number), values in blocks.items():
        if condition not in (own := sums[role, agent]):
            own[condition] = np.zeros((3, sizes[condition]))
        own[condition][:, number - 1] = values
    return sums


def _of_seats(results: Results, subject: Subject, sums: dict[str, Values]) -> Iterator[Series]:
    if subject.what != PAYOFF:
        yield Series(subject, (subject,), "", True, {name: Ratio(s[2], s[0]) for name, s in sums.items()})
        return
    by_unit: dict[str, dict[str, Ratio]] = {}
    for name, (seats, payoffs, _) in sums.items():
        ratio = Ratio(payoffs / 10**results.game.decimals, seats)
        by_unit.setdefault(results.labels.settings[name].unit, {})[name] = ratio
    wins = bool(results.of_game and results.of_game.pays_wins)
    for unit, ratios in (by_unit or {"": {}}).items():
        yield Series(subject, (subject,), unit, wins, ratios)


def _agree(first: Series, second: Series) -> bool:
    return first.ratios.keys() == second.ratios.keys() and all(
        np.array_equal(a.counts > 0, b.counts > 0)
        and np.array_equal(a.totals * b.counts, b.totals * a.counts)
        for a, b in ((ratio, second.ratios[name]) for name, ratio in first.ratios.items())
    )
