"""Compares two agents' play on the blocks, and against the opponents, that both had."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from dealhall.analysis.diagnosis.record import Cell, Played, Record
from dealhall.analysis.diagnosis.seats import DEALS, PAYOFF, Key
from dealhall.analysis.diagnosis.stacks import compared, figures, p_values, units_of
from dealhall.analysis.diagnosis.traits import ERRORS, Trait
from dealhall.analysis.intervals import Interval, Ratio, Values, mean_interval
from dealhall.analysis.statistics import holm
from dealhall.journal.plan import AgentId

_EVEN_IF_ABSENT = {PAYOFF, *(one.name for one in ERRORS)}
_MOSTLY = 0.5
_AGAINST_ONE = 3  # Times the shortfall against the others.
_MADE_UP = 0.5  # Of the shortfall against one. If as much is gained elsewhere, it was only matched otherwise.

_Sums = dict[Key, dict[int, list[float]]]  # By unit: the agent's total and count, and the rival's.


class Match(NamedTuple):
    """Where the two are compared. Only an agent's versions play in different conditions."""

    role: str
    condition: str
    rivals_condition: str


@dataclass(slots=True)
class Gap:
    """One figure of both agents. `trait` is None for a payoff. With an `opponent`, it is of their tables."""

    trait: Trait | None
    opponent: AgentId | None
    own: float | None
    rival: float | None
    units: int  # With anything to count, for whichever agent has fewer.
    differences: Values  # By unit. Their mean is `own` less `rival`.
    p: float | None = None
    p_holm: float | None = None
    # By opponent: the shortfall is this one's own. `p` is of its being equal to that against all others.
    stands_out: bool = False
    part_of_all: float = 0  # By opponent: how much of the whole difference is against this one.

    @property
    def difference(self) -> float | None:
        return None if self.own is None or self.rival is None else self.own - self.rival

    @property
    def relative(self) -> float:
        """The difference, as a share of the larger figure."""
        return (self.difference or 0) / (max(abs(self.own or 0), abs(self.rival or 0)) or 1)

    @property
    def key(self) -> Key:
        name = self.trait.name if self.trait else PAYOFF
        return (name, self.opponent) if self.opponent else name

    def interval(self, alpha: float) -> Interval:
        span = mean_interval(self.differences, alpha, self.units)
        if span and self.trait and self.trait.form == "share":
            return max(span[0], -1), min(span[1], 1)
        return span

    def is_shown(self, alpha: float) -> bool:
        """The interval allows for skew, and the test does not, so both must rule out no difference."""
        if self.p_holm is None or self.p_holm > alpha or (self.opponent and not self.stands_out):
            return False
        return not (span := self.interval(alpha)) or not span[0] <= 0 <= span[1]


class Cost(NamedTuple):
    """How far one episode fell short of what was due."""

    amount: float
    played: Played
    match: Match
    # The rival's payoff in the like episode, its usual share of the stake, or a middling agent's payoff.
    due: Literal["like", "share", "typical"]


class Contrast:
    def __init__(self, record: Record, agent: str, rival: str, matches: Sequence[Match]) -> None:
        self.record, self.agent, self.rival, self.matches = record, agent, rival, matches
        self.by_case = len(matches) > 1
        self.same_opponents = True
        if not (pairs := list(self._pairs())):  # As where two agents play only each other.
            self.same_opponents = False
            pairs = list(self._pairs())
        self._cells = pairs
        units: dict[Hashable, int] = {}
        sums: _Sums = defaultdict(dict)
        for match, block, *sides in pairs:
            unit = units.setdefault(record.cases[match.condition] if self.by_case else block, len(units))
            both_played = all(any(cell.played for cell in cells) for cells in sides)
            for side, cells in zip((0, 2), sides, strict=True):
                for cell in cells:
                    for key, (total, count) in cell.totals.items():
                        if both_played or key in _EVEN_IF_ABSENT:
                            found = sums[key].setdefault(unit, [0.0, 0.0, 0.0, 0.0])
                            found[side] += total
                            found[side + 1] += count
        self.units = len(units)
        self._absences = Ratio(*self._stack(sums, ["absent"])[0, :2])
        traits = [None, *(one for one in record.traits if one.name in sums)]
        stack = self._stack(sums, [one.name if one else PAYOFF for one in traits])
        self.payoff, *found_gaps = (
            Gap(trait, None, *one, p_values(one.differences[None], [one.units])[0])
            for trait, one in zip(traits, figures(stack), strict=True)
        )
        self.traits = [gap for gap in found_gaps if gap.own is not None or gap.rival is not None]
        by_opponent = [None, *(one for one in record.traits if one.name == DEALS)]
        opponents = (gap for trait in by_opponent for gap in self._opponents(sums, trait))
        self.opponents = sorted(opponents, key=lambda gap: gap.difference or 0)

    def _pairs(self) -> Iterator[tuple[Match, int, list[Cell], list[Cell]]]:
        """The cells of each whose line-ups are the same, but for one of the two in the other's place.

        Those in which both sit count only if there are no others, since partners share their faults.
        """
        for match in self.matches:
            both = AgentId(self.agent, match.role), AgentId(self.rival, match.role)
            are_versions = match.condition != match.rivals_condition
            roles = self.record.results.study.roles if are_versions else [match.role]
            own_bits = sum(self.record.bit(AgentId(who.agent, role)) for who in both for role in roles)
            found: dict[tuple[int, int], tuple[list[Cell], list[Cell]]] = defaultdict(lambda: ([], []))
            for side, key in enumerate(zip(match[1:], both, strict=True)):
                for cell in self.record.cells.get(key, {}).values():
                    found[cell.block, self.same_opponents and cell.lineup & ~own_bits][side].append(cell)
            pairs = [(match, block, *sides) for (block, _), sides in found.items() if all(sides)]
            yield from [one for one in pairs if one[2][0].lineup != one[3][0].lineup] or pairs

    def _stack(self, sums: _Sums, keys: Sequence[Key]) -> Values:
        stack = np.zeros((len(keys), 4, self.units))
        found = [sums.get(key, {}) for key in keys]
        if units := [unit for one in found for unit in one]:
            rows = np.repeat(np.arange(len(keys)), [len(one) for one in found])
            stack[rows, :, units] = [four for one in found for four in one.values()]
        return stack

    def _opponents(self, sums: _Sums, trait: Trait | None) -> Iterator[Gap]:
        """A weakness against everybody is none against one, so each is tested against the rest."""
        name = trait.name if trait else PAYOFF
        names = [key[1] for key in sums if isinstance(key, tuple) and key[0] == name and key[1]]
        met, every = self._stack(sums, [(name, who) for who in names]), self._stack(sums, [(name, None)])
        gaps = [Gap(trait, who, *one) for who, one in zip(names, figures(met), strict=True)]
        rest, tables = every - met, met[:, 1].sum(axis=1).tolist()
        losses = [min(gap.difference or 0, 0) * count for gap, count in zip(gaps, tables, strict=True)]
        all_lost, one_at_a_time = sum(losses), sum(tables) == every[0, 1].sum()
        units = [min(gap.units, count) for gap, count in zip(gaps, units_of(rest), strict=True)]
        values, elsewhere = compared(rest)
        tests = p_values(compared(met)[1] - elsewhere, units)
        gains = (elsewhere.sum(axis=1) / max(self.units, 1) * rest[:, 1].sum(axis=1)).tolist()
        for at, (gap, lost, gained) in enumerate(zip(gaps, losses, gains, strict=True)):
            if units[at]:
                gap.p = tests[at]
                gap.stands_out = self._stands_out(gap, *values[at].tolist()) and not (
                    "dropped" in sums and gained >= -_MADE_UP * lost
                )
                # A gain against one must not hide a loss against another, where they can be told apart.
                whole = all_lost if one_at_a_time else lost + min(gained, 0)
                gap.part_of_all = lost / whole if whole else 0
            if gap.difference is not None:
                yield gap

    @staticmethod
    def _stands_out(gap: Gap, own_elsewhere: float, rival_elsewhere: float) -> bool:
        """Also in proportion, or one that loses everywhere would be told of the rival's best partner."""
        others = Gap(gap.trait, None, own_elsewhere, rival_elsewhere, 0, np.zeros(0))
        both = (gap.difference or 0, others.difference or 0), (gap.relative, others.relative)
        return all(here < _AGAINST_ONE * min(elsewhere, 0) for here, elsewhere in both)

    def widest(self, key: Key, sign: int) -> tuple[Match, Cell] | None:
        """The agent's cell that is furthest above the rival's, or below for a `sign` of -1."""
        found = [
            (sign * (own - rival), match, cell)
            for match, _, cells, rivals in self._cells
            for cell in cells
            if (own := cell.totals.mean(key)) is not None
            for other in rivals
            if (rival := other.totals.mean(key)) is not None
        ]
        return max(found, key=lambda one: one[0])[1:] if found else None

    def costs(self) -> Iterator[Cost]:
        """A rival's windfall is no cost. So where stakes differ, it is taken to keep its usual share of any,
        and a market's episode is otherwise set beside a middling agent's. Versions have the very same seat.
        """
        if (self._absences.value if self.units else 0) > _MOSTLY:
            return  # The few that it played are not what it lost by.
        rivals = [one for *_, cells in self._cells for cell in cells for one in cell.played]
        staked = sum(one.stake or 0 for one in rivals)
        kept = sum(one.score for one in rivals) / staked if staked else 0
        for match, _, own, cells in self._cells:
            alike: dict[int, list[Played]] = defaultdict(list)
            for one in (one for cell in cells for one in cell.played):
                alike[one.position].append(one)
            for one in (one for cell in own for one in cell.played if one.position in alike):
                others = alike[one.position]
                luck = (one.stake or 0) - sum(other.stake or 0 for other in others) / len(others)
                if luck:
                    yield Cost(kept * (one.stake or 0) - one.score, one, match, "share")
                elif one.typical is not None and match.condition == match.rivals_condition:
                    yield Cost(one.typical - one.score, one, match, "typical")
                else:
                    due = sum(other.score for other in others) / len(others)
                    yield Cost(due - one.score, one, match, "like")


def correct(contrasts: Iterable[tuple[Contrast, int]]) -> None:
    """By Holm's method, over all figures of a page.

    A leader is picked for its results, and so perhaps for its luck. Each contrast comes with the number of
    agents who might have been picked instead, and its p-values are multiplied by that.
    """
    tested = [
        (gap, min(1.0, gap.p * candidates))
        for contrast, candidates in contrasts
        for gap in (*contrast.traits, *contrast.opponents)
        if gap.p is not None
    ]
    for (gap, _), adjusted in zip(tested, holm([p for _, p in tested]), strict=True):
        gap.p_holm = adjusted
