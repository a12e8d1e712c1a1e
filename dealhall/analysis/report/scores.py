"""The report of a run that has leaderboards, part by part."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dealhall.analysis.boards import Board
from dealhall.analysis.headlines import (
    VERDICTS,
    caveats,
    headline,
    leaders,
    overall_caveats,
    overall_meaning,
    overall_scope,
    rank_range,
)
from dealhall.analysis.methods import methods
from dealhall.analysis.parts import part_of
from dealhall.analysis.questions import answers
from dealhall.analysis.report.agents import agent_parts
from dealhall.analysis.report.charts import MOST_IN_DETAIL, palette_of, scarcity
from dealhall.analysis.report.duel import duel
from dealhall.analysis.report.effects import effect_parts
from dealhall.analysis.report.estimates import every_measure
from dealhall.analysis.report.field import (
    FOLDED_OVER,
    LEADING,
    MOST_TROUBLES,
    featured,
    own_agents,
    rows_a_board,
)
from dealhall.analysis.report.page import Part, parts_with, section_part
from dealhall.analysis.results import Results
from dealhall.analysis.unfamiliar_inputs import NOTABLE, Unfamiliar
from dealhall.analysis.winners import who_won


def ranked_parts(results: Results, outcomes: Sequence[Part], analysis: Sequence[Part]) -> Iterator[Part]:
    """In the order of the page. A game's own measures, where it has any, come before the leaderboards."""
    part, own = parts_with(_shared(results)), results.of_game
    makers = duel, scarcity, part_of(results.study.game, "report") or every_measure
    sections = [section_part(section) for make in makers for section in make(results)]
    yield part("warnings", scripted=own and all(agent.scripted for agent in results.study.agents))
    for number, (question, found) in enumerate(answers(results), start=1):
        asked = {"question": question, "found": found, "verdicts": VERDICTS}
        yield part("question", question.title, id=f"question-{number}", **asked)
    yield from effect_parts(results, part)
    yield part(
        "summary",
        "In short",
        verdict=who_won(results, in_full=True),
        headline=headline,
        leaders=leaders(results),
        roles=[role for role in results.study.roles if any(board.role == role for board in results.boards)],
    )
    if between := results.between_conditions:
        yield part("conditions", "Between conditions", between=between)
    if results.shows_overall:
        overall = results.overall
        top = max(max(one.interval or (one.score,)) for one in overall.standings)
        yield part(
            "overall",
            "Overall",
            overall=overall,
            adjusted=set(overall.adjusted),
            places=results.places,
            overall_scope=f"{overall_meaning(results)} {overall_scope(results)}",
            rank_range=rank_range,
            overall_caveats=overall_caveats(overall),
            percent=_Axis(0, max(top, 1)),
        )
    if results.usages:
        yield part("models", "Language models")
    yield from sections if own else ()
    yield part("leaderboards", "Leaderboards", caveats=caveats(results), axis=_axis)
    yield part("comparisons", "Who beats whom", p_value=lambda p: "<0.001" if p < 0.001 else f"{p:.3f}")
    yield from agent_parts(results)
    yield from outcomes
    yield from () if own else sections
    yield from analysis
    if unfamiliar := _by_input(results):
        yield part("inputs", "Inputs outside training", unfamiliar=unfamiliar)
    yield part("conduct", "Conduct", most_troubles=MOST_TROUBLES)
    yield part("method", "Method", study=_study(results), methods=methods(results))


def _shared(results: Results) -> dict[str, Any]:
    in_detail = results.study.conditions[: MOST_IN_DETAIL if results.scale else None]
    scores = ((board, score) for board in results.boards for score in board.scores)
    conditions = [(c, [b for b in results.boards if b.condition == c.name]) for c in in_detail]
    own = own_agents(results)
    return {
        "results": results,
        "header": results.header,
        "labels": results.labels,
        "method": results.method,
        "level": f"{100 - 100 * results.method.alpha:g}%",
        "live": bool(results.study.people),
        "folded": results.has_many_boards,
        "palette": palette_of(results),
        "conditions": conditions,
        "own_agents": own,
        "featured": lambda board: featured([score.agent for score in board.scores], own),
        "leading": LEADING,
        "folded_over": FOLDED_OVER,
        "most_rows": rows_a_board([board for _, boards in conditions for board in boards]),
        "troubled": [(board, one) for board, one in scores if one.missed or one.refused or one.failed],
    }


def _study(results: Results) -> str:
    """A case can be long, and holds each side's secrets, so it is only named. `run.json` has it whole.

    It alone lists the agents of a large field, too.
    """
    study = results.study.as_stored()
    if len({one.name for one in results.study.agents}) > FOLDED_OVER:
        study["agents"] = f"{len(study['agents']):,} agents' roles, which run.json lists"
        for condition in study["conditions"]:
            condition["roster"] = "in run.json"
    for condition in study["conditions"] if results.scale else ():
        if case := results.labels.settings[condition["name"]].case:
            condition["rules"] = condition["rules"] | {"scenarios": case}
    return json.dumps(study, indent=2, ensure_ascii=False)


def _by_input(results: Results) -> dict[tuple[str, str, str], dict[str, Unfamiliar]]:
    """For each agent, role and input that is notably outside somewhere, its cases by condition."""
    found: dict[tuple[str, str, str], dict[str, Unfamiliar]] = {}
    for case in results.unfamiliar:
        found.setdefault((case.agent, case.role, case.input), {})[case.condition] = case
    return {key: found[key] for key in sorted(found) if any(c.share >= NOTABLE for c in found[key].values())}


class _Axis(NamedTuple):
    """The values at the two ends of a strip of intervals."""

    low: float
    high: float

    def __call__(self, value: float) -> float:
        """A value's place, in percent."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def _axis(board: Board) -> _Axis:
    ends = [end for score in board.scores for end in (*(score.payoff_interval or ()), score.mean_payoff)]
    low, high = min(ends, default=0), max(ends, default=0)
    margin = (high - low) / 23 or abs(low) / 10 or 1
    return _Axis(low - margin, high + margin)
