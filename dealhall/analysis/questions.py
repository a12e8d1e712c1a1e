"""Answers a study's [[questions]]: one agent against one rival, in each condition and role."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dealhall.analysis.boards import Board
from dealhall.analysis.intervals import Interval, mean_interval
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import holm, t_test
from dealhall.journal.study import Question


@dataclass(frozen=True)
class Answer:
    condition: str
    role: str
    varied: tuple[str, ...]  # Those of the two that have replicates.
    differences: dict[int, float]  # The agent's mean payoff less the rival's, by unit, counted from 1.
    blocks: int  # That both played.
    difference: float | None
    interval: Interval
    p_holm: float | None
    verdict: str
    places: int  # The decimals with which it is shown.

    @property
    def unit(self) -> str:
        return "replicate" if self.varied else "block"


def answers(results: Results) -> Iterator[tuple[Question, list[Answer]]]:
    """Each question with its answers, which are one family of tests."""
    study, alpha = results.study, results.method.alpha
    rosters = {c.name: c.roster for c in study.conditions}
    for question in study.questions:
        replicates = {(plan.condition, plan.block): plan.replicate for plan in results.plans}
        pair = question.agent, question.rival
        found = []
        for board in results.boards:
            if set(pair) <= rosters[board.condition][board.role].keys():
                entrants = (a for a in study.agents if a.name in pair and a.role == board.role)
                varied = tuple(entrant.name for entrant in entrants if entrant.replicates)
                found.append(_answer(board, *pair, varied, replicates, alpha))
        tested = {index: answer.p_holm for index, answer in enumerate(found) if answer.p_holm is not None}
        for index, p in zip(tested, holm(list(tested.values())), strict=True):
            verdict = "tie" if p > alpha else "better" if (found[index].difference or 0) > 0 else "worse"
            found[index] = replace(found[index], p_holm=p, verdict=verdict)
        yield question, found


def _answer(
    board: Board,
    agent: str,
    rival: str,
    varied: tuple[str, ...],
    replicates: Mapping[tuple[str, int], int],
    alpha: float,
) -> Answer:
    """Its p-value is not yet corrected. Blocks of one replicate share its luck, so they count as one unit."""
    units: dict[int, list[float]] = {}
    for block, difference in enumerate(board.differences(agent, rival), start=1):
        if not np.isnan(difference):
            units.setdefault(replicates[board.condition, block] if varied else block, []).append(difference)
    differences = {unit: float(np.mean(units[unit])) for unit in sorted(units)}
    sample = np.array(list(differences.values()))
    student, p = t_test(sample, alpha)
    return Answer(
        board.condition,
        board.role,
        varied,
        differences,
        sum(map(len, units.values())),
        float(sample.mean()) if differences else None,
        student if varied else mean_interval(sample, alpha),  # A replicate's mean of blocks has little skew.
        p,
        "too_few",
        board.places,
    )
