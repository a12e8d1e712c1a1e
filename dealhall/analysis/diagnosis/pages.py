"""An agent's page: whom it is set beside, how it stands there, and what was found."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dealhall.analysis.diagnosis.contrast import Contrast, Cost, Match, correct
from dealhall.analysis.diagnosis.findings import Finding, differences, gather
from dealhall.analysis.diagnosis.outages import Outage, outages
from dealhall.analysis.diagnosis.record import FEWEST_UNITS, Record
from dealhall.analysis.diagnosis.versions import earlier_version
from dealhall.analysis.intervals import Interval
from dealhall.analysis.one_pass import Reader, read_once
from dealhall.analysis.statistics import contests

if TYPE_CHECKING:
    from dealhall.analysis.boards import Board
    from dealhall.analysis.results import Results

MOST_FINDINGS, _MOST_COSTS = 5, 6


@dataclass(frozen=True)
class Standing:
    contrast: Contrast
    rank: tuple[int, int] | None  # And out of how many. Versions have none.
    difference: float | None  # In payoff, as the leaderboard has it.
    interval: Interval
    verdict: str
    p_holm: float | None
    is_behind: bool
    candidates: int = 1  # For the rival's place.


@dataclass(frozen=True)
class Page:
    agent: str
    standings: list[Standing]
    alpha: float
    earlier: str | None = None  # The version that it is set beside, in place of the leaders.
    outages: Sequence[Outage] = ()

    @cached_property
    def findings(self) -> list[Finding]:
        """Beside a leader, only weaknesses count: errors anywhere, and habits where the agent is behind."""
        if self.earlier:
            found = [one for s in self.standings for one in differences(s.contrast, self.alpha)]
            return gather(one._replace(heading=one.heading * bool(one.gap.opponent)) for one in found)
        return gather(
            one
            for standing in self.standings
            for one in differences(standing.contrast, self.alpha)
            if one.heading and (standing.is_behind or one.is_error)
        )

    @cached_property
    def costliest(self) -> list[Cost]:
        """Units differ between conditions, so each of those in which it is behind gives its worst in turn."""
        ranked = [
            (place, -cost.amount, cost)
            for standing in self.standings
            if standing.is_behind or self.earlier
            for place, cost in enumerate(
                heapq.nlargest(_MOST_COSTS, standing.contrast.costs(), key=lambda cost: cost.amount)
            )
            if cost.amount > 1e-9
        ]
        once = {cost.played.episode: cost for *_, cost in sorted(ranked, key=lambda one: one[:2])}
        return sorted(list(once.values())[:_MOST_COSTS], key=lambda cost: -cost.amount)

    @property
    def is_tested(self) -> bool:
        return any(standing.contrast.units >= FEWEST_UNITS for standing in self.standings)


class Diagnoses:
    """The pages of these agents, or of any, from one reading of the journal.

    Of a long run it reads only each condition's first blocks, unless it is asked for the `whole`.
    """

    def __init__(
        self, results: "Results", agents: Collection[str] | None = None, *, whole: bool = False
    ) -> None:
        self.results, self._alpha = results, results.method.alpha
        self._boards: dict[str, list[tuple[Board, int]]] = {}  # With the agent's place on each.
        for board in (board for board in results.boards if len(board.scores) > 1):
            for place, score in enumerate(board.scores):
                self._boards.setdefault(score.agent, []).append((board, place))
        self._version = earlier_version(results.study)
        wanted = None
        if agents is not None:
            wanted = {*agents, *(score.agent for board in results.boards for score in board.scores[:2])}
            wanted |= {self._version.earlier} if self._version else set()
            wanted |= {self._overall_rival(agent) or agent for agent in agents}
        self._record, self._is_read = Record(results, wanted, whole=whole), False

    def reader(self) -> "Reader[Diagnoses]":
        """For a pass that others share. Without it, the first page makes a pass of its own."""
        yield from self._record.reader()
        self._is_read = True
        return self

    @property
    def record(self) -> Record:
        if not self._is_read:
            read_once(self.results.journal, self.reader())
        return self._record

    def page(self, agent: str) -> Page:
        standings = [*self._over_cases(agent), *(self._on(*one) for one in self._boards.get(agent, ()))]
        correct((one.contrast, one.candidates) for one in standings)
        return Page(agent, standings, self._alpha, outages=list(outages(self.results.incidents, agent)))

    def versions(self) -> Page | None:
        """If the run has two versions of the agent that it is about."""
        if not (version := self._version):
            return None
        found = [Contrast(self.record, version.agent, version.earlier, [one]) for one in version.matches]
        correct((one, 1) for one in found)
        tests = contests({one.matches[0][:2]: one.payoff.differences.round(9) for one in found}, self._alpha)
        standings = []
        for one in found:
            gap, test = one.payoff, tests[one.matches[0][:2]]
            figures = gap.difference, gap.interval(self._alpha), test.verdict, test.p_holm
            standings.append(Standing(one, None, *figures, (gap.difference or 0) < 0))
        return Page(version.agent, standings, self._alpha, version.earlier)

    def _on(self, board: "Board", place: int) -> Standing:
        """The leader is set beside the next best."""
        own, rival = board.scores[place], board.scores[place == 0]
        match = Match(board.role, board.condition, board.condition)
        test = board.comparisons[own.agent, rival.agent]
        beaten = {*board.beaten_by(rival.agent), own.agent}
        return Standing(
            Contrast(self.record, own.agent, rival.agent, [match]),
            (board.rank(own.agent), len(board.scores)),
            test.difference,
            test.interval,
            test.verdict,
            test.p_holm,
            own.mean_payoff < rival.mean_payoff,
            len(board.scores) - len(beaten),
        )

    def _group_of(self, agent: str) -> Sequence[str]:
        """Those that it is ranked with over several cases, the best first."""
        has_cases = sum(bool(one.case) for one in self.results.labels.settings.values()) >= FEWEST_UNITS
        standings = overall.standings if has_cases and (overall := self.results.overall) else []
        group = next((one.group for one in standings if one.agent == agent), None)
        return [one.agent for one in standings if one.group == group]

    def _overall_rival(self, agent: str) -> str | None:
        return next((name for name in self._group_of(agent) if name != agent), None)

    def _over_cases(self, agent: str) -> Iterator[Standing]:
        """A case may have too few blocks to show anything, while all together have plenty."""
        record, rival = self.record, self._overall_rival(agent)
        if not (record.is_pooled and rival and (overall := self.results.overall)):
            return
        boards = (board for board, _ in self._boards.get(agent, ()) if board.condition in record.cases)
        matches = [Match(board.role, board.condition, board.condition) for board in boards]
        if len(matches) > 1 and (test := overall.compare(agent, rival)):
            group, scores = self._group_of(agent), {one.agent: one for one in overall.standings}
            yield Standing(
                Contrast(record, agent, rival, matches),
                (scores[agent].rank, len(group)),
                test.difference,
                test.interval,
                test.verdict,
                test.p_holm,
                scores[agent].score < scores[rival].score,
                len(set(group) - {*overall.beaten_by(rival), agent}),
            )


def subjects(results: "Results") -> list[str]:
    """The programs that have a rival: the study's focus, then the user's own, then the built-in ones."""
    ranked = {score.agent for board in results.boards if len(board.scores) > 1 for score in board.scores}
    programs = [one for one in results.study.programs if one.name in ranked]
    programs.sort(key=lambda one: (one.name != results.study.focus, one.built_in))
    return list(dict.fromkeys(one.name for one in programs))
